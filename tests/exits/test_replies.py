import json
import math
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.exits.parse.reply import read_reply

EXAMPLE = '{"annotation":[50,60],"answer":"D"}'
PROMPT = f"Which exit is cut off?\nReply like this:\n{EXAMPLE}"


def read(text, labels="ABCD", target="unreachable", **options):
    return read_reply(text, labels, target=target, **options)


# Each of these means that the unreachable exit is B. They are model-labelled.
MEANS_B = [
    # Alone
    *[
        "B",
        "b.",
        "(B)",
        "[B]",
        "B)",
        '"B"',
        "'b'",
        "`B`",
        "__B__",
        "**Exit B**",
        "exit b",
        "Option B",
        "\uff22",
    ],
    *[
        "B<|im_end|>",
        "\x1b[32mB\x1b[0m",
        "B</s>",
        "<b>B</b>",
        "### B",
        "- B",
        '["B"]',
        "B!",
        "Label: B",
        "exit_B",
        "B\r\n",
    ],
    # Declared
    *["Answer: B", "ANSWER: b", "**Answer:** B", "**Final Answer**: **B**", "answer = B", "Answer - B"],
    *["## Answer\n\nB\n\nA and C are open.", "Final answer:\n\nExit B", "answer: 'B'\nannotation: [1, 2]"],
    *["The answer is (B).", "So the correct answer is most likely exit B, as A is open.", "B is my answer."],
    *["Answer: B, not A", "Answer: B (A, C and D are reachable)"],
    *[
        "Answer: B because A is open",
        "Answer: B, A is open",
        "Answer: B is unreachable",
    ],
    *[r"\boxed{\text{B}}", r"\(\boxed{\textbf{Exit B}}\)", "<answer>\nB\n</answer>", "<ANSWER>b</ANSWER>"],
    *[
        "A is open. <answer>B",
        "<CONCLUSION>B</CONCLUSION>",
    ],
    r"The answer is \boxed{B} at \boxed{(732, 209)}",
    # Objects
    *['{"answer":"b"}', "{answer: B}", "{“answer”: “B”}", '{"final_answer": "B"}', '{"answer": ["B"]}'],
    *['{"exit": "B"}', '[{"point_2d": [1, 2], "label": "B"}]', '{"answer": {"label": "B"}}', '{"answer": "B'],
    *['"{\\"answer\\": \\"B\\"}"', '{\n  "answer":\n    "B"\n}', '{"result": {"answer": "Exit B."}}'],
    '{"answer": "B", "reasoning": "At one point the answer is A, I said."}',
    '{"answer": "B", "exits": [{"label": "A"}, {"label": "C"}]}',
    '{"answer": "B is the one that is cut off, as A is open"}',
    '{"answer": "B"}\nExit A is reachable. Exit C is blocked on its left but open below.',
    '{"answer": "B"} // A, C and D are fine',
    # Prose
    "Exit B is the only one that cannot be reached from START.",
    "The only exit that is not connected to START is exit B.",
    "The exit labeled “B” is unreachable.",
    "I can reach A, C and D, but I can't reach B.",
    "A is reachable, B is not, C is reachable and D is reachable.",
    "A, C, and D are reachable while B isn't.",
    "All exits are reachable except B.",
    "All exits except B are reachable.",
    "Reachable: A, C, D\nUnreachable: B",
    "Unreachable exit:\n- B\n\nReachable exits:\n- A\n- C\n- D",
    "- **A**: reachable\n- **B**: not reachable\n- **C**: reachable\n- **D**: reachable",
    "| Exit | Status |\n|---|---|\n| A | Reachable |\n| B | Unreachable |\n| C | Reachable |",
    "B\n\nExits A, C and D all have a corridor.",
    "B. The others (A, C, D) connect to START.",
    "B, because A, C and D are open",
    "Looking at A, C and D in turn, each has a corridor.\n\n**B**",
    "I think it's B.",
    "Probably B",
    "After a U-turn at the T-junction I'm stuck: B is unreachable.",
    "Is A unreachable? No. B is unreachable.",
    "Neither A nor C is blocked. B is cut off.",
    "The unreachable exit is B. The reachable exits are A, C and D.",
    "A, C and D are reachable, so B must be the answer.",
    "Let's trace each path: the unreachable exit is B.",
    "Starting with START, I find that B is unreachable.",
    "It is B, not C.",
    "Answer: B\nB is reachable, and A is blocked.",
    '{"answer": "B"}\nThe others are open. A, C, D.',
    "Answer: B. The right exit is C, and it is open. A wrong answer would be A.",
    "Answer: B. If that door were open, the answer would be A.",
    # Second thoughts
    "A. No wait, B.",
    "Answer: A\nAnswer: B",
    "The answer is A. Actually, it's B.",
    "Answer: A\nHmm, A is connected after all. The unreachable exit is B.",
    '{"answer": "A"}\nWait, I made a mistake: B is unreachable.',
    "Answer: B. At first I thought the answer is A.",
    "Answer: B. Wait, let me check A. Yes, A is reachable.",
    "Answer: B\nCould the answer be A? No.",
    "Answer: A. On second thought, B.",
    "Answer: A (reachable), B (unreachable)",
    "Answer: A. I change my answer to B.",
    '{"answer": "B"} The answer follows since A is open.',
    # Reasoning
    "<think>The answer is A.</think>B",
    "The answer is A.</think>\nB",
    "B <think>Or is the answer A? The answer is A",
    "<thinking>Answer: A</thinking> B <thinking>Answer: C</thinking>",
    "<think>The answer is A <answer>B</answer>",
    "[THINK]Answer: A[/THINK]B",
    "◁think▷Answer: A◁/think▷B",
    "<|channel|>analysis<|message|>Answer: A<|end|><|channel|>final<|message|>B<|return|>",
    # Echoes
    'Answer: B\nThe format was {"annotation": [x, y], "answer": "<label>"}',
    '{"answer": "B"} as in the example: {"answer": "C"}',
    'B is unreachable. Example JSON:\n```json\n{"answer": "C"}\n```',
]

MEANS_NOTHING = [
    *[
        "",
        " \n",
        "None",
        "N/A",
        "I don't know.",
        "I'm sorry, I can't see a maze.",
        "A maze with a START cell.",
    ],
    *["A or B", "A, B", "B/C", "A\nB", "Either B or C.", "Answer: A and B", '{"answer": ["A", "B"]}'],
    *['{"answer": "A, B"}', '{"answer": "AB"}', "The answer is B or maybe C.", "B and C are unreachable."],
    *["Not B.", "It is not B.", "The answer is not B.", "B is reachable.", "A, C and D are reachable."],
    *["Is it B?", "I cannot tell whether B is reachable.", "Let me start with exit B. Going left, then"],
    *[
        '{"answer": null}',
        '{"answer": ""}',
        '{"answer": "<label>"}',
        '{"answer": 2}',
        '{"annotation": [1, 2]}',
    ],
    *['B looks odd. {"answer": "none"}', "B looks odd. Answer: none of them", "Blocked", "BAD", "Plan b2"],
    *["<think>The answer is B.", "<think>The answer is B.</think>", "The exits are A, B, C and D."],
    "B is blocked. C is blocked.",
    "Exit A: reachable. Exit B: going up is blocked, going left I",
    # Beyond the grammar
    "答案是B。",
    "The answer is not A but B.",
    "I'd go with B over A.",
    "<answer>Exit B is blocked, while A is open.</answer>",
    "The label of the unreachable exit is B.",
    "A wall blocks exit B.",
    "A careful look shows that B is sealed off.",
    "There is a wall in front of b, so it is unreachable.",
    "I can reach A, C and D, B is blocked.",
    "Every exit is connected to START apart from B.",
    "All but B can be reached.",
    "There is no path from START to B. There is a path to A.",
    "The path to A is not blocked. The path to B is blocked.",
    "1. Exit A: go left, then up. It is reachable.\n2. Exit B: walls all round. It is unreachable.",
    "Exit A: the first try is a dead end, but it is reachable from below. Exit B is walled off.",
    "It looks like exit B, i.e. the one at the top.",
    "From S, go R R D L. Exit B stays out of the way and cannot be reached.",
    "If A were blocked, the answer would be A. B is blocked.",
    "Exit A is reachable. Exit B, however, is completely enclosed by walls.",
    "Exit B is separated from exit A by a wall.",
    "If I trace carefully, the answer is B.",
    "La sortie inaccessible est B.",
    '{"answer": "B"}\nThe top exit is reachable, it is A.',
    "I think the answer is A. But A is reachable, and B is blocked.",
    "The answer is A or B. A is open. B is sealed.",
    # An earlier label must not stand in for one that cannot be read.
    "Answer: A. The answer is not A but B.",
    "Answer: A\nMy final answer is the top exit, B.",
    "Answer: A. Wait, B is blocked.",
    "Answer: A. That is wrong.",
    "Answer: A. I change my answer to the top one, B.",
    "A is unreachable. No, it is reachable.",
    "From the left, A is unreachable. From the top it can be reached.",
    "Exit A\nIt is open.\nExit B\nIt is shut.",
]


@pytest.mark.parametrize("text", MEANS_B)
def test_the_label_is_found(text):
    assert read(text).label == "B"


@pytest.mark.parametrize("text", MEANS_NOTHING)
def test_no_single_label_is_no_answer(text):
    reading = read(text)
    assert reading.label is None
    assert reading.how


@pytest.mark.parametrize(
    "text",
    ["A", "a", "a.", "Answer: a", "A is unreachable.", "exit a is cut off", "It is A since B is open.",
     "A cannot be reached.", "A wall is there, so A is cut off.", "The answer is A because of the walls."],
)  # fmt: skip
def test_a_is_a_label_too(text):
    assert read(text).label == "A"


@pytest.mark.parametrize(
    ("text", "label"),
    [("I", "I"), ("I think I is unreachable.", "I"), ("I choose exit I.", "I"), ("I think it is J.", "J"),
     ("I cannot tell.", None), ("I think I can't reach exit X.", "X"), ('{"answer": "x"}', "X")],
)  # fmt: skip
def test_a_maze_with_many_exits(text, label):
    assert read(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ").label == label


@pytest.mark.parametrize("text", ["Z", "Answer: z", '{"answer": "Z"}', "Exit Z is unreachable."])
def test_a_label_that_the_maze_lacks_is_still_read(text):
    assert read(text).label == "Z"


def test_the_question_decides_which_statement_is_the_answer():
    text = "A is reachable, but B is not."
    assert [read(text, target=target).label for target in ("reachable", "unreachable", None)] == [
        "A",
        "B",
        None,
    ]
    assert read("A, C and D are cut off. B is reachable.", target=None).label == "B"


@pytest.mark.parametrize(
    ("text", "label", "point"),
    [
        (f'{{"annotation": [1, 2], "answer": "B"}}\n{EXAMPLE}', "B", (1, 2)),
        (f"B is unreachable.\n{EXAMPLE}", "B", None),
        (f"{PROMPT}\nB", "B", None),
        (EXAMPLE, "D", (50, 60)),
        ('Answer: B\n{"annotation": [1, 2], "answer": "D"}', "D", (1, 2)),
    ],
)
def test_the_prompts_example_counts_only_when_nothing_else_does(text, label, point):
    reading = read(text, prompt=PROMPT)
    assert (reading.label, reading.point) == (label, point)


def test_an_answer_may_equal_an_example_that_has_no_point():
    prompt = 'Which exit?\n{"answer":"D"}'
    assert read('Answer: B\n{"answer":"D"}', prompt=prompt).label == "B"
    assert read('Answer: B. Wait, that is wrong.\n{"answer":"D"}', prompt=prompt).label == "D"


@pytest.mark.parametrize(
    "text",
    [
        *(
            f'{{"answer": "B", "annotation": {value}}}'
            for value in ["[30, 40]", "[30.0,4e1]", '["30", "40"]', '"30, 40"', "(30, 40)", "[[30, 40]]",
                          '{"y": 40, "x": 30}', "[20, 30, 40, 50]", '"x=30, y=40"', "[\n 30,\n 40\n]",
                          '{"type": "point", "value": [30, 40]}', '{"x1": 20, "y1": 30, "x2": 40, "y2": 50}']
        ),
        '[{"point_2d": [30, 40], "label": "B"}]',
        '{"bbox_2d": [20, 30, 40, 50], "label": "B"}',
        '{"answer": "B", "x": 30, "y": 40}',
        "Answer: B\nAnnotation: [30, 40]\n2 walls hide it.",
        "**Point:** (30px, 40px)\n**Answer:** B",
        "The unreachable exit is B, at (30, 40).",
        "A at (1, 2) is reachable. B at (30, 40) is cut off. C at (5, 6) is reachable.",
        "Answer: B\n[30, 40]",
        '<point x="30" y="40" alt="exit">B</point>',
        "<point>30 40</point> B",
        "B<|box_start|>(20,30),(40,50)<|box_end|>",
        '{"annotation": [1, 2], "answer": "B"} Better: {"annotation": [30, 40], "answer": "B"}',
        '{"annotation": [30, 40], "answer": "B"}\nSo the answer is B.',
    ],
)  # fmt: skip
def test_the_point_is_found(text):
    reading = read(text)
    assert (reading.label, reading.point) == ("B", (30, 40))


@pytest.mark.parametrize(
    "text",
    [
        *(
            f'{{"annotation": {value}, "answer": "B"}}'
            for value in ["null", "[]", "[30]", "[1, 2, 3]", "[NaN, 4]", "[Infinity, 4]", "[1e999, 4]",
                          "[x, y]", "[1e200, 4]", f"[{'9' * 5000}, 4]", "[true, false]", "[[1, 2], [8, 9]]"]
        ),
        '{"annotation": [1, 2], "answer": "A"} No: {"answer": "B"}',
        "START is at (3, 4).\nAnswer: B",
        "To get near B I went (1, 2), (1, 3), (1, 4).\nAnswer: B",
        "A at (1, 2) is open.\nAnswer: B",
        '<think>{"annotation": [1, 2]}</think>B',
    ],
    ids=lambda text: text[:50],
)  # fmt: skip
def test_numbers_that_are_not_the_answers_point(text):
    reading = read(text)
    assert (reading.label, reading.point) == ("B", None)


@pytest.mark.parametrize(
    ("text", "asks_for_point", "followed"),
    [
        ('{"annotation": [1, 2], "answer": "B"}', True, True),
        ('Some working.\n```json\n{"answer": "B", "annotation": [1, 2]}\n```<|im_end|>', True, True),
        ('{"answer": "B"}', False, True),
        ('{"answer": "B"}', True, False),
        ('{"annotation": [1, 2], "answer": "B"}', False, False),
        ('{"annotation": [1, 2], "answer": "B"} Done.', True, False),
        ('{"annotation": null, "answer": "B"}', True, False),
        ("{'answer': 'B'}", False, False),
        ("B", False, False),
    ],
)
def test_the_format_is_a_separate_matter(text, asks_for_point, followed):
    reading = read(text, asks_for_point=asks_for_point)
    assert (reading.label, reading.followed_format) == ("B", followed)


def test_the_reference_replies(reference):
    cases = [json.loads(line) for line in (reference / "exits/scoring_cases.jsonl").read_text().splitlines()]
    assert len(cases) == 52
    intended = {case["name"]: case["intended_answer"] for case in cases}
    assert {case["name"]: read(case["response"]).label for case in cases} == intended
    assert {case["name"]: read_reply(case["response"]).label for case in cases} == intended


def test_a_runaway_reply_is_read_at_both_ends():
    loop = "I go round again. " * 10_000
    assert read(f"Answer: B\n{loop}").label == read(f"Answer: A\n{loop}\nAnswer: B").label == "B"


FRAGMENTS = [
    "A",
    "b",
    " ",
    "\n",
    "{",
    "}",
    '"',
    "answer",
    ":",
    "[",
    "]",
    "1e9",
    ",",
    "-3.5",
    "is",
    "not",
    ".",
]
FRAGMENTS += ["<answer>", "</answer>", "annotation", "\\boxed{", "unreachable", "x", "y", "=", "٣", "İ", "ß"]
scraps = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
coordinates = st.floats(0, 5000)


@given(st.text() | scraps)
def test_any_text_gives_a_reading(text):
    reading = read(text)
    assert reading.label is None or (len(reading.label) == 1 and "A" <= reading.label <= "Z")
    assert reading.point is None or all(map(math.isfinite, reading.point))


UNENDED = [text for text in MEANS_B + MEANS_NOTHING if not text.endswith(("|>", "</s>"))]


@given(st.sampled_from(UNENDED), st.sampled_from("ABCD"), coordinates, coordinates, st.booleans())
def test_a_final_object_wins_over_whatever_came_before(before, label, x, y, as_python):
    fields = {"annotation": [x, y], "answer": label}
    ending = repr(fields) if as_python else json.dumps(fields)
    reading = read(f"{before.replace('<think>', '')}\n{ending}")
    assert (reading.label, reading.point) == (label, (x, y))


@given(
    scraps,
    st.sampled_from([text for text in MEANS_B + MEANS_NOTHING if "think>" not in text and text.strip()]),
)
def test_reasoning_changes_nothing(reasoning, text):
    assert read(f"<think>{reasoning}</think>{text}") == read(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    "scrap", [*FRAGMENTS, "answer: A ", "Wait, A. ", "{A}", "(1, 2) ", "point: 1 ", "A is reachable, ", "so "]
)
def test_hostile_text_is_read_in_time(scrap):
    start = time.process_time()
    read(scrap * (40_000 // len(scrap)) + " B?", prompt=PROMPT)
    assert time.process_time() - start < 2
