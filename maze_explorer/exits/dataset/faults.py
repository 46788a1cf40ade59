"""What can be wrong with one stored instance. Each function yields a sentence for each fault."""

import hashlib
from collections.abc import Iterator
from math import dist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from maze_explorer.exits.dataset.splits import Entry
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.records.writing import holds, metadata_row, solver_trace
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.exits.solved_maze import Layout
from maze_explorer.maze.loops import has_loops
from maze_explorer.maze.search import count_cycles

_POINT_TOLERANCE = 0.5
_COLOUR_TOLERANCE = 60
"""Summed over red, green and blue. It is above any noise, and far below any wall's contrast."""


def answer_faults(instance: ExitInstance, layout: Layout) -> Iterator[str]:
    """Where the stored truth disagrees with the maze, solved afresh."""
    qualifying = [each.label for each in instance.question.answers(layout)]
    if qualifying != [instance.answer]:
        found = ", ".join(qualifying) or "none"
        yield f"the answer is {instance.answer}, but {instance.question.phrase}s are: {found}"
    for each, stored in zip(layout.exits, instance.record["execution_trace"]["exits"], strict=True):
        for name, value in instance.question.exit_fields(each).items():
            # Trace names some fields otherwise. Our own records are held to them below.
            if stored.get(name, value) != value:
                yield f"exit {each.label} has {name}={stored[name]}, but the maze disagrees"
    centre = instance.exit_points.get(instance.answer)
    if centre and dist(centre, instance.point) > _POINT_TOLERANCE:
        yield f"the point {list(instance.point)} is not the centre of exit {instance.answer}, {list(centre)}"
    for label, point in instance.exit_points.items():
        if [other for other, box in instance.exit_boxes.items() if holds(box, *point)] != [label]:
            yield f"the point of exit {label} does not lie on its own marker alone"


def export_faults(entry: Entry, layout: Layout, settings: ExitSettings) -> Iterator[str]:
    """What our own exports promise beyond the right answer."""
    instance = entry.instance
    expected = metadata_row(instance, instance.file_name or "")
    if differing := [name for name, value in expected.items() if entry.row.get(name) != value]:
        yield f"the record and its metadata row differ in {', '.join(differing)}"
    for each, stored in zip(layout.exits, instance.record["execution_trace"]["exits"], strict=True):
        for name in instance.question.exit_fields(each).keys() - stored.keys():
            yield f"exit {each.label} lacks the field {name!r}"
    if instance.record["execution_trace"]["solver_trace"] != solver_trace(layout, instance.question):
        yield "the recorded routes or doors do not match the maze"
    if not has_loops(settings.family) and count_cycles(layout.maze):
        yield f"the maze has a loop, but its family is {settings.family}"
    yield from instance.question.faults(layout, settings)


def picture_faults(entry: Entry) -> Iterator[str]:
    instance = entry.instance
    if entry.picture_digest not in (None, hashlib.sha256(instance.png).hexdigest()):
        yield f"{entry.picture} differs from its recorded SHA-256"
    picture = instance.picture
    width, height = picture.size
    if instance.size not in (None, picture.size):
        yield f"{entry.picture} is {width} x {height} pixels, not the recorded {instance.size}"
    elif not all(
        holds((0, 0, width - 1, height - 1), *at) for at in (instance.point, *instance.exit_points.values())
    ):
        yield f"a point lies outside {entry.picture}"
    elif instance.layout and "grid_origin_px" in instance.record["render_map"]:
        if wrong := _misdrawn_walls(picture, instance.layout, instance.record):
            yield f"{entry.picture} disagrees with the record about {wrong} of its walls"
        for label, box in instance.exit_boxes.items():
            if not _shows_marker(picture, box):
                yield f"{entry.picture} has no marker where exit {label} is recorded"


def _misdrawn_walls(picture: Image.Image, layout: Layout, record: dict[str, Any]) -> int:
    """Compare the middle of every wall and passage with the floor, whose colour is that of most rooms."""
    grid, places = layout.maze.grid, record["render_map"]
    (left, top), (pitch_x, pitch_y) = places["grid_origin_px"], places["cell_size_px"]
    rows, columns = np.indices(grid.shape)
    colours = _colours(picture, left + columns * pitch_x // 2, top + rows * pitch_y // 2)
    floor = np.median(colours[1::2, 1::2], axis=(0, 1))
    difference = abs(colours - floor).sum(axis=2)
    # Paper's dots and the blocks' shadows are nearer to the floor than to the walls.
    is_drawn = difference > 0.4 * np.median(difference[grid == 1]) + 1
    return int((is_drawn != grid)[(rows + columns) % 2 == 1].sum())


def _shows_marker(picture: Image.Image, box: tuple[float, ...]) -> bool:
    """Whether each side of the box has the marker just inside its middle, and the page just outside."""
    x0, y0, x1, y1 = map(int, box)
    x, y = (x0 + x1) // 2, (y0 + y1) // 2
    within = _colours(picture, [x0 + 1, x1 - 2, x, x], [y, y, y0 + 1, y1 - 2])
    beyond = _colours(picture, [x0 - 2, x1 + 1, x, x], [y, y, y0 - 2, y1 + 1])
    return bool((abs(within - beyond).sum(axis=1) > _COLOUR_TOLERANCE).all())


def _colours(picture: Image.Image, xs: ArrayLike, ys: ArrayLike) -> NDArray[np.int64]:
    """Looking these up one by one is quicker than turning a whole picture into an array."""
    places = zip(np.ravel(xs).tolist(), np.ravel(ys).tolist(), strict=True)
    return np.array([picture.getpixel(place) for place in places], np.int64).reshape(*np.shape(xs), 3)
