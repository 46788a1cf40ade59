"""The walk that a reply in prose gives as its answer: the last one, even if a draft was better."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import sub
from typing import NamedTuple

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.parse.written_tokens import (
    JOINT,
    LARGEST,
    PAIR,
    PAIR_RUN,
    SETTLED,
    TOKEN,
    TOKENS,
    UnreadableError,
    are_neighbours,
    pair_tokens,
)
from maze_explorer.planning.tokens import UNK

# Both searches are several times quicker for a look at the first character.
_TOKEN_RUN = re.compile(rf"(?=[-\d\[<])(?:{TOKEN.pattern})(?>{JOINT}(?:{TOKEN.pattern}))++", re.IGNORECASE)
_GLUED_CELL = re.compile(rf"[A-Za-z_.](\d{{1,9}}){JOINT}$")
_DIRECTION = re.compile(r"(?i:up|down|left|right|north|south|west|east)|[UDLRNSWE]")
_MOVE = rf"(?:<\|?(?:{_DIRECTION.pattern})\|?>|\b(?:{_DIRECTION.pattern})\b)"
_MOVE_RUN = re.compile(
    rf"(?=[<UDLRNSWEudlrnswe])"
    rf"(?:{_MOVE}(?>{JOINT}?(?:(?i:and|then|go|move) ){{0,3}}{_MOVE})++|\b[UDLR]{{4,}}+\b)"
)
_FILLER = re.compile(r"\b(?:and|then|go|move)\b", re.IGNORECASE)
_ELLIPSIS = re.compile(rf"([\d)\]]){JOINT}?(?:\.{{3,}}+|…)(?={JOINT}?(?:[-\d()\[\]]|$))")

_SENTENCE_END = re.compile(r"[.!?]\s")
_ANNOUNCES = re.compile(
    r"answer|final|boxed|solution|rather|instead|actually|correct(?!ly)|revis|shorter"
    r"|(?:path|walk|route|moves)(?: is|\W*+$)",
    re.IGNORECASE,
)
_MENTIONS = re.compile(
    r"subgoal|waypoint|\bvia\b|visit|through|pass|order|check|step|note|draft|instead of|\bnot\b",
    re.IGNORECASE,
)
_FINAL = re.compile(r"final answer\W{0,4}(?::|is\b)|<answer>", re.IGNORECASE)
_LEADS_TO_A_LIST = re.compile(
    r"(?>\W|\b(?:is|be|the|my|a|this|as|follows|here|answer|path|walk|route|text|json|python)\b)*+",
    re.IGNORECASE,
)
_SUBGOALS = re.compile(r"sub-?goal|waypoint|checkpoint", re.IGNORECASE)
_EXPLICIT = re.compile(
    rf"""{_FINAL.pattern}|^[#* ]*+answer\W{{0,4}}:|[{{,]\s*+["']?path["']?:""", re.IGNORECASE | re.MULTILINE
)
_RETRACTS = re.compile(
    r"\b(?:wait|oops|sorry|mistake|no[,.!]|(?:that|this|it)(?:'s| is| was) (?:wrong|incorrect)|scratch that"
    r"|go(?:ing)? with|stick with|choose|settle|submit)",
    re.IGNORECASE,
)
_GIVES_ANOTHER = re.compile(
    rf"{_RETRACTS.pattern}|\b(?:actually|revis|correct(?:ed|ion)|(?:final|correct|the|my) answer)"
    r"|(?:\b(?:answer|solution|path|walk|route|rather|instead|shorter|better)(?: is| should be)?"
    r"(?:[^\w,.]|json|python){0,20}?|(?<![:\n])\n++)[\[(]{0,2}\d+[,\s]",
    re.IGNORECASE,
)
_GIVES_UP = re.compile(
    r"(?:^|[.\n] ?|so )(?:there is )?no (?:valid )?(?:path|solution|route)(?: exists)?\W*+\Z", re.IGNORECASE
)
_ENDS_SENTENCE = re.compile(r"[^\w\n]{0,9}?(?:[.!\n]|\Z|instead)")
_ENCLOSED = re.compile(
    r"<answer>((?>(?!</?answer>).)*+)</answer>|\\boxed\{((?>[^{}]|\{[^{}]*+\})*+)\}",
    re.IGNORECASE | re.DOTALL,
)
_WORD_BEFORE = re.compile(r"[A-Za-z#][^\n\d]{0,9}\Z")
_WORD_AFTER = re.compile(r" ?[A-Za-z]")
_POINTS_BACK = re.compile(
    r"\b(?:above|same|th(?:at|is)|previous|earlier|first|last|shown|given)\b", re.IGNORECASE
)
_ASKED = "Final answer:"
_PLAIN_PAIR = r"\(\d++, ?\d++\)"
_REMARK = r"\**+\.?\**+(?:\s(?>[A-Za-z\s,'!]|\.(?!\.))*+)?"
_ASKED_WALK = re.compile(rf"[*\s]*+({_PLAIN_PAIR}(?>(?:, ?| -> | → ){_PLAIN_PAIR})++)({_REMARK})")
_LEAD = 80


class _Listing(NamedTuple):
    start: int
    end: int
    tokens: list[int]
    is_moves: bool = False


def asked_answer(text: str) -> str | None:
    """The pairs of a reply that ends as our prompt asks, at most with a remark that changes nothing."""
    start = text.rfind(_ASKED)
    found = _ASKED_WALK.fullmatch(text, start + len(_ASKED)) if start >= 0 else None
    if found is None or any(pattern.search(found[2]) for pattern in (_GIVES_ANOTHER, _GIVES_UP, _MOVE_RUN)):
        return None
    return found[1]


def enclosed_answer(text: str) -> str | None:
    """What the last tag or box holds, unless the text after it may take that back."""
    last = max(_ENCLOSED.finditer(text), key=re.Match.start, default=None)
    if last is None or _GIVES_ANOTHER.search(text, last.end()):
        return None
    return (last[1] or last[2] or "").strip()


def walk_in(text: str, maze: Maze) -> list[int]:
    if not (listings := _listings(text, maze)):
        raise UnreadableError("it holds no list of cells")
    final = max((mark.end() for mark in _FINAL.finditer(text, listings[-1].end)), default=None)
    if final is not None and not _POINTS_BACK.search(text, final):
        raise UnreadableError("its final answer holds no list of cells")
    if _GIVES_UP.search(text, listings[-1].end):
        raise UnreadableError("its final answer is that there is no path")
    return _last_answer(text, _without_explanation(text, listings), maze)


def is_shortened(text: str, maze: Maze) -> bool:
    """Dots count only within the list that is the answer, so each is given a bad token's place."""
    if "..." not in text and "…" not in text:
        return False
    bad = LARGEST + 1
    marked, count = _ELLIPSIS.subn(
        lambda dots: f"{dots[1]} {bad} " if dots[1].isdigit() else f"{dots[1]} ({bad}, {bad}) ", text
    )
    listings = _listings(marked, maze) if count else []
    return bool(listings) and SETTLED + UNK in _last_answer(
        marked, _without_explanation(marked, listings), maze
    )


def likeliest_walk(columns: Sequence[list[int]], maze: Maze) -> list[int]:
    """Of a table's columns, where no words say which is the answer."""
    return _last_answer("", [_Listing(0, 0, cells) for cells in columns], maze)


def _listings(text: str, maze: Maze) -> list[_Listing]:
    listings = []

    def take_pairs(run: re.Match[str]) -> str:
        # One pair alone is a position that the prose mentions, or a list of two cells.
        if len(found := PAIR.findall(run[0])) < 2:
            return run[0]
        listings.append(_Listing(*run.span(), pair_tokens(found, maze)))
        return "#" * len(run[0])

    rest = PAIR_RUN.sub(take_pairs, text)
    for run in _TOKEN_RUN.finditer(rest):
        for start, end in _lists_in(rest, run, maze):
            cells = [TOKENS[token] for token in TOKEN.findall(rest[start:end])]
            glued = _GLUED_CELL.search(rest, max(0, start - 20), start) if start == run.start() else None
            if len(cells) < 2:
                continue
            if glued and (maze.is_free(int(glued[1])) or are_neighbours(int(glued[1]), cells[0], maze)):
                cells.insert(0, int(glued[1]))
            listings.append(_Listing(start, end, cells))
    for run in _MOVE_RUN.finditer(rest):
        moves = [TOKENS[move] for move in _DIRECTION.findall(_FILLER.sub("", run[0]))]
        listings.append(_Listing(*run.span(), moves, is_moves=True))
    return sorted(listings)


def _lists_in(text: str, run: re.Match[str], maze: Maze) -> Iterator[tuple[int, int]]:
    """A heading may end with a number, and the next sentence may start with one."""
    start = run.start()
    tokens = list(TOKEN.finditer(text, *run.span())) if "\n" in run[0] else []
    gaps = [(a, b, text[a.end() : b.start()]) for a, b in pairwise(tokens)]
    breaks = [(a, b, gap.count("\n") > 1) for a, b, gap in gaps if gap.isspace() and "\n" in gap]
    is_a_column = len(breaks) > len(gaps) / 2
    for place, (a, b, is_blank) in enumerate(breaks):
        ends_heading = place == 0 and _WORD_BEFORE.search(text, max(0, start - 12), start)
        starts_sentence = place == len(breaks) - 1 and _WORD_AFTER.match(text, run.end())
        if are_neighbours(TOKENS[a[0]], TOKENS[b[0]], maze):
            parts = is_blank and bool(starts_sentence) and b is tokens[-1]
        else:
            parts = bool(ends_heading or starts_sentence) or (is_blank and not is_a_column)
        if parts:
            yield start, a.end()
            start = b.start()
    yield start, run.end()


def _without_explanation(text: str, listings: list[_Listing]) -> list[_Listing]:
    """The lists after a final answer explain it, unless it is taken back."""
    final = max((mark.end() for mark in _EXPLICIT.finditer(text, 0, listings[-1].start)), default=len(text))
    given = next((each for each in listings if each.start >= final), None)
    if given and _LEADS_TO_A_LIST.fullmatch(text, final, given.start):
        return listings if _GIVES_ANOTHER.search(text, given.end) else [given]
    return listings


def _without_legs(text: str, listings: Sequence[_Listing], whole: _Listing) -> Sequence[_Listing]:
    """A walk may be followed by its pieces, from the first to the last."""
    cells, size = whole.tokens, len(whole.tokens)
    later = [each for each in listings if each.start > whole.start and len(each.tokens) < size]
    last = next((each for each in reversed(later) if each.tokens == cells[-len(each.tokens) :]), None)
    if last is None or _FINAL.search(text, whole.end, last.start):
        return listings
    if not any(each.tokens == cells[: len(each.tokens)] for each in later if each.start < last.start):
        return listings
    return [each for each in listings if not whole.start < each.start <= last.start]


def _last_answer(text: str, listings: Sequence[_Listing], maze: Maze) -> list[int]:
    """The last list that is more than a remark, such as the subgoals or a few steps that are quoted."""
    walks = [each for each in listings if not each.is_moves and _is_walk(each.tokens, maze)]
    whole = max(walks or listings, key=lambda each: len(each.tokens))
    has_cells = not whole.is_moves and len(whole.tokens) > 3
    listings = _without_legs(text, listings, whole)
    for place in reversed(range(len(listings))):
        each, start = listings[place], listings[place - 1].end if place else 0
        lead = _SENTENCE_END.split(text[max(start, each.start - _LEAD) : each.start])[-1]
        announces = max((mark.end() for mark in _ANNOUNCES.finditer(lead)), default=0)
        mentions = max((mark.end() for mark in _MENTIONS.finditer(lead)), default=0)
        is_outline = 4 * len(each.tokens) <= 3 * len(whole.tokens) and _is_outline(
            each.tokens, whole.tokens, maze
        )
        is_short = 3 * len(each.tokens) <= len(whole.tokens)
        may_be_a_remark = is_short if each.is_moves else is_outline or (walks and each not in walks)
        if may_be_a_remark and not _FINAL.search(lead):
            # "This solution covers 101, 330" announces nothing.
            is_direct = _LEADS_TO_A_LIST.fullmatch(lead, announces) and not _SUBGOALS.search(lead)
            announces = announces if is_direct else 0
        starts_anew = each.tokens[0] == whole.tokens[0] and not mentions and not _SUBGOALS.search(lead)
        if starts_anew and _RETRACTS.search(text, start, each.start) and _ENDS_SENTENCE.match(text, each.end):
            return each.tokens
        if each is whole or (
            announces > mentions and (_FINAL.search(lead) or not (each.is_moves and has_cells))
        ):
            return each.tokens
        if each.is_moves and has_cells:
            continue
        stands_alone = "\n" in text[start : each.start][-_LEAD:] and not re.search(
            r"\w", lead + text[each.end :][:_LEAD]
        )
        is_whole = not is_short and (each.is_moves or each in walks or not walks)
        if stands_alone or (is_whole and not (is_outline and (mentions or not text))):
            return each.tokens
    return whole.tokens


def _is_walk(cells: list[int], maze: Maze) -> bool:
    moves = list(map(abs, map(sub, cells, cells[1:])))
    return bool(moves) and 2 * (moves.count(1) + moves.count(maze.width)) >= len(moves)


def _is_outline(cells: list[int], walk: list[int], maze: Maze) -> bool:
    """Some of the walk's cells in order, with gaps, as its subgoals are."""
    rest = iter(walk)
    return all(cell in rest for cell in cells) and not all(
        are_neighbours(a, b, maze) for a, b in pairwise(cells)
    )
