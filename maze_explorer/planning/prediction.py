"""One prediction in full."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike

from maze_explorer.datasets.whole_file import OutputFile
from maze_explorer.drawing.animation import Animation, gif_file
from maze_explorer.drawing.palette import Palette, palette_for
from maze_explorer.drawing.plottable import Plottable
from maze_explorer.drawing.walk import MOST_STEPS
from maze_explorer.outputs.answers import Reply
from maze_explorer.outputs.reading import CELLS, Reading
from maze_explorer.outputs.record import as_text
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.drawn import judge_drawing
from maze_explorer.planning.judge.scene import verdict_scene
from maze_explorer.planning.judge.verdict import Verdict, judge, unparseable
from maze_explorer.planning.parse.sniff import Written, sniff_numbers
from maze_explorer.planning.parse.walks import answer_for, as_written, offset_of, walk_of
from maze_explorer.planning.parse.written_tokens import LARGEST
from maze_explorer.planning.replay.edits import Replay
from maze_explorer.planning.replay.history import HISTORY, history_in, marks_by_frame, own_frames
from maze_explorer.planning.replay.scene import add_replay, frame_caption, shade_by_order
from maze_explorer.planning.replay.strip import frame_strip, walk_strip
from maze_explorer.planning.scenes import name_tokens
from maze_explorer.planning.tokens import EOS, PAD, token_name
from maze_explorer.validation import user_path

_STOP_REASONS = {EOS: "EOS", PAD: "padding"}


@dataclass(frozen=True)
class Prediction(Plottable):
    """`target` is the dataset's row, if one matched. `stop_reason` is "EOS", "padding" or "end of output"."""

    line: int
    verdict: Verdict
    target: Example | None = field(repr=False)
    stop_reason: str
    after_stop: tuple[str, ...]
    """The tokens after the stop, other than padding. They do not count."""
    _read_raw: Callable[[], str] = field(repr=False, compare=False)
    _row: Example = field(repr=False, compare=False)
    _offset: int = field(default=0, repr=False)
    """What the row's numbers exceed their cells by."""
    _written_in: Callable[[str], str] = field(default=str, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        answer: Sequence[int] | bytes,
        tail: Sequence[int],
        problem: str | None,
        row: Example,
        line: int,
        read_raw: Callable[[], str],
        offset: int,
        written_in: Callable[[str], str] = str,
    ) -> "Prediction":
        """`answer` is a walk or a drawing. `row` has no path if only its subgoals are known."""
        if problem:
            verdict = unparseable(row.maze, row.subgoals, problem)
        elif isinstance(answer, bytes):
            verdict = judge_drawing(row, answer)
        else:
            verdict = judge(row.maze, answer, row.subgoals, row.length_limit)
        return cls(
            line=line,
            verdict=replace(verdict, length_limit=row.length_limit, target=row.path or None),
            target=row if row.path else None,
            stop_reason=_STOP_REASONS[tail[0]] if tail else "end of output",
            after_stop=tuple(token_name(token) for token in tail[1:] if token != PAD),
            _read_raw=read_raw,
            _row=row,
            _offset=offset,
            _written_in=written_in,
        )

    @cached_property
    def raw(self) -> str:
        """The row as it was written. A large log is read again for it."""
        return self._read_raw()

    @cached_property
    def written(self) -> str:
        """The model's own part of `raw`."""
        return self._written_in(self.raw)

    @cached_property
    def replay(self) -> Replay | None:
        """The decode history, if the row has one."""
        history = history_in(self.raw) if HISTORY in self.raw.lower() else None
        if self.verdict.drawn:
            return (
                Replay.of_marks(marks, self.verdict)
                if (marks := marks_by_frame(history, self._row))
                else None
            )
        frames, offset = own_frames(history, self._row, self._offset)
        return Replay.of(frames, self.verdict, offset) if frames else None

    def animation(self, palette: Palette, layers: Collection[str] = (), *, decode: bool = True) -> Animation:
        """Of the decode history or, without one, of the walk."""
        verdict, replay = self.verdict, self.replay
        scene = verdict_scene(verdict, self.target if "target" in layers else None, palette)
        name_tokens(scene, self._row)
        result = "Result: solved" if verdict.success else f"Result: failed ({verdict.kind.replace('_', ' ')})"
        if replay and "order" in layers:
            shade_by_order(scene, verdict, replay)
        if not (replay and decode):
            last = min(len(verdict.cells), MOST_STEPS) - 1
            return Animation(
                scene,
                max(last, 0),
                lambda step: result if step is None else f"Step {step} of {last}",
                partial(walk_strip, verdict),
            )
        add_replay(scene, verdict, replay)
        return Animation(
            scene,
            len(replay),
            lambda frame: result if frame is None else frame_caption(replay, frame),
            partial(frame_strip, verdict, replay),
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
    written = as_written(reply, row.board, reading.answer_form)
    if written.tokens.max(initial=-LARGEST) > -LARGEST:
        reading = sniff_numbers([Written(written.tokens.tolist(), (), row)], "", (), reading, CELLS).reading
    walk = walk_of(written, {}, reading, has_many_mazes=row.frame is not None)
    (cells, drawing, problem), offset = answer_for(walk, row), offset_of(reading.values, reading)
    return Prediction.of(
        drawing or cells.tolist(), walk.tail.tolist(), problem, row, 1, lambda: as_text(reply.whole), offset
    )
