"""The instances that replies are scored against, whether on disk or still to be generated."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from maze_explorer.datasets.store import LazyMapping
from maze_explorer.exits.dataset.manifest import picture_name
from maze_explorer.exits.dataset.opening import ExitsDataset
from maze_explorer.exits.dataset.splits import ExportedSplit
from maze_explorer.exits.generation import instance_at, instance_id_at
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.parse import Reading, read_reply
from maze_explorer.exits.questions import question_for
from maze_explorer.exits.questions.question import Question
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.outputs.matching.questions import NO_ROW, Questions, Rows

_SAMPLE_REPLIES = 2000
_LEAST_GAIN_OVER_HABIT = 0.1


class ExitQuestions(Questions):
    least_fit = 0.5
    least_lead = 3
    """A label is right by chance so often that it takes nine more right answers to prefer a match."""

    def __init__(self, source: ExitsDataset | ExitSettings, texts: Sequence[str]) -> None:
        self.source, self._texts = source, texts
        self._answers: dict[tuple[str, int], str] = {}

    @property
    def kind(self) -> type[Question]:
        return question_for(self.source) if isinstance(self.source, ExitSettings) else self.source.question

    @cached_property
    def sizes(self) -> Mapping[str, int]:
        """Of the splits that have any instance."""
        if isinstance(self.source, ExitSettings):
            return {split: size for split, size in self.source.split_sizes.items() if size}
        return LazyMapping(tuple(self.source.splits), partial(_size, self.source))

    @cached_property
    def stated_sizes(self) -> Mapping[str, int]:
        if isinstance(self.source, ExitSettings):
            return self.sizes
        return {split: self.source.store.row_count(self.source.splits, split) for split in self.sizes}

    def fit(self, split: str, rows: Rows) -> NDArray[np.float64]:
        fit = np.full(len(rows), np.nan)
        for position, (reading, row) in enumerate(zip(self._readings, rows.tolist(), strict=False)):
            if reading.label:
                if row != NO_ROW and (split, row) not in self._answers:
                    self._answers[split, row] = self.instance(split, row).answer
                fit[position] = self._answers.get((split, row)) == reading.label
        return fit * 0 if self._fits_by_habit(split, rows, fit) else fit

    def _fits_by_habit(self, split: str, rows: Rows, fit: NDArray[np.float64]) -> bool:
        """A model with a favourite label fits any few rows that happen to have it, taken many times each."""
        read = [
            (reading.label, row)
            for reading, row in zip(self._readings, rows.tolist(), strict=False)
            if reading.label
        ]
        if len({row for _, row in read}) == len(read):
            return False
        said: Counter[str | None] = Counter(label for label, _ in read)
        in_any_order = sum(said[self._answers.get((split, row))] for _, row in read) / len(read) ** 2
        return bool(np.nanmean(fit) < in_any_order + _LEAST_GAIN_OVER_HABIT)

    @cached_property
    def _readings(self) -> list[Reading]:
        return [read_reply(text, target=self.kind().sought) for text in self._texts[:_SAMPLE_REPLIES]]

    def instance(self, split: str, place: int) -> ExitInstance:
        if isinstance(self.source, ExitSettings):
            return instance_at(self.source, split, place)
        return self.source.splits[split][place]

    def names(self, split: str) -> Iterator[tuple[str, str]]:
        """Each instance's id, and the file name that its picture has or would get."""
        if isinstance(self.source, ExitSettings):
            for place in range(self.sizes[split]):
                yield instance_id_at(self.source, split, place), picture_name(split, place)
        elif isinstance(stored := self.source.splits[split], ExportedSplit):
            # The metadata alone is much quicker to read. A faulty row is reported when it is scored.
            for _, row in stored.rows:
                fields = row if isinstance(row, dict) else {}
                yield str(fields.get("instance_id")), str(fields.get("file_name"))
        else:
            yield from ((instance.instance_id, str(instance.file_name)) for instance in stored)


def _size(dataset: ExitsDataset, split: str) -> int:
    return len(dataset.splits[split])
