"""What `ask` records with each reply, so that its file scores alike wherever it goes, and owns up to gaps."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.outputs.note import Note, warning
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Record, Records
from maze_explorer.plurals import counted

ASKED = "asked"
"""The key of an object that says what a row's request was."""
PROMPT_DIGEST, PLANNED, SERVED_MODEL = "prompt_sha256", "planned_replies", "served_model"
RESPONSE = "response"
PROMPT_OPTIONS = (
    "shown_as",
    "answer_form",
    "prompt_variant",
    "point_scale",
    "point_order",
    "values",
    "pairs",
)
"""The parts of a reading that a prompt settles."""
WORDING = ("system", "template", "shots")
FLAG_NAMES = {"shown_as": "show", "answer_form": "answer"}
_SAMPLING = ("temperature", "max_tokens", "extra_body")


def asked_in(row: Any) -> dict[str, Any] | None:
    """None for a row that `ask` did not write."""
    asked = row.get(ASKED) if isinstance(row, dict) else None
    return asked if isinstance(asked, dict) and PROMPT_DIGEST in asked else None


class AskFile:
    """`records` must be read to their end before `warnings`. Any other file passes through untouched."""

    def __init__(self, records: Records, given: Reading, plain: Mapping[str, str]) -> None:
        """`plain` holds for a line that does not say otherwise."""
        self._name, self._given, self._plain = records.name, given, plain
        self._recorded: dict[str, str | None] = {}
        self._wording: dict[str, Any] = {}
        self._sampling: dict[str, Any] = {}
        self._planned = self._only_reasoning = 0
        self._models: set[tuple[str, str]] = set()
        for record in records.head:
            self._note(record)
        self.records = replace(records, rest=map(self._note, records.rest)) if self._planned else records

    @property
    def reading(self) -> Reading:
        """What the user gave, and then what the file records. Its format is known, so nothing is guessed."""
        return self._given.completed(**self._recorded, field=RESPONSE) if self._wording else self._given

    @property
    def choices(self) -> dict[str, Any]:
        """The model, the wording and the sampling settings. Of the last, those of the last line."""
        return {**self._wording, **self._sampling}

    def _note(self, record: Record) -> Record:
        if (asked := asked_in(row := record.value)) is None:
            return record
        for name in ("split", *PROMPT_OPTIONS):
            value = given if isinstance(given := asked.get(name), str) else self._plain.get(name)
            if getattr(self._given, name) is None and self._recorded.setdefault(name, value) != value:
                what, earlier = FLAG_NAMES.get(name, name).replace("_", " "), self._recorded[name] or "unset"
                problem = (
                    f"its {what} is {value or 'unset'}, and that of earlier lines {earlier}. Score them apart"
                )
                raise DataError(self._name, problem, record.line)
        # Other options say how to read a reply. These would put a wrong name on the run.
        for name in FLAG_NAMES.keys() & self._plain.keys():
            if getattr(self._given, name) not in (None, form := asked.get(name) or self._plain[name]):
                raise SettingsError(name, f"this file was asked with the {form!s:.20}; leave it out")
        for name in WORDING:
            if self._wording.setdefault(name, asked.get(name)) != asked.get(name):
                problem = f"it was asked with another choice of {name} than earlier lines. Score them apart"
                raise DataError(self._name, problem, record.line)
        self._sampling = {"model": str(row.get("model")), **{name: asked.get(name) for name in _SAMPLING}}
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
