"""Walks on rows that each have their own maze."""

import json
import random
from itertools import groupby

import numpy as np
import pytest

import maze_explorer as mx
from maze_explorer.integrations.rewards import verl_reward
from maze_explorer.reports.verdicts import verdict_rows
from maze_explorer.tasks import TASKS
from tests.oracles import grid_graph, solves
from tests.scored import score_text

ROWS, WIDEST = 30, 19


def export(folder, **given):
    sizes = {"num_train": 12, "num_validation": 0, "num_test": ROWS}
    return mx.export(mx.PlanningSettings(family="braided", tier="easy", **sizes | given), folder, workers=1)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return export(tmp_path_factory.mktemp("many"), maze_sizes="5,7,9")


def ids(row, path):
    return [cell // row.maze.width * WIDEST + cell % row.maze.width + 7 for cell in path]


def pairs(row, path):
    return "Final answer: " + ", ".join(str(divmod(cell, row.maze.width)) for cell in path)


def attempt(row, rng):
    path = list(row.path)
    at = rng.randrange(len(path))
    return rng.choice([path, path, path[:-1], [*path[:at], rng.randrange(row.maze.size), *path[at + 1 :]]])


FORMS = {"cells": lambda _, path: path, "ids": lambda row, path: [*ids(row, path), 3, 0], "pairs": pairs}
NAMES = {
    "line": lambda index, row: {},
    "index": lambda index, row: {"index": index},
    "grid": lambda index, row: {"grid": row.maze.rows},
    "grid and subgoals": lambda index, row: {"grid": row.maze.rows, "subgoals": row.subgoals},
    "prompt": lambda index, row: {
        "prompt": [{"role": "user", "content": TASKS["planning"].chat_prompt(row).text}]
    },
    "truth": lambda index, row: {"gts": TASKS["planning"].chat_prompt(row).ground_truth},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("form", FORMS)
def test_each_output_is_judged_on_its_own_maze(many, form, name):
    rng = random.Random(1)
    cases = [(index, row, attempt(row, rng)) for index, row in enumerate(many.splits["test"])]
    cases = cases if name == "line" else rng.sample(cases, ROWS)
    outputs = [NAMES[name](index, row) | {"output": FORMS[form](row, path)} for index, row, path in cases]
    run = mx.score(json.loads(json.dumps(outputs)), many)
    expected = [solves(grid_graph(row.maze.grid), path, row.subgoals) for _, row, path in cases]
    assert list(run.solved) == expected and 0 < run.successes < ROWS
    assert list(run.table["row"]) == [index for index, *_ in cases]
    assert [case.verdict.kind for case in run] == list(run.table["kind"])
    assert [list(row["cells"]) for row in verdict_rows(run)] == [path for *_, path in cases]
    assert run.warnings == ()
    truths = (TASKS["planning"].chat_prompt(row).ground_truth for _, row, _ in cases)
    replies = (str(each["output"]) for each in outputs)
    assert [
        verl_reward("", *pair, reading=run.reading) for pair in zip(replies, truths, strict=True)
    ] == expected


def test_the_variables_of_a_maze(many):
    rows = many.splits["test"]
    run = mx.score([row.path for row in rows], many)
    degrees = ([*map(grid_graph(row.maze.grid).degree, row.path)] for row in rows)
    assert list(run.table["junctions"]) == [
        (each[0] > 1) + sum(n > 2 for n in each[1:-1]) for each in degrees
    ]
    assert run.success_by("maze_size")[["maze_size", "rows"]].to_numpy().tolist() == [
        [size, 10] for size in "579"
    ]
    assert (run.figures["exact"], run.figures["train_lookup"], run.clusters.nunique()) == (1, 0, ROWS)


def test_rows_that_share_a_maze_are_told_by_their_subgoals_and_resampled_together(tmp_path):
    dataset = export(tmp_path, mazes=3)
    outputs = [
        {"grid": row.maze.rows, "subgoals": row.subgoals, "pred": row.path} for row in dataset.splits["train"]
    ]
    run = mx.score(outputs[::-1], dataset)
    assert (run.split, run.successes, run.clusters.nunique(), run.figures["train_lookup"]) == (
        "train",
        12,
        3,
        1,
    )
    assert (
        mx.score(
            [{"grid": each["grid"], "pred": each["pred"]} for each in outputs]
            + [{"grid": dataset.splits["test"][0].maze.rows, "pred": [1]}],
            dataset,
        ).counts["unmatched"]
        == 12
    )


def test_walks_for_other_rows_are_noticed(many):
    paths = [row.path for row in many.splits["test"]]
    for wrong in (paths[3:] + paths[:3], [paths[3], *paths[1:3], paths[0], *paths[4:]]):
        assert mx.score(wrong, many, values="cells").warnings


def test_the_limit_is_that_of_the_rows_own_size(many):
    rows = many.splits["test"]
    run = mx.score([[*row.path[:2] * 30, *row.path] for row in rows], many)
    assert list(run.table["kind"] == "too_long") == [
        len(row.path) + 60 > 1.25 * row.length_limit for row in rows
    ]
    assert 0 < run.successes < ROWS


@pytest.mark.parametrize("form", ["cells", "ids"])
def test_decode_histories(many, form):
    def words(row, path):
        return " ".join(map(str, ids(row, path) if form == "ids" else path))

    frames = (
        [words(row, path) for path in (row.path[:1], row.path, row.path[:-1])] for row in many.splits["test"]
    )
    run = mx.score([{"pred": each[-1], "history": each} for each in frames], many, values=form)
    assert run.table["solved_then_lost"].all()
    assert [case.replay.valid for case in run] == [[1]] * ROWS


@pytest.mark.slow
def test_maze_datasets_models_answer_in_rooms(tmp_path):
    ours = export(tmp_path / "ours", mazes="each", max_subgoals=2, min_path_length=7)
    lines = mx.convert(ours, "maze-dataset", tmp_path / "theirs").files["test"].read_text().splitlines()
    theirs, answers = tmp_path / "theirs" / "test.txt", [line[line.index("<PATH_START>") :] for line in lines]
    mx.convert(theirs, "jsonl", tmp_path / "back")
    bare = [answer.removeprefix("<PATH_START>").removesuffix("<PATH_END>") for answer in answers]
    for dataset, outputs in [
        *((each, answers) for each in (ours, theirs)),
        *((each, bare) for each in (theirs, tmp_path / "back")),
        (theirs, [answer.split() for answer in answers]),
        (theirs, [{"output": line} for line in lines[::-1]]),
        (
            theirs,
            [
                {"prompt": TASKS["planning"].chat_prompt(row).text, "output": pairs(row, row.path)}
                for row in ours.splits["test"]
            ],
        ),
    ]:
        run = mx.score(outputs, dataset)
        assert (run.successes, run.warnings) == (ROWS, ())
    assert "set pairs to rooms" in mx.score(bare, ours).warnings[0]
    assert (
        "set pairs to cells"
        in mx.score([pairs(row, row.path) for row in ours.splits["test"]], theirs).warnings[0]
    )
    rows = ours.splits["test"]
    straight = []
    for row in rows:
        (r, c), (end_r, end_c) = ([side // 2 for side in row.maze.position(cell)] for cell in row.subgoals)
        down, across = (range(a, b, 1 if b > a else -1) for a, b in ((r, end_r), (c, end_c)))
        straight.append(
            [
                room
                for room, _ in groupby(
                    [*((each, c) for each in down), *((end_r, each) for each in across), (end_r, end_c)]
                )
            ]
        )
    assert set(mx.score([str(each) for each in straight], theirs).table["kind"]) - {"ok"} == {"wall"}


def test_the_report_shows_each_failure(many, tmp_path):
    rng = random.Random(2)
    run = mx.score([attempt(row, rng) for row in many.splits["test"]], many)
    assert "Success by maze size" in mx.report([run], output=tmp_path / "a.html").read_text()


def test_the_first_cells_of_a_maze_without_a_border_are_no_special_tokens():
    maze = mx.Maze.from_rows(["." * 8] * 8)
    for path in ([0, 1, 2, 3, 4, 5, 6, 7, 15], [19, 11, 3, 4, 12], [3, 11, 19]):
        for written in (path, [*(cell + 7 for cell in path), 3, 0]):
            assert score_text(str(written), maze, [path[0], path[-1]]).verdict.cells == tuple(path)


@pytest.mark.parametrize(("width", "values"), [("own", "ids"), ("widest", "cells")])
def test_the_other_width_is_noticed_and_can_be_set(many, width, values):
    rows = many.splits["test"]
    walks = [
        [cell + 7 for cell in row.path] if width == "own" else [each - 7 for each in ids(row, row.path)]
        for row in rows
    ]
    (warning,) = mx.score(walks, many, values=values).warnings
    assert f"the other way {ROWS} of {ROWS}. To read them so, set numbered_by to {width}" in warning
    run = mx.score(walks, many, numbered_by=width)
    assert (run.successes, run.warnings) == (ROWS, ())


def test_pairs_may_be_padded(many):
    walks = [[[*divmod(cell, row.maze.width)] for cell in row.path] for row in many.splits["test"]]
    assert (
        mx.score(np.array([walk + [[-1, -1]] * (200 - len(walk)) for walk in walks]), many).successes == ROWS
    )


@pytest.mark.parametrize(
    "more", ["", " <PATH_START> (0,0)", " x <ADJLIST_START> ; <PATH_START> (1,1) <PATH_END>"]
)
def test_what_a_model_makes_up_after_its_path_does_not_count(more):
    maze = mx.Maze.from_rows(["#####", "#...#", "#####"])
    assert score_text(f"<PATH_START> (0,0) (0,1) <PATH_END>{more}", maze, [6, 8]).verdict.success
