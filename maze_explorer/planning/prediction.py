"""One prediction in full."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike

from maze_explorer.datasets.whole_file import OutputFile
from maze_explorer.drawing.animation import Animation, gif_file
from maze_explorer.drawing.palette import Palette, palette_for
from maze_explorer.drawing.walk import MOST_STEPS
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.scene import verdict_scene
from maze_explorer.planning.judge.verdict import Verdict
from maze_explorer.planning.replay.edits import Replay
from maze_explorer.planning.replay.history import HISTORY, frames_in
from maze_explorer.planning.replay.scene import add_replay, frame_caption, shade_by_order
from maze_explorer.validation import user_path


@dataclass(frozen=True)
class Prediction:
    """`target` is the dataset's row, if one matched. `stop_reason` is "EOS", "padding" or "end of output"."""

    line: int
    verdict: Verdict
    target: Example | None = field(repr=False)
    stop_reason: str
    after_stop: tuple[str, ...]
    """The tokens after the stop, other than padding. They do not count."""
    _read_raw: Callable[[], str] = field(repr=False, compare=False)
    _offset: int = field(default=0, repr=False)
    """What the row's numbers exceed their cells by."""

    @cached_property
    def raw(self) -> str:
        """The row as it was written. A large log is read again for it."""
        return self._read_raw()

    @cached_property
    def replay(self) -> Replay | None:
        """The decode history, if the row has one."""
        frames = frames_in(self.raw) if HISTORY in self.raw.lower() else None
        return Replay.of(frames, self.verdict, self._offset) if frames else None

    def animation(self, palette: Palette, layers: Collection[str] = (), *, decode: bool = True) -> Animation:
        """Of the decode history or, without one, of the walk."""
        verdict, replay = self.verdict, self.replay
        scene = verdict_scene(verdict, self.target if "target" in layers else None, palette)
        result = "Result: solved" if verdict.success else f"Result: failed ({verdict.kind.replace('_', ' ')})"
        if replay and "order" in layers:
            shade_by_order(scene, verdict, replay)
        if not (replay and decode):
            last = min(len(verdict.cells), MOST_STEPS) - 1
            return Animation(
                scene, max(last, 0), lambda step: result if step is None else f"Step {step} of {last}"
            )
        add_replay(scene, verdict, replay)
        return Animation(
            scene,
            len(replay),
            lambda frame: result if frame is None else frame_caption(replay, frame),
            replay.first_valid,
        )

    def save_gif(self, path: str | PathLike[str], *, dark: bool = False) -> None:
        """The decode history, or the walk if the row has none."""
        with OutputFile("path", user_path("path", path), [".gif"]).replacing() as file:
            file.write(gif_file(self.animation(palette_for(dark))))

    def _repr_png_(self) -> bytes:
        return self.verdict._repr_png_()
