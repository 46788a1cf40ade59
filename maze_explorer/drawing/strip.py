"""A sequence of tokens as a picture of a few lines."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import blend

_TEXT, _PADDING, _SPACE, _LINE, _EDGE = 12, 4, 4, 24, 8
_MOST_LINES = 4
_LONGEST_TEXT = 12


class Token(NamedTuple):
    text: str
    role: str = ""
    """subgoal, bad, mask or gap."""
    is_current: bool = False


GAP = Token("...", "gap")
_Placed = tuple[Token, float, float]


def strip_images(strips: Sequence[Sequence[Token]], width: int, palette: Palette) -> list[Image.Image]:
    """All of one height. A strip that needs more lines shows those round its current token."""
    wrapped = [_wrapped(tokens, width) for tokens in strips]
    count = min(_MOST_LINES, max(map(len, wrapped)))
    font, images = ImageFont.load_default(_TEXT), []
    looks = {
        "": (palette.floor, palette.line, palette.ink),
        "subgoal": (blend(palette.good, palette.floor, 0.16), palette.good, palette.ink),
        "bad": (palette.bad, palette.bad, palette.surface),
        "mask": (palette.floor, palette.legs[3], palette.legs[3]),
        "gap": (palette.floor, palette.floor, palette.muted),
    }
    for lines in wrapped:
        focus = next((at for at, line in enumerate(lines) if any(each[0].is_current for each in line)), 0)
        first = max(0, min(focus - count // 2, len(lines) - count))
        images.append(Image.new("RGB", (width, count * _LINE + _EDGE), palette.floor))
        pen = ImageDraw.Draw(images[-1])
        for row, line in enumerate(lines[first : first + count]):
            top, bottom = row * _LINE, (row + 1) * _LINE - _SPACE
            for (text, role, is_current), left, right in line:
                fill, edge, ink = looks[role]
                box = left, top, right, bottom
                pen.rounded_rectangle(box, 4, fill, palette.ink if is_current else edge, 1 + is_current)
                pen.text(((left + right) / 2, (top + bottom) / 2), text[:_LONGEST_TEXT], ink, font, "mm")
    return images


def _wrapped(tokens: Sequence[Token], width: int) -> list[list[_Placed]]:
    lines: list[list[_Placed]] = [[]]
    left = _EDGE
    for token in tokens:
        size = round(0.6 * _TEXT * len(token.text[:_LONGEST_TEXT])) + 2 * _PADDING
        size //= 2 if token is GAP else 1
        if left + size > width - _EDGE:
            lines.append([])
            left = _EDGE
        lines[-1].append((token, left, left + size))
        left += size + _SPACE
    return lines
