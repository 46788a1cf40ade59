"""What `ask` records with each reply, so that its file scores alike wherever it goes, and owns up to gaps."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from maze_explorer.errors import DataError
from maze_explorer.outputs.note import Note, warning
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Record, Records
from maze_explorer.plurals import counted

ASKED = "asked"
"""The key of an object that says what a row's request was."""
PROMPT_DIGEST, PLANNED, SERVED_MODEL = "prompt_sha256", "planned_replies", "served_model"
RESPONSE = "response"
PROMPT_OPTIONS = ("prompt_variant", "point_scale", "point_order", "pairs")


def asked_in(row: Any) -> dict[str, Any] | None:
    """None for a row that `ask` did not write."""
    asked = row.get(ASKED) if isinstance(row, dict) else None
    return asked if isinstance(asked, dict) and PROMPT_DIGEST in asked else None


class AskFile:
    """`records` must be read to their end before `warnings`. Any other file passes through untouched."""

    def __init__(self, records: Records, given: Reading) -> None:
        self._name, self._given = records.name, given
        self._recorded: dict[str, str | None] = {}
        self._planned = self._only_reasoning = 0
        self._models: set[tuple[str, str]] = set()
        for record in records.head:
            self._note(record)
        self._is_ours = bool(self._recorded) or any(asked_in(record.value) for record in records.head[:1])
        self.records = replace(records, rest=map(self._note, records.rest)) if self._planned else records

    @property
    def reading(self) -> Reading:
        """What the user gave, and then what the file records. Its format is known, so nothing is guessed."""
        return self._given.completed(**self._recorded, field=RESPONSE) if self._is_ours else self._given

    def _note(self, record: Record) -> Record:
        if (asked := asked_in(row := record.value)) is None:
            return record
        for name in ("split", *PROMPT_OPTIONS):
            value = given if isinstance(given := asked.get(name), str) else None
            if getattr(self._given, name) is None and self._recorded.setdefault(name, value) != value:
                what, earlier = name.replace("_", " "), self._recorded[name] or "unset"
                problem = (
                    f"its {what} is {value or 'unset'}, and that of earlier lines {earlier}. Score them apart"
                )
                raise DataError(self._name, problem, record.line)
        if isinstance(planned := asked.get(PLANNED), int):
            self._planned = max(self._planned, planned)
        if isinstance(served := row.get(SERVED_MODEL), str):
            self._models.add((str(row.get("model"))[:100], served[:100]))
        if row.get("reasoning") and not row.get(RESPONSE) and row.get("finish_reason") == "stop":
            self._only_reasoning += 1
        return record

    def warnings(self, scored: int) -> Iterator[Note]:
        if scored < self._planned:
            yield warning(
                "unfinished_ask",
                f"This file has only {scored:,} of the {self._planned:,} replies that were asked for, and "
                "quick ones come first. Run the same ask command again to complete it.",
            )
        if len(served := sorted({served for _, served in self._models})) > 1:
            yield warning("several_models", f"The replies come from several models: {', '.join(served[:5])}.")
        # A server may add a date or a revision to a name, or leave out its folder.
        elif other := next((each for each in sorted(self._models) if not _are_alike(*each)), None):
            yield warning(
                "other_model", "The model {} was asked, but the server answered as {}.".format(*other)
            )
        if self._only_reasoning:
            yield warning(
                "only_reasoning",
                f"{counted(self._only_reasoning, 'reply is', 'replies are')} empty but for the reasoning, "
                "which is not scored. Check that the server's reasoning parser suits the model.",
            )


def _are_alike(asked: str, served: str) -> bool:
    shorter, longer = sorted((asked.lower().removesuffix("latest"), served.lower()), key=len)
    return shorter in longer
