"""A table of models by datasets, for a paper."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from maze_explorer.reports.verdicts import write_csv
from maze_explorer.runs.logs.names import free_name
from maze_explorer.runs.results import BEST, SUCCESS, Result
from maze_explorer.runs.run import COVERAGE, Run
from maze_explorer.runs.series import dataset_key
from maze_explorer.validation import one_of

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
    "±": r"$\pm$",
    "–": "--",
}


def dataset_titles(runs: Sequence[Run], *, splits: bool = True) -> list[str]:
    """For each run, a short name of its dataset, with the split where they differ in it."""
    datasets = {dataset_key(run): run.dataset for run in runs}
    names: dict[object, str] = {}
    for key, dataset in datasets.items():
        namesakes = [each for each in datasets.values() if _name(each) == _name(dataset)]
        names[key] = free_name(_name(dataset) + _distinction(dataset, namesakes), names.values())
    several = splits and len({run.split for run in runs} - {None}) > 1
    return [names[dataset_key(run)] + (f" ({run.split})" if several and run.split else "") for run in runs]


def _name(dataset: Any) -> str:
    store = getattr(dataset, "store", None)
    return store.path.resolve().name if store else f"{dataset.kind}-{dataset.tier}"


def _distinction(dataset: Any, namesakes: Sequence[Any]) -> str:
    """The first settings that tell it from its namesakes, or else the closest folder that does."""

    def traits(each: Any) -> dict[str, str]:
        settings, store = getattr(each, "settings", each), getattr(each, "store", None)
        values = {field.name: getattr(settings, field.name) for field in fields(settings)} if settings else {}
        folders = store.path.resolve().parents if store else ()
        return {
            name: f"{name.replace('_', ' ')} {'unset' if value is None else value!s:.20}"
            for name, value in values.items()
        } | {str(level): f"in {folder.name}" for level, folder in enumerate(folders)}

    own, told = traits(dataset), []
    others = [traits(each) for each in namesakes if each is not dataset]
    for name, text in own.items():
        if len(alike := [each for each in others if each.get(name) == text]) < len(others):
            others = alike
            told.append(text)
    return f" ({', '.join(told)})" if told else ""


def side_titles(runs: Iterable[Run]) -> dict[str, str]:
    """For each of the runs' side rates, by its name."""
    return {rate.name: rate.title.capitalize() for run in runs for rate in run.side_rates}


@dataclass(frozen=True)
class ResultTable:
    results: Sequence[Result]
    metric: str
    select: str

    @cached_property
    def datasets(self) -> list[str]:
        """For each result."""
        return dataset_titles([each.runs[0] for each in self.results])

    @property
    def records(self) -> list[dict[str, object]]:
        return [
            {
                "model": each.model,
                "dataset": title,
                "mean": each.mean(self.metric),
                "std": each.std(self.metric),
            }
            | {"seeds": len(each.runs), "split": each.runs[0].split, "steps": [run.step for run in each.runs]}
            | {"warnings": len(each.warnings)}
            for each, title in zip(self.results, self.datasets, strict=True)
        ]

    @cached_property
    def _rows(self) -> dict[str, dict[str, Result]]:
        """By model, each dataset's result. A model's name is its own on every dataset."""
        rows: dict[str, dict[str, Result]] = {}
        for each, title in zip(self.results, self.datasets, strict=True):
            rows.setdefault(each.model, {})[title] = each
        return rows

    @cached_property
    def _shortfalls(self) -> dict[str, str]:
        """The mark of each."""
        texts = dict.fromkeys(run.shortfall for each in self.results for run in each.runs if run.shortfall)
        return {text: f"[{number}]" for number, text in enumerate(texts, 1)}

    def _sides(self, dataset: str) -> dict[str, str]:
        runs = (run for cells in self._rows.values() if dataset in cells for run in cells[dataset].runs)
        return side_titles(runs) if self.metric == SUCCESS else {}

    @property
    def footnotes(self) -> list[str]:
        name = self.metric.replace("_", " ")
        splits = {each.runs[0].split for each in self.results}
        notes = {
            f"The {name} rate.": self.metric != SUCCESS,
            "Mean ± standard deviation over seeds.": any(len(each.runs) > 1 for each in self.results),
            "On test, at the best step on validation.": self.select == BEST,
            "At the last step.": self.select != BEST
            and any(run.previous for each in self.results for run in each.runs),
            f"On {next(iter(splits))}, and not on test.": len(splits) == 1 and not splits & {"test", None},
            _WARNED: any(each.warnings for each in self.results),
        }
        return [*filter(notes.get, notes), *(f"{mark} {text}." for text, mark in self._shortfalls.items())]

    @cached_property
    def texts(self) -> list[list[str]]:
        """The header first. Rates are in per cent."""
        columns = [
            (title, name, heading)
            for title in dict.fromkeys(self.datasets)
            for name, heading in ((self.metric, title), *self._sides(title).items())
        ]
        facts: dict[str, Callable[[Result], str]] = {}
        if any(len(each.runs) > 1 for each in self.results):
            facts["Seeds"] = lambda each: str(len(each.runs))
        if any(run.step is not None for each in self.results for run in each.runs):
            facts["Step"] = _steps
        lines = [["Model", *facts, *(heading for *_, heading in columns)]]
        for model, cells in self._rows.items():
            told = (
                [fact(cells[title]) for title in dict.fromkeys(self.datasets) if title in cells]
                for fact in facts.values()
            )
            shared = (" / ".join(each if len(set(each)) > 1 else each[:1]) for each in told)
            lines.append(
                [model, *shared, *(self._cell(cells.get(title), name) for title, name, _ in columns)]
            )
        return [[" ".join(text.split()) for text in line] for line in lines]

    def _cell(self, result: Result | None, metric: str) -> str:
        if result is None or not result.has(metric):
            return "-"
        text, std = f"{100 * result.mean(metric):.1f}", result.std(metric)
        if std is not None:
            text += f" ± {100 * std:.1f}"
        elif interval := _interval(result, metric):
            text += f" ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})"
        if metric != self.metric:
            return text
        marks = dict.fromkeys(self._shortfalls.get(run.shortfall, "") for run in result.runs)
        return f"{text}{'*' * bool(result.warnings)} {''.join(marks)}"

    def written(self, form: str) -> str:
        writers = {"csv": self._csv, "markdown": self._markdown, "latex": self._latex}
        return writers[one_of("form", form, writers)]()

    def _csv(self) -> str:
        def figures(each: Result | None, title: str) -> Iterator[tuple[str, object]]:
            parts = ("", " low", " high", " step", " rows", " warnings", " std", " seeds")
            values: Iterable[object] = [None] * len(parts)
            if each:
                step = each.runs[0].step if len(each.runs) == 1 else _steps(each)
                interval = _interval(each, self.metric) or (None, None)
                counts = min(map(len, each.runs)), len(each.warnings)
                values = (
                    each.mean(self.metric),
                    *interval,
                    step,
                    *counts,
                    each.std(self.metric),
                    len(each.runs),
                )
            yield from zip((title + part for part in parts), values, strict=True)
            for name in (*self._sides(title), COVERAGE):
                yield f"{title} {name}", each.mean(name) if each and each.has(name) else None

        text, titles = io.StringIO(newline=""), dict.fromkeys(self.datasets)
        lines = [
            {"model": model} | dict(pair for title in titles for pair in figures(cells.get(title), title))
            for model, cells in self._rows.items()
        ]
        write_csv(lines, text)
        return text.getvalue().replace("\r\n", "\n")

    def _markdown(self) -> str:
        def escaped(text: str) -> str:
            return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text)

        head, *body = ([escaped(text) for text in line] for line in self.texts)
        lines = [f"| {' | '.join(line)} |" for line in (head, ["---", *["---:"] * (len(head) - 1)], *body)]
        return "\n\n".join(["\n".join(lines), *map(escaped, self.footnotes)]) + "\n"

    def _latex(self) -> str:
        escapes, columns = str.maketrans(_LATEX), len(self.texts[0])
        head, *body = (" & ".join(text.translate(escapes) for text in line) + r" \\" for line in self.texts)
        notes = (note.translate(escapes) for note in self.footnotes)
        foot = [rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {note}}} \\" for note in notes]
        start = rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}"
        lines = [
            start,
            r"\toprule",
            head,
            r"\midrule",
            *body,
            r"\bottomrule",
            *[r"\addlinespace[2pt]"] * bool(foot),
            *foot,
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"


def _interval(result: Result, metric: str) -> tuple[float, float] | None:
    """Over the rows, where there is one seed."""
    run, *others = result.runs
    return None if others else run.interval if metric == SUCCESS else run.intervals.get(metric)


def _steps(result: Result) -> str:
    steps = sorted(run.step for run in result.runs if run.step is not None)
    return "–".join(dict.fromkeys(map(str, (steps[0], steps[-1])))) if steps else "-"
