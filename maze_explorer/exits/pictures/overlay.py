"""An instance's picture with the true point as a blue ring and a predicted one as an orange cross."""

import math

from PIL import Image, ImageDraw

from maze_explorer.exits.geometry import Point
from maze_explorer.exits.instance import ExitInstance

TRUE_COLOUR, PREDICTED_COLOUR = "#0072b2", "#d55e00"

_OVERSAMPLING = 3
_STROKES_PER_DIAGONAL = 125
"""Thick enough to survive in a thumbnail."""
_DIAGONALS = [math.radians(degrees) for degrees in (45, 135, 225, 315)]


def with_points(instance: ExitInstance, predicted: Point | None = None) -> Image.Image:
    """Both marks leave the label readable. A point on or beyond the edge gets an arrowhead."""
    picture = instance.picture
    stroke = math.hypot(*picture.size) / _STROKES_PER_DIAGONAL
    left, top, right, bottom = instance.exit_boxes.get(instance.answer, (0, 0, 0, 0))
    radius = max(0.6 * max(right - left, bottom - top), 2.5 * stroke) + 1.2 * stroke
    _stamp(picture, _ring(radius, stroke), instance.point)
    if predicted is None:
        return picture
    x, y = predicted
    if stroke <= x <= picture.width - stroke and stroke <= y <= picture.height - stroke:
        centres = (instance.point, *instance.exit_points.values())
        over_a_label = any(math.dist(predicted, centre) < 2 * stroke for centre in centres)
        _stamp(picture, _cross(stroke, hollow=over_a_label), predicted)
    else:
        inset = 3.5 * stroke
        edge = min(max(x, inset), picture.width - inset), min(max(y, inset), picture.height - inset)
        _stamp(picture, _arrowhead(stroke, math.atan2(y - edge[1], x - edge[0])), edge)
    return picture


def _stamp(picture: Image.Image, mark: Image.Image, centre: Point) -> None:
    mark = mark.reduce(_OVERSAMPLING)
    picture.paste(mark, (round(centre[0] - mark.width / 2), round(centre[1] - mark.height / 2)), mark)


def _sheet(reach: float) -> tuple[Image.Image, ImageDraw.ImageDraw, int]:
    """A clear square for a mark that reaches this far from its middle, a pen, and that middle."""
    middle = math.ceil(reach) * _OVERSAMPLING
    sheet = Image.new("RGBA", (2 * middle, 2 * middle))
    return sheet, ImageDraw.Draw(sheet), middle


def _coats(colour: str, stroke: float) -> list[tuple[str, int]]:
    """A white edge sets a mark off from dark walls and themes. Widths are on the oversampled sheet."""
    return [("white", round(1.6 * stroke * _OVERSAMPLING)), (colour, round(stroke * _OVERSAMPLING))]


def _ring(radius: float, stroke: float) -> Image.Image:
    sheet, pen, middle = _sheet(radius + stroke)
    for colour, width in _coats(TRUE_COLOUR, stroke):
        pen.circle((middle, middle), radius * _OVERSAMPLING + width / 2, outline=colour, width=width)
    return sheet


def _cross(stroke: float, *, hollow: bool) -> Image.Image:
    sheet, pen, middle = _sheet(6 * stroke)
    reaches = [share * stroke * _OVERSAMPLING for share in ((2.5, 4.4) if hollow else (0, 3.2))]
    for colour, width in _coats(PREDICTED_COLOUR, stroke):
        for turn in _DIAGONALS:
            ends = [_from(middle, reach, turn) for reach in reaches]
            _round_line(pen, ends, colour, width)
    return sheet


def _arrowhead(stroke: float, angle: float) -> Image.Image:
    sheet, pen, middle = _sheet(6 * stroke)
    shape = [(-2.1, 3), (0, 1.8), (2.1, 3)]
    corners = [_from(middle, share * stroke * _OVERSAMPLING, angle + turn) for turn, share in shape]
    for colour, width in _coats(PREDICTED_COLOUR, stroke):
        _round_line(pen, corners, colour, width)
    return sheet


def _from(middle: int, reach: float, angle: float) -> Point:
    return middle + reach * math.cos(angle), middle + reach * math.sin(angle)


def _round_line(pen: ImageDraw.ImageDraw, points: list[Point], colour: str, width: int) -> None:
    pen.line(points, colour, width)
    for point in points:
        pen.circle(point, width / 2, colour)
