"""The places in plain text where a reply gives its answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from maze_explorer.exits.parse.nearness import CLAIMS, is_nearest, nearness
from maze_explorer.exits.parse.statements import (
    DOUBT,
    LABELS,
    NEAREST,
    SENTENCE,
    Status,
    Wanted,
    singled_out,
    status_in,
    statuses,
)

_FIELD = re.compile(
    r"""["'](?:final ?)?answer["']\s?[:=]\s?"""
    r"""(?P<value>"[^"\n]{0,500}|'[^'\n]{0,500}|\[[^\]]{0,200}|\{[^}]{0,200}|[^,}\n]{0,200})"""
)
_TAG = re.compile(r"<answer>(?P<value>(?>(?!</?answer>).){0,2000}+)", re.DOTALL)
_OTHER_FIELD = re.compile(
    r"""["'](?:\w{1,20} )?(?:label|exit|result|choice|prediction|response|output)["']\s?:\s?([A-Z]+)"""
)
_PLACEHOLDER = re.compile(r"""^["'\s]*(?:<|\.\.\.|\?|$)|\b(?:label|letter|string|your answer)\b""")
_HEDGES = (
    r"(?:(?:most |very )?(?:likely|probably|clearly|definitely|therefore|thus|actually|indeed|either"
    r"|really|then|only|just|still|simply),? ){0,3}"
)
_IS = rf"(?:is|(?:would|must|should|will|has to|seems to|appears to) be)[:,]?\s{_HEDGES}"
_CHOICE = r"[\[(\"']?(?P<labels>[A-Z]+|none\b)"
# After these a label is the subject of a new statement, as in "Answer: A is open, B is not".
_NO_VERB = r"(?![A-Z]|'s| (?:is|are|isn't|has|have|can|cannot|can't|does|leads?|connects?|seems|looks)\b)"
_SENTENCE_END = r"(?: instead| then)?[ )\]\"']{0,3}(?:[.!;\n]|$| \(|,? (?:because|since|at|not)\b)"
_QUALITY = r"(?P<quality>[^.!?;,\nA-Z]{0,100}?)"

_PHRASES = [
    re.compile(pattern)
    for pattern in [
        rf"\b(?<!wrong )(?<!incorrect )(?:answer|conclusion|choice|guess|solution|verdict)"
        rf"(?: to [a-z ]{{1,30}}?| here)?(?: {_IS}| ?[:=>-]{{1,2}}\s?{_HEDGES}|\n| ){_CHOICE}{_NO_VERB}",
        rf"\b(?:i|we)(?:'d|'ll| would| will)? (?:choose|pick|select|go with|say|guess|mean|meant) "
        rf"{_CHOICE}{_NO_VERB}",
        rf"\b(?:change|revise|correct|update) (?:my|the) answer to {_CHOICE}",
        rf"(?<![A-Z])(?P<labels>[A-Z]+) {_IS}(?:the|my) (?:(?:correct|right|final) )?(?:answer|choice)\b",
        r"(?<![A-Z])(?P<labels>[A-Z]+) is (?:the )?correct\b",
        rf"\b(?:correct|selected|chosen) (?:exit|label|one|option)(?: {_IS}|: ){_CHOICE}{_NO_VERB}",
        rf"\b(?:(?:no|wait|actually|sorry|correction|so|therefore|thus|hence|leaves|leaving|make that)"
        rf"[,:.! -]{{1,4}}{_HEDGES}"
        rf"|(?:^|(?<=[.!?\n])|\b(?:think|believe|guess|say|but|so|no|wait|actually)\b,?) ?(?:it|that) {_IS})"
        rf"(?P<labels>[A-Z]+)(?={_SENTENCE_END})",
    ]
]
_DESCRIPTIONS = [
    re.compile(pattern)
    for pattern in [
        rf"\bthe (?=(?:only |sole |single |one )?(?:\w{{1,20}}[ai]ble |blocked |sealed "
        rf"|isolated )?(?:exit|one)\b){_QUALITY} {_IS}(?:the one )?(?:label(?:l?ed)? )?{_CHOICE}{_NO_VERB}",
        r"(?<![A-Z])(?P<labels>[A-Z]+) is the (?P<quality>(?:only|sole|one|(?:un)?reachable)\b"
        r"[^.!?;,\nA-Z]{0,100})",
    ]
]
_ALONE = re.compile(r"[\s\[({\"']{0,5}([A-Z]+)(?:[\s\])}\"']{0,5}$|,? (?:\(|- |at |because|since)|, )")
_LAST_LINE = re.compile(r"(?:^|\n|[.!?] )[\[(\"']{0,2}(?P<labels>[A-Z])[\])\"'.! ]{0,4}$")
_CLAUSE_START = re.compile(r"[.!?;\n]|\b(?:but|so|now|however)\b")
_DISMISSED = re.compile(
    r"\?|,? (?:but|though|although|yet|which) (?:(?:that|this|it) )?"
    r"(?:is|was|would be) (?:wrong|incorrect|a trap)"
)
_NEGATIVE = re.compile(r"\b(?:not|no|never|cannot|wrong|incorrect|neither|nor)\b|n't\b")
_CUT_SHORT = re.compile(r"(?:,|\b(?:i|we|a|an|the|to|of|from|and|or|but|then|that|which|with|go|going))$")
_SHORT_REPLY = 200


@dataclass(frozen=True)
class Answer:
    labels: str
    """One letter if the answer is clear. An answer such as "none of them" has no letter."""
    how: str
    start: int = 0
    end: int = 0
    is_enclosed: bool = False
    """It stands in a field, a tag or a box."""


def given_answers(text: str, wanted: Wanted) -> list[Answer]:
    """Every answer that is given as one, in order."""
    fields = list(_enclosed(_FIELD, text, wanted, "in the answer field"))
    tags = list(_enclosed(_TAG, text, wanted, "in an answer tag or box"))
    answers, end = [], 0
    for answer in sorted([*fields, *tags, *_phrased(text, wanted)], key=lambda answer: answer.start):
        # What lies inside a field or a tag has been read as its value.
        if answer.end > end:
            answers.append(answer)
            end = answer.end
    return answers


def implied_answer(text: str, wanted: Wanted) -> Answer:
    """The answer of a text that gives none in so many words."""
    named = _distinct(LABELS.findall(text))
    if not named:
        return Answer("", "names no label")
    if in_fields := _distinct(_OTHER_FIELD.findall(text)):
        return Answer(in_fields, "in a field of an object")
    said = said_in(text, wanted)
    described = "".join(singled_out(said, wanted))
    sentences = SENTENCE.findall(text)
    alone = _distinct([found[1] for sentence in sentences if (found := _ALONE.match(sentence))])
    if (
        len(alone) == 1
        and _ALONE.match(sentences[0] if sentences else "")
        and (not said or alone not in said)
    ):
        return Answer(alone, "at the start of the reply")
    if _CUT_SHORT.search(text[-10:]):
        return Answer("", "ends before it gives an answer")
    if described:
        return Answer(described, "from what it says of the exits")
    if len(named) > 1:
        return Answer(named, "")
    if said:
        return Answer("", f"only rules out {named}")
    if len(text) > _SHORT_REPLY or DOUBT.search(text) or _NEGATIVE.search(text):
        return Answer("", f"mentions {named} but does not choose it")
    return Answer(named, "the only label named")


def said_in(text: str, wanted: Wanted) -> dict[str, Status]:
    return nearness(text) if wanted == NEAREST else statuses(text)


def _enclosed(pattern: re.Pattern[str], text: str, wanted: Wanted, how: str) -> Iterator[Answer]:
    for found in pattern.finditer(text):
        value = found["value"].strip()
        if _FIELD.search(value) or (_PLACEHOLDER.search(value) and not LABELS.search(value)):
            continue
        phrased = max(_phrased(value, wanted), key=lambda answer: answer.end, default=None)
        labels = (phrased or implied_answer(value, wanted)).labels
        # A box may hold a point or a step of the working, which is no answer.
        if labels or pattern is _FIELD or not any(map(str.isdigit, value)):
            yield Answer(labels, how if labels else "its answer is not a label", *found.span(), True)


def _phrased(text: str, wanted: Wanted) -> Iterator[Answer]:
    descriptions = CLAIMS if wanted == NEAREST else _DESCRIPTIONS
    for pattern in _PHRASES + descriptions:
        for found in pattern.finditer(text):
            if _in_doubt(text, found) or (pattern in descriptions and not _fits(found, wanted)):
                continue
            if found["labels"] == "none":
                yield Answer("", "its answer is not a label", *found.span())
            else:
                yield Answer(found["labels"], "stated as the answer", *found.span())
    if last := _LAST_LINE.search(text, max(0, len(text) - 40)):
        yield Answer(last["labels"], "on its own, at the end", *last.span("labels"))


def _fits(found: re.Match[str], wanted: Wanted) -> bool:
    if wanted == NEAREST:
        return is_nearest(found)
    status = status_in(found["quality"])
    return status is not None and wanted in (None, status.holds)


def _in_doubt(text: str, found: re.Match[str]) -> bool:
    before = _CLAUSE_START.split(text[max(0, found.start() - 60) : found.start()])[-1]
    if "would" not in found[0]:
        before = before.rpartition(",")[2]
    doubt = DOUBT.search(before + found[0])
    return bool(doubt and doubt.start() < len(before)) or bool(_DISMISSED.match(text, found.end()))


def _distinct(groups: list[str]) -> str:
    return "".join(dict.fromkeys("".join(groups)))
