"""The walk that a reply in prose gives as its answer. docs/reference/answers.md states the rules."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.parse.written_tokens import (
    PAIR,
    TOKEN,
    TOKENS,
    UnreadableError,
    are_neighbours,
    pair_tokens,
)

_MOVE = re.compile(r"\b(?i:up|down|left|right|north|south|west|east)\b|(?<!')\b[UDLRNSWE]\b")
_ONE_MOVE = re.compile(r"\W*+(up|down|left|right)[^\w<]*+(?:</answer>\W*+)?", re.IGNORECASE)
"""Elsewhere, one such word is no walk."""
_CELL = rf"(?i:{TOKEN.pattern})(?! (?:cells|steps|moves)\b)"
_JOINT = r"(?:,? (?:and )?(?:then|finally)(?: go| to)? |,? and |\s*+[,;|→]\s*+| ++)"
_DOTS = r"(?:\.{3,}+|…)"


def _run_of(item: str) -> str:
    return rf"(?:{item})(?>(?:{_JOINT}?{_DOTS})?{_JOINT}?(?:{item}))*+(?:{_JOINT}?{_DOTS})?"


_LIST = re.compile(
    # The look at the first character makes the search several times quicker.
    r"(?=[-\d(\[<]|\b(?i:[udlrnswe]))"
    # One pair in square brackets is a list of two cells.
    rf"(?:(?P<pairs>(?=\(|\[[^\[\]]*+\]{_JOINT}?\[){_run_of(PAIR.pattern)})"
    r"|(?P<dashed>\b\d++(?> ?[-–] ?\d++){2,}+)"
    rf"|(?P<cells>{_run_of(_CELL)})"
    rf"|(?P<moves>{_run_of(_MOVE.pattern)})"
    rf"|(?P<letters>\b(?:[UDLR]{{4,}}+|(?<=[:>] )[UDLR]{{2,3}})\b))"
)
FINAL = re.compile(
    r"""(?=[<af"'])(?:<answer>|\banswer\W{0,3}:|\bfinal answer is\b|["']path["']:)"""
    r"(?![^\n\d]{0,20}\babove\b)",
    re.IGNORECASE,
)
_LEADS_IN = re.compile(r"(?>[^\w<]|\b(?:the|my|path|walk|route|moves|is)\b)*+", re.IGNORECASE)
_NAMES_IT = re.compile(
    r"\b(?:(?:path|walk|route|moves|answer|solution)(?: is| are| ?[:=])|rather|instead|corrected|correction)"
    r"[^\w.]*+\Z",
    re.IGNORECASE,
)
_OF_SUBGOALS = re.compile(r"\b(?:subgoal|visit|via\b)[^.\n]*+\s*+\Z", re.IGNORECASE)
_NAMES_SUBGOALS = re.compile(r"(?:^\W*+subgoals:|\bvisits?|\bvia)[ \[]*+\Z", re.IGNORECASE | re.MULTILINE)
_CORRECTION = re.compile(
    r"\b(?:wait|actually|oops|sorry|rather|instead|corrected|correction)\b|\bno[,.]", re.IGNORECASE
)
_WITHDRAWAL = re.compile(
    r"(?:\bis|\bwas|'s) (?:wrong|incorrect)|\b(?:a|my) mistake"
    r"|\bno (?:valid )?(?:path|walk|route)(?: exists)?[.!]",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\s*+→|, ?[^\s,]++ ?(?:, ?[\d(]|\])")
_PLAIN_WORDS = re.compile(r"[A-Za-z][A-Za-z ,.!']{0,200}")
_MOST_COMPARED = 10**7
"""Each list is compared with the answer, which would take quadratic time in a runaway reply."""
_NEAR = 60
"""Characters within which the words or the number beside a list bear on it."""


class _List(NamedTuple):
    tokens: list[int]
    start: int
    end: int
    lead: str
    """The words just before it."""
    is_moves: bool


def walk_in(text: str, maze: Maze) -> list[int]:
    """`text` is without formatting. Raises UnreadableError where the rules do not settle it."""
    mark = max((found.end() for found in FINAL.finditer(text)), default=0)
    text = text[mark:]
    if mark and (move := _ONE_MOVE.fullmatch(text)):
        return [TOKENS[move[1]]]
    found = list(_lists(text, maze))
    lists = [each for each in found if len(each.tokens) > 1]
    if len(lists) * max((len(each.tokens) for each in lists), default=0) > _MOST_COMPARED:
        raise UnreadableError("it holds too many lists, and does not end with a final answer")
    if not lists or (mark and "</answer>" in text[: lists[0].start].lower()):
        raise UnreadableError(f"{'its final answer' if mark else 'it'} holds no list of cells")
    final = lists[0] if mark and _LEADS_IN.fullmatch(text, 0, lists[0].start) else None
    lists = [each for each in lists if each is final or not _is_remark(each, maze)] or lists
    if not all(each.is_moves for each in lists):
        lists = [each for each in lists if each is final or not each.is_moves or _is_named(each)]
    answer = final if final and _is_upheld(text, lists) else _last_given(lists, final)
    if re.search(_DOTS, text[answer.start : answer.end]):
        raise UnreadableError("its path was shortened with '...' when it was printed; save it in full")
    if _WITHDRAWAL.search(text + ".", answer.end):
        raise UnreadableError("it takes its last answer back")
    if _is_a_piece(text, answer, found, maze):
        raise UnreadableError("its walk is not written as one list")
    return answer.tokens


def without_closing_remark(text: str) -> str:
    """A last paragraph in which no rule finds anything."""
    before, gap, remark = text.rpartition("\n\n")
    is_plain = gap and _PLAIN_WORDS.fullmatch(remark)
    rules = (_LIST, FINAL, _CORRECTION, _WITHDRAWAL)
    return before if is_plain and not any(rule.search(f"{remark}.") for rule in rules) else text


def _lists(text: str, maze: Maze) -> Iterator[_List]:
    """A lone cell or move is a list of one."""
    end = 0
    for run in _LIST.finditer(text):
        if run["pairs"]:
            tokens = pair_tokens(PAIR.findall(run[0]), maze)
        else:
            item = _MOVE if run["moves"] else TOKEN
            words = run["letters"] or item.findall(run[0].replace("-", " ") if run["dashed"] else run[0])
            tokens = [TOKENS[word] for word in words]
        # "44 and 113" is a phrase.
        if len(tokens) == 2 and " and " in run[0]:
            tokens.pop()
        lead = text[max(end, run.start() - _NEAR) : run.start()]
        yield _List(tokens, *run.span(), lead, bool(run["moves"] or run["letters"]))
        end = run.end() if len(tokens) > 1 else end


def _is_upheld(text: str, lists: list[_List]) -> bool:
    """The first list is marked as final, and the others explain it unless a correction leads to them."""
    final, *later = lists
    if later and _CORRECTION.search(text, final.end, later[-1].start):
        return False
    if any(
        len(each.tokens) > len(final.tokens) or (_is_named(each) and not _quotes(each, final))
        for each in later
    ):
        raise UnreadableError("it gives another walk after its final answer")
    return True


def _last_given(lists: list[_List], final: _List | None) -> _List:
    """The last list that is called the walk, or else the longest, if the others only quote it."""
    named = [each for each in lists if each is final or _is_named(each)]
    answer = named[-1] if named else max(reversed(lists), key=lambda each: len(each.tokens))
    others = [each for each in lists if each.start > answer.start or not named]
    # A last list from the same cell may as well be a shorter try.
    starts_again = lists[-1].tokens != answer.tokens and lists[-1].tokens[0] == answer.tokens[0]
    if starts_again or not all(_quotes(each, answer) for each in others):
        raise UnreadableError("it holds several lists, and marks none as its final answer")
    return answer


def _is_named(listed: _List) -> bool:
    return bool(_NAMES_IT.search(listed.lead))


def _is_remark(listed: _List, maze: Maze) -> bool:
    """A list of the subgoals."""
    if not (_OF_SUBGOALS.search(listed.lead) or _NAMES_SUBGOALS.search(listed.lead)):
        return False
    steps = sum(are_neighbours(a, b, maze) for a, b in pairwise(listed.tokens))
    words = _OF_SUBGOALS if 2 * steps < len(listed.tokens) else _NAMES_SUBGOALS
    return not listed.is_moves and steps < len(listed.tokens) - 1 and bool(words.search(listed.lead))


def _quotes(part: _List, whole: _List) -> bool:
    rest = iter(whole.tokens)
    return all(token in rest for token in part.tokens)


def _is_a_piece(text: str, answer: _List, found: list[_List], maze: Maze) -> bool:
    """Whether the walk goes on beyond the list, after something that the grammar does not know."""

    def continues(a: _List, b: _List) -> bool:
        gap = text[a.end : b.start]
        if len(gap) > _NEAR or _CORRECTION.search(gap):
            return False
        if answer.is_moves:
            return not re.search(r"[.:\]]", gap) and (a.is_moves == b.is_moves or gap.isspace())
        are_lists = len(a.tokens) > 1 and len(b.tokens) > 1
        if are_lists and (_quotes(a, b) or _quotes(b, a)):
            return False
        if are_lists and a.tokens[-1] == b.tokens[0]:
            return True
        is_closed = "]" in gap or "[" in gap or _is_named(b)
        return not is_closed and not a.is_moves and are_neighbours(a.tokens[-1], b.tokens[0], maze)

    place = found.index(answer)
    beside = pairwise(found[max(0, place - 1) : place + 2])
    is_cut = answer.lead.rstrip().endswith("→") or _GOES_ON.match(text, answer.end)
    return bool(is_cut) or any(continues(a, b) for a, b in beside)
