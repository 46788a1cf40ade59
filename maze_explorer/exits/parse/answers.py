"""The label that plain text gives as its answer. docs/reference/answers.md states the rules."""

import re
from typing import NamedTuple

from maze_explorer.exits.parse.cleaning import LABELS
from maze_explorer.exits.parse.points import without_points
from maze_explorer.exits.parse.statements import DOUBT, HEDGE, statements

_ENDS_THERE = r"(?= ?[^\w\s:']|'(?!s)|\n| ?$| (?:because|since|as|at|and|with|which|instead|point|box)\b)"
_MARK = re.compile(
    r"(?<!wrong )(?<!incorrect )\b(?P<final>final )?answer"
    r"""\b(?:(?P<field>["']? ?[:=])|(?P<verb>(?: to [a-z ]{1,30}?)? (?:is|must be):?| to| -))?"""
    rf"""(?>[\s"'\[(]|{HEDGE},? ){{0,9}}+(?:(?P<labels>[A-Z]++){_ENDS_THERE}|(?P<none>none\b))?"""
)
_CORRECTION = re.compile(
    r"(\b(?:wait|actually|oops|sorry|correction|second thought|hmm+"
    r"|(?:is|was) (?:wrong|incorrect)|(?:a|my) mistake)\b"
    r"|(?:^|(?<=[.!?] )|(?<=\n))(?:but\b|however\b|no[,.:]))"
)
_WITHDRAWAL = re.compile("wrong|incorrect|mistake")
_SENTENCE_START = re.compile(r"[.!?;\n{]")
_LABEL_AHEAD = re.compile(r"[^.!?;\nA-Z]{0,100}+[A-Z]")
_ASKS = re.compile(r"[^.!?;\n]{0,100}+\?")
_BRACE = re.compile("[{}]")
_POINTED_OUT = re.compile(r"[A-Z] is the (?:one|exit)\b|is (?:the one|marked) with [A-Z]")


class Answer(NamedTuple):
    labels: str
    """One letter if the answer is clear."""
    how: str
    start: int = 0
    """Where the text leaves the last other answer behind, and with it that answer's point."""


def answer_in(text: str, target: str) -> Answer:
    marks = [mark for mark in _MARK.finditer(text) if _counts(mark)]
    marked = (marks[-1]["labels"] or "") if marks else ""
    rest = text[marks[-1].end() :] if marks else text
    if marks and marks[-1]["none"]:
        return Answer("", "gives no label as its answer")
    first, *corrections = _CORRECTION.split(without_points(rest))
    stated = _chosen(first, target)
    # An explanation does not replace a marked answer, but one that singles out another exit rivals it.
    labels = marked + stated if len(stated) == 1 and stated not in marked else marked or stated
    for word, part in zip(corrections[::2], corrections[1::2], strict=True):
        labels = _corrected("" if _WITHDRAWAL.search(word) else labels, part, target)
    if not (labels or marks or corrections):
        labels = _pointed_out(text)
    if not labels:
        return Answer("", "does not settle on a label" if LABELS.search(text) else "names no label")
    how = "marked as the answer" if labels == marked else "in what it says of the exits"
    others = [mark for mark in marks if mark["labels"] and mark["labels"] != labels]
    return Answer(labels, how, _end_of(others[-1]) if others else 0)


def _counts(mark: re.Match[str]) -> bool:
    """A sentence about the answer marks one if it goes on to a label, and is no supposition."""
    text, at = mark.string, mark.start()
    before = _SENTENCE_START.split(text[max(0, at - 100) : at])[-1]
    is_in_doubt = not mark["field"] and (DOUBT.search(before) or _ASKS.match(text, mark.end()))
    goes_on = mark["verb"] and (mark["final"] or _LABEL_AHEAD.match(text, mark.end()))
    return bool(goes_on or any(mark.group("labels", "none", "field"))) and not is_in_doubt


def _chosen(text: str, target: str) -> str:
    """The labels of which the last thing said is that they are the target."""
    said: dict[str, bool] = {}
    for labels, holds in statements(text, target):
        if holds is None:
            said.clear()
        else:
            said |= dict.fromkeys(labels, holds)
    return "".join(filter(said.get, said))


def _corrected(labels: str, text: str, target: str) -> str:
    """After a correction, an answer stands only if every other label that is named is ruled out."""
    said = list(statements(text, target))
    ruled_out = {label for group, holds in said if holds is False for label in group}
    still_open = set("".join(LABELS.findall(text))) - ruled_out
    stands = still_open <= set(labels) and ruled_out.isdisjoint(labels) and ("", None) not in said
    return _chosen(text, target) or (labels if stands else "")


def _pointed_out(text: str) -> str:
    named = set(LABELS.findall(text))
    is_plain = not DOUBT.search(text) and not re.search(r"\bnot?\b|reach|nearest|connected|cut off", text)
    return named.pop() if len(named) == 1 and is_plain and _POINTED_OUT.search(text) else ""


def _end_of(mark: re.Match[str]) -> int:
    """An answer's point may follow it, up to the end of its object or the next correction or answer."""
    text, at = mark.string, mark.end()
    ends = (pattern.search(text, at) for pattern in (_BRACE, _CORRECTION, _MARK))
    return min((end.start() for end in ends if end), default=at)
