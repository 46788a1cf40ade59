"""The file of replies: one line for each sample of each row, whenever and however often `ask` was stopped."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

import orjson

from maze_explorer.asking.completion import Completion
from maze_explorer.asking.settings import ChatSettings
from maze_explorer.datasets.jsonl import parse_line
from maze_explorer.datasets.locks import locked
from maze_explorer.datasets.text import all_lines, clean_line, iter_lines
from maze_explorer.datasets.whole_file import OutputFile, replacing, writing
from maze_explorer.errors import DataError
from maze_explorer.outputs.ask_files import (
    ASKED,
    FLAG_NAMES,
    PLANNED,
    PROMPT_DIGEST,
    PROMPT_OPTIONS,
    RESPONSE,
    SERVED_MODEL,
    WORDING,
    asked_in,
)
from maze_explorer.prompting.prompt import ChatPrompt

Request = tuple[int, int]
"""A row, and the number of its sample."""
_LINE_START = '{"sample":'
_WAY_OUT = "Choose another output file"
_OTHER_LIMIT = "max_completion_tokens"
"""What some servers take in place of max_tokens."""


@dataclass(frozen=True)
class Questionnaire:
    """What all the replies in one file have in common."""

    settings: ChatSettings
    prompts: Sequence[ChatPrompt]
    split: str
    plain: Mapping[str, str]
    """The options of a line that does not record them."""
    is_worded_as_earlier: bool = False

    def as_begun(self, path: Path) -> "Questionnaire":
        """A file goes on with the wording that it was begun with, so that its replies stay comparable."""
        earlier = replace(self, is_worded_as_earlier=True)
        with suppress(DataError):
            for _, row in _earlier_rows(path):
                if not row.get("error"):
                    return self if earlier.difference(row) else earlier
        return self

    def prompt(self, row: int) -> ChatPrompt:
        prompt = self.prompts[row]
        earlier = prompt.earlier_text if self.is_worded_as_earlier else None
        return replace(prompt, text=earlier()) if earlier else prompt

    def line(self, request: Request, prompt: ChatPrompt, completion: Completion, planned: int) -> bytes:
        """`planned` is how many lines the file will have if this run is not stopped."""
        asked = {
            "split": self.split,
            "row": request[0],
            **prompt.options,
            PROMPT_DIGEST: _digest(prompt),
            **self.settings.sampling,
            PLANNED: planned,
        }
        fields = {
            "sample": request[1],
            **prompt.id,
            RESPONSE: completion.text,
            **({"error": completion.error} if completion.error else {}),
            **({"reasoning": completion.reasoning} if completion.reasoning else {}),
            "finish_reason": completion.finish_reason,
            "model": self.settings.model,
            SERVED_MODEL: completion.model,
            "prompt_tokens": completion.prompt_tokens,
            "completion_tokens": completion.completion_tokens,
            "reasoning_tokens": completion.reasoning_tokens,
            "cached_tokens": completion.cached_tokens,
            "seconds": round(completion.seconds, 3),
            ASKED: asked,
        }
        return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)

    def difference(self, row: dict[str, Any]) -> str | None:
        """How an earlier line was asked in another way."""
        asked, options = {**self.plain, **row[ASKED]}, self._options
        ours = {"model": self.settings.model, "split": self.split, **self.settings.sampling}
        ours |= {name: options.get(name) for name in (*FLAG_NAMES, *WORDING)}
        theirs = {**asked, "model": row.get("model")}
        if self._room_left(row) is not None:
            ours, theirs = _without_limit(ours), _without_limit(theirs)
        for name, value in ours.items():
            if (given := theirs.get(name)) != value:
                if name == "template" and given and value:
                    return "with another template, or before this one was edited"
                what = FLAG_NAMES.get(name, name).replace("_", " ")
                return f"with {what} {_shown(given)}, and this run has {_shown(value)}"
        if asked["row"] < len(self.prompts) and asked[PROMPT_DIGEST] == _digest(self.prompt(asked["row"])):
            return None
        for name in PROMPT_OPTIONS:
            if asked.get(name) != options.get(name):
                return f"for another {name.replace('_', ' ')} or another dataset"
        return "for another dataset"

    @cached_property
    def _options(self) -> Mapping[str, Any]:
        return self.prompts[0].options

    def would_go_on(self, row: dict[str, Any]) -> bool:
        """Whether an earlier reply was cut off below this run's token limit."""
        return row.get("finish_reason") == "length" and bool(self._room_left(row))

    def _room_left(self, row: dict[str, Any]) -> int | None:
        """How much higher this run's limit is than an earlier reply's. None if it is lower, or unknown."""
        # Under the server's own limit, only the reply's length is known.
        ours, theirs = _limit(self.settings.sampling), _limit(row[ASKED]) or row.get("completion_tokens")
        return ours - theirs if isinstance(ours, int) and isinstance(theirs, int) and ours >= theirs else None


@dataclass
class _Lines:
    """The line number of each request's reply."""

    answered: dict[Request, int] = field(default_factory=dict)
    cut_off: dict[Request, int] = field(default_factory=dict)
    """By a lower token limit than this run's."""
    failed: dict[Request, int] = field(default_factory=dict)


class ReplyFile:
    def __init__(self, path: Path, file: IO[bytes], earlier: _Lines, spans: Mapping[int, range]) -> None:
        self._path, self._file, self._spans = path, file, spans
        self.answered, self.cut_off, self.failed = earlier.answered, earlier.cut_off, earlier.failed
        """Of the earlier runs."""

    def add(self, request: Request, line: bytes, completion: Completion) -> None:
        if request in self.cut_off and completion.error:
            return
        with writing(self._path):
            self._file.write(line)
            self._file.flush()
            if request in self.cut_off:
                # Blanked at once, so that a file scores right even after a kill.
                span = self._spans[self.cut_off[request]]
                with self._path.open("r+b") as file:
                    file.seek(span.start)
                    file.write(b" " * len(span))


@contextmanager
def open_replies(path: Path, asked: Questionnaire) -> Iterator[ReplyFile]:
    """A request keeps its line until another replaces it, so that the score never rises in silence."""
    OutputFile("output", path, [".jsonl"])
    with ExitStack() as stack:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            busy = DataError(path, "another run is writing to it. Wait, or choose another output file")
            stack.enter_context(locked(path.resolve().with_name(f".{path.name}.lock"), busy))
            earlier, spans = _tidy(path, asked) if path.exists() else (_Lines(), {})
            stack.callback(_remove_if_empty, path)
            if earlier.failed or earlier.cut_off:
                stack.callback(_tidy, path, asked)
            file = stack.enter_context(path.open("ab"))
        yield ReplyFile(path, file, earlier, spans)


def _tidy(path: Path, asked: Questionnaire) -> tuple[_Lines, dict[int, range]]:
    """Leaves one whole line for each request. Also gives the bytes that each cut-off line has moved to."""
    lines = _lines_by_request(path, asked)
    cut_off = set(lines.cut_off.values())
    kept, spans = {*lines.answered.values(), *lines.failed.values(), *cut_off}, {}
    with replacing(path) as file:
        for number, text in iter_lines(path):
            if number in kept:
                size = file.write(f"{text}\n".encode())
                if number in cut_off:
                    spans[number] = range(file.tell() - size, file.tell() - 1)
    return lines, spans


def _lines_by_request(path: Path, asked: Questionnaire) -> _Lines:
    lines = _Lines()
    for number, row in _earlier_rows(path):
        request, difference = (row[ASKED]["row"], row["sample"]), asked.difference(row)
        if row.get("error"):
            # A file of nothing but failures is mended by other settings, and then starts afresh.
            if not difference:
                lines.failed[request] = number
        elif difference:
            raise DataError(path, f"this reply was asked {difference}. {_WAY_OUT}", number)
        elif asked.would_go_on(row):
            lines.cut_off[request] = number
        elif lines.answered.setdefault(request, number) != number:
            raise DataError(path, "this row and sample have a reply already. Remove one of them", number)
    for request in lines.answered:
        lines.cut_off.pop(request, None)
    for request in (*lines.answered, *lines.cut_off):
        lines.failed.pop(request, None)
    return lines


def _earlier_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(all_lines(path), 1):
        if not (text := clean_line(line)):
            continue
        try:
            row = parse_line(path, number, text)
        except DataError as error:
            if not line.endswith("\n") and _LINE_START.startswith(text[: len(_LINE_START)]):
                return  # A kill or a full disk cut it short.
            raise DataError(
                path, f"{error.problem}. Remove the line, or {_WAY_OUT.lower()}", number
            ) from None
        if not _is_ours(row):
            raise DataError(path, f"this was not written by ask. {_WAY_OUT}", number)
        yield number, row


def _is_ours(row: Any) -> bool:
    if (asked := asked_in(row)) is None:
        return False
    return all(type(each) is int and each >= 0 for each in (asked.get("row"), row.get("sample")))


def _digest(prompt: ChatPrompt) -> str:
    """Not of the picture's bytes, which vary with Pillow's version."""
    shots = ([_digest(shot), shot.right_reply()] for shot in prompt.shots)
    parts = [prompt.id, prompt.text, *filter(None, [prompt.drawn_from]), *shots]
    return sha256(orjson.dumps(parts)).hexdigest()[:16]


def _limit(asked: Mapping[str, Any]) -> Any:
    extras = asked.get("extra_body")
    return asked.get("max_tokens") or (extras.get(_OTHER_LIMIT) if isinstance(extras, dict) else None)


def _without_limit(asked: Mapping[str, Any]) -> dict[str, Any]:
    extras = asked.get("extra_body")
    if isinstance(extras, dict):
        extras = {name: value for name, value in extras.items() if name != _OTHER_LIMIT}
    return {**asked, "max_tokens": None, "extra_body": extras}


def _shown(value: object) -> str:
    return "unset" if value in (None, {}) else json.dumps(value)[:200]


def _remove_if_empty(path: Path) -> None:
    if path.is_file() and not path.stat().st_size:
        path.unlink()
