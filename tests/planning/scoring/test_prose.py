"""The walk in a chat model's reply."""

import time

import pytest

from maze_explorer.maze.grid import Maze
from tests.scored import score_text

OPEN = Maze.from_rows(["." * 21] * 21)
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
        f"<answer>{LIST}</answer> The wrong way is [44, 65, 86, 87, 88].",
        f"Answer: {LIST}\nA shorter route, [44, 65, 86, 87, 88], skips one.",
        f"{{'path': {LIST}, 'why': 'I tried [44, 65, 86, 87, 88]'}}",
        f"{LIST} has length \\boxed{{10}}",
    ],
)
def test_an_answer_beats_its_explanation(text):
    assert cells(text) == WALK


@pytest.mark.parametrize(
    "remark",
    [
        "Subgoals reached correctly: [44, 67, 113]",
        "Subgoals on this path: 44, 67, 113",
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
        str(list(map(str, WALK))),
        f"## From 44 to 113\n{COMMAS}",
        f"Subgoals: 44, 67, 113\n\n{COMMAS}",
        "Route to 113\n" + "\n".join(map(str, WALK)),
        "Path: " + "\n".join(map(str, WALK)),
        f"{ARROWS}\n\n10 cells in total.",
        f"Path: {COMMAS}, 10 cells",
        f"12,{COMMAS.replace(',', '')},0.9",
        "$" + COMMAS.replace(",", " \\to") + "$",
        "\\[ \\boxed{" + COMMAS.replace(",", " \\rightarrow") + "} \\]",
        "\n".join(f"{place}. {cell}" for place, cell in enumerate(WALK, 1)),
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
    "ending", ["Hmm no.\nThe path is [44, 45, 46].", "That is wrong. Take instead [44, 45, 46]."]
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


@pytest.mark.parametrize(
    "text",
    [
        f"<answer>[44, 65, 86]</answer> This skips 67, so here is the new path: {LIST}",
        f'The format is {{"path": [1, 2, 3]}}.\n{LIST}',
        f"Path: {LIST}. I choose 44 -> 45 first, as it is open.",
        "```python\npath = [  # 10 cells\n    44, 45, 46, 67,  # to 67\n    # leg 2\n"
        "    88, 89, 90, 91, 92, 113  # end\n]\n```",
        ARROWS.replace("67", "cell 67 [subgoal]"),
        f"{COMMAS}\n\n## Checking 2 things\n1, 2",
        "Path: 44 45 46 67\n88 89 90 91\n92 113 is all.",
        "\n".join(f"Step {place}: {a} -> {WALK[place]}" for place, a in enumerate(WALK[:-1], 1)),
        LEGS,
        f"Final answer:\n{LEGS}",
        f"{LIST}\nThis solution covers 44, 67, 113.",
        f"{LIST}\nA dead end is [44, 65, 86].",
        f"Maybe {LIST}. Hmm no.\nI will go with [44, 45, 46].",
        f"Final answer: {LIST}. That is wrong.",
        "Final answer: 44 -> 45 -> wall -> 47 -> 48",
        "Final answer: 44 -> 45 -> 46\n46 -> 67",
        "Final answer: right, right, two times down",
        "Final answer: down, right 3",
    ],
)
def test_what_the_grammar_does_not_settle_is_no_walk(text):
    assert score_text(text, OPEN, [44, 67, 113]).verdict.kind == "unparseable"


@pytest.mark.parametrize(
    "before", ["", LEGS, "<answer>[44, 65]</answer>", '{"path": [44, 45]}', "and so on ..."]
)
@pytest.mark.parametrize("after", ["", ".", "\nThat's all!"])
def test_that_line_is_read_alike_with_and_without_a_remark(before, after):
    assert cells(f"{before}\nFinal answer: (2, 2), (2, 3),(2,5){after}") == (44, 45, 47)


@pytest.mark.slow
@pytest.mark.parametrize(
    "scrap",
    [
        *" \n\\([.,-1",
        "1 ",
        "1, 2. ",
        "[1, 2] x ",
        "(1, 2)",
        "1-",
        "up ",
        "answer: ",
        "\\boxed{",
        '{"',
        "1\n",
        "via ",
    ],
)
@pytest.mark.parametrize("lead", ["So 1", "Answer: [1, 2] x "])
def test_hostile_text_is_read_in_time(lead, scrap):
    start = time.process_time()
    cells(lead + scrap * (100_000 // len(scrap)) + " x")
    assert time.process_time() - start < 2
