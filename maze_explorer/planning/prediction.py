"""One prediction in full."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike

from maze_explorer.datasets.whole_file import OutputFile
from maze_explorer.drawing.animation import Animation, gif_file
from maze_explorer.drawing.palette import Palette, palette_for
from maze_explorer.drawing.walk import MOST_STEPS
from maze_explorer.outputs.answers import Reply
from maze_explorer.outputs.reading import CELLS, Reading
from maze_explorer.outputs.record import as_text
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.scene import verdict_scene
from maze_explorer.planning.judge.verdict import Verdict, judge, unparseable
from maze_explorer.planning.parse.sniff import Written, sniff_numbers
from maze_explorer.planning.parse.walks import cells_for, offset_of, walk_of, written_tokens
from maze_explorer.planning.parse.written_tokens import LARGEST, UnreadableError
from maze_explorer.planning.replay.edits import Replay
from maze_explorer.planning.replay.history import HISTORY, frames_in
from maze_explorer.planning.replay.scene import add_replay, frame_caption, shade_by_order
from maze_explorer.planning.tokens import EOS, PAD, token_name
from maze_explorer.validation import user_path

_STOP_REASONS = {EOS: "EOS", PAD: "padding"}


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

    @classmethod
    def of(
        cls,
        cells: Sequence[int],
        tail: Sequence[int],
        problem: str | None,
        row: Example,
        line: int,
        read_raw: Callable[[], str],
        offset: int,
    ) -> "Prediction":
        """`row` has no path if only its subgoals are known."""
        if problem:
            verdict = unparseable(row.maze, row.subgoals, problem)
        else:
            verdict = judge(row.maze, cells, row.subgoals, row.length_limit)
        return cls(
            line=line,
            verdict=replace(verdict, length_limit=row.length_limit, target=row.path or None),
            target=row if row.path else None,
            stop_reason=_STOP_REASONS[tail[0]] if tail else "end of output",
            after_stop=tuple(token_name(token) for token in tail[1:] if token != PAD),
            _read_raw=read_raw,
            _offset=offset,
        )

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


def predicted(reply: Reply, row: Example, reading: Reading) -> Prediction:
    """For a reply that stands alone. Numbers that could be either cells or ids are cells."""
    try:
        written = written_tokens(reply, row.maze)
    except UnreadableError as error:
        return Prediction.of((), (), str(error), row, 1, lambda: as_text(reply.whole), 0)
    if written.max(initial=-LARGEST) > -LARGEST:
        alone = [Written(written.tolist(), (), row.subgoals[0] if row.subgoals else None)]
        reading = sniff_numbers(alone, "", (), row.maze, reading, unclear=CELLS).reading
    walk = walk_of(written, {}, reading)
    cells, offset = cells_for(walk, row.subgoals, row.maze).tolist(), offset_of(reading.values, reading)
    return Prediction.of(cells, walk.tail.tolist(), None, row, 1, lambda: as_text(reply.whole), offset)
