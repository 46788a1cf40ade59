"""Signs that a run's score is not the model's doing: another dataset, another prompt, other units."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from typing import NamedTuple

import pandas as pd

from maze_explorer.exits.geometry import Box, Point
from maze_explorer.exits.point_conventions import USUAL_CONVENTIONS, Convention
from maze_explorer.outputs.match import Matching
from maze_explorer.outputs.note import UNPROVEN_MATCH, Note, warning
from maze_explorer.runs.statistics.intervals import wilson_interval

_LEAST_GAIN = 0.1
_FEWEST_FOR_A_SIZE = 3
_PATCH_SIZES = (28, 32)
"""Qwen's models resize a picture to a multiple of one of these."""
_PROVING_SHARE = 0.9
_FEWEST_TO_PROVE = 3
_FEWEST_FOR_CHANCE = 20


class Aim(NamedTuple):
    """A point as it was written, and the marker of the exit that its reply names."""

    point: Point
    marker: Box | None
    size: tuple[int, int] | None
    success: bool

    def hits(self, convention: Convention) -> bool:
        x, y = convention.in_pixels(self.point, self.size)
        return bool(
            self.marker and self.marker[0] <= x <= self.marker[2] and self.marker[1] <= y <= self.marker[3]
        )


def convention_warnings(aims: Sequence[Aim], used: Convention) -> Iterator[Note]:
    hits = {each: sum(aim.hits(each) for aim in aims) for each in (used, *USUAL_CONVENTIONS)}
    for order in ("xy", "yx"):
        if resized := _resized(aims, order):
            count = sum(aim.hits(resized) for aim in aims)
            # Two free numbers can put a few points anywhere.
            if count >= max(len(aims) / 2, max(hits.values()) + _FEWEST_FOR_A_SIZE - 1, _FEWEST_FOR_A_SIZE):
                hits[resized] = count
    best = max(hits, key=hits.__getitem__)
    fractions = sum(min(aim.point) >= 0 and 0 < max(aim.point) <= 1 for aim in aims)
    if hits[best] - hits[used] >= max(1, _LEAST_GAIN * len(aims)):
        text = (
            f"As {best.title}, {hits[best]:,} of {len(aims):,} points lie on the marker of the exit that "
            f"their reply names. As {used.title}, {hits[used]:,} do."
        )
    elif used.scale != "0-1" and fractions >= max(1, _LEAST_GAIN * len(aims)):
        best, text = (
            Convention("0-1", used.order),
            f"{fractions:,} of {len(aims):,} points lie between 0 and 1.",
        )
    else:
        return
    axes = {"point_order": best.order} if "yx" in (best.order, used.order) else {}
    yield warning("point_convention", text, "To read them so", point_scale=best.scale, **axes)


def _resized(aims: Sequence[Aim], order: str) -> Convention | None:
    """The size of picture that would put most points on their markers."""
    sides: list[list[float]] = [[], []]
    for point, marker, size, _ in aims:
        for axis in range(2):
            if marker and size and (centre := (marker[axis] + marker[axis + 2]) / 2) > size[axis] / 4:
                sides[axis].append(point[axis if order == "xy" else 1 - axis] * size[axis] / centre)
    if not all(sides) or not all(1 <= median(side) < 10**4 for side in sides):
        return None
    exact = [median(side) for side in sides]
    snapped = ([patch * round(side / patch) for side in exact] for patch in _PATCH_SIZES)
    near = (size for size in snapped if all(abs(a - b) <= b / 250 for a, b in zip(size, exact, strict=True)))
    return Convention("x".join(str(round(side)) for side in next(near, exact)), order)


def missing_point_warnings(scored: pd.DataFrame) -> Iterator[Note]:
    asked = scored[scored["annotation_score"].notna() & (scored["kind"] != "unparseable")]
    if len(asked) and not asked["has_point"].any():
        yield warning(
            "no_points",
            "No reply gives a point, and the dataset's prompt asks for one, which halves the overall score.",
            "If the model was given the other prompt",
            prompt_variant="answer_only",
        )


def match_remarks(
    scored: pd.DataFrame,
    aims: Sequence[Aim],
    used: Convention,
    matching: Matching,
    sizes: Mapping[str, int],
    chance: float | None,
) -> Iterator[Note]:
    """One seed gives nearly the same answers in every tier and family, so right labels prove nothing."""
    if matching.is_certain:
        return
    unproven = (
        f"Matching {matching.how} does not prove that the replies were made for this dataset: datasets share "
        "their file names, and those of one seed most of their answers."
    )
    hits = max(sum(aim.hits(each) for aim in aims) for each in (used, *USUAL_CONVENTIONS))
    # A model's own mistake points at the exit that it names. A reply to another row does not.
    are_swapped = len(aims) - hits > 1 and not any(aim.hits(used) != aim.success for aim in aims)
    if not are_swapped and hits >= max(min(_FEWEST_TO_PROVE, len(scored)), _PROVING_SHARE * len(aims)):
        text = (
            f"{unproven} The points do: {hits:,} of {len(aims):,} lie on the marker that their reply names."
        )
        yield Note("proven_match", text)
        return
    signs = [f"{hits:,} of {len(aims):,} points lie on the marker that their reply names."] if aims else []
    answered = scored["success"][~scored["kind"].isin(("unparseable", "unmatched"))]
    if (
        chance
        and len(answered) >= _FEWEST_FOR_CHANCE
        and wilson_interval(answered.sum(), len(answered))[0] <= chance
    ):
        signs.append("The answers are no better than chance.")
    alike = [name for name, size in sizes.items() if size == len(scored)]
    if alike and matching.split not in alike:
        signs.append(
            f"The number of replies is the size of {' and '.join(alike)}, and not of {matching.split}."
        )
    yield warning(UNPROVEN_MATCH, " ".join([unproven, *signs, "Give each reply its instance_id."]))
