"""A scene that plays, and its GIF."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from maze_explorer.drawing.png import sheet_of
from maze_explorer.drawing.scene import Scene
from maze_explorer.drawing.strip import Token, strip_images
from maze_explorer.drawing.view import View
from maze_explorer.processes.workers import Progress, no_progress

_MOST_FRAMES = 120
_PIXELS = 560
_SECONDS = 12
_PAUSE = 1500


@dataclass(frozen=True)
class Animation:
    """The scene at steps 0 to `steps` - 1, and then whole. `caption` and `strip` get None for that."""

    scene: Scene
    steps: int
    caption: Callable[[int | None], str]
    strip: Callable[[int | None], Sequence[Token]]
    key_step: int | None = None
    """One that is worth a pause."""


def gif_file(animation: Animation, progress: Progress = no_progress) -> bytes:
    """A long animation skips steps evenly, but never its key step."""
    count, key = min(animation.steps, _MOST_FRAMES), animation.key_step
    spaced = np.linspace(0, animation.steps - 1, count).round().astype(int).tolist()
    steps = [*sorted({*spaced, *([] if key is None else [key])}), None]
    images = []
    for done, step in enumerate(steps):
        progress(done, len(steps))
        images.append(sheet_of(View(animation.scene, step, None, animation.caption(step)), pixels=_PIXELS))
    strips = strip_images([*map(animation.strip, steps)], images[0].width, animation.scene.palette)
    images = [
        Image.fromarray(np.vstack([*map(np.asarray, pair)])) for pair in zip(images, strips, strict=True)
    ]
    # With one palette for all, only what changes is stored, and no colour flickers.
    samples = {0, len(steps) // 2, len(steps) - 1, steps.index(key)}
    colours = Image.fromarray(np.vstack([np.asarray(images[at]) for at in samples])).quantize(
        255, Image.Quantize.MAXCOVERAGE
    )
    first, *rest = (image.quantize(palette=colours, dither=Image.Dither.NONE) for image in images)
    pace = min(350, _SECONDS * 1000 // len(steps))
    durations = [_PAUSE if step in (key, None) else pace for step in steps]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
