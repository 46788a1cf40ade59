"""Answers that are drawn on the grid."""

import json
from collections import deque

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import maze_explorer as mx
from maze_explorer.integrations.rewards import verl_reward
from maze_explorer.planning.marks import drawn
from maze_explorer.reports.text import report_text
from maze_explorer.reports.verdicts import verdict_rows
from maze_explorer.tasks import TASKS
from tests.oracles import grid_graph
from tests.scored import score_text

SIDE, ROWS = 9, 40
MARKS = np.array(list("?# SGo"))


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    """A small dataset in Maze-Hard's format, with its questions and labels."""
    folder, sizes = tmp_path_factory.mktemp("hard"), {"num_train": 5, "num_validation": 0, "num_test": ROWS}
    settings = mx.PlanningSettings(
        family="obstacles",
        mazes="each",
        maze_size=SIDE,
        tier="easy",
        max_subgoals=2,
        wall_fraction=0.25,
        **sizes,
    )
    mx.convert(mx.export(settings, folder / "ours", workers=1), "hrm", folder / "hrm")
    arrays = (np.load(folder / "hrm" / "test" / f"all__{name}.npy") for name in ("inputs", "labels"))
    return mx.open_dataset(folder / "hrm"), *arrays


def flat(ids):
    return "".join(MARKS[ids])


def text(ids):
    return "\n".join(map(flat, ids.reshape(SIDE, SIDE)))


def spoilt(inputs, labels, seed):
    rng, answers = np.random.default_rng(seed), labels.copy()
    for row, answer in enumerate(answers):
        answer[rng.integers(SIDE**2, size=rng.integers(3))] = rng.choice([1, 2, 5, 5])
        if row % 5 == 0 and (answer == 5).any():
            answer[rng.choice(np.flatnonzero(answer == 5))] = 2
    answers[::13] = inputs[::13]
    return answers


def oracle(question, answer):
    graph, (start,), (goal,) = (
        grid_graph((question == 1).reshape(SIDE, SIDE)),
        *map(np.flatnonzero, (question == 3, question == 4)),
    )
    marks = set(np.flatnonzero(answer == 5)) - {start, goal}
    drawn = graph.subgraph({*marks, start, goal})
    if not nx.has_path(drawn, start, goal):
        return "empty" if not marks else "wall" if marks - set(graph) else "broken"
    needed = nx.shortest_path_length(drawn, start, goal) - 1
    return "wall" if marks - set(graph) else "ok" if needed == len(marks) else "stray_marks"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_table_each_verdict_and_the_reward_agree_with_an_outside_checker(hard, seed):
    dataset, inputs, labels = hard
    answers = spoilt(inputs, labels, seed)
    run, kinds = mx.score(answers, dataset), list(map(oracle, inputs, answers))
    assert len(set(kinds)) == 5
    assert list(run.table["kind"]) == kinds == [case.verdict.kind for case in run]
    assert (
        list(run.table["exact"])
        == list((answers == labels).all(axis=1))
        == [case.verdict.exact for case in run]
    )
    assert list(run.table["optimal"]) == [case.verdict.optimal for case in run]
    assert list(run.table["redrawn_cells"]) == [len(case.verdict.drawn.redrawn) for case in run]
    assert run.figures["cell_accuracy"] == pytest.approx((answers == labels).mean())
    assert run.figures["cell_accuracy_baseline"] == pytest.approx((inputs == labels).mean())
    assert [row["sentence"] for row in verdict_rows(run)] == [case.verdict.sentence for case in run]
    truths = (TASKS["planning"].chat_prompt(row).ground_truth for row in dataset.splits["test"])
    assert [verl_reward("", text(each), truth) for each, truth in zip(answers, truths, strict=True)] == list(
        run.solved
    )
    assert run.warnings == ()


IN_MEMORY = {
    "ids": lambda a: a,
    "grids": lambda a: a.reshape(-1, SIDE, SIDE),
    "floats": lambda a: a.astype(np.float32),
    "logits": lambda a: np.eye(6)[a] * 9 - 4.5,
    "logits of grids": lambda a: np.eye(6, dtype=np.float16)[a.reshape(-1, SIDE, SIDE)],
    "a dict of logits": lambda a: {"logits": np.eye(6)[a], "q_halt_logits": np.ones(len(a))},
    "nested lists": lambda a: [{"pred": each.reshape(SIDE, SIDE).tolist()} for each in a],
    "nested logits": lambda a: [{"logits": (np.eye(6)[each] - 0.5).tolist()} for each in a],
    "lists of lines": lambda a: [{"output": text(each).split("\n")} for each in a],
    "flat": lambda a: list(map(flat, a)),
    "stripped": lambda a: [text(each).strip() for each in a],
    "trimmed lines": lambda a: [
        "\n".join(line.rstrip() or " " for line in text(each).split("\n")) for each in a
    ],
    "other marks": lambda a: [text(each).translate(str.maketrans("#oG ", "█XE.")) for each in a],
    "a chat": lambda a: [
        f"<think>\n{text(a[0])}\n</think>From (0, 1) on.\n\n"
        f"### Answer\n```\n{text(each).replace('o', '*')}\n```\nSo."
        for each in a
    ],
    "as in our prompt": lambda a: [
        "Final answer:\n"
        + "\n".join(
            f"Row {n}: {' '.join(line)}" for n, line in enumerate(text(each).replace(" ", ".").split("\n"))
        )
        for each in a
    ],
    "a list of grids": lambda a: [*a.reshape(-1, SIDE, SIDE)],
    "from a web page": lambda a: [text(each).replace(" ", "\xa0") for each in a],
    "JSON in a reply": lambda a: [f"Here: {json.dumps({'answer': text(each)})}" for each in a],
}
FILES = {
    "a.npy": np.save,
    "a.npz": lambda path, a: np.savez(path, logits=np.eye(6, dtype=np.float32)[a]),
    "a.jsonl": lambda path, a: path.write_text(
        "".join(json.dumps({"response": text(each)}) + "\n" for each in a)
    ),
    "a.json": lambda path, a: path.write_text(json.dumps(a.reshape(-1, SIDE, SIDE).tolist())),
    "a.csv": lambda path, a: pd.DataFrame({"prediction": list(map(flat, a))}).to_csv(path, index=False),
    "ids.csv": lambda path, a: np.savetxt(path, a, "%d", ","),
    "flat.txt": lambda path, a: path.write_text("\n".join(map(flat, a))),
    "drawn.txt": lambda path, a: path.write_text("\n\n".join(text(each).replace(" ", ".") for each in a)),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", [*IN_MEMORY, *FILES])
def test_every_form_gives_the_same_verdicts(hard, form, tmp_path):
    dataset, inputs, labels = hard
    answers = np.where(np.arange(ROWS)[:, None] % 4 == 1, inputs, labels)
    if form in FILES:
        FILES[form](tmp_path / form, answers)
    run = mx.score(tmp_path / form if form in FILES else IN_MEMORY[form](answers), dataset)
    assert list(run.table["kind"]) == list(map(oracle, inputs, answers))
    assert list(run.table["exact"]) == list((answers == labels).all(axis=1))
    assert run.warnings == ()


def test_one_drawing_is_one_output(hard):
    dataset, _, labels = hard
    for one in (labels[0], labels[0].reshape(SIDE, SIDE), np.eye(6)[labels[0]], [text(labels[0])]):
        assert list(mx.score(one, dataset).solved) == [True]


def shards(inputs, labels):
    """As HRM saves them: each rank has some rows, and rows of padding."""
    order = np.random.default_rng(0).permutation(ROWS)
    for rank in range(2):
        asked, right = (np.pad(each[order[rank::2]], ((0, 3), (0, 0))) for each in (inputs, labels))
        yield {
            "inputs": asked,
            "labels": right,
            "logits": np.eye(6, dtype=np.float32)[right],
            "puzzle_identifiers": asked[:, 0] * 0,
        }


def test_outputs_find_their_rows_by_their_inputs(hard, tmp_path):
    dataset, inputs, labels = hard
    for rank, shard in enumerate(shards(inputs, labels)):
        np.savez(tmp_path / f"step_50_preds_rank{rank}.npz", **shard)
    (run,) = mx.score_runs(tmp_path, dataset)
    assert (run.step, run.successes, len(run), run.warnings) == (50, ROWS, ROWS, ())
    pd.DataFrame({"question": map(flat, inputs[::-1]), "pred": map(flat, labels[::-1])}).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert list(mx.score(tmp_path / "a.csv", dataset).table["row"]) == list(range(ROWS))[::-1]
    with pytest.raises(mx.MazeExplorerError, match="No one row has the mazes"):
        mx.score({"inputs": inputs[:, ::-1], "preds": labels}, dataset)


def test_hrms_saved_predictions(hard, tmp_path):
    torch = pytest.importorskip("torch")
    dataset, inputs, labels = hard
    for rank, shard in enumerate(shards(inputs, labels)):
        tensors = {
            key: torch.tensor(each, dtype=torch.bfloat16 if key == "logits" else None)
            for key, each in shard.items()
        }
        torch.save(tensors, tmp_path / f"step_26040_all_preds.{rank}")
    (run,) = mx.score_runs(tmp_path, dataset)
    assert (run.step, run.successes, len(run), run.warnings) == (26040, ROWS, ROWS, ())


def test_drawings_out_of_order_or_of_another_size_are_noticed(hard):
    dataset, _, labels = hard
    assert "may be the wrong rows" in mx.score(labels[[1, 0, *range(2, ROWS)]], dataset).warnings[0]
    run = mx.score(labels[:, :64], dataset)
    assert "its drawing has 64 cells, and not 81" in run[0].verdict.sentence and run.warnings


def test_a_history_of_drawings_is_analysed_and_replayed(hard, tmp_path):
    dataset, inputs, labels = hard
    final = np.where(np.arange(ROWS)[:, None] < 10, np.where(inputs == 2, 5, inputs), labels)
    run = mx.score({"preds": final, "history": np.stack([inputs * 0 + 2, labels, final], axis=1)}, dataset)
    lost = [oracle(*pair) != "ok" for pair in zip(inputs, final, strict=True)]
    assert list(run.table["solved_then_lost"]) == lost and set(run.table["frames"]) == {3}
    long = next(case for case in run if len(case.target.path) > 4 and not case.verdict.success)
    assert (long.replay.valid, len(long.replay)) == ([1], 3)
    long.save_gif(tmp_path / "a.gif")
    assert "decode" in [each.type for each in run.findings]


def test_steps_of_a_recursion_are_told_from_samples(hard):
    dataset, inputs, labels = hard
    (warning,) = mx.score(np.stack([inputs, inputs, labels], 1), dataset).warnings
    assert "steps of a recursion" in warning
    assert mx.score(np.stack([labels, inputs, labels], 1), dataset).warnings == ()
    assert mx.score(inputs, dataset).warnings == ()


RING = mx.Maze.from_rows(["...", ".#.", "..."])


@pytest.mark.parametrize(
    ("reply", "kind", "sentence"),
    [
        ("Soo\n.#o\n..G", "ok", "in 5 cells"),
        ("Soo\n##o\n..G", "ok", "in 5 cells"),
        ("S..\n.#.\n..G", "empty", "no marks"),
        ("So.\n#o.\n.oG", "wall", "1 wall, the first at cell 4"),
        ("So.\n.#o\n..G", "broken", "they lack 1 cell, the first at 2"),
        ("Soo\no#o\n..G", "stray_marks", "1 mark is not needed"),
        ("So.\n.#o\n..G\nFinal answer: 0 1 2 5 8", "ok", "in 5 cells"),
        ("Final answer: (0, 0), (0, 1)\n\nSoo\n.#o\n..G", "stopped_short", "stops at cell 1"),
        ("I tried (0, 0), (1, 0).\nSoo\n.#o\n..G", "ok", "in 5 cells"),
        ("S..\n.#.\n..G\nThe path is 0, 3, 6, 7, 8.", "ok", "in 5 cells"),
        ("Soo\n.#o\n..G\nKey turns: (0, 0) -> (0, 2) -> (2, 2).", "ok", "in 5 cells"),
        ("Final answer:\n```\nSoo\n.#o\n..G\n```\nIt goes up, up, left, up, left.", "ok", "in 5 cells"),
        ("Soo\n.#.\n..G\nBetter: 0, 3, 6, 7, 8", "ok", "in 5 cells"),
        ("Soo\n.#o\n..o\n..G", "unparseable", "4 rows, and the maze 3"),
    ],
)
def test_one_reply(reply, kind, sentence):
    verdict = score_text(reply, RING, [0, 8]).verdict
    assert verdict.kind == kind and sentence in verdict.sentence


def test_a_drawing_cannot_order_three_subgoals():
    assert "two subgoals" in score_text("Soo\n.#o\n..G", RING, [0, 2, 8]).verdict.sentence


def solver(question, moves):
    (start,), (goal,), answer = np.flatnonzero(question == 3), np.flatnonzero(question == 4), question.copy()
    came_from, queue = {start: None}, deque([start])
    while queue:
        row, column = divmod(cell := queue.popleft(), 30)
        for down, right in moves:
            other = cell + 30 * down + right
            if (
                0 <= row + down < 30
                and 0 <= column + right < 30
                and question[other] != 1
                and other not in came_from
            ):
                came_from[other] = cell
                queue.append(other)
    while (goal := came_from[goal]) != start:
        answer[goal] = 5
    return answer


@pytest.mark.slow
def test_on_maze_hard_a_perfect_solver_has_almost_no_exact_answer(reference):
    folder = reference / "mazes" / "maze-hard"
    questions = np.load(folder / "test" / "all__inputs.npy")
    run = mx.score(np.array([solver(each, [(0, 1), (1, 0), (0, -1), (-1, 0)]) for each in questions]), folder)
    shown = report_text(run)
    assert (run.success_rate, run.figures["optimal"], run.figures["exact"], run.warnings) == (1, 1, 0.053, ())
    assert "(copying the question gives 87.5%)" in shown and "Exact: 53 of 1,000" in shown
    assert "947 of the 947 outputs that exact rejects are shortest paths." in shown


def test_a_drawing_cannot_show_the_order_of_more_than_two_subgoals():
    settings = mx.PlanningSettings(tier="easy", min_subgoals=3, num_test=4)
    drawings = [
        np.frombuffer(drawn(row.maze, row.subgoals[:2], row.path), np.uint8)
        for row in mx.examples(settings, "test")
    ]
    for outputs in (np.array(drawings[:4]), [flat(each) for each in drawings[:4]]):
        run = mx.score(outputs, settings, "test")
        assert run.kind_counts == {"unparseable": 4} and "only a row with two" in run[0].verdict.sentence


@pytest.mark.parametrize("line", ["{n} {row}", "{n:>2} | {row}", "{n}: {row}", "{n} {row} {n}"])
@pytest.mark.parametrize("below", [False, True])
def test_a_drawing_may_copy_the_pictures_numbers(hard, line, below):
    dataset, _, labels = hard
    axis = "  " + " ".join(map(str, range(SIDE)))

    def numbered(ids):
        rows = enumerate(text(ids).replace(" ", ".").splitlines())
        return "\n".join(
            [
                "Final answer:",
                axis,
                *(line.format(n=n, row=" ".join(row)) for n, row in rows),
                *[axis] * below,
            ]
        )

    assert mx.score([*map(numbered, labels)], dataset).figures["exact"] == 1
