"""A chat model's formatting, taken out of a reply, so that each list has one plain spelling."""

import re

from maze_explorer.planning.parse.written_tokens import QUOTED

_NUMBERED_LINE = re.compile(r"^[ \t]*+(\d{1,4})[.)][ \t]++(?=\S)", re.MULTILINE)
_ONE_ITEM = r"(?:\d++|\(\d++, ?\d++\)|up|down|left|right|north|south|west|east)"
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"(?=[-\\=⇒⟶➔➜➡])(?:\\(?:to|(?:long)?rightarrow)(?![a-z])|-{1,3}>|=>|[⇒⟶➔➜➡]\ufe0f?)", "→"),
        (r"\\(?:text|math)[a-z]{0,4}\{([^{}]{0,200})\}", r"\1"),
        (r"\\(?:left|right|q?quad|[,;! ])|\$|\*\*|```[a-z]*+", " "),
        # A box round one number holds a length.
        (r"\\boxed\{(?!\d++\})([^{}]*+)\}", r"<answer>\1</answer>"),
        (r"^[ \t]*+(?:(?:step )?\d{1,4}[.):]|[-*•])[ \t]++", ""),
        # A note on a cell, such as "(start)", or a comment on a line of code.
        (r"(?<=[\d)\]]) {0,2}\([a-z][^()\n]{0,40}\)|(?<=[\d,\[]) {1,9}(?:#|//)[^\n]*+", ""),
        (r"(?=[.\d])(?<=[a-z])\.?(?=\d)", " "),
        # A column of cells is one list.
        (rf"((?:^|: ){_ONE_ITEM}) *+\n(?={_ONE_ITEM} *+$)", r"\1, "),
    ]
]


def without_line_numbers(text: str) -> str:
    """They count up, unlike the cells in NumPy's print of floats."""
    numbers = [int(number) for number in _NUMBERED_LINE.findall(text)]
    counts_up = len(numbers) > 1 and numbers[0] < 2 and numbers[-1] - numbers[0] == len(numbers) - 1
    return _NUMBERED_LINE.sub("", text) if counts_up else text


def without_formatting(text: str) -> str:
    text = QUOTED.sub(r"\2", text.replace("\\n", "\n").replace("\r", ""))
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
