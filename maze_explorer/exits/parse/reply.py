"""Choosing among a reply's answers and points. The last answer wins; reasoning and echoes do not count."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

import orjson

from maze_explorer.exits.geometry import Point
from maze_explorer.exits.parse.answers import Answer, given_answers, implied_answer, said_in
from maze_explorer.exits.parse.cleaning import plain_text, without_control_tokens
from maze_explorer.exits.parse.points import Mention, as_point, loose_points, named_points
from maze_explorer.exits.parse.statements import LABELS, NEAREST, Wanted, singled_out
from maze_explorer.outputs.final_answer import final_answer

_USUAL_LABELS = "ABCDEFGH"
_WANTED: dict[str | None, Wanted] = {"reachable": True, "unreachable": False, NEAREST: NEAREST}
_EACH_END = 20_000
"""Characters read from each end of a runaway reply."""
_OBJECT_REACH = 300
_SENTENCE_BREAK = re.compile(r"\n|[.;] ")
_BRACE = re.compile("[{}]")
_CORRECTION = re.compile(r"\b(?:wait|actually|correction|second thought|mistake|wrong|sorry|oops)\b")
_OBJECTION = re.compile(r"[.!?\n] ?(?:but|however|hmm+|no,)\s?,? ")
_PLAIN_LEAD = re.compile(
    r"(?:^|[.!?:;}>\n]|\b(?:so|but|no|therefore|thus|hence|however)\b,?)"
    r"(?: ?(?:the|my|final|correct|right|real|true|revised|updated|i think|i believe)\b){0,4}[ (\[\"']{0,3}$"
)
_CALLED_AN_EXAMPLE = re.compile(
    r"\b(?:example|eg|for instance|template)(?: (?:json|format|output|reply|given|was|is)){0,3}"
    r"[\s:,(]{0,4}(?:json\s)?$"
)

_Example = tuple[str, Point | None] | None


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
    formatted = _formatted_ending(visible, asks_for_point)
    if formatted and not _may_be_an_echo(visible, formatted, example):
        return formatted
    if len(visible) > 2 * _EACH_END:
        visible = f"{visible[:_EACH_END].rpartition(' ')[0]}\n{visible[-_EACH_END:].split(' ', 1)[-1]}"
    labels, wanted = labels or _USUAL_LABELS, _WANTED.get(target)
    if upheld := _upheld_object(visible, labels, wanted, example, asks_for_point):
        return upheld
    plain = plain_text(visible, labels)
    if not plain:
        return Choice(None, None, False, "is empty" if visible == text else "ends before it gives an answer")
    answers = given_answers(plain, wanted)
    if echoes := _echoes(plain, answers, example):
        own = _without(plain, echoes)
        reading = _reading(own, given_answers(own, wanted), wanted, followed_format=False)
        if reading.label:
            return reading
    return _reading(plain, answers, wanted, formatted is not None)


def _reading(text: str, answers: list[Answer], wanted: Wanted, followed_format: bool) -> Choice:
    answer = _final_answer(text, answers, wanted) if answers else implied_answer(text, wanted)
    if len(answer.labels) > 1:
        return Choice(None, None, False, f"names several labels ({', '.join(sorted(answer.labels))})")
    withdrawn = [other for other in answers if other.labels != answer.labels]
    point = _point_beside(text, answer) or _point_elsewhere(_without(text, withdrawn), answer.labels)
    return Choice(answer.labels or None, point, followed_format, answer.how)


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


def _upheld_object(
    text: str, labels: Collection[str], wanted: Wanted, example: _Example, asks_for_point: bool
) -> Choice | None:
    """The asked object, if the remark after it changes nothing. That spares reading the prose before it."""
    before_remark = text[: text.rfind("}") + 1]
    given = _formatted_ending(before_remark, asks_for_point)
    if given is None or _may_be_an_echo(before_remark, given, example):
        return None
    plain = plain_text(text[before_remark.rfind("{") :], labels)
    reading = _reading(plain, given_answers(plain, wanted), wanted, followed_format=False)
    return reading if reading == replace(given, followed_format=False) else None


def _may_be_an_echo(text: str, ending: Choice, example: _Example) -> bool:
    lead = text[: text.rfind("{")][-60:].lower().replace("`", "")
    return bool(_CALLED_AN_EXAMPLE.search(lead)) or (ending.label, ending.point) == example


@lru_cache(maxsize=256)
def _example_in(end_of_prompt: str) -> _Example:
    """The label and the point of the prompt's example, if it shows a real label."""
    plain = plain_text(end_of_prompt, _USUAL_LABELS)
    answers = given_answers(plain, None)
    return (answers[-1].labels, _point_beside(plain, answers[-1])) if answers else None


def _echoes(text: str, answers: list[Answer], example: _Example) -> list[Answer]:
    """The answers that copy the prompt's example, or that the reply itself calls an example."""
    echoes, previous_end = [], 0
    for answer in answers:
        start = _object_round(text, answer).start
        lead = text[previous_end:start]
        previous_end = answer.end
        copied = start < answer.start and example == (answer.labels, _point_beside(text, answer))
        # A label alone may equal the example's by chance, so it counts if the text leads up to it.
        by_chance = answer.labels in lead or (copied and _CORRECTION.search(lead))
        if (copied and example and example[1]) or (
            not by_chance and (copied or _CALLED_AN_EXAMPLE.search(lead[-60:]))
        ):
            echoes.append(answer)
    return echoes


def _final_answer(text: str, answers: list[Answer], wanted: Wanted) -> Answer:
    """The last answer, unless the text after it takes it back and settles on another exit."""
    last = _without_remarks(text, answers)[-1]
    rest = text[last.end :]
    said = said_in(rest, wanted)
    settled = singled_out(said, wanted)
    if len(settled) != 1 or settled == [last.labels]:
        return last
    corrected = said[settled[0]].outright and _CORRECTION.search(rest)
    # An explanation that merely contradicts the answer does not replace it.
    withdrawn = last.labels in said and (_CORRECTION.search(rest) or _OBJECTION.search(rest))
    if corrected or (withdrawn and wanted is not None) or len(last.labels) > 1:
        return Answer(settled[0], "in a correction", last.end, last.end)
    return last


def _without_remarks(text: str, answers: list[Answer]) -> list[Answer]:
    """After a field or a tag, it takes a correction or a plain statement to give another answer."""
    kept: list[Answer] = []
    for answer in answers:
        if kept and kept[-1].is_enclosed and kept[-1].labels and not answer.is_enclosed:
            between = text[max(kept[-1].end, answer.start - _OBJECT_REACH) : answer.start]
            if not (
                _PLAIN_LEAD.search(between) or _CORRECTION.search(between + text[answer.start : answer.end])
            ):
                continue
        kept.append(answer)
    return kept


def _object_round(text: str, answer: Answer) -> range:
    """The braces that hold the answer, or else the answer alone. Either brace may be missing."""
    depth, start = 0, answer.start
    for brace in reversed(list(_BRACE.finditer(text, max(0, start - _OBJECT_REACH), start))):
        depth += 1 if brace[0] == "}" else -1
        if depth < 0 and text.startswith(("'", '"'), answer.start):
            inside = text[answer.end : answer.end + _OBJECT_REACH].partition("}")[0]
            return range(brace.start(), answer.end + len(inside) + 1)
    return range(start, answer.end)


def _without(text: str, answers: list[Answer]) -> str:
    pieces, start = [], 0
    for span in (_object_round(text, answer) for answer in answers):
        pieces.append(text[start : span.start])
        start = max(start, span.stop)
    return "\n".join([*pieces, text[start:]]).strip()


def _point_beside(text: str, answer: Answer) -> Point | None:
    span = _object_round(text, answer)
    return _best(list(named_points(text[span.start : span.stop])))


def _point_elsewhere(text: str, label: str) -> Point | None:
    for mentions in (named_points(text), loose_points(text)):
        if fitting := [mention for mention in mentions if _is_about(text, mention, label)]:
            return _best(fitting)
    return None


def _is_about(text: str, mention: Mention, label: str) -> bool:
    """In prose a pair of numbers may be a step of a route, or the place of another exit."""
    if mention.name == "annotation":
        return True
    before = _SENTENCE_BREAK.split(text[max(0, mention.start - 100) : mention.start])[-1]
    after = _SENTENCE_BREAK.split(text[mention.start : mention.start + 100])[0]
    owner = LABELS.findall(before)[-1:] or LABELS.findall(after)[:1]
    if mention.name:
        return owner in ([], [label]) and (bool(owner) or "start" not in before)
    alone = len(list(loose_points(before + after))) == 1 and "start" not in before[-20:]
    return alone and (owner == [label] or not (owner or before))


def _best(mentions: list[Mention]) -> Point | None:
    asked_for = [mention for mention in mentions if mention.name == "annotation"]
    return (asked_for or mentions)[-1].point if mentions else None
