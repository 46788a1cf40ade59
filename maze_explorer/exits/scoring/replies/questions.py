"""The instances that replies are scored against, whether on disk or still to be generated."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from maze_explorer.exits.dataset.manifest import picture_name
from maze_explorer.exits.dataset.opening import ExitsDataset
from maze_explorer.exits.dataset.splits import ExportedSplit
from maze_explorer.exits.generation import instance_at, instance_id_at
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.settings import ExitSettings


@dataclass(frozen=True)
class Questions:
    source: ExitsDataset | ExitSettings

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Of the splits that have any instance."""
        if isinstance(self.source, ExitSettings):
            return {split: size for split, size in self.source.split_sizes.items() if size}
        return {split: len(instances) for split, instances in self.source.splits.items()}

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


def route_length(instance: ExitInstance) -> int | None:
    """Steps from START to the farthest reachable exit, which is the answer if only one is reachable."""
    try:
        # Our records hold the routes, which spares solving each maze again.
        routes = instance.record["execution_trace"]["solver_trace"]["routes"].values()
        return max(map(len, routes)) - 1
    except (KeyError, TypeError, AttributeError, ValueError):
        exits = instance.layout.exits if instance.layout else ()
        return max((len(each.route) // 2 - 1 for each in exits if each.reachable), default=None)
