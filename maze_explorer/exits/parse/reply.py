"""A reply's label and point. Its reasoning and its echoes of the prompt do not count."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

import orjson

from maze_explorer.exits.geometry import Point
from maze_explorer.exits.parse.answers import answer_in
from maze_explorer.exits.parse.cleaning import LABELS, plain_text, without_control_tokens
from maze_explorer.exits.parse.points import as_point, point_for
from maze_explorer.exits.parse.statements import TARGETS
from maze_explorer.outputs.final_answer import final_answer

_USUAL_LABELS = "ABCDEFGH"
_EACH_END = 20_000
"""Characters read from each end of a runaway reply."""
_OBJECT = re.compile(r"\{[^{}]*+\}")
_CALLED_AN_EXAMPLE = re.compile(
    r"\bexample(?: (?:json|format|output|reply|was|is)){0,3}[\s:,(`]*+(?:json\s)?$"
)

_Example = tuple[str | None, Point | None]


@dataclass(frozen=True, slots=True)
class Choice:
    """What a reply says. `label` is a capital letter, which need not be one of the maze's."""

    label: str | None
    point: Point | None
    followed_format: bool
    """The reply ends with the JSON object that was asked for."""
    how: str
    """Where the label was found, or why none was."""


def read_reply(
    text: str,
    labels: Collection[str] = (),
    *,
    target: str | None = None,
    prompt: str = "",
    asks_for_point: bool = True,
) -> Choice:
    """Read a reply to a question about the `target` (reachable, unreachable or nearest) exit among `labels`.

    The true answer plays no part. `prompt` serves to recognise an echo of it or of its example.
    """
    visible = final_answer(text.replace(prompt, "") if "\n" in prompt else text).text
    example = _example_in(prompt[prompt.rfind("{") :])
    end = visible.rfind("}") + 1
    start = visible.rfind("{", 0, end)
    formatted = _formatted_ending(visible, asks_for_point)
    last = formatted or _formatted_ending(visible[:end], asks_for_point)
    if last and (last.label, last.point) != example and not _follows_the_word_example(visible, start):
        if formatted:
            return formatted
        # What stands before the asked object does not count, and takes far longer to read.
        visible = visible[start:]
    if len(visible) > 2 * _EACH_END:
        visible = f"{visible[:_EACH_END].rpartition(' ')[0]}\n{visible[-_EACH_END:].split(' ', 1)[-1]}"
    plain = plain_text(visible, labels or _USUAL_LABELS)
    if not plain:
        return Choice(None, None, False, "is empty" if visible == text else "ends before it gives an answer")
    own = _without_examples(plain, example)
    if own != plain and (choice := _choice_in(own, target)).label:
        return choice
    choice = _choice_in(plain, target)
    return replace(choice, followed_format=bool(formatted and choice.label))


def _choice_in(text: str, target: str | None) -> Choice:
    if target not in TARGETS:
        # Without the question, a label counts if no question gives another.
        choices = [_choice_in(text, each) for each in TARGETS]
        given = {choice.label: choice for choice in choices if choice.label}
        return given.popitem()[1] if len(given) == 1 else Choice(None, None, False, "gives no one label")
    labels, how, start = answer_in(text, target)
    if len(labels) > 1:
        return Choice(None, None, False, f"names several labels ({', '.join(sorted(labels))})")
    return Choice(labels or None, point_for(labels, text[start:]), False, how)


def _formatted_ending(text: str, asks_for_point: bool) -> Choice | None:
    text = without_control_tokens(text).rstrip().removesuffix("```")
    try:
        fields = orjson.loads(text[text.rfind("{") :])
    except orjson.JSONDecodeError:
        return None
    asked = {"annotation", "answer"} if asks_for_point else {"answer"}
    if not isinstance(fields, dict) or fields.keys() != asked:
        return None
    label, pair = fields["answer"], fields.get("annotation")
    is_pair = isinstance(pair, list) and len(pair) == 2 and all(type(part) in (int, float) for part in pair)
    if not isinstance(label, str) or not LABELS.fullmatch(label := label.strip().upper()) or len(label) > 1:
        return None
    if asks_for_point and not is_pair:
        return None
    return Choice(label, as_point(pair or ()), True, "in the answer field")


@lru_cache(maxsize=256)
def _example_in(end_of_prompt: str) -> _Example:
    choice = _choice_in(plain_text(end_of_prompt, _USUAL_LABELS), TARGETS[0])
    return choice.label, choice.point


def _follows_the_word_example(text: str, at: int) -> bool:
    return bool(_CALLED_AN_EXAMPLE.search(text[max(0, at - 60) : at].lower()))


def _without_examples(text: str, example: _Example) -> str:
    """Without the objects that copy the prompt's example, or that the reply itself calls an example."""
    label, point = example
    # A label alone may equal the example's by chance, so it is no copy if the reply names it elsewhere.
    may_be_copied = label and (point or label not in _OBJECT.sub("", text))

    def unless_an_example(found: re.Match[str]) -> str:
        is_copied = may_be_copied and _example_in(found[0]) == example
        is_blank = '"<' in found[0] and not LABELS.search(found[0])
        return "\n" if is_copied or is_blank or _follows_the_word_example(text, found.start()) else found[0]

    return _OBJECT.sub(unless_an_example, text)
