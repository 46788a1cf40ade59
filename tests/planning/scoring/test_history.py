"""Decode histories: their verdict columns, their replay and its GIF."""

import json
import random
import tracemalloc
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import maze_explorer as mx
from maze_explorer.drawing.palette import DARK, LIGHT
from maze_explorer.drawing.scene import rgb
from maze_explorer.drawing.view import lines_at, marks_at
from maze_explorer.planning.demo import TRAINING
from maze_explorer.planning.tokens import MASK
from tests.made_logs import ilm_line, insertions, words, write_log
from tests.oracles import grid_graph, solves

DATASET = mx.open_dataset(TRAINING)
ROWS, GRAPH = DATASET.splits["test"][:60], grid_graph(DATASET.maze.grid)


def wandering(row, chance):
    """Frames that may reach a solution, break it, and mend it again."""
    frames = insertions(row.path, row.subgoals)[: chance.choice([1, 4, None, None])]
    for _ in range(chance.randrange(6)):
        frame = list(frames[-1])
        at = chance.randrange(len(frame))
        if chance.random() < 0.2:
            frame = list(row.path)
        else:
            frame[at:at] = chance.choice(
                [[frame[at]], [frame[at], next(iter(GRAPH[row.path[0]]))], [0], [9999]]
            )
        frames.append(frame)
    return frames


LAYOUTS = {
    "prompt": lambda goals, cells, pads: f"[CLS] {pads}{words(goals)} [BOS] {words(cells)} {pads}".strip(),
    "padded first": lambda goals, cells, pads: f"{pads}[CLS] {words(goals)} [BOS] {words(cells)}",
    "stopped": lambda goals, cells, pads: f"{words(goals)} [BOS] {words(cells)} [EOS] 5 {pads}".strip(),
    "anchored": lambda goals, cells, pads: f"[CLS] {words(cells)} {pads}".strip(),
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_columns_and_the_replay_equal_a_plain_check_of_every_frame(layout):
    chance = random.Random(layout)
    histories = [wandering(row, chance) for row in ROWS]
    lines = []
    for row, frames in zip(ROWS, histories, strict=True):
        texts = [LAYOUTS[layout](row.subgoals, each, "[PAD] " * chance.randrange(3)) for each in frames]
        lines.append({"text": texts[-1], "history": [[text, 1.0, 1] for text in texts]})
    run = mx.score(lines, DATASET)
    for position, (row, frames) in enumerate(zip(ROWS, histories, strict=True)):
        valid = [index for index, frame in enumerate(frames) if solves(GRAPH, frame, row.subgoals)]
        count, first, lost = run.table.loc[position, ["frames", "first_valid_frame", "solved_then_lost"]]
        assert (count, None if pd.isna(first) else first) == (len(frames), next(iter(valid), None))
        assert lost == (bool(valid) and valid[-1] != len(frames) - 1)
        replay = run[position].replay
        assert (list(replay.sequences()), list(replay.valid)) == (frames, valid)
    assert 5 < run.table["solved_then_lost"].sum() < 55


def test_frames_are_judged_on_the_rows_subgoals_if_they_state_none():
    lines = [
        {"index": index, "text": words(row.path[:-1]), "history": ["", words(row.path[:2]), words(row.path)]}
        for index, row in enumerate(ROWS[:9])
    ]
    assert mx.score(lines, DATASET).table["first_valid_frame"].tolist() == [2] * 9


@pytest.mark.slow
def test_xlm_cores_logs_agree_with_an_outside_checker(reference):
    runs = mx.score_runs(reference / "runs", reference / "runs" / "dataset")
    assert (len(runs), runs.problems) == (11, ())
    for run in runs:
        assert run.warnings == ()
        with open(run.file.replace(".jsonl.gz", ".verdicts.json")) as file:  # noqa: PTH123
            for column, values in json.load(file).items():
                assert run.table[column].astype(object).replace({pd.NA: None}).tolist() == values
    flex = runs["flexmdm step 300"]
    frames = list(flex[4].replay.sequences())
    assert (len(frames), frames[0], frames[-1]) == (40, [], [205, 208, 221, 257, MASK])
    assert flex[4].replay.births[-1] == 40


@pytest.mark.parametrize(
    "history", [[{"role": "user", "content": "Hi"}], [["Hi", "Hello"]], [[1, 2]], "1 2", 3]
)
def test_a_history_of_another_shape_gets_a_note_and_the_same_score(history):
    run = mx.score(
        [{"prediction": row.path, "subgoals": row.subgoals, "history": history} for row in ROWS], DATASET
    )
    assert (run.successes, "frames" in run.table, run[0].replay) == (60, False, None)
    assert any("no decode replay" in note for note in run.notes)


def test_each_frame_shows_its_joins_gaps_and_masks_and_no_fault():
    row = ROWS[1]
    frames = insertions(row.path, row.subgoals)
    frames.insert(1, [row.subgoals[0], "[MASK]", "[MASK]", *row.subgoals[1:]])
    animation = mx.score([ilm_line([*frames, [*row.path, 0]], row.subgoals)], DATASET)[0].animation(LIGHT)
    scene = animation.scene
    assert animation.key_step == len(frames) - 1
    for step, frame in enumerate(frames):
        cells = [cell for cell in frame if cell != "[MASK]"]
        lines, marks = list(lines_at(scene, step)), list(marks_at(scene, step))
        drawn = {
            layer: {
                tuple(int(y * 21 + x) for x, y in zip(*line[1:3], strict=True))
                for line in lines
                if line.layer == layer
            }
            for layer in ("joined", "gap")
        }
        assert drawn["joined"] | drawn["gap"] == set(pairwise(cells))
        assert step == 1 or drawn["joined"] == {pair for pair in pairwise(cells) if GRAPH.has_edge(*pair)}
        assert sum(mark.layer == "mask" for mark in marks) == len(frame) - len(cells)
        assert LIGHT.bad not in {line.colour for line in lines} | {mark.outline for mark in marks}
        if step > 2:
            (new,) = set(frame) - set(frames[step - 1])
            assert [mark.y * 21 + mark.x for mark in marks if mark.layer == "cursor"] == [new]
    assert {"jump", "path"} == {line.layer for line in lines_at(scene, None)}


def test_the_order_layer_holds_each_cells_frame():
    row = ROWS[1]
    frames = insertions(row.path, row.subgoals)
    scene = mx.score([ilm_line(frames, row.subgoals)], DATASET)[0].animation(LIGHT, ["order"]).scene
    (latest,) = set(frames[-1]) - set(frames[-2])
    assert tuple(scene.colours[row.subgoals[0]]) == rgb(LIGHT.order[0])
    assert tuple(scene.colours[latest]) == rgb(LIGHT.order[-1])


@pytest.mark.slow
def test_a_gif_has_every_frame_and_pauses_on_the_first_valid_one(tmp_path):
    prediction = mx.score(TRAINING / "ilm" / "step-7200.jsonl.gz", DATASET)[38]
    prediction.save_gif(tmp_path / "row.gif", dark=True)
    with Image.open(tmp_path / "row.gif") as gif:
        durations = [(gif.seek(frame), gif.info["duration"])[1] for frame in range(gif.n_frames)]
        corner = gif.convert("RGB").getpixel((3, 3))
    assert len(durations) == len(prediction.replay) + 1
    assert [frame for frame, time in enumerate(durations) if time == max(durations)] == [
        10,
        len(durations) - 1,
    ]
    assert np.allclose(corner, rgb(DARK.wall), atol=6)


@pytest.mark.slow
def test_a_gif_has_each_frames_tokens_under_the_maze(tmp_path):
    prediction = mx.score(TRAINING / "ilm" / "step-7200.jsonl.gz", DATASET)[38]
    strip, frames = prediction.animation(DARK).strip, json.loads(prediction.raw)["history"]
    for frame, (text, *_) in enumerate(frames):
        written = [token.text for token in strip(frame) if token.role != "gap"]
        assert written == text.partition("[BOS]")[2].replace("[PAD]", "").split()
        assert sum(token.is_current for token in strip(frame)) == bool(frame)
    prediction.save_gif(tmp_path / "row.gif")
    with Image.open(tmp_path / "row.gif") as gif:
        lowest = [(gif.seek(frame), np.asarray(gif.convert("L"))[580:])[1] for frame in (0, 10)]
    assert 0 < (lowest[0] < 128).sum() < (lowest[1] < 128).sum()


def test_a_row_without_a_history_plays_its_walk(tmp_path):
    mx.score([ROWS[0].path], DATASET)[0].save_gif(tmp_path / "walk.gif")
    with Image.open(tmp_path / "walk.gif") as gif:
        assert gif.n_frames == len(ROWS[0].path)
    with pytest.raises(mx.MazeExplorerError, match="cannot be written"):
        mx.score([ROWS[0].path], DATASET)[0].save_gif(tmp_path / "walk.gif" / "walk.gif")


@pytest.mark.slow
def test_frames_are_read_again_from_the_file_and_not_kept(tmp_path):
    settings = mx.PlanningSettings(num_test=20)
    rows = list(islice(mx.examples(settings, "test"), 20))
    log = write_log(
        tmp_path / "step=1.jsonl",
        [ilm_line(insertions(row.path, row.subgoals), row.subgoals) for row in rows] * 4,
    )
    mx.score([rows[0].path], settings)
    tracemalloc.start()
    (run,) = mx.score_runs(tmp_path, settings)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < log.stat().st_size / 4
    assert list(run[-1].replay.sequences())[-1] == list(rows[-1].path)


@pytest.mark.slow
@pytest.mark.parametrize("match", ["id", "line"])
@pytest.mark.parametrize("start", [(0, 1), (0, -1)], ids=["two cells", "the ends"])
def test_a_first_frame_that_is_not_the_subgoals_names_no_row(start, match):
    def lines(first_of):
        return [
            {"prediction": row.path[:-1], "history": [words(first_of(row)), words(row.path[:-1])]}
            | ({"index": at} if match == "id" else {})
            for at, row in enumerate(ROWS)
        ]

    unanchored = lines(lambda row: [row.path[at] for at in start])
    run = mx.score(unanchored, DATASET)
    assert (run.successes, run.reading.match) == (0, "index" if match == "id" else "line")
    assert not mx.score(lines(lambda row: row.subgoals), DATASET).warnings
