"""Verifying a planning dataset, ours or xlm-core's."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.check_report import CheckReport
from maze_explorer.datasets.jsonl import parse_line
from maze_explorer.datasets.layout import PLANNING_MANIFEST
from maze_explorer.datasets.text import iter_lines
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.planning.dataset.manifest import parse_settings, recorded_settings
from maze_explorer.planning.dataset.opening import (
    GRID,
    ORIGIN,
    ROW_KEYS,
    SOURCE_ROW,
    JsonlSplit,
    PlanningDataset,
    Split,
    open_planning,
)
from maze_explorer.planning.dataset.overlap import Overlap
from maze_explorer.planning.dataset.rules import RowRules
from maze_explorer.planning.dataset.training import SHORTEST_ROUTE, TRAIN_LOOKUP, training_index
from maze_explorer.planning.distances import count_direct
from maze_explorer.planning.example import Example
from maze_explorer.planning.statistics import Summary, summarise
from maze_explorer.processes.workers import Progress, no_progress

_BASELINES = {
    SHORTEST_ROUTE: "rows whose subgoals lie on a shortest route between their ends",
    TRAIN_LOOKUP: "rows that can be copied from a training path",
}


def check_planning(folder: Path, progress: Progress = no_progress) -> CheckReport:
    """Check every row, the digests and the separation of the splits. `progress` counts rows."""
    report = CheckReport("planning")
    try:
        dataset = open_planning(folder)
    except DataError as problem:
        report.add_problem(problem)
        return report
    _Checker(dataset, report, progress).run()
    return report


class _Checker:
    def __init__(self, dataset: PlanningDataset, report: CheckReport, progress: Progress) -> None:
        self._dataset, self._report, self._progress = dataset, report, progress
        self._manifest_path = dataset.folder / PLANNING_MANIFEST
        self._is_ours = "format_version" in dataset.manifest and ORIGIN not in dataset.manifest
        self._rules = RowRules(
            dataset.board, recorded_settings(dataset.manifest), is_probe=bool(dataset.probe)
        )
        self._keys = (*ROW_KEYS, *[SOURCE_ROW] * bool(dataset.probe), *[GRID] * dataset.has_many_mazes)
        self._subgoals: dict[str, list[tuple[int, ...]]] = {
            name: [] for name in dataset.splits if name != "train"
        }
        sizes = dataset.manifest.get("split_sizes")
        self._sizes = (
            {k: int(v) for k, v in sizes.items() if type(v) in (int, float)}
            if isinstance(sizes, dict)
            else {}
        )
        self._lines: Counter[str] = Counter()
        self._single: Counter[str] = Counter()
        self._overlap = Overlap(is_ours=self._is_ours)

    def run(self) -> None:
        self._check_manifest()
        summaries = {
            name: summarise(self._examples(name, split)) for name, split in self._dataset.splits.items()
        }
        self._check_sizes()
        self._report.verify_digests(self._dataset.folder, self._dataset.manifest)
        counts, has_many = self._overlap.counts, self._dataset.has_many_mazes
        if (shared := counts["leaked_rows" if has_many else "reversed_rows"]) and not self._is_ours:
            what = "maze, perhaps turned or mirrored" if has_many else "ends, reversed"
            self._report.warnings.append(f"{shared:,} of the rows have another split's {what}")
        self._report.statistics |= counts
        self._report.statistics["splits"] = {
            name: _as_dict(summary)
            | {"one_shortest_solution": self._single[name] / max(summary.rows, 1)}
            | {"mazes": len(self._overlap.mazes[name]) if has_many else 1}
            for name, summary in summaries.items()
        }
        for name, baselines in self._baselines().items():
            self._report.statistics["splits"][name]["baselines"] = baselines
        self._report.summary += _describe(self._dataset, summaries, self._report.statistics)

    def _baselines(self) -> dict[str, dict[str, float]]:
        """For each evaluation split, the shares of its rows that need no planning."""
        dataset, asked = self._dataset, {name: rows for name, rows in self._subgoals.items() if rows}
        if dataset.has_many_mazes:
            return {}
        shares = {
            name: {SHORTEST_ROUTE: count_direct(dataset.maze, rows) / len(rows)}
            for name, rows in asked.items()
        }
        if asked and "train" in dataset.splits:
            try:
                index = training_index(dataset, lambda *_: self._report_progress())
            except DataError as error:
                self._report.warnings.append(f"{TRAIN_LOOKUP} was not measured: {error}")
                return shares
            for name, rows in asked.items():
                shares[name][TRAIN_LOOKUP] = sum(index.holder(row) is not None for row in rows) / len(rows)
        return shares

    def _fail(self, path: Path, problem: str, line: int | None = None) -> None:
        self._report.add_problem(DataError(path, problem, line))

    def _check_manifest(self) -> None:
        maze, manifest = self._dataset.board, self._dataset.manifest
        for key, actual in (("height", maze.height), ("width", maze.width), ("vocab_size", maze.size)):
            if manifest.get(key, actual) != actual:
                self._fail(self._manifest_path, f"{key} is {manifest[key]!r}, but the grid gives {actual}")
        if self._dataset.settings is None:
            fault = "the recorded settings do not give this grid"
            try:
                parse_settings(manifest)
            except SettingsError as error:
                fault += f" ({error})"
            # A probe keeps the manifest of its source, which may come from elsewhere.
            if self._is_ours and not self._dataset.probe:
                self._fail(self._manifest_path, fault)
            elif "seed" in manifest:
                self._report.warnings.append(fault)

    def _check_sizes(self) -> None:
        folder = self._dataset.folder
        if not self._dataset.splits:
            self._fail(
                folder, "there are no rows to check: train.jsonl, validation.jsonl and test.jsonl have none"
            )
        for split in SPLITS:
            recorded, path = self._sizes.get(split, self._lines[split]), folder / f"{split}.jsonl"
            if recorded != self._lines[split]:
                self._fail(
                    path, f"has {self._lines[split]:,} rows, but {PLANNING_MANIFEST} records {recorded:,}"
                )

    def _examples(self, name: str, split: Split) -> Iterator[Example]:
        """The rows that can be read. One that cannot is reported, and the check goes on."""
        try:
            for number, text in (
                iter_lines(split.path) if isinstance(split, JsonlSplit) else enumerate([""] * len(split))
            ):
                if self._lines[name] % 500 == 0:
                    self._report_progress()
                self._lines[name] += 1
                try:
                    example = self._checked(name, split, number, text)
                except DataError as problem:
                    self._report.add_problem(problem)
                    continue
                self._subgoals.get(name, []).append(example.subgoals)
                self._single[name] += self._rules.has_one_solution(example)
                yield example
        except DataError as problem:
            self._report.add_problem(problem)
        self._report_progress()

    def _report_progress(self) -> None:
        done = self._lines.total()
        self._progress(done, max(done, sum(self._sizes.values())))

    def _checked(self, name: str, split: Split, number: int, text: str) -> Example:
        """`number` is a line of ours, or the index of another benchmark's row."""
        line = number if isinstance(split, JsonlSplit) else None
        if isinstance(split, JsonlSplit):
            row = parse_line(split.path, number, text)
            example = split.parse(number, row)
        else:
            example, row = split[number], {}
        if extra := ", ".join(key for key in row if key not in self._keys):
            self._fail(split.path, f"a row has only {', '.join(self._keys)}, but this also has {extra}", line)
        if type(source := row.get(SOURCE_ROW, 0)) not in (int, float) or source < 0 or source % 1:
            self._fail(split.path, f"{SOURCE_ROW} must be a whole number from 0", line)
        place, overlap = (name, f"{split.path.name}, line {number}"), self._overlap
        for fault in (
            self._rules.fault(example),
            overlap.duplicate(example, place),
            overlap.leak(example, place),
        ):
            if fault:
                self._fail(split.path, fault if line else f"row {number:,}: {fault}", line)
        return example


def _as_dict(summary: Summary) -> dict[str, Any]:
    return {
        "rows": summary.rows,
        "end_pairs": summary.end_pairs,
        "mean_path_length": summary.mean_path_length,
        "subgoal_counts": {str(count): rows for count, rows in sorted(summary.subgoal_counts.items())},
        "path_lengths": {str(length): rows for length, rows in sorted(summary.path_lengths.items())},
    }


def _describe(
    dataset: PlanningDataset, summaries: Mapping[str, Summary], counts: Mapping[str, Any]
) -> list[str]:
    board, settings, has_many = dataset.board, dataset.settings, dataset.has_many_mazes
    origin = f", {settings.kind}, seed {settings.seed}, {settings.effective_strategy}" if settings else ""
    size = f"{board.height} x {board.width}"
    lines = [f"Planning dataset: {f'mazes of up to {size}' if has_many else f'{size} maze'}{origin}"]
    if dataset.probe:
        lines.append(f"A probe of the kind {dataset.probe}.")
    for name, summary in summaries.items():
        own = counts["splits"][name]
        distinct = (
            f"{own['mazes']:,} distinct mazes" if has_many else f"{summary.end_pairs:,} distinct end pairs"
        )
        lines.append(f"{name}: {summary.rows:,} rows, {distinct}")
        if summary.rows:
            lengths = sorted(summary.path_lengths.elements())
            quartiles = " / ".join(str(lengths[(len(lengths) - 1) * quarter // 4]) for quarter in range(5))
            mix = ", ".join(f"{count}: {rows:,}" for count, rows in sorted(summary.subgoal_counts.items()))
            lines.append(
                f"  path length: mean {summary.mean_path_length:.1f}; min, quartiles, max {quartiles}"
            )
            lines.append(f"  rows by subgoal count: {mix}")
            lines.append(f"  rows with one shortest solution: {own['one_shortest_solution']:.1%}")
            for baseline, share in own.get("baselines", {}).items():
                lines.append(f"  {_BASELINES[baseline]} ({baseline}): {share:.1%}")
    leaks = f"{counts['leaked_rows']:,}"
    leaks = f"maze: {leaks}" if has_many else f"ends: {leaks}, and reversed: {counts['reversed_rows']:,}"
    lines.append(
        f"Duplicates: {counts['duplicates']:,}. Rows with another split's {leaks}. "
        f"Digests checked: {counts['digests_checked']}."
    )
    return lines
