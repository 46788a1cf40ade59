"""Scored runs for the command line: as text for people, and as a dict for programs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.reports.charts import harmless_kinds
from maze_explorer.reports.run_set import RunSet
from maze_explorer.reports.tables import ResultTable, side_titles
from maze_explorer.runs.comparison import difference_sentence, fixed_and_broken, paired_difference
from maze_explorer.runs.finding import percent
from maze_explorer.runs.findings.summary import lack_of_pattern
from maze_explorer.runs.forms import forms_of
from maze_explorer.runs.logs.names import run_name
from maze_explorer.runs.outcomes import SIZE
from maze_explorer.runs.results import SUCCESS
from maze_explorer.runs.run import COVERAGE, Run
from maze_explorer.runs.series import by_model, dataset_key, leading

_MAIN_VARIABLES = 4


def report_dict(run: Run) -> dict[str, Any]:
    return {
        "name": run.name,
        "task": run.task,
        "rows": len(run),
        "successes": run.successes,
        "success_rate": run.success_rate,
        "interval": list(run.interval),
        **({"pass_at_k": {str(k): rate for k, rate in run.pass_at_k.items()}} if run.pass_at_k else {}),
        "findings": [
            {"type": each.type, "variables": list(each.variables), "sentence": each.sentence}
            for each in run.findings
        ],
        "figures": {name: float(share) for name, share in run.figures.items()},
        "intervals": {name: list(ends) for name, ends in run.intervals.items()},
        "half_size": run.half_size,
        "baselines": {name: run.figures[name] for name in run.baselines},
        **({"tokens": asdict(run.tokens)} if run.tokens else {}),
        "reading": run.reading.options,
        "counts": {name: int(count) for name, count in run.counts.items()},
        "failures": run.kind_counts,
        "slices": {variable: _slices(run, variable) for variable in run.variables},
        "notes": _sentences(run, warnings=False),
        "warnings": _sentences(run, warnings=True),
    }


def report_text(run: Run) -> str:
    low, high = run.interval
    headline = [
        f"{run.name} ({run.task})",
        f"Success: {run.successes:,} of {len(run):,}, {run.success_rate:.1%} "
        f"(95% interval {low:.1%} to {high:.1%}){run.shortfall and f', with {run.shortfall}'}",
        *(f"{rate.title.capitalize()}: {rate}" for rate in run.side_rates),
        *(f"{name}: {text}" for name, text in further_rates(run).items()),
    ]
    blocks = [
        headline,
        [f"Warning: {each}" for each in _sentences(run, warnings=True)],
        finding_sentences(run),
        _sentences(run, warnings=False),
        *_tables(run),
    ]
    return _joined(blocks)


def runs_dict(runs: RunSet, metric: str = SUCCESS, select: str | None = None) -> dict[str, Any]:
    reports = [
        {name: getattr(run, name) for name in ("model", "seed", "split", "step", "file")} | report_dict(run)
        for run in runs
    ]
    found, more = shown_results(runs, metric, select), {}
    if isinstance(found, ResultTable):
        more["results"] = [each | {"select": found.select} for each in found.records]
    return {"runs": reports, "forms": form_comparisons(runs), "problems": list(runs.problems), **more}


def runs_text(runs: RunSet, metric: str = SUCCESS, select: str | None = None) -> str:
    """The runs and the results, then every warning, and the findings of each model's last checkpoint."""
    sides = side_titles(runs)
    header = ["Model", "Step", "Rows", "Solved", "Rate", "95% interval", *sides.values(), "Fixed", "Broken"]
    ks = sorted({max(run.pass_at_k) for run in runs if run.pass_at_k})
    has_splits = "split" in runs.labels
    table = _aligned(
        [[*header, *(f"pass@{k}" for k in ks), ""], *(_line(run, has_splits, sides, ks) for run in runs)]
    )
    found, results = shown_results(runs, metric, select), []
    if isinstance(found, ResultTable):
        results = [
            "Results",
            *_aligned([[*map(printable, line), ""] for line in found.texts]),
            *found.footnotes,
        ]
    caveats = [f"{kind}, {names}: {text}" for kind, names, text in grouped_caveats(runs)]
    firsts = [leading(model)[0] for model in by_model(runs.series)]
    lasts = (series.runs[-1] for series in firsts)
    findings = (
        [run.name, *(f"  {text}" for text in texts)] for run in lasts if (texts := finding_sentences(run))
    )
    baselines = dict.fromkeys(
        f"{baselines_text(series.runs[-1])} ({series.model})"
        for series in firsts
        if series.runs[-1].baselines
    )
    costs = [f"{run.name}: {run.tokens}" for run in runs if run.tokens]
    return _joined(
        [
            table,
            [found] if isinstance(found, str) else results,
            list(baselines),
            caveats,
            form_comparisons(runs),
            costs,
            *findings,
        ]
    )


def form_comparisons(runs: RunSet) -> list[str]:
    """For each two runs of one model that was shown the maze in different forms, the better first."""
    lasts = sorted((series.runs[-1] for series in runs.series), key=lambda run: -run.success_rate)
    return [
        f"{run.name} against {other.name}: {difference_sentence(difference)}"
        for run, other in combinations(lasts, 2)
        if forms_of(run, other)
        and dataset_key(run) == dataset_key(other)
        and (difference := paired_difference(other, run))
    ]


def shown_results(runs: RunSet, metric: str, select: str | None) -> ResultTable | str | None:
    """The table, or why there is none. Unasked, it is left out where it would only repeat the runs."""
    is_asked = select or metric != SUCCESS
    try:
        table = runs.result_table(metric, select)
    except SettingsError as error:
        if is_asked:
            raise
        return f"No table of results: {error.problem}."
    return table if is_asked or len(table.results) < len(runs) else None


def _aligned(lines: Sequence[Sequence[str]]) -> list[str]:
    """The first and the last column are text."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return [
        "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:-1], widths[1:]), line[-1]]).rstrip()
        for line in lines
    ]


def grouped_caveats(runs: RunSet) -> list[tuple[str, str, str]]:
    """Each once: Warning or Note, the runs that have it, and its sentence."""
    having: dict[tuple[str, str], list[str]] = {}
    for run in runs:
        for note in (note for note in run.remarks if note.is_caveat):
            key = "Warning" if note.is_warning else "Note", note.sentence(flags=True)
            having.setdefault(key, []).append(run.name)
    return [
        (kind, "every run" if len(names) == len(runs) > 2 else ", ".join(names), text)
        for (kind, text), names in having.items()
    ]


def _line(run: Run, has_splits: bool, sides: Iterable[str], ks: Sequence[int]) -> list[str]:
    changes = fixed_and_broken(run, run.previous)
    return [
        printable(run_name(run.model, None, run.seed, run.split if has_splits else None)),
        "" if run.step is None else str(run.step),
        f"{len(run):,}",
        f"{run.successes:,}",
        f"{run.success_rate:.1%}",
        "{:.1%} to {:.1%}".format(*run.interval),
        *(f"{run.figures[name]:.1%}" if name in run.figures else "" for name in sides),
        *(map("{:,}".format, changes) if changes else ("", "")),
        *(f"{run.pass_at_k[k]:.1%}" if k in run.pass_at_k else "" for k in ks),
        ", ".join(filter(None, [run.shortfall, "see warning" * bool(run.warnings)])),
    ]


def further_rates(run: Run) -> dict[str, str]:
    """By their titles. The headline has the others."""
    shown = {COVERAGE, *(rate.name + end for rate in run.side_rates for end in ("", "_baseline"))}
    titles = {name: name[:1].upper() + name[1:].replace("_", " ") for name in run.figures}
    titles |= {name: f"Baseline, {name.replace('_', ' ')}" for name in run.baselines}
    figures = {titles[name]: figure_text(run, name) for name in run.figures if name not in shown}
    return {f"pass@{k}": f"{rate:.1%}" for k, rate in run.pass_at_k.items()} | figures


def figure_text(run: Run, name: str) -> str:
    interval = " (95% interval {:.1%} to {:.1%})".format(*ends) if (ends := run.intervals.get(name)) else ""
    return f"{run.figures[name]:.1%}{interval}"


def baselines_text(run: Run) -> str:
    """The two plainest, to stand beside the rate."""
    shares = ", ".join(f"{name.replace('_', ' ')} {percent(run.figures[name])}" for name in run.baselines[:2])
    return shares and f"Baseline{'s' * (len(run.baselines) > 1)}: {shares}"


def finding_sentences(run: Run) -> list[str]:
    findings = run.findings
    return [*(each.sentence for each in findings), *filter(None, [lack_of_pattern(run, findings)])]


def _joined(blocks: Sequence[Sequence[str]]) -> str:
    # Names and notes can quote a file, whose control characters must not reach the terminal.
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def _sentences(run: Run, *, warnings: bool) -> list[str]:
    return [note.sentence(flags=True) for note in run.remarks if note.is_warning == warnings]


def _slices(run: Run, variable: str) -> list[dict[str, Any]]:
    return [
        {"value": str(value), "rows": int(rows), "successes": int(successes), "rate": float(rate)}
        for value, rows, successes, rate in run.success_by(variable).itertuples(index=False)
    ]


def telling_variables(run: Run) -> list[str]:
    """The few that are worth a chart unasked."""
    found = [name for each in run.findings if each.type == "slice" for name in each.variables]
    ours = [name for name in run.variables if name not in run.own_fields and run.table[name].nunique() > 1]
    return list(dict.fromkeys([*ours[:_MAIN_VARIABLES], *found]))


def _tables(run: Run) -> Iterator[list[str]]:
    if run.kind_counts:
        harmless = harmless_kinds(run)
        faults = [
            (kind + " (solved)" * (kind in harmless), f"{count:,}", f"{count / len(run):.1%}")
            for kind, count in run.kind_counts.items()
        ]
        yield _table(("Fault", "rows", "share"), faults)
    for variable in telling_variables(run):
        rows: list[Sequence[str]] = [
            (part["value"], f"{part['rows']:,}", f"{part['successes']:,}", f"{part['rate']:.1%}")
            for part in _slices(run, variable)
        ]
        if variable == SIZE:
            rows = [
                (
                    str(size),
                    f"{count:,}",
                    f"{solved:,}",
                    f"{rate:.1%}",
                    f"  {low:.0%} to {high:.0%}".rjust(14),
                )
                for size, count, solved, rate, low, high in run.intervals_by(SIZE).itertuples(index=False)
            ]
        yield _table(
            (run.variables[variable], "rows", "solved", "rate", *["  95% interval"] * (variable == SIZE)),
            rows,
        )


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = [header, *((f"  {label}", *numbers) for label, *numbers in rows)]
    width = max(30, *(len(line[0]) for line in lines))
    return [label.ljust(width) + "".join(number.rjust(10) for number in numbers) for label, *numbers in lines]


def printable(line: str) -> str:
    return "".join(mark if mark.isprintable() else "?" for mark in line)
