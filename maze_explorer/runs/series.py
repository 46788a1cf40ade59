"""The checkpoints of one model, seed and split, and what became of each row through them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maze_explorer.outputs.note import Note, warning
from maze_explorer.plurals import counted
from maze_explorer.runs.comparison import partners
from maze_explorer.runs.logs.names import LogName, free_name, model_names, run_name
from maze_explorer.runs.logs.search import order
from maze_explorer.runs.run import Run

COURSES = NEVER, LEARNT, FORGOTTEN, ALWAYS = ("never solved", "learnt", "forgotten", "always solved")


@dataclass(frozen=True)
class Series:
    """`runs` are in the order of their steps. A run without a step is a series of its own."""

    title: str
    model: str
    """Its other seeds and splits have it too, and no other model on its dataset does."""
    runs: tuple[Run, ...]

    @property
    def seed(self) -> int | None:
        return self.runs[0].seed

    @property
    def split(self) -> str | None:
        return self.runs[0].split

    def before(self, run: Run) -> Run | None:
        earlier = [each for each in self.runs if (each.step or 0) < (run.step or 0)]
        return earlier[-1] if earlier else None

    @cached_property
    def _most_rows(self) -> int:
        return max(map(_rows_answered, self.runs))

    def caveats(self, run: Run) -> list[Note]:
        """The run's own, and what only its series shows."""
        own = [note for note in run.remarks if note.is_caveat]
        rows, most = _rows_answered(run), self._most_rows
        if rows == most or any(note.code == "fewer_rows" for note in own):
            return own
        text = (
            f"This checkpoint answers {counted(rows, 'row')}, and others of its model {most:,}. Its log "
            "may be unfinished, and its rate is not comparable with theirs."
        )
        return [*own, warning("fewer_rows", text)]


def _rows_answered(run: Run) -> int:
    return run.counts.get("matched") or len(run)


def series_of(runs: Iterable[Run]) -> list[Series]:
    """In the order of their titles."""
    groups: dict[object, list[Run]] = {}
    for run in runs:
        key = run if run.step is None else (run.series or run.model, run.seed, run.split, dataset_key(run))
        groups.setdefault(key, []).append(run)
    firsts = [group[0] for group in groups.values()]
    titled: dict[str, Series] = {}
    for group in groups.values():
        namesakes = [each for each in firsts if each.model == group[0].model]
        model = _model(group[0], [each for each in namesakes if dataset_key(each) == dataset_key(group[0])])
        title = free_name(_title(group[0], namesakes), titled)
        titled[title] = Series(title, model, tuple(sorted(group, key=lambda run: run.step or 0)))
    return sorted(titled.values(), key=lambda series: order(series.title, 0))


def _model(run: Run, namesakes: Sequence[Run]) -> str:
    """Models from different folders may have one name, and their paths then tell them apart."""
    name, logs = run.model or run.name, (LogName(each.series, each.step, each.split) for each in namesakes)
    told = model_names(logs)
    if len(set(told.values())) == 1:
        return name
    return told[run.series] if name in told[run.series] else f"{told[run.series]}/{name}"


def _title(run: Run, namesakes: Sequence[Run]) -> str:
    has_splits = len({each.split for each in namesakes}) > 1
    title = run_name(_model(run, namesakes), None, run.seed, run.split if has_splits else None)
    is_final = run.step is None and any(
        each.series == run.series and each.step is not None for each in namesakes
    )
    return f"{title} (no step)" if is_final else title


def by_model(series: Iterable[Series]) -> list[list[Series]]:
    """The seeds and splits of each model, on each dataset. A rival with the same name stays apart."""
    groups: dict[object, list[Series]] = {}
    seen: Counter[object] = Counter()
    for each in series:
        model = each.model, dataset_key(each.runs[0]), each.runs[0].step is None
        seen[trial := (model, each.seed, each.split)] += 1
        groups.setdefault((model, seen[trial]), []).append(each)
    return list(groups.values())


def leading(model: Sequence[Series]) -> list[Series]:
    """A model's seeds on test or, without that, on its first split."""
    split = "test" if any(each.split == "test" for each in model) else model[0].split
    return [each for each in model if each.split == split]


def dataset_key(run: Run) -> object:
    """Equal for a dataset that was opened twice."""
    store = getattr(run.dataset, "store", None)
    return run.dataset if store is None else store.path.absolute()


@dataclass(frozen=True)
class Progression:
    """Each array has a row for each checkpoint, and a column for each row of one run."""

    positions: NDArray[np.intp]
    """Where the checkpoint answers the same question, or -1."""
    solved: NDArray[np.bool_]

    @classmethod
    def of(cls, run: Run, checkpoints: Sequence[Run]) -> "Progression":
        positions = [np.arange(len(run)) if each is run else partners(each, run) for each in checkpoints]
        solved = [np.append(each.solved, False)[at] for each, at in zip(checkpoints, positions, strict=True)]
        return cls(np.array(positions), np.array(solved))

    def courses(self) -> pd.Series:
        """A learnt row is solved at its last checkpoint, and a forgotten one is not. Both have changed."""
        present = self.positions >= 0
        last = len(present) - 1 - np.argmax(present[::-1], axis=0)
        at_end = self.solved[last, np.arange(len(last))]
        cases = [~self.solved.any(axis=0), (self.solved == present).all(axis=0), at_end]
        codes = np.select(
            cases, [COURSES.index(each) for each in (NEVER, ALWAYS, LEARNT)], COURSES.index(FORGOTTEN)
        )
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(COURSES)))
