"""The instances that replies are scored against, whether on disk or still to be generated."""

from collections.abc import Hashable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import islice

from maze_explorer.exits.chat import question_of
from maze_explorer.exits.dataset.manifest import picture_name
from maze_explorer.exits.dataset.opening import ExitsDataset
from maze_explorer.exits.dataset.splits import ExportedSplit
from maze_explorer.exits.generation import instance_at, instance_id_at
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.outputs.ids import name_in
from maze_explorer.outputs.match import BY_NAME, Catalogue


class ExitsCatalogue(Catalogue):
    question_name = "ground_truth"

    def __init__(self, dataset: ExitsDataset | ExitSettings) -> None:
        self.dataset = dataset
        self._instances, self._index = lru_cache(maxsize=256)(self._instance), cache(self._read_index)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.dataset,)

    def instance(self, split: str, place: int) -> ExitInstance:
        return self._instances(split, place)

    @cached_property
    def stated_sizes(self) -> Mapping[str, int]:
        source = self.dataset
        if isinstance(source, ExitSettings):
            return {split: size for split, size in source.split_sizes.items() if size}
        return {split: source.store.row_count(source.splits, split) for split in source.splits}

    def size(self, split: str) -> int:
        return (
            self.stated_sizes[split]
            if isinstance(self.dataset, ExitSettings)
            else len(self.dataset.splits[split])
        )

    def rows_by(self, method: str, split: str, most: int | None = None) -> Mapping[Hashable, int]:
        return self._index(method, split, most)

    def _read_index(self, method: str, split: str, most: int | None) -> dict[Hashable, int]:
        if method == BY_NAME:
            return {
                name_in(name): row
                for row, names in enumerate(islice(self._names(split), most))
                for name in names
            }
        return {
            question_of(self.instance(split, row)): row for row in reversed(range(self.size(split))[:most])
        }

    def _instance(self, split: str, place: int) -> ExitInstance:
        if isinstance(self.dataset, ExitSettings):
            return instance_at(self.dataset, split, place)
        return self.dataset.splits[split][place]

    def _names(self, split: str) -> Iterator[tuple[object, object]]:
        """Each instance's id, and the file name that its picture has or would get."""
        if isinstance(self.dataset, ExitSettings):
            for place in range(self.size(split)):
                yield instance_id_at(self.dataset, split, place), picture_name(split, place)
        elif isinstance(stored := self.dataset.splits[split], ExportedSplit):
            # The metadata alone is much quicker to read. A faulty row is reported when it is scored.
            for _, row in stored.rows:
                fields = row if isinstance(row, dict) else {}
                yield fields.get("instance_id"), fields.get("file_name")
        else:
            yield from ((instance.instance_id, instance.file_name) for instance in stored)
