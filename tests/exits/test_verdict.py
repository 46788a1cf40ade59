import io
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageColor

from maze_explorer.errors import SettingsError
from maze_explorer.exits.dataset.opening import open_exits
from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.judge.verdict import annotation_score
from maze_explorer.exits.pictures.overlay import PREDICTED_COLOUR, TRUE_COLOUR, with_points
from maze_explorer.exits.point_conventions import Convention
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.outputs.reading import Reading
from tests.scored import judge_reply

INSTANCE = instance_at(ExitSettings(target="reachable", theme="light"), "test", 0)
RIGHT, (X, Y) = INSTANCE.answer, INSTANCE.point
WRONG = next(label for label in INSTANCE.exit_points if label != RIGHT)


def reply(label, point):
    return json.dumps({"annotation": point, "answer": label})


@pytest.mark.parametrize(
    ("text", "kind", "overall", "words"),
    [
        (reply(RIGHT, [X, Y]), "ok", 1, "on its marker"),
        (RIGHT.lower(), "point_missing", 0.5, "no point"),
        (reply(RIGHT, [X + 52.5, Y]), "point_off_marker", 0.75, "52 pixels"),
        (reply(RIGHT, INSTANCE.exit_points[WRONG]), "point_on_other_exit", 0.5, f"on exit {WRONG}"),
        (reply(WRONG, [X, Y]), "wrong_exit", 0, f"Exit {WRONG} is unreachable"),
        (reply("Q", [X, Y]), "unknown_label", 0, "no such exit"),
        (f"{RIGHT} or {WRONG}", "unparseable", 0, "several labels"),
        ("", "unparseable", 0, "is empty"),
    ],
)
def test_kinds(text, kind, overall, words):
    verdict = judge_reply(INSTANCE, text)
    assert (verdict.kind, verdict.success) == (kind, overall > 0)
    assert verdict.overall == pytest.approx(overall, abs=1e-3)
    assert words in verdict.sentence
    assert json.loads(json.dumps(verdict.to_dict()))["raw"] == text


def test_an_answer_only_prompt_needs_no_point():
    instance = instance_at(ExitSettings(prompt_variant="answer_only"), "test", 0)
    for text in (instance.answer, reply(instance.answer, [0, 0])):
        verdict = judge_reply(instance, text)
        assert (verdict.kind, verdict.overall) == ("ok", 1)
    assert judge_reply(instance, json.dumps({"answer": instance.answer})).choice.followed_format


def test_an_echo_of_our_prompt_is_no_answer():
    example = INSTANCE.prompt.splitlines()[-1]
    assert judge_reply(INSTANCE, INSTANCE.prompt).kind == judge_reply(INSTANCE, example).kind == "unparseable"
    assert judge_reply(INSTANCE, f"{reply(RIGHT, [X, Y])}\n{example}").kind == "ok"


@pytest.mark.parametrize(
    ("size", "half"), [((1200, 900), 52.5), ((300, 300), 20), ((4000, 3000), 80), (None, 32)]
)
def test_the_distance_that_halves_the_score(size, half):
    assert annotation_score((100 + half, 100), (100, 100), size) == pytest.approx(1 / 2)
    assert annotation_score((100, 100 + 2 * half), (100, 100), size) == pytest.approx(1 / 16)


@pytest.mark.parametrize(("scale", "full"), [("0-1", 1), ("0-100", 100), ("0-1000", 1000)])
def test_a_scaled_point_is_rescaled_only_on_request(scale, full):
    text, convention = reply(RIGHT, [X / 1200 * full, Y / 900 * full]), Convention(scale)
    as_written, rescaled = (
        judge_reply(INSTANCE, text),
        judge_reply(INSTANCE, text, Reading(**convention.options)),
    )
    assert as_written.kind == "point_off_marker"
    assert as_written.sentence.endswith(f"It looks like a point in {scale} coordinates.")
    assert (rescaled.kind, rescaled.point) == ("ok", pytest.approx((X, Y)))
    assert "looks like" not in rescaled.sentence
    assert judge_reply(INSTANCE, reply(RIGHT, [X, Y]), Reading(**convention.options)).sentence.endswith(
        "in pixels."
    )
    with pytest.raises(SettingsError, match="point_scale"):
        judge_reply(replace(INSTANCE, size=None), text, Reading(**convention.options))


@given(st.floats(), st.floats())
def test_any_numbers_can_be_scored_and_drawn(x, y):
    verdict = judge_reply(INSTANCE, reply(RIGHT, [x, y]))
    assert 0.5 <= verdict.overall <= 1
    assert verdict.picture.size == INSTANCE.size


def test_scores_equal_traces_wherever_both_read_the_same(reference):
    instance = open_exits(reference / "exits/trace_dataset").splits["train"][0]
    cases = [json.loads(line) for line in (reference / "exits/scoring_cases.jsonl").read_text().splitlines()]
    compared = 0
    for case in cases:
        assert [instance.answer, list(instance.point)] == [
            case[f"{key}_gt"]["value"] for key in ("answer", "annotation")
        ]
        verdict = judge_reply(instance, case["response"])
        assert verdict.choice.label == case["intended_answer"], case["name"]
        # In these two Trace reads an earlier point and the example's.
        if case["annotation_score"] and case["name"] not in (
            "two_fences_last_right",
            "answer_then_echoed_example",
        ):
            compared += 1
            assert math.isclose(verdict.annotation_score, case["annotation_score"]), case["name"]
            sizeless = judge_reply(replace(instance, size=None), case["response"])
            assert math.isclose(sizeless.annotation_score, case["annotation_score_without_image_size"])
            if verdict.answer_score == case["answer_score"]:
                assert math.isclose(verdict.overall, case["overall"])
    assert compared == 26


def centre_of(picture, colour):
    rows, columns = np.nonzero((np.asarray(picture) == ImageColor.getrgb(colour)).all(axis=2))
    return (columns.mean(), rows.mean()) if len(rows) else None


def test_the_marks_lie_on_their_points():
    picture = Image.open(io.BytesIO(judge_reply(INSTANCE, reply(RIGHT, [500, 400]))._repr_png_()))
    assert centre_of(picture, TRUE_COLOUR) == pytest.approx((X, Y), abs=2)
    assert centre_of(picture, PREDICTED_COLOUR) == pytest.approx((500, 400), abs=2)
    assert centre_of(with_points(INSTANCE), PREDICTED_COLOUR) is None
    assert centre_of(with_points(INSTANCE, (9000, 400)), PREDICTED_COLOUR) == pytest.approx(
        (1160, 400), abs=20
    )


def test_the_marks_leave_the_label_readable():
    label = (X - 14, Y - 14, X + 14, Y + 14)
    before, after = (
        np.asarray(picture.crop(label)) for picture in (INSTANCE.picture, with_points(INSTANCE, (X, Y)))
    )
    assert (before == after).all(axis=2).mean() > 0.9
