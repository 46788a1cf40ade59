"""The verdict on one reply: its kind, Trace's scores and a sentence."""

import math
from dataclasses import dataclass, replace
from typing import Any

from PIL.Image import Image

from maze_explorer.drawing.plottable import Plottable
from maze_explorer.exits.chat import reworded_prompt
from maze_explorer.exits.geometry import Box, Point
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.parse.reply import Choice, read_reply
from maze_explorer.exits.parse.shape import Said
from maze_explorer.exits.pictures.overlay import with_points
from maze_explorer.exits.point_conventions import USUAL_CONVENTIONS, Convention
from maze_explorer.maze.picture import png_bytes
from maze_explorer.outputs.reading import PICTURE, Reading

RIGHT_KINDS = ("ok", "point_missing", "point_off_marker", "point_on_other_exit")
KINDS = (*RIGHT_KINDS, "wrong_exit", "unknown_label", "unparseable", "unmatched")

_AS_WRITTEN = Convention()
_HALF_SCORE_DISTANCE_WITHOUT_SIZE = 32.0
_MARKER_RADIUS_WITHOUT_BOX = 28.0


@dataclass(frozen=True, kw_only=True, repr=False)
class ReplyVerdict(Plottable):
    """`success` is about the label alone. `point` is in pixels, and `choice.point` is as it was written."""

    instance: ExitInstance | None
    raw: str
    choice: Choice
    point: Point | None
    kind: str
    annotation_score: float = 0.0
    problem: str | None = None
    """Why there was no reply to judge, or no instance to judge it by."""
    convention: Convention = _AS_WRITTEN
    saw_picture: bool = True

    @property
    def success(self) -> bool:
        return self.kind in RIGHT_KINDS

    @property
    def answer_score(self) -> float:
        return float(self.success)

    @property
    def overall(self) -> float:
        if self.instance and asks_for_point(self.instance):
            return self.answer_score * (0.5 + 0.5 * self.annotation_score)
        return self.answer_score

    @property
    def sentence(self) -> str:
        instance, label = self.instance, self.choice.label
        if self.problem or instance is None:
            return f"This row {self.problem}."
        truth = f"{instance.question.phrase} is {instance.answer}"
        if label is None:
            return f"The reply {self.choice.how}; {truth}."
        if self.kind == "unknown_label":
            return f"The reply names {label}, and this maze has no such exit; {truth}."
        if self.kind == "wrong_exit":
            return f"The reply names {label}, but {truth}. {instance.explain(label)}".rstrip()
        likely = _likely_convention(instance, self.choice, self.convention)
        hint = f" It looks like a point in {likely.title}." if likely else ""
        return f"{label} is right{self._on_the_point(instance)}.{hint}"

    @property
    def picture(self) -> Image | None:
        """The instance's picture with a ring round the true point and a cross on the reply's.

        None if the model was shown text.
        """
        return with_points(self.instance, self.point) if self.instance and self.saw_picture else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "instance_id": self.instance.instance_id if self.instance else None,
            "sentence": self.sentence,
            "how": self.choice.how,
            "point": list(self.point) if self.point else None,
            "true_point": list(self.instance.point) if self.instance else None,
            "answer_score": self.answer_score,
            "raw": self.raw,
        }

    def _on_the_point(self, instance: ExitInstance) -> str:
        if not asks_for_point(instance):
            return ""
        if self.point is None:
            return ", but the reply gives no point"
        if self.kind == "ok":
            return ", and the point is on its marker"
        if other := marker_at(instance, self.point):
            return f", but the point is on exit {other}"
        return (
            f", but the point is {math.dist(self.point, instance.point):,.0f} pixels from its marker's centre"
        )

    def __repr__(self) -> str:
        return f"<ReplyVerdict {self.kind}: {self.sentence}>"

    def _repr_png_(self) -> bytes | None:
        return png_bytes(picture) if (picture := self.picture) else None


def judge(said: Said, instance: ExitInstance, reading: Reading) -> ReplyVerdict:
    saw_picture, convention = reading.shown_as in (None, PICTURE), convention_of(reading)
    instance = instance.as_asked(reading.prompt_variant if saw_picture else "answer_only")
    if said.problem:
        return replace(_without_choice(instance, said, "unparseable", said.problem), saw_picture=saw_picture)
    convention.require_size(instance.size)
    # A model may keep to its convention unasked, so it may have been given either prompt.
    is_echoed = convention != _AS_WRITTEN and (reworded := reworded_prompt(instance, convention)) in said.text
    choice = read_reply(
        said.text,
        instance.exit_points.keys() if len(instance.exit_points) > 1 else (),
        target=instance.question.sought,
        prompt=reworded if is_echoed else instance.prompt,
        asks_for_point=asks_for_point(instance),
    )
    point = choice.point and convention.in_pixels(choice.point, instance.size)
    return ReplyVerdict(
        instance=instance,
        raw=said.raw,
        choice=choice,
        point=point,
        kind=_kind(instance, choice.label, point),
        annotation_score=annotation_score(point, instance.point, instance.size),
        convention=convention,
        saw_picture=saw_picture,
    )


def convention_of(reading: Reading) -> Convention:
    return Convention(reading.point_scale or _AS_WRITTEN.scale, reading.point_order or _AS_WRITTEN.order)


def unmatched(said: Said, problem: str) -> ReplyVerdict:
    """`problem` continues "This row ..."."""
    return _without_choice(
        None, said, *(("unparseable", said.problem) if said.problem else ("unmatched", problem))
    )


def _without_choice(instance: ExitInstance | None, said: Said, kind: str, problem: str) -> ReplyVerdict:
    choice = Choice(None, None, False, "is missing")
    return ReplyVerdict(
        instance=instance, raw=said.raw, choice=choice, point=None, kind=kind, problem=problem
    )


def annotation_score(point: Point | None, truth: Point, size: tuple[int, int] | None) -> float:
    return 2 ** -((math.dist(point, truth) / _half_score_distance(size)) ** 2) if point else 0.0


def asks_for_point(instance: ExitInstance) -> bool:
    return instance.prompt_variant != "answer_only"


def marker_at(instance: ExitInstance, point: Point) -> str | None:
    """The label of the exit whose marker holds the point."""
    x, y = point
    for label, (left, top, right, bottom) in instance.exit_boxes.items():
        if left <= x <= right and top <= y <= bottom:
            return label
    for label, centre in {**instance.exit_points, instance.answer: instance.point}.items():
        if label not in instance.exit_boxes and math.dist(point, centre) <= _MARKER_RADIUS_WITHOUT_BOX:
            return label
    return None


def marker_of(instance: ExitInstance, label: str | None) -> Box | None:
    if label in instance.exit_boxes:
        return instance.exit_boxes[label or ""]
    centre = {**instance.exit_points, instance.answer: instance.point}.get(label or "")
    reach = _MARKER_RADIUS_WITHOUT_BOX
    return centre and (centre[0] - reach, centre[1] - reach, centre[0] + reach, centre[1] + reach)


def _kind(instance: ExitInstance, label: str | None, point: Point | None) -> str:
    if label is None:
        return "unparseable"
    if label != instance.answer.strip().upper():
        labels_known = len(instance.exit_points) > 1
        return "unknown_label" if labels_known and label not in instance.exit_points else "wrong_exit"
    if not asks_for_point(instance):
        return "ok"
    if point is None:
        return "point_missing"
    marker = marker_at(instance, point)
    if marker is None:
        return "point_off_marker"
    return "ok" if marker == instance.answer else "point_on_other_exit"


def _half_score_distance(size: tuple[int, int] | None) -> float:
    return min(max(0.035 * math.hypot(*size), 20), 80) if size else _HALF_SCORE_DISTANCE_WITHOUT_SIZE


def _likely_convention(instance: ExitInstance, choice: Choice, used: Convention) -> Convention | None:
    """The one that puts the point on the exit that the reply names, if the one used does not."""
    if choice.point is None or not asks_for_point(instance):
        return None
    for each in (used, *USUAL_CONVENTIONS):
        if marker_at(instance, each.in_pixels(choice.point, instance.size)) == choice.label:
            return None if each == used else each
    is_fraction = min(choice.point) >= 0 and 0 < max(choice.point) <= 1
    return Convention("0-1") if is_fraction and used.scale != "0-1" else None
