"""The verdict on one reply: its kind, Trace's scores and a sentence."""

import math
from dataclasses import dataclass
from typing import Any

from PIL.Image import Image

from maze_explorer.errors import SettingsError
from maze_explorer.exits.geometry import Point
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.pictures.overlay import with_points
from maze_explorer.exits.scoring.replies import Reading, read_reply
from maze_explorer.maze.picture import png_bytes
from maze_explorer.validation import one_of

POINT_SCALES = ("pixels", "0-1", "0-1000")
RIGHT_KINDS = ("ok", "point_missing", "point_off_marker", "point_on_other_exit")
KINDS = (*RIGHT_KINDS, "wrong_exit", "unknown_label", "unparseable", "unmatched")

_FULL_SCALE = {"0-1": 1, "0-1000": 1000}
_HALF_SCORE_DISTANCE_WITHOUT_SIZE = 32.0
_MARKER_RADIUS_WITHOUT_BOX = 28.0


@dataclass(frozen=True, kw_only=True, repr=False)
class ReplyVerdict:
    """`success` is about the label alone. `point` is in pixels, and `reading.point` is as it was written."""

    instance: ExitInstance | None
    raw: str
    reading: Reading
    point: Point | None
    kind: str
    annotation_score: float = 0.0
    problem: str | None = None
    """Why there was no reply to judge, or no instance to judge it by."""
    likely_scale: str | None = None
    """Another of POINT_SCALES that explains the point better than the one used."""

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
        instance, label = self.instance, self.reading.label
        if self.problem or instance is None:
            return f"This row {self.problem}."
        truth = f"the {instance.target or 'right'} exit is {instance.answer}"
        if label is None:
            return f"The reply {self.reading.how}; {truth}."
        if self.kind == "unknown_label":
            return f"The reply names {label}, and this maze has no such exit; {truth}."
        if self.kind == "wrong_exit":
            why = f" {instance.layout.explain(label)}" if instance.layout else ""
            return f"The reply names {label}, but {truth}.{why}"
        hint = f" It looks like a point in {scale_name(self.likely_scale)}." if self.likely_scale else ""
        return f"{label} is right{self._on_the_point(instance)}.{hint}"

    @property
    def picture(self) -> Image | None:
        """The instance's picture with a ring round the true point and a cross on the reply's."""
        return with_points(self.instance, self.point) if self.instance else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "instance_id": self.instance.instance_id if self.instance else None,
            "sentence": self.sentence,
            "how": self.reading.how,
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


def judge_reply(instance: ExitInstance, text: str, point_scale: str = "pixels") -> ReplyVerdict:
    one_of("point_scale", point_scale, POINT_SCALES)
    if point_scale != "pixels" and instance.size is None:
        raise SettingsError("point_scale", "this dataset does not give its pictures' sizes; use pixels")
    reading = read_reply(
        text,
        instance.exit_points.keys() if len(instance.exit_points) > 1 else (),
        target=instance.target,
        prompt=instance.prompt,
        asks_for_point=asks_for_point(instance),
    )
    point = reading.point and _in_pixels(reading.point, point_scale, instance.size)
    return ReplyVerdict(
        instance=instance,
        raw=text,
        reading=reading,
        point=point,
        kind=_kind(instance, reading.label, point),
        annotation_score=annotation_score(point, instance.point, instance.size),
        likely_scale=_likely_scale(instance, reading, point_scale),
    )


def without_reply(instance: ExitInstance | None, raw: str, problem: str) -> ReplyVerdict:
    """For a row that cannot be read, or whose request failed. `problem` continues "This row ..."."""
    reading = Reading(None, None, False, "is missing")
    return ReplyVerdict(
        instance=instance, raw=raw, reading=reading, point=None, kind="unparseable", problem=problem
    )


def without_instance(text: str, problem: str) -> ReplyVerdict:
    reading = read_reply(text)
    return ReplyVerdict(
        instance=None, raw=text, reading=reading, point=None, kind="unmatched", problem=problem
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


def scale_name(scale: str) -> str:
    return scale if scale == "pixels" else f"{scale} coordinates"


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


def _in_pixels(point: Point, scale: str, size: tuple[int, int] | None) -> Point:
    if scale == "pixels" or size is None:
        return point
    return point[0] * size[0] / _FULL_SCALE[scale], point[1] * size[1] / _FULL_SCALE[scale]


def _likely_scale(instance: ExitInstance, reading: Reading, used: str) -> str | None:
    """The scale that puts the point on the exit that the reply names, if the one used does not."""
    if reading.point is None:
        return None
    if min(reading.point) >= 0 and 0 < max(reading.point) <= 1:
        return None if used == "0-1" else "0-1"
    for scale in (used, "pixels", "0-1000"):
        marker = marker_at(instance, _in_pixels(reading.point, scale, instance.size))
        if marker and marker == reading.label:
            return None if scale == used else scale
    return None
