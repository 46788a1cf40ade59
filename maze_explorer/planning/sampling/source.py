"""What the samplers have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, Protocol

from maze_explorer.errors import SettingsError
from maze_explorer.planning.settings import PlanningSettings

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""`map`, or a pool's. Every task is a pure function of its arguments, so the rows are the same."""


class RowSource(Protocol):
    """Each split is a stream of records: whatever little is needed to give its rows again."""

    def records(self, split: str, wanted: int | None = None) -> Iterator[bytes]:
        """The records, and a SettingsError if they run out. Given `wanted`, it may stop after so many."""

    def lines(self, records: Iterable[bytes]) -> Iterator[Sequence[bytes]]:
        """The records' JSON lines, in batches."""

    def refuse_excess(self, split: str, wanted: int) -> None:
        """Raise now if the stream is sure to end early, and would take long to do so."""


def shortage(split: str, found: int, setting: str, cause: str, remedy: str) -> SettingsError:
    """A stream has ended after `found` rows. `setting` is the one to blame if there were none."""
    if not found:
        return SettingsError(setting, f"these settings give no {split} rows, as {cause}; {remedy}")
    return SettingsError(
        f"num_{split}",
        f"these settings give only {found:,} {split} rows, as {cause}; use at most {found:,}, or {remedy}",
    )


def growing(first: int, most: int) -> Iterator[int]:
    """Block sizes: small at first, so that the first row comes at once, and then large for speed."""
    size = min(first, most)
    while True:
        yield size
        size = min(4 * size, most)


def batched(records: Iterable[bytes], most: int) -> Iterator[list[bytes]]:
    remaining = iter(records)
    return takewhile(bool, (list(islice(remaining, size)) for size in growing(16, most)))


def no_fit(settings: PlanningSettings, subgoals: int, limit: int, maze: str) -> SettingsError:
    least = settings.min_path_length
    cause = f"on {maze}, hardly a walk of {least or subgoals:,} to {limit:,} cells has {subgoals} subgoals"
    if least:
        return SettingsError("min_path_length", f"{cause}; lower it, or use a larger maze")
    return SettingsError(
        "max_subgoals", f"{cause}; use fewer subgoals, a larger maze or a higher max_path_length"
    )
