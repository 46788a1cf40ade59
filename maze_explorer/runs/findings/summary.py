"""The few sentences that a run opens with."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary, ref

import numpy as np

from maze_explorer.plurals import counted
from maze_explorer.runs.comparison import compare, paired_difference
from maze_explorer.runs.finding import Finding, percent, points
from maze_explorer.runs.findings.slices import slice_findings
from maze_explorer.runs.outcomes import SIZE, Outcomes
from maze_explorer.runs.statistics.intervals import cluster_codes

MOST_FINDINGS = 5
_FEWEST_CLUSTERS, _FEWEST_OF_AN_OUTCOME = 40, 10
"""With fewer, the corrected tests mostly miss even a difference of 50 points."""

_known: WeakKeyDictionary[Outcomes, tuple[ref[Outcomes] | None, tuple[Finding, ...]]] = WeakKeyDictionary()


def findings_of(run: Outcomes, previous: Outcomes | None) -> tuple[Finding, ...]:
    """Strongest first. `previous` is the checkpoint before it. The result is kept while the run lives."""
    against = None if previous is None else ref(previous)
    known = _known.get(run)
    if known is None or known[0] != against:
        found = [
            *_baseline(run),
            *run.task_findings,
            *_size(run),
            *slice_findings(run),
            *_change(run, previous),
        ]
        known = _known[run] = against, tuple(sorted(found, key=lambda each: -each.strength)[:MOST_FINDINGS])
    return known[1]


def lack_of_pattern(run: Outcomes, findings: tuple[Finding, ...]) -> str:
    """What to say if the failures have none. Otherwise empty."""
    failures = len(run) - run.successes
    if not failures or any(each.type in ("slice", "size", "decode") for each in findings):
        return ""
    clusters = len(np.unique(cluster_codes(run.clusters, len(run))))
    if not run.successes:
        lack = "no row is solved"
    elif min(failures, run.successes) < _FEWEST_OF_AN_OUTCOME:
        few = (
            counted(failures, "row fails", "rows fail"),
            counted(run.successes, "row is solved", "rows are solved"),
        )
        lack = f"only {few[failures > run.successes]}"
    elif clusters < _FEWEST_CLUSTERS:
        lack = f"the rows have only {counted(clusters, run.cluster_name)}"
    else:
        return "No pattern stands out among the failures."
    return f"Too little to tell whether the failures have a pattern: {lack}."


def _baseline(run: Outcomes) -> Iterator[Finding]:
    """The first that the score does not clear, since the plainest comes first."""
    for name in run.baselines:
        if run.interval[0] <= run.figures[name]:
            # That a model is below a baseline early in training says little.
            is_below = run.interval[1] < run.figures[name]
            verdict, strength = ("below", run.success_rate) if is_below else ("not clearly above", 1.0)
            sentence = (
                f"Solves {run.successes:,} of {counted(len(run), 'row')} ({percent(run.success_rate)}), "
                f"which is {verdict} a baseline: {name.replace('_', ' ')}, at {percent(run.figures[name])}."
            )
            yield Finding("baseline", (), sentence, ~run.solved, "failures", strength)
            return


def _size(run: Outcomes) -> Iterator[Finding]:
    """Only where the fall is clear, since a rate near a half crosses it by chance."""
    if (half := run.half_size) is None:
        return
    table = run.intervals_by(SIZE)
    first, last = table.iloc[0], table.iloc[-1]
    if first["low"] > last["high"]:
        rows = (run.table[SIZE] > half).to_numpy(bool, na_value=False) & ~run.solved
        sentence = (
            f"Success falls to half at a maze size of about {half:.1f}: from {percent(first['rate'])} "
            f"at size {first[SIZE]:g} to {percent(last['rate'])} at size {last[SIZE]:g}."
        )
        yield Finding("size", (SIZE,), sentence, rows, f"failures above size {half:.1f}", float(rows.mean()))


def _change(run: Outcomes, previous: Outcomes | None) -> Iterator[Finding]:
    if previous is None or (difference := paired_difference(previous, run)) is None:
        return
    changes = compare(previous, run)["change"]
    fixed, broken = ((changes == name).to_numpy() for name in ("fixed", "broken"))
    if not (fixed | broken).any():
        return
    low, high = difference.interval
    counts = f" it has fixed {counted(int(fixed.sum()), 'row')} and broken {broken.sum():,}"
    sentence = (
        f"Since step {previous.step}{'' if run.pass_at_k else counts}: "
        f"{'' if low > 0 or high < 0 else 'no clear change, at '}"
        f"{points(difference.value)} points (95% interval {points(low)} to {points(high)})."
    )
    strength = abs(int(fixed.sum()) - int(broken.sum())) / len(run)
    yield Finding("change", (), sentence, fixed | broken, f"changed since step {previous.step}", strength)
