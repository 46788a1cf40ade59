"""Two runs, row by row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maze_explorer.plurals import counted
from maze_explorer.runs.finding import points
from maze_explorer.runs.forms import forms_of, forms_sentence
from maze_explorer.runs.logs.names import run_name
from maze_explorer.runs.outcomes import Outcomes
from maze_explorer.runs.statistics.intervals import cluster_codes, difference_interval

CHANGES = ("fixed", "broken", "still failing", "still solved")
NOT_IN_BOTH = "not in both"


@dataclass(frozen=True)
class Difference:
    """Among the `rows` that both runs answer, each solves `before` and `after`."""

    rows: int
    before: int
    after: int
    interval: tuple[float, float]
    finding: str = ""
    """For one model that was shown the maze in two forms."""

    @property
    def value(self) -> float:
        return (self.after - self.before) / self.rows


def partners(before: Outcomes, after: Outcomes) -> NDArray[np.intp]:
    """For each row of `after`, its position in `before`, or -1.

    Rows are paired by the question they answer, and repeats of one question in their order.
    """
    theirs, ours = before.sample_keys, after.sample_keys
    partner = np.arange(len(ours)) if np.array_equal(theirs, ours) else theirs.get_indexer(ours)
    partner[after.is_unasked | (before.task != after.task)] = -1
    return partner


def compare(before: Outcomes, after: Outcomes) -> pd.DataFrame:
    """For each row of `after`: its `change` since `before`, and its position there."""
    partner = partners(before, after)
    was, now = np.append(before.solved, False)[partner], after.solved
    cases = [partner < 0, ~was & now, was & ~now, ~was & ~now, was & now]
    names = [NOT_IN_BOTH, *CHANGES]
    change = pd.Categorical.from_codes(np.argmax(cases, axis=0), pd.Index(names))
    return pd.DataFrame({"change": change, "before": partner}, after.table.index)


def paired_difference(
    before: Outcomes, after: Outcomes, among: NDArray[np.bool_] | None = None
) -> Difference | None:
    """None if they have no row in common. `among` flags rows of `after`."""
    partner = partners(before, after)
    shared = partner >= 0 if among is None else (partner >= 0) & among
    if not shared.any():
        return None
    was, now = before.solved[partner[shared]], after.solved[shared]
    clusters = cluster_codes(None if after.clusters is None else after.clusters[shared], len(now))
    interval = difference_interval(now.astype(int) - was, clusters)
    finding = forms_sentence(after, before, (int(now.sum()), int(was.sum())), int((was & now).sum()))
    return Difference(len(now), int(was.sum()), int(now.sum()), interval, finding)


def differences_by(before: Outcomes, after: Outcomes, variable: str) -> dict[str, Difference]:
    """For each slice of `after` that the two share."""
    labels = after.labels(variable)
    found = {
        str(name): paired_difference(before, after, (labels == name).to_numpy())
        for name in labels.cat.categories
    }
    return {name: difference for name, difference in found.items() if difference}


def difference_sentence(difference: Difference) -> str:
    low, high = map(points, difference.interval)
    change = f"{points(difference.value)} points (paired 95% interval {low} to {high})."
    rows = f"the {counted(difference.rows, 'row')} in both"
    if difference.finding:
        return f"{difference.finding} On {rows}: {change}"
    return f"{difference.after:,} against {difference.before:,} of {rows}: {change}"


def short_names(run: Outcomes, other: Outcomes) -> tuple[str, str]:
    """By whatever tells the two apart."""
    if forms := forms_of(run, other):
        return forms
    if run.model != other.model:
        return run.model, other.model
    if run.seed != other.seed:
        return run_name(run.model, None, run.seed), run_name(other.model, None, other.seed)
    has_steps = None not in (run.step, other.step) and run.step != other.step
    return (f"step {run.step}", f"step {other.step}") if has_steps else (run.name, other.name)


def change_name(change: str, names: tuple[str, str] | None) -> str:
    """A run has fixed nothing since a later one or another model, so with those it takes their `names`."""
    if names is None:
        return change
    timeless = f"only {names[0]}", f"only {names[1]}", "both fail", "both solve"
    return dict(zip(CHANGES, timeless, strict=True)).get(change, change)


def fixed_and_broken(run: Outcomes, previous: Outcomes | None) -> tuple[int, int] | None:
    """None with several samples a row, where chance alone changes many."""
    if previous is None or run.pass_at_k:
        return None
    counts = compare(previous, run)["change"].value_counts()
    return int(counts["fixed"]), int(counts["broken"])


def share_rows(one: Outcomes, other: Outcomes) -> bool:
    return bool((partners(one, other) >= 0).any())
