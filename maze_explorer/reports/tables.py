"""A table of models by datasets, for a paper."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from maze_explorer.errors import SettingsError
from maze_explorer.reports.verdicts import write_csv
from maze_explorer.runs.logs.names import free_name
from maze_explorer.runs.run import COVERAGE, Run
from maze_explorer.runs.series import dataset_key
from maze_explorer.validation import one_of

Rows = Mapping[str, Mapping[str, Run]]
"""By model, each dataset's run."""

_WARNED = "* This score comes with a warning."
_LATEX = {mark: rf"\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


def dataset_titles(runs: Sequence[Run], *, splits: bool = True) -> list[str]:
    """For each run, a short name of its dataset, with the split where they differ in it."""
    names: dict[object, str] = {}
    for run in runs:
        if (key := dataset_key(run)) not in names:
            store = getattr(run.dataset, "store", None)
            name = store.path.resolve().name if store else f"{run.dataset.kind}-{run.dataset.tier}"
            names[key] = free_name(name, names.values())
    several = splits and len({run.split for run in runs} - {None}) > 1
    return [names[dataset_key(run)] + (f" ({run.split})" if several and run.split else "") for run in runs]


def side_titles(runs: Iterable[Run]) -> dict[str, str]:
    """For each of the runs' side rates, by its name."""
    return {rate.name: rate.title.capitalize() for run in runs for rate in run.side_rates}


def models_by_datasets(runs: Sequence[Run], form: str) -> str:
    writers = {"csv": _csv, "markdown": _markdown, "latex": _latex}
    write, titles = writers[one_of("form", form, writers)], dataset_titles(runs)
    rows: dict[str, dict[str, Run]] = {}
    for run, title in zip(runs, titles, strict=True):
        cells = rows.setdefault(run.model.removesuffix(f" ({run.split})"), {})
        if title in cells:
            raise SettingsError("name", f"two runs on {title} are of {run.model}; give each its model's name")
        cells[title] = run
    return write(rows, list(dict.fromkeys(titles)))


def _csv(rows: Rows, datasets: Sequence[str]) -> str:
    def figures(run: Run | None, title: str) -> Iterator[tuple[str, object]]:
        main = (run.success_rate, *run.interval, run.step, len(run), _caveats(run)) if run else (None,) * 6
        parts = ("", " low", " high", " step", " rows", " warnings")
        yield from zip((title + part for part in parts), main, strict=True)
        for name in (*_sides(rows, title), COVERAGE):
            yield f"{title} {name}", run.figures.get(name) if run else None

    text = io.StringIO(newline="")
    lines = [
        {"model": model} | dict(pair for title in datasets for pair in figures(cells.get(title), title))
        for model, cells in rows.items()
    ]
    write_csv(lines, text)
    return text.getvalue().replace("\r\n", "\n")


def _sides(rows: Rows, dataset: str) -> dict[str, str]:
    return side_titles(cells[dataset] for cells in rows.values() if dataset in cells)


def _shortfalls(rows: Rows) -> dict[str, str]:
    """The mark of each."""
    texts = dict.fromkeys(run.shortfall for cells in rows.values() for run in cells.values() if run.shortfall)
    return {text: f"[{number}]" for number, text in enumerate(texts, 1)}


def _footnotes(rows: Rows) -> list[str]:
    is_warned = any(_caveats(run) for cells in rows.values() for run in cells.values())
    return [_WARNED] * is_warned + [f"{mark} {text}." for text, mark in _shortfalls(rows).items()]


def _texts(rows: Rows, datasets: Sequence[str]) -> list[list[str]]:
    """The header first. Rates and their 95% intervals are in per cent."""

    def cell(run: Run | None, side: str | None) -> str:
        if run is None or (side and side not in run.figures):
            return "-"
        if side:
            return f"{100 * run.figures[side]:.1f}"
        rate, low, high = (f"{100 * share:.1f}" for share in (run.success_rate, *run.interval))
        return f"{rate} ({low} to {high}){'*' * bool(_caveats(run))} {marks.get(run.shortfall, '')}"

    marks = _shortfalls(rows)
    columns = [
        (title, side, heading)
        for title in datasets
        for side, heading in ((None, title), *_sides(rows, title).items())
    ]
    lines = [["Model", "Step", *(heading for *_, heading in columns)]]
    lines += [
        [model, _steps(cells, datasets), *(cell(cells.get(title), side) for title, side, _ in columns)]
        for model, cells in rows.items()
    ]
    has_steps = any(run.step is not None for cells in rows.values() for run in cells.values())
    return [
        [" ".join(text.split()) for at, text in enumerate(line) if has_steps or at != 1] for line in lines
    ]


def _caveats(run: Run) -> int:
    return sum(note.is_caveat for note in run.remarks)


def _steps(cells: Mapping[str, Run], datasets: Sequence[str]) -> str:
    """One, or one for each dataset."""
    steps = [
        "-" if cells[title].step is None else str(cells[title].step) for title in datasets if title in cells
    ]
    return " / ".join(steps if len(set(steps)) > 1 else steps[:1])


def _markdown(rows: Rows, datasets: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text)

    head, *body = ([escaped(text) for text in line] for line in _texts(rows, datasets))
    lines = [f"| {' | '.join(line)} |" for line in (head, ["---", *["---:"] * (len(head) - 1)], *body)]
    return "\n\n".join(["\n".join(lines), *map(escaped, _footnotes(rows))]) + "\n"


def _latex(rows: Rows, datasets: Sequence[str]) -> str:
    escapes = str.maketrans(_LATEX)
    texts = _texts(rows, datasets)
    head, *body = (" & ".join(text.translate(escapes) for text in line) + r" \\" for line in texts)
    columns = len(texts[0])
    foot = [rf"\multicolumn{{{columns}}}{{l}}{{{note}}} \\" for note in _footnotes(rows)]
    lines = [
        rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
        r"\hline",
        head,
        r"\hline",
        *body,
        r"\hline",
        *foot,
    ]
    return "\n".join([*lines, r"\end{tabular}"]) + "\n"
