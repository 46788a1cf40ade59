import json

import numpy as np
import pytest

from maze_explorer.datasets.text import Upload
from maze_explorer.evaluate import task_guess
from maze_explorer.outputs.files import first_rows

WALK = [22, 23, 24, 45, 66, 67, 68]
ROUTE = "(1, 1) -> (1, 2) -> (2, 2) -> (3, 2)"


def guess_task(source):
    task = task_guess.guess_task(first_rows(source))
    return task and task.name


@pytest.mark.parametrize(
    ("line", "task"),
    [
        (json.dumps(WALK), "planning"),
        (json.dumps({"pred_ids": WALK, "model": "small"}), "planning"),
        (json.dumps({"text": "[PAD] 22 23 [BOS] 22 23 [EOS]"}), "planning"),
        (f"The path is {ROUTE}.", "planning"),
        (json.dumps({"instance_id": "exits-0123456789abcdef", "response": "no idea"}), "exits"),
        (json.dumps({"file_name": "test-000001.png", "response": "B"}), "exits"),
        (json.dumps({"response": json.dumps({"annotation": [9, 9], "answer": "A"})}), "exits"),
        (json.dumps({"response": f"I follow {ROUTE}, so the answer: C"}), None),
        (f"Going {ROUTE} leads to **B**", None),
        (f"The answer: I think it is {ROUTE}", "planning"),
        (r"So \boxed{B}", "exits"),
        (json.dumps({"time": "2026-01-02 10:11:12", "response": "B"}), "exits"),
        ("B", "exits"),
        ("I cannot tell.", None),
    ],
)
def test_a_file_shows_its_task(line, task):
    assert guess_task(Upload("run.txt", f"{line}\n".encode() * 5)) == task


def test_an_even_mix_shows_none():
    assert guess_task(Upload("run.txt", f"{WALK}\nB\n".encode() * 5)) is None


def test_an_array_is_planning(tmp_path):
    np.save(tmp_path / "run.npy", [WALK])
    assert guess_task(tmp_path / "run.npy") == "planning"


def test_real_outputs_show_their_task(reference):
    for pattern, task in (("predictions/**/*.jsonl", "planning"), ("replies/*.jsonl", "exits")):
        assert {guess_task(file) for file in reference.glob(pattern)} == {task}
