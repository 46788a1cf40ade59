"""A chat model's formatting, taken out of a walk."""

import re

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.parse.written_tokens import QUOTED, are_neighbours

_NUMBERED_LINE = re.compile(r"^[ \t]*+(\d{1,4})[.)][ \t]++(?=\S)", re.MULTILINE)
_LIST_MARK = re.compile(r"^[ \t]*+(?:(?:step )?\d{1,4}[.):]|[-*•])[ \t]++", re.IGNORECASE | re.MULTILINE)
_LABEL = r"\((?=[A-Za-z*✓])[^()\n]{1,40}\)|\[(?i:start|end|(?:sub)?goal|waypoint)[^\]\n]{0,9}\]"
_BACKSLASHES = r"\\(?<!\\\\)\\*+"
"""A whole run of them. To start again at each one would take quadratic time."""
_REWRITES = [
    (signs, re.compile(pattern), replacement)
    for signs, pattern, replacement in [
        (
            "\\⇒⟶⟹➔➜➝➞➡",
            rf"{_BACKSLASHES}(?:to|(?:long)?[rR]ightarrow|Longrightarrow|mapsto|implies)(?![a-z])|[⇒⟶⟹➔➜➝➞➡]\ufe0f?",
            "->",
        ),
        ("\\$", rf"{_BACKSLASHES}(?:(?:left|right|q?quad)(?![a-z])|[,;! ])|\$", " "),
        ("\\", r"\\(?:text|math)[a-z]{0,4}\{([^{}]{0,200})\}", r"\1"),
        (["ell "], r"(?:(?<=[\n>→])|(?<=\d,)) ?[cC]ell (?=\d)", " "),
        # Comments, and labels such as "(start)", where the list goes on after them.
        (
            "#/",
            r"(?<=[\d,\[\])])(?>\s{0,40}+(?:#(?!#)|//)[^\n]{0,200}+)++(?=\n[ \t]++[(\[]|\n[ \t]*+[\d\]])",
            "",
        ),
        ("#/", r"(?<=,)(?>\s{0,40}+(?:#|//)[^\n]{0,200}+)++", ""),
        ("([", rf"(?<=[\d)\]]) ?(?:{_LABEL})(?=[ \t]*+(?:[,;→]|-+>|=>|\n[ \t]*+[\d(]))", ""),
    ]
]
"""Each pattern needs one of its signs, which are far quicker to look for."""
_SHARED_END = re.compile(r"(?<=[>→])( ?(\d++))[ \t]*+\n[ \t]*+\2(?= ?(?:-+>|→))")
_CONJUNCTION = re.compile(
    r"(?<![\d.])(\d{1,9}),? (?:and then|and finally|and|then|finally),?(?: to)? "
    r"(?=(\d{1,9})\b(?! (?:cell|step|move)))"
)
_PAIR_CONJUNCTION = re.compile(
    r"(\d[)\]], ?[(\[]\d+, ?\d+[)\]]),? (?:and then|and finally|and|then) (?=[(\[]\d)"
)


def without_line_numbers(text: str) -> str:
    """They count up, unlike the cells in NumPy's print of floats."""
    numbers = [int(number) for number in _NUMBERED_LINE.findall(text)]
    counts_up = len(numbers) > 1 and numbers[0] < 2 and numbers[-1] - numbers[0] == len(numbers) - 1
    return _NUMBERED_LINE.sub("", text) if counts_up else text


def without_formatting(text: str, maze: Maze) -> str:
    def joined(found: re.Match[str]) -> str:
        return f"{found[1]}, " if are_neighbours(int(found[1]), int(found[2]), maze) else found[0]

    text = QUOTED.sub(r"\2", text.replace("\\n", "\n"))
    if len(_LIST_MARK.findall(text)) > 2:
        text = _LIST_MARK.sub("", text)
    for signs, pattern, replacement in _REWRITES:
        if any(sign in text for sign in signs):
            text = pattern.sub(replacement, text)
    # A leg on a line of its own starts where the last one ended.
    text = _SHARED_END.sub(r"\1", text)
    return _PAIR_CONJUNCTION.sub(r"\1, ", _CONJUNCTION.sub(joined, text))
