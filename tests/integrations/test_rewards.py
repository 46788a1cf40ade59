import importlib.util
import json
import random
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

import maze_explorer as mx
from maze_explorer.integrations import rewards as rewards_module
from maze_explorer.planning import demo
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.tasks import task_of
from tests.exits.test_replies import FRAGMENTS, MEANS_B, MEANS_NOTHING
from tests.outputs.shapes import DECORATIONS

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXITS = FIXTURES / "format-1/exits"
EXIT_SPLITS = [
    (EXITS, "train"),
    *((FIXTURES / f"format-2/exits-{kind}", "test") for kind in ("distant", "nearest", "twins")),
]
MOVES = {(-1, 0): "up", (1, 0): "down", (0, -1): "left", (0, 1): "right"}


@pytest.fixture
def rewards():
    """Loaded as verl does it: by path, and outside sys.modules."""
    spec = importlib.util.spec_from_file_location("custom_module", rewards_module.__file__)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(params=[(demo.FOLDER, "test"), (EXITS, "train")], ids=["planning", "exits"])
def prompt(request):
    return prompts_of(*request.param)[1][0]


def prompts_of(folder, split, variant=None):
    dataset = mx.open_dataset(folder)
    return dataset, task_of(dataset).chat_prompts(dataset, split, PromptOptions(prompt_variant=variant))


def all_three(rewards, replies, truths, **options):
    """What the three functions give, having checked that they agree."""
    pairs = list(zip(replies, truths, strict=True))
    verl = [
        rewards.verl_reward(data_source="x", solution_str=reply, ground_truth=truth, other=1, **options)
        for reply, truth in pairs
    ]
    inputs = [{"response": reply, "response_length": 9, "ground_truth": truth} for reply, truth in pairs]
    assert rewards.easyr1_reward(inputs, **options) == [{"overall": each} for each in verl]
    for completions in (replies, [[{"role": "assistant", "content": reply}] for reply in replies]):
        given = {"prompts": [], "completions": completions, "ground_truth": truths, "trainer_state": None}
        assert rewards.trl_reward(**given, **options) == verl
    assert {type(each) for each in verl} == {float}
    return verl


def dressed(rng, text, wrong):
    """Amid reasoning or turn marks and, now and then, cut short or with scraps in it."""
    text = rng.choice(["{text}", rng.choice(list(DECORATIONS.values()))]).format(text=text, wrong=wrong)
    at = rng.randrange(len(text) + 1)
    scraps = "".join(rng.choices(FRAGMENTS, k=3))
    return rng.choice([text, text, text, text, text[:at], text[:at] + scraps + text[at:]])


def exit_reply(rng, instance):
    label = rng.choice([instance.answer, rng.choice([*instance.exit_points, "Z"])])
    x, y = (round(part + rng.gauss(0, 25), 1) for part in instance.point)
    shapes = [
        json.dumps({"annotation": [x, y], "answer": label}),
        f"```json\n{{'Answer': '{label}', 'point': {{'x': {x}, 'y': {y}}}}}\n```",
        f"Exit {label}, at ({x}, {y}).",
        f"{instance.prompt}\n{label}",
        f"{label} is the nearest. The others are reachable too.",
        rng.choice(MEANS_B + MEANS_NOTHING).translate(str.maketrans("B" + label, label + "B")),
    ]
    return dressed(rng, rng.choice(shapes), '{"answer": "A"}')


def walk_reply(rng, row, prompt):
    path = list(row.path)
    path = rng.choice([path, path, path, path[:-1], path[::-1], path[:1] + path[2:], path + path[-2::-1]])
    pairs = [row.maze.position(cell) for cell in path]
    steps = [(c - a, d - b) for (a, b), (c, d) in pairwise(pairs)]
    walk = rng.choice(
        [
            str(path),
            " -> ".join(map(str, path)),
            " ".join(map(str, path)) + rng.choice([" [EOS] 5 [PAD]", " [MASK]"]),
            ", ".join(map(str, pairs)),
            json.dumps([{"x": column, "y": row} for row, column in pairs]),
            " ".join(MOVES.get(step, "up") for step in steps),
            str([cell + 7 for cell in path]),
        ]
    )
    shapes = ["@", "Final answer: @", "Sure! The path is @.", "<answer>@</answer>", '{"path": @}']
    shapes += [f"Subgoals: {list(row.subgoals)}\n\n\\boxed{{@}}", f"{prompt.text}\nFinal answer: @"]
    return dressed(rng, rng.choice(shapes).replace("@", walk), str(list(row.subgoals)))


def assert_equal_to_score(rewards, dataset, split, asked, replies, column, **options):
    outputs = [{**prompt.id, "response": reply} for prompt, reply in zip(asked, replies, strict=True)]
    run = mx.score(outputs, dataset, split, prompt_opens_reasoning=False, **options)
    expected, reading = run.table[column].astype(float).tolist(), {"values": run.reading.values}
    given = all_three(rewards, replies, [prompt.ground_truth for prompt in asked], reading=reading)
    assert list(zip(replies, given, strict=True)) == list(zip(replies, expected, strict=True))
    assert 0.1 < sum(each > 0 for each in given) / len(given) < 0.9


def assert_exit_rewards_equal_score(rewards, folder, split, variant):
    dataset, prompts = prompts_of(folder, split, variant)
    rng, prompts, instances = random.Random(0), prompts[:5], dataset.splits[split][:5]
    rows = rng.choices(range(len(prompts)), k=200)
    replies = [exit_reply(rng, instances[row]) for row in rows]
    asked = [prompts[row] for row in rows]
    assert_equal_to_score(rewards, dataset, split, asked, replies, "overall", prompt_variant=variant)
    assert all_three(rewards, [each.text for each in prompts], [each.ground_truth for each in prompts]) == [
        0
    ] * len(prompts)


@pytest.mark.slow
@pytest.mark.parametrize("variant", [None, "answer_only"])
@pytest.mark.parametrize(("folder", "split"), EXIT_SPLITS, ids=lambda each: getattr(each, "name", each))
def test_an_exits_reward_is_the_overall_score(rewards, folder, split, variant):
    assert_exit_rewards_equal_score(rewards, folder, split, variant)


@pytest.mark.slow
@pytest.mark.parametrize("variant", [None, "answer_only"])
@pytest.mark.parametrize("name", ["trace_dataset", "trace_export.jsonl"])
def test_so_it_is_on_traces_data(rewards, reference, name, variant):
    assert_exit_rewards_equal_score(rewards, reference / "exits" / name, "train", variant)


@pytest.mark.slow
def test_a_planning_reward_is_the_success(rewards):
    dataset, prompts = prompts_of(demo.FOLDER, "test")
    rng, asked, rows = random.Random(0), list(prompts) * 2, list(dataset.splits["test"]) * 2
    replies = [walk_reply(rng, row, prompt) for row, prompt in zip(rows, asked, strict=True)]
    assert_equal_to_score(rewards, dataset, "test", asked, replies, "success", values="cells")


def test_the_right_reply_gets_1(rewards, prompt, caplog):
    replies = [prompt.right_reply(), f"<think>Hm.</think>Let me see.\n{prompt.right_reply()}"]
    assert all_three(rewards, replies, [prompt.ground_truth] * 2) == [1, 1]
    assert not caplog.records


def test_what_is_no_answer_gets_0(rewards, prompt, caplog):
    right = prompt.right_reply()
    replies = ["", " \n", prompt.text, f"<think>{right}</think>", f"<think>{right}", "\ud800"]
    replies += [joint.join("ABCDEFGH") for joint in (", ", " ", "\n", " or ", "")]
    replies += [json.dumps(list("ABCDEFGH")), json.dumps({"answer": list("ABCDEFGH")}), str(list(range(441)))]
    assert all_three(rewards, replies, [prompt.ground_truth] * len(replies)) == [0] * len(replies)
    assert not caplog.records


def test_only_the_models_last_message_counts(rewards, prompt):
    def said(role, content, **more):
        return {"role": role, "content": content, **more}

    right = prompt.right_reply()
    completions = [
        [said("assistant", "No idea."), said("tool", "?"), said("assistant", right)],
        [said("assistant", [{"type": "text", "text": right}])],
        [said("assistant", right), said("assistant", "No idea.")],
        [said("assistant", "", reasoning_content=right)],
        [said("assistant", None), said("tool", right)],
        *([], None, 7, b"A", [right, right], {"content": object()}),
    ]
    given = rewards.trl_reward([], completions, [prompt.ground_truth] * len(completions))
    assert given == [1, 1] + [0] * (len(completions) - 2)


def test_reasoning_that_the_prompt_opened(rewards, prompt, caplog):
    right = prompt.right_reply()
    replies = [f"Let me see.</think>{right}"] * 2 + [f"Let me think about this one.\n{right}"]
    truths = [prompt.ground_truth] * 3
    assert all_three(rewards, replies, truths, prompt_opens_reasoning=True) == [1, 1, 0]
    assert not caplog.records
    assert all_three(rewards, replies, truths) == [1, 1, 1]
    assert ["prompt_opens_reasoning=True" in each.message for each in caplog.records] == [True]


@pytest.mark.parametrize("key", ["reasoning_content", "thinking"])
def test_reasoning_that_trl_has_split_off_is_closed(rewards, prompt, key):
    right = f"Here is what I found.\n{prompt.right_reply()}"
    closed, bare = ({"role": "assistant", "content": right, key: each} for each in ("Let me see.", None))
    completions = [
        [closed],
        [closed | {key: ""}],
        [closed | {key: right, "content": ""}],
        [bare],
        [closed, bare],
    ]
    given = rewards.trl_reward([], completions, [prompt.ground_truth] * 5, prompt_opens_reasoning=True)
    assert given == [1, 1, 0, 0, 0]


def assert_a_convention_is_rewarded_as_scored(rewards, folder):
    dataset, rng, points = (
        mx.open_dataset(folder),
        random.Random(0),
        {"point_scale": "0-1000", "point_order": "yx"},
    )
    prompts, instances = (
        task_of(dataset).chat_prompts(dataset, "train", PromptOptions(**points)),
        dataset.splits["train"],
    )
    asked, replies = [], []
    for row in rng.choices(range(3), k=200):
        prompt, instance = prompts[row], instances[row]
        assert prompt.text.split("\n")[0] == instance.prompt.split("\n")[0]
        assert ("pixel" in prompt.text, prompt.text.count("\n")) == (False, 2)
        point = json.loads(prompt.right_reply())["annotation"]
        asked.append(prompt)
        replies.append(exit_reply(rng, replace(instance, prompt=prompt.text, point=point)))
    assert_equal_to_score(rewards, dataset, "train", asked, replies, "overall", **points)
    assert all_three(rewards, [asked[0].text], [asked[0].ground_truth]) == [0]


@pytest.mark.slow
def test_a_point_convention_is_rewarded_as_it_is_scored(rewards):
    assert_a_convention_is_rewarded_as_scored(rewards, EXITS)


@pytest.mark.slow
def test_so_it_is_with_traces_prompts(rewards, reference):
    assert_a_convention_is_rewarded_as_scored(rewards, reference / "exits/trace_dataset")


def test_a_ground_truth_with_a_bad_field_is_reported(rewards, prompt, caplog):
    fields = json.loads(prompt.ground_truth)
    truths = ["B", "", "[]", None, fields, *(json.dumps(fields | {key: [-1]}) for key in fields)]
    needed = fields.keys() - {"length_limit"}
    truths += [json.dumps({name: fields[name] for name in fields if name != key}) for key in needed]
    for truth in truths:
        rewards._warned.clear()
        caplog.clear()
        assert all_three(rewards, [prompt.right_reply()] * 2, [truth] * 2) == [0, 0]
        assert ["its ground truth is not one" in each.message for each in caplog.records] == [True]


@pytest.mark.slow
def test_rewards_import_no_page_and_no_torch(prompt):
    script = (
        "import sys; from maze_explorer.integrations.rewards import verl_reward; "
        "print(verl_reward('', *sys.argv[1:]), *sys.modules)"
    )
    command = [sys.executable, "-c", script, prompt.right_reply(), prompt.ground_truth]
    reward, *loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert reward == "1.0"
    assert not {"panel", "bokeh", "param", "torch"} & set(loaded)


def test_a_reply_past_the_limit_gets_0_and_a_warning(rewards, prompt, caplog):
    right = prompt.right_reply()
    replies = [f"<think>{'.' * size}</think>{right}" for size in (900_000, 1_000_000)]
    assert all_three(rewards, replies, [prompt.ground_truth] * 2) == [1, 0]
    assert caplog.text.count("its reply is too long") == 1


@pytest.mark.parametrize("task", ["planning", "exits"])
def test_stored_ground_truths_earn_what_they_did(rewards, task):
    lines = (FIXTURES / f"format-2/ground-truths/{task}.jsonl").read_text().splitlines()
    for stored in map(json.loads, lines):
        replies, earned = zip(*stored["rewards"].items(), strict=True)
        assert all_three(rewards, replies, [stored["ground_truth"]] * len(replies)) == pytest.approx(earned)
