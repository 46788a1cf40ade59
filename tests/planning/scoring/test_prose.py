"""The walk in a chat model's reply."""

import random

import pytest

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.parse import prose, sequences
from tests.scored import score_text

OPEN = Maze.from_text(" ".join(["." * 21] * 21))
WALK = (44, 45, 46, 67, 88, 89, 90, 91, 92, 113)
LIST = str(list(WALK))
COMMAS, ARROWS = LIST[1:-1], LIST[1:-1].replace(",", " ->")
LEGS = "Leg 1: [44, 45, 46, 67]\nLeg 2: [67, 88, 89, 90, 91, 92, 113]"


def cells(text):
    return score_text(text, OPEN, [44, 67, 113]).verdict.cells


@pytest.mark.parametrize(
    "text",
    [
        f'{{"path": {LIST}, "why": "Actually, [44, 65, 86, 87, 88, 89] misses one."}}',
        f'Here:\n```json\n{{"path": {LIST}, "legs": [{{"path": [67, 88, 89, 90, 91]}}]}}\n```\nDone.',
        f"<answer>{LIST}</answer>\nA dead end is [44, 65, 86, 87, 108, 129].",
        f"<answer>{COMMAS.replace(', ', '-')}</answer>\n{LEGS}",
        f"$\\boxed{{{COMMAS}}}$\n{LEGS}",
        f"**Final answer:** {ARROWS}\n\nThe hard part:\n88 -> 89 -> 90 -> 91",
        f"Path: {LIST}\n\n{LEGS}",
        f"{ARROWS}\n\n- 44 -> 45 -> 46\n- 46 -> 67 -> 88\n- 88 -> 89 -> 90 -> 91 -> 92 -> 113",
        f"{LEGS}\nTogether: {LIST}",
        f"<answer>[44, 65]</answer> Wait, that stops short. The path is {LIST}",
        f"Final answer: [44, 65, 86]\nOops, corrected: {LIST}",
        f"<answer>[44, 65, 86]</answer> This skips 67, so here is the new path: {LIST}",
        f'The format is {{"path": [1, 2, 3]}}.\n{LIST}',
        f"<answer>{LIST}</answer> The wrong way is [44, 65, 86, 87, 88].",
        f"Answer: {LIST}\nA shorter route, [44, 65, 86, 87, 88], skips one.",
        f"{{'path': {LIST}, 'why': 'I tried [44, 65, 86, 87, 88]'}}",
        f"Path: {LIST}. I choose 44 -> 45 first, as it is open.",
        f"{LIST} has length \\boxed{{10}}",
    ],
)
def test_an_answer_beats_its_explanation(text):
    assert cells(text) == WALK


@pytest.mark.parametrize(
    "remark",
    [
        "This solution covers 44, 67, 113.",
        "Subgoals reached correctly: [44, 67, 113]",
        "Subgoals on this path: 44, 67, 113",
        "The final route touches 44, 68, 113.",
    ],
)
def test_a_list_of_subgoals_is_no_path(remark):
    assert cells(f"{LIST}\n\n{remark}") == WALK


@pytest.mark.parametrize(
    "text",
    [
        "Path: " + ARROWS.replace("44", "44 (start)").replace("67", "**67** (subgoal 2)") + " (goal)",
        COMMAS.replace(" 113", " and 113"),
        "The path is " + COMMAS.replace(", 113", " and finally 113."),
        "```python\npath = [  # 10 cells\n    44, 45, 46, 67,  # to 67\n    # leg 2\n"
        "    88, 89, 90, 91, 92, 113  # end\n]\n```",
        ARROWS.replace("67", "cell 67 [subgoal]"),
        str(list(map(str, WALK))),
        f"## From 44 to 113\n{COMMAS}",
        f"Subgoals: 44, 67, 113\n\n{COMMAS}",
        f"{COMMAS}\n\n## Checking 2 things\n1, 2",
        "Route to 113\n" + "\n".join(map(str, WALK)),
        "Path: " + "\n".join(map(str, WALK)),
        "Path: 44 45 46 67\n88 89 90 91\n92 113 is all.",
        f"{ARROWS}\n\n10 cells in total.",
        f"Path: {COMMAS}\n\n112 steps were tried.",
        "$" + COMMAS.replace(",", " \\to") + "$",
        "\\[ \\boxed{" + COMMAS.replace(",", " \\rightarrow") + "} \\]",
        "\n".join(f"{place}. {cell}" for place, cell in enumerate(WALK, 1)),
        "\n".join(f"Step {place}: {a} -> {WALK[place]}" for place, a in enumerate(WALK[:-1], 1)),
    ],
)
def test_formatting_neither_cuts_nor_extends_a_walk(text):
    assert cells(text) == WALK


@pytest.mark.parametrize(
    "shape", ['{{"moves": {}}}', "Moves: {}\n\nThe solution mostly goes right and down."]
)
def test_moves_amid_other_text(shape):
    moves = ["right", "right", "down", "down", "right", "right", "right", "right", "down"]
    assert cells(shape.format(str(moves).replace("'", '"'))) == WALK


def test_giving_up_is_the_last_answer():
    assert cells(f"I tried {LIST} in vain. There is no valid path.") == ()
    assert cells(f"Take {LIST}. There is no path that is shorter.") == WALK


def test_formatting_does_not_hide_a_jump():
    assert cells("Path: 44 (start) -> 46 -> 67 (subgoal) -> 88") == (44, 46, 67, 88)


@pytest.mark.parametrize(
    "ending", ["Hmm no.\nI will go with [44, 45, 46].", "That is wrong. Take [44, 45, 46]."]
)
def test_a_short_last_answer_beats_a_better_draft(ending):
    assert cells(f"Maybe {LIST}. {ending}") == (44, 45, 46)


@pytest.mark.parametrize(
    "shape",
    [
        "Final answer: {}",
        f"<answer>[44, 65]</answer>\n{LEGS}\n**Final answer:** {{}}.",
        "Final answer: (0, 0), (0, 1)\nWait, that is wrong.\nFinal answer: {}",
        "Final answer: {}\nThe hard part is (4, 4), (4, 5).",
    ],
)
def test_the_line_that_the_chat_prompt_asks_for(shape):
    assert cells(shape.format(", ".join(str(OPEN.position(cell)) for cell in WALK))) == WALK


def test_the_quick_reading_of_that_line_agrees_with_the_full_one(monkeypatch):
    pairs = [str(OPEN.position(cell)) for cell in WALK]
    scraps = [
        *(
            LEGS,
            LIST,
            "Go up, then left.",
            "<answer>[44, 65]</answer>",
            '{"path": [44, 45]}',
            "and so on ...",
        ),
        *("It visits every subgoal.", "That's all!", "Wait, that is wrong.", "There is no path.", "right up"),
        *("My final answer is none", "Final answer: (0, 0), (0, 1)", "The path is (4, 4), (4, 5)", "Done"),
    ]
    rng, replies = random.Random(0), []
    for _ in range(1500):
        mark = rng.choice(["Final answer: ", "**Final answer:**\n", "So, Final answer:", "Final answer: **"])
        walk = rng.choice([", ", ",", " -> ", " → "]).join(pairs[: rng.randint(2, 10)])
        parts = [*rng.sample(scraps, rng.randint(0, 3)), mark + walk + rng.choice(["", ".", "**", "..."])]
        replies.append(rng.choice(["\n", " ", "\n\n"]).join(parts + rng.sample(scraps, rng.randint(0, 2))))
    quick = [reply for reply in replies if prose.asked_answer(reply)]
    assert len(quick) > 400
    read = list(map(cells, quick))
    monkeypatch.setattr(sequences, "asked_answer", lambda text: None)
    assert dict(zip(quick, read, strict=True)) == {reply: cells(reply) for reply in quick}
