import json
from pathlib import Path

import pytest

import maze_explorer as mx
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.example import Example
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.tasks import TASKS, task_of
from tests.scored import score_text

FIXTURES = Path(__file__).parent / "fixtures"
EXITS, PLANNING = FIXTURES / "format-1/exits", FIXTURES / "format-1/planning-path-first"


def right_reply(row):
    if isinstance(row, Example):
        return "Final answer: " + ", ".join(str(row.maze.position(cell)) for cell in row.path)
    return json.dumps({"annotation": row.point, "answer": row.answer})


def assert_replies_find_their_rows(folder):
    dataset = mx.open_dataset(folder)
    rows = dataset.splits["train"][:20]
    prompts = task_of(dataset).chat_prompts(dataset, "train")
    assert len(prompts) == len(dataset.splits["train"])
    replies = [{**prompts[at].id, "response": right_reply(row)} for at, row in enumerate(rows)]
    run = mx.score(replies[::-1], dataset, "train")
    assert run.success_rate == 1
    assert run.table["row"].tolist() == list(range(len(rows)))[::-1]


@pytest.mark.parametrize("folder", [EXITS, PLANNING])
def test_a_reply_in_the_asked_form_is_matched_and_read(folder):
    assert_replies_find_their_rows(folder)


@pytest.mark.parametrize(
    "name", ["exits/trace_dataset", "exits/trace_export.jsonl", "planning/xlm-imperfect-medium"]
)
def test_other_tools_datasets_have_prompts(reference, name):
    assert_replies_find_their_rows(reference / name)


def test_a_planning_prompt_shows_the_maze_and_the_subgoals():
    maze = Maze.from_rows(["#####", "#...#", "#####"])
    prompt = TASKS["planning"].chat_prompt(Example(maze, (6, 7, 8), (6, 8), (0, 2)))
    assert "Row 1: # . . . #" in prompt.text
    assert "Subgoal 1 is (1, 1).\nSubgoal 2 is (1, 3)." in prompt.text
    assert (prompt.id, prompt.png) == ({"subgoals": [6, 8]}, None)


def test_a_copy_of_the_prompt_fails_even_if_the_subgoals_are_a_walk():
    maze = Maze.from_rows(["#####", "#...#", "#####"])
    row = Example(maze, (6, 7, 8), (6, 7, 8), (0, 1, 2))
    text = TASKS["planning"].chat_prompt(row).text
    assert score_text(text, maze, row.subgoals).verdict.kind == "unparseable"
    assert score_text(f"{text}\n{right_reply(row)}", maze, row.subgoals).verdict.success


def test_an_exits_prompt_has_the_picture_and_the_chosen_variant():
    dataset = mx.open_dataset(EXITS)
    row = dataset.splits["train"][-1]
    usual, short = (
        TASKS["exits"].chat_prompts(dataset, "train", PromptOptions(prompt_variant=each))[-1]
        for each in (None, "answer_only")
    )
    assert (usual.text, usual.png()) == (row.prompt, row.png)
    assert short.text == row.record["prompt_variants"]["answer_only"]


@pytest.mark.parametrize(
    ("folder", "split", "variant", "message"),
    [
        (EXITS, "dev", None, "split: use one of train, validation, test"),
        (EXITS, "test", "short", "prompt_variant: use one of"),
        (PLANNING, "test", "answer_only", "prompt_variant: applies to exits datasets only"),
    ],
)
def test_what_a_dataset_lacks_is_refused_at_once(folder, split, variant, message):
    dataset = mx.open_dataset(folder)
    with pytest.raises(mx.MazeExplorerError, match=message):
        task_of(dataset).chat_prompts(dataset, split, PromptOptions(prompt_variant=variant))
