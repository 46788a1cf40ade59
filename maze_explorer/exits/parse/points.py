"""The point that plain text gives for a label: a pair, an object with x and y, or a box."""

import re
from collections.abc import Sequence

from maze_explorer.exits.geometry import Point
from maze_explorer.exits.parse.cleaning import LABELS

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
_AT_A_PAIR = re.compile(rf"(?: at )?(?:{_PAIR.pattern})")
_TWO_LISTS = re.compile(r"[\])}]\s?,\s?[\[({]")
_SENTENCE_BREAK = re.compile(r"\n|[.;] |\}, ?\{")
_NEAR = 100


def point_for(label: str, text: str) -> Point | None:
    """The last annotation, or else the last named point that is the label's, or else the last such pair."""
    named = [found for found in _NAMED.finditer(text) if _NUMBERS.search(found["value"])]
    own = [found for found in named if found["name"] == "annotation"]
    if own := own or [found for found in named if _belongs_to(label, found)]:
        name, value = own[-1].group("name", "value")
        return None if "box" not in name and _TWO_LISTS.search(value) else _point_in(value)
    pairs = [found[0] for found in _PAIR.finditer(text) if _belongs_to(label, found)]
    return _point_in(pairs[-1]) if pairs else None


def without_points(text: str) -> str:
    return _AT_A_PAIR.sub("", _NAMED.sub("\n", text))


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


def _belongs_to(label: str, found: re.Match[str]) -> bool:
    """In prose a pair of numbers may be a step of a route, or the place of START or of another exit."""
    text, at = found.string, found.start()
    before = _SENTENCE_BREAK.split(text[max(0, at - _NEAR) : at])[-1]
    after = _SENTENCE_BREAK.split(text[at : at + _NEAR])[0]
    owner = LABELS.findall(before)[-1:] or LABELS.findall(after)[:1]
    if found.re is _NAMED:
        return owner == [label] or not (owner or "start" in before)
    is_alone = len(_PAIR.findall(before + after)) == 1 and "start" not in before[-20:]
    return is_alone and (owner == [label] or not (owner or before))
