"""What plain text says about each exit: that it can be reached, or that it cannot."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, Literal

NEAREST: Final = "nearest"
Wanted = bool | Literal["nearest"] | None
"""Whether the answer is reachable, or NEAREST. None if that is not known."""

SENTENCE = re.compile(r"(?:[^.!?;\n]|\.(?=\d))+\??")
LABELS = re.compile("[A-Z]+")
DOUBT = re.compile(
    r"\?|\b(?:if|whether|unless|suppose|assum\w+|thought|at first|initially|unsure|unclear"
    r"|(?:let me|let's|need to|start(?:ing)? with|checking|consider)(?![^:\n]{0,80}:)"
    r"|(?:not|n't|cannot|unable to|hard to) (?:sure|certain|tell|say|determine|see|think|believe|know))\b"
    r"|n't (?:tell|say|determine|see|think|believe|know)\b"
)

_CLAUSE_BREAK = re.compile(
    r",(?! ?\d)|\b(?:and|(?<!all )(?<!exits )but"
    r"|while|whereas|so|because|since|although|though|however|which)\b"
    r"|(?=\b(?:except|apart from|other than)\b)|\((?=[A-Z])"
)
_SUPPOSITION = re.compile(r"\b(?:if|unless|suppose|assum\w+)\b")
_LANDMARK = re.compile(r"\b(?:from|unlike|like|near|next to|beside|past|opposite) [A-Z]+")
_PREDICATE = re.compile(r" ?(?:is|isn't|cannot|can't|can|remains)\b")
_EXCEPTION = re.compile(r"(?:except|apart from|other than)\b")
_ALL_BUT = re.compile(r"\b(?:all but|exits but|except(?: for)?|apart from|other than) [A-Z]")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|unable|impossible|without|lacks|fails)\b|n't\b")
_DENIAL = re.compile(r"(?:\bnot|\bcannot|n't)(?: be)? ?$")
_ANSWERED_NO = re.compile(r" ?[:?-] ?(?:no|false)\b(?! \w)")
_ABOUT_OTHERS = re.compile(r"\b(?:exits?|others?|rest|all|every|one|they)\b")
# The most telling words come first: "the path to B is blocked" is about a block, not a path.
_STATUS_WORDS = [
    re.compile(r"\b(?:(?P<shut>unreachable|inaccessible)|reachable|accessible|reach(?:ed|es)?)\b"),
    re.compile(
        r"\b(?P<shut>block(?:ed|s)|seal(?:ed|s)|closed|walled|cut off|isolated|disconnected|enclosed"
        r"|separated|dead[ -]ends?)\b"
    ),
    re.compile(r"\b(?:connect(?:s|ed|ion)?|open|get to|leads? to|path|route|way)\b(?P<shut>(?!))?"),
]


@dataclass(frozen=True)
class Status:
    holds: bool
    """The exit can be reached or, where the question is which is nearest, it is the nearer one."""
    outright: bool
    """Said with a word like "unreachable", not implied by one like "blocked"."""

    def opposite(self) -> "Status":
        return Status(not self.holds, self.outright)


def status_in(clause: str) -> Status | None:
    for rank, words in enumerate(_STATUS_WORDS):
        if found := words.search(clause):
            negated = _NEGATION.search(clause, 0, found.start()) or _ANSWERED_NO.match(clause, found.end())
            return Status(bool(found["shut"]) == bool(negated), outright=rank == 0)
    return None


def statuses(text: str) -> dict[str, Status]:
    """The last thing said of each label. What is only implied never undoes what was said outright."""
    said: dict[str, Status] = {}
    for labels, status in _statements(text):
        for label in labels:
            if status.outright or label not in said or not said[label].outright:
                said[label] = status
    return said


def singled_out(said: dict[str, Status], wanted: Wanted) -> list[str]:
    """The labels with the wanted status. If that is unknown, the smaller side is the answer."""
    sides = {side: [label for label in said if said[label].holds == side] for side in (True, False)}
    if wanted is not None:
        return sides[bool(wanted)]
    if len(sides[True]) == len(sides[False]):
        return list(said)
    return min(filter(None, sides.values()), key=len)


def _statements(text: str) -> Iterator[tuple[str, Status]]:
    subject = ""
    for sentence in SENTENCE.findall(text):
        previous = None
        supposing = False
        for clause in _CLAUSE_BREAK.split(sentence):
            labels = "".join(LABELS.findall(_LANDMARK.sub("", clause)) or LABELS.findall(clause))
            subject = labels or ("" if _ABOUT_OTHERS.search(clause) else subject)
            supposing = supposing or bool(_SUPPOSITION.search(clause))
            status = status_in(clause)
            if status and not previous and _ALL_BUT.search(clause):
                status = status.opposite()
            elif not status and previous and (_EXCEPTION.match(clause) or _DENIAL.search(clause)):
                status = previous.opposite()
            # A clause without a label goes on about the last one, unless it only describes a step.
            goes_on = len(subject) == 1 and status and (status.outright or _PREDICATE.match(clause))
            if status and (labels or goes_on) and not supposing and not DOUBT.search(clause):
                yield subject, status
            previous = status or previous
