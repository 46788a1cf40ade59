"""A few of a run's outputs on their mazes."""

import base64
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from PIL.Image import Image

from maze_explorer.drawing.palette import DARK, LIGHT
from maze_explorer.drawing.scene import Scene
from maze_explorer.drawing.svg import svg_element
from maze_explorer.drawing.view import View
from maze_explorer.runs.run import Run
from maze_explorer.task_interface import Illustration
from maze_explorer.tasks import TASKS

_OF_EACH_KIND = 3
_FEWEST_SHOWN = 6
_MOST_REPLAYS = 6
_LONGEST_RAW = 260
_PICTURE_WIDTH = 560
_COLOUR = re.compile(r'(?<=")#[0-9a-f]{6}(?=")')
_REPEATS = re.compile(r"(?<!\S)(\S{1,12})(?: \1(?!\w)){5,}")


@dataclass(frozen=True)
class Figure:
    title: str
    sentence: str
    raw: str
    maze: Markup | None
    picture: str | None = None
    """A data URL."""
    captions: tuple[str, ...] = ()
    """Of a replay: one for each frame, and then the result's."""
    frame: int = 0


class Gallery:
    """Mazes are drawn once, in colours that are CSS variables, so that they follow the reader's theme."""

    def __init__(self) -> None:
        self._colours: dict[tuple[str, str], int] = {}
        self._replays = 0

    def css_variables(self, *, dark: bool) -> str:
        return "".join(f"--c{number}: {pair[dark]}; " for pair, number in self._colours.items())

    def failures(self, run: Run) -> list[Figure]:
        """Of each kind, evenly spaced through the file."""
        harmless = set(run.table["kind"][run.solved])
        kinds = sorted(run.kind_counts, key=harmless.__contains__)
        most = max(_OF_EACH_KIND if len(kinds) < 5 else 2, _FEWEST_SHOWN // max(len(kinds), 1))
        return [
            self._still(run, position, "solved, but " * (kind in harmless) + kind.replace("_", " "))
            for kind in kinds
            for position in _spaced(np.flatnonzero(run.table["kind"] == kind), most)
        ]

    def replays(self, run: Run) -> list[Figure]:
        """One row of the decode's finding, one success and one other failure."""
        lost = next((each for each in run.task_findings if each.type == "decode"), None)
        others = ~run.solved & ~lost.rows if lost else ~run.solved
        groups = {**({lost.rows_title: lost.rows} if lost else {}), "solved": run.solved, "failed": others}
        return [figure for title, rows in groups.items() for figure in self._replay(run, rows, title)]

    def key(self, run: Run) -> str:
        return TASKS[run.task].picture_key

    def _still(self, run: Run, position: int, kind: str) -> Figure:
        light, dark = _illustrations(run, position)
        maze = self._themed(light.scene, dark.scene) if light.scene and dark.scene else None
        picture = _data_url(light.picture) if light.picture else None
        return Figure(_title(run, position, kind), light.sentence, _shortened(light.raw), maze, picture)

    def _replay(self, run: Run, rows: np.ndarray, title: str) -> Iterator[Figure]:
        for position in np.flatnonzero(rows)[: self._replays < _MOST_REPLAYS].tolist():
            light, dark = _illustrations(run, position)
            if (one := light.replay()) and (other := dark.replay()):
                self._replays += 1
                captions = (*map(one.caption, range(one.steps)), one.caption(None))
                maze = self._themed(one.scene, other.scene, one.key_step, timed=True)
                frame = one.steps if one.key_step is None else one.key_step
                yield Figure(_title(run, position, title), light.sentence, "", maze, None, captions, frame)

    def _themed(self, light: Scene, dark: Scene, step: int | None = None, *, timed: bool = False) -> Markup:
        one, other = (svg_element(View(scene, step), timed=timed) for scene in (light, dark))
        pairs = zip(_COLOUR.findall(one), _COLOUR.findall(other), strict=True)
        numbers = (self._colours.setdefault(pair, len(self._colours)) for pair in pairs)
        return Markup(_COLOUR.sub(lambda _: f"var(--c{next(numbers)})", one))


def _illustrations(run: Run, position: int) -> tuple[Illustration, Illustration]:
    case, task = run[position], TASKS[run.task]
    return task.illustrate(case, LIGHT), task.illustrate(case, DARK)


def _title(run: Run, position: int, what: str) -> str:
    return f"Line {run.table['line'].iloc[position]:,}: {what}"


def _spaced(positions: np.ndarray, most: int) -> list[int]:
    count = min(most, len(positions))
    return positions[np.arange(count) * len(positions) // count].tolist()


def _shortened(raw: str) -> str:
    """Padding would hide the rest."""
    head = raw[: 100 * _LONGEST_RAW]
    text = _REPEATS.sub(lambda found: f"{found[1]} … ({found[0].count(' ') + 1} times)", head)
    is_whole = len(text) <= _LONGEST_RAW and head == raw
    return text if is_whole else f"{text[:_LONGEST_RAW]} … ({len(raw):,} characters in all)"


def _data_url(picture: Image) -> str:
    small, file = picture.convert("RGB"), io.BytesIO()
    small.thumbnail((_PICTURE_WIDTH, _PICTURE_WIDTH))
    small.save(file, "WEBP", quality=80)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
