"""The points that plain text gives, as pairs, objects with x and y, or boxes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from maze_explorer.exits.geometry import Point

_FARTHEST = 1e9
_NUMBER = r"[-+]?(?:\d{1,400}+(?:\.\d{0,400}+)?|\.\d{1,400}+)(?:e[-+]?\d{1,4})?"
_NUMBERS = re.compile(rf"(?<![a-z\d.]){_NUMBER}|nan|inf")
_AXIS = re.compile(rf"\b([xy])[\"']? ?[:=] ?[\"']?({_NUMBER}|nan|inf)")
_PART = rf"""{_NUMBER}|nan|inf(?:inity)?|px|\b(?:[xy](?:[12]| ?min| ?max)?)\b|[ ,:="'\[\](){{}}]"""
_LINE_BREAK = r"(?<![\d\])])\n|\n(?!\d)"
_NAMED = re.compile(
    r"\b(?P<name>annotation|point|coordinates?|coords|position|location|cent(?:er|re)|b?box)(?: 2d)?"
    rf"""(?:["']? ?[:=>]| is(?: at)?| (?=x))(?P<value>(?>{_PART}|{_LINE_BREAK}){{1,80}}+)"""
)
_PAIR = re.compile(
    rf"[\[(]\s?{_NUMBER}(?: ?px)?,\s?{_NUMBER}(?: ?px)?\s?[\])]"
    rf"""|\bx["']? ?[:=] ?{_NUMBER},?\s["']?y["']? ?[:=] ?{_NUMBER}"""
)
_TWO_LISTS = re.compile(r"[\])}]\s?,\s?[\[({]")


@dataclass(frozen=True)
class Mention:
    point: Point | None
    """None where the numbers are not one usable point."""
    name: str
    start: int


def named_points(text: str) -> Iterator[Mention]:
    """Points that follow a word such as "annotation"."""
    for found in _NAMED.finditer(text):
        value = found["value"]
        several = "box" not in found["name"] and _TWO_LISTS.search(value)
        if _NUMBERS.search(value):
            yield Mention(None if several else _point_in(value), found["name"], found.start())


def loose_points(text: str) -> Iterator[Mention]:
    for found in _PAIR.finditer(text):
        yield Mention(_point_in(found[0]), "", found.start())


def as_point(numbers: Sequence[float]) -> Point | None:
    """Two numbers are a point, and four are the corners of a box round one."""
    if len(numbers) not in (2, 4) or not all(abs(number) <= _FARTHEST for number in numbers):
        return None
    if len(numbers) == 4:
        return (numbers[0] + numbers[2]) / 2, (numbers[1] + numbers[3]) / 2
    return float(numbers[0]), float(numbers[1])


def _point_in(value: str) -> Point | None:
    axes = dict(_AXIS.findall(value))
    numbers = [axes["x"], axes["y"]] if len(axes) == 2 else _NUMBERS.findall(value)
    return as_point([float(number) for number in numbers])
