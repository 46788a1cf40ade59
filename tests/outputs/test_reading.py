"""One frozen reading for a file, and one route from a record to its verdict."""

import json
import random
import shlex
from dataclasses import FrozenInstanceError

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.evaluate.one_reply import judge_completion
from maze_explorer.integrations.rewards import trl_reward, verl_reward
from maze_explorer.tasks import task_of
from tests.outputs.conftest import ROWS
from tests.outputs.shapes import DECORATIONS, chat, lines
from tests.outputs.test_contract import ORDER, assert_right, codes, plain_rows, remedy, replies

EVERY = range(ROWS)


def rows_of(task):
    return task.dataset.splits["test"]


def ids(cells):
    return [cell + 7 for cell in cells]


def saved(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines(rows))
    return path


@pytest.fixture(scope="module")
def converted(task, tmp_path_factory):
    """Each row's prompt and ground truth, as a trainer gets them."""
    out = tmp_path_factory.mktemp("converted")
    words = ["convert", task.dataset.folder, "--to", "verl", "--output-dir", out]
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == 0, result.output
    table = pd.read_parquet(out / "test.parquet")
    return [
        {"prompt": row.prompt[-1]["content"], "truth": row.reward_model["ground_truth"]}
        for row in table.itertuples()
    ]


def odd_reply(task, n, chance):
    """Right, wrong or neither, in a form that a neighbour's could be confused with."""
    text, wrong = chance.sample([task.right[n], task.wrong[n]], 2)
    forms = [
        text,
        chance.choice(list(DECORATIONS.values())).format(text=text, wrong=wrong),
        f"Hm, {wrong}.</think>{text}",
        f"So it could be {text} but let me see",
        f"<think>{text}",
        f"{text}<|im_end|>\n<|im_start|>user\n{wrong}",
        text[: chance.randrange(1, len(text))],
        "No idea.",
    ]
    if isinstance(walk := json.loads(text), list):
        goals = list(rows_of(task)[n].subgoals)
        forms += [
            [*goals, *walk],
            ids(walk),
            [4, *ids(walk), 3, 0],
            [*walk, -1, -1],
            " ".join(map(str, ["[PAD]", *goals, "[BOS]", *walk, "[EOS]", 5])),
            [divmod(cell, 21) for cell in walk],
            chance.choices(range(-9, 460), k=chance.randrange(1, 6)),
        ]
    return chance.choice(forms)


def any_reading(task, chance):
    parts = {"prompt_opens_reasoning": [False, True]}
    if task_of(task.dataset).name == "planning":
        parts |= {"values": ["cells", "ids"], "skip_start": [False, True], "padding": ["none", -1]}
    chosen = {name: chance.choice(values) for name, values in parts.items()}
    return task.score(plain_rows(task), **chosen).reading


@pytest.fixture
def never_refused(monkeypatch):
    """Under a reading that is drawn at random, walks may well look like another maze's."""
    monkeypatch.setattr("maze_explorer.planning.scorer.dataset_warnings", lambda *_: ())


def verdicts(run, count):
    return [
        (run.table["kind"][at], run.table["status"][at], line["sentence"])
        for at, line in enumerate(run.details(range(count)))
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("never_refused")
@pytest.mark.parametrize("seed", range(12))
def test_a_verdict_does_not_depend_on_other_records(task, seed):
    chance = random.Random(seed)
    reading = any_reading(task, chance)
    records = [{"index": n, "response": odd_reply(task, n, chance)} for n in chance.choices(EVERY, k=40)]
    whole = verdicts(task.score(records, reading=reading), 40)
    kept = chance.sample(range(40), chance.choice([1, 5, 21, 40]))
    added = [records[chance.randrange(40)]] * chance.choice([0, 60])
    part = task.score([*(records[at] for at in kept), *added], reading=reading)
    assert verdicts(part, len(kept)) == [whole[at] for at in kept]


@pytest.mark.slow
@pytest.mark.usefixtures("never_refused")
@pytest.mark.parametrize("seed", range(12))
def test_the_table_the_plain_judge_and_the_rewards_agree(task, converted, seed):
    chance = random.Random(seed)
    reading, kind = any_reading(task, chance), task_of(task.dataset)
    said = [odd_reply(task, n, chance) for n in EVERY]
    run = task.score([{"index": n, "response": said[n]} for n in EVERY], reading=reading)
    cases = [judge_completion(said[n], kind, rows_of(task)[n], reading) for n in EVERY]
    plain = [getattr(case, "verdict", case) for case in cases]
    assert run.table["kind"].tolist() == [each.kind for each in plain]
    assert [line["sentence"] for line in run.details(EVERY)] == [each.sentence for each in plain]
    rewards = trl_reward(None, said, [row["truth"] for row in converted], reading=reading)
    assert rewards == pytest.approx(run.table.get("overall", run.table["success"]).astype(float).tolist())


@pytest.mark.parametrize("echoes", [1, 11, 12, 13, ROWS])
def test_an_echoed_prompt_is_decided_in_its_row(tasks, echoes):
    task = tasks["planning"]
    run = task.score([[*row.subgoals * (n < echoes), *row.path] for n, row in enumerate(rows_of(task))])
    assert run.successes == ROWS


@pytest.mark.slow
@pytest.mark.parametrize("closed", [11, 12, 13])
def test_finished_replies_beside_ones_that_close_a_thought_count(task, closed):
    said = [
        f"Hm.</think>{text}" if n < closed else f"The answer is {text}." for n, text in enumerate(task.right)
    ]
    run = task.score(said)
    assert run.successes == ROWS
    assert f"the other way {closed} of {ROWS}" in run.warnings[0]
    assert task.score(said, **remedy(run, "open_thoughts")).successes == closed


def test_an_id_wins_over_the_order_that_would_score_better(task):
    run = task.score([{"index": ROWS - 1 - n, "response": task.right[n]} for n in EVERY])
    assert run.table["row"].tolist() == list(reversed(EVERY))
    assert remedy(run, "other_match") == {"match": "line"}


@pytest.mark.parametrize("task", ["planning"], indirect=True)
def test_token_ids_earn_the_reward_that_they_score(task, converted):
    said = [" ".join(map(str, [*ids(row.path), 3])) for row in rows_of(task)]
    assert task.score(said).successes == ROWS
    assert [verl_reward("", said[n], converted[n]["truth"]) for n in EVERY] == [1] * ROWS


@pytest.mark.parametrize(("offset", "bos", "eos"), [(7, 1, 3), (7, 1, 2), (3, 1, 2)])
def test_another_vocabulary_is_read_or_pointed_out(tasks, offset, bos, eos):
    task = tasks["planning"]
    said = [
        [*(cell + offset for cell in row.subgoals), bos, *(cell + offset for cell in row.path), eos]
        for row in rows_of(task)
    ]
    run = task.score(said)
    assert run.successes == ROWS or task.score(said, **remedy(run, codes(run)[0])).successes == ROWS
    assert task.score(said, token_offset=offset, bos_id=bos, eos_id=eos).successes == ROWS


def test_weak_checkpoints_of_a_good_model_get_no_warning(tasks, tmp_path):
    task, chance = tasks["planning"], random.Random(0)
    paths = [row.path for row in rows_of(task)]
    for step in range(12):
        said = [path if chance.random() < (step - 3) / 8 else chance.choice(paths)[3:-3] for path in paths]
        saved(tmp_path / f"predictions_{100 * step}.jsonl", [{"pred": each} for each in said])
    runs = mx.score_runs(tmp_path, task.dataset)
    assert [(run.step, run.warnings) for run in runs] == [(100 * step, ()) for step in range(12)]


@pytest.mark.slow
def test_the_printed_flags_repeat_the_reading(task, tmp_path):
    rows = [{"uid": f"q{n + 1}", "mine": [replies(task, n)[0]] * 2} for n in ORDER]
    file = saved(tmp_path / "run.jsonl", rows)
    run = task.score(file)

    def printed(*flags):
        result = CliRunner().invoke(main, ["score", str(file), "--dataset", str(task.dataset.folder), *flags])
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    assert run.reading.flags in printed()
    assert "--field mine --match uid --first-id 1" in printed(*shlex.split(run.reading.flags))
    assert task.score(file, reading=run.reading).table.equals(run.table)
    with pytest.raises(FrozenInstanceError):
        run.reading.field = "other"


@pytest.mark.slow
def test_a_users_function_reads_what_the_grammar_does_not(task, converted):
    def parse(reply):
        return json.loads(reply[::-1])

    said = [replies(task, n)[0][::-1] for n in EVERY]
    assert_right(task.score(said, parse=parse), EVERY)
    assert verl_reward("", said[0], converted[0]["truth"], parse=parse) == pytest.approx(1)
    broken = task.score(["oops", *said[1:]], parse=parse)
    assert "made parse raise JSONDecodeError" in broken.warnings[0]


@pytest.mark.slow
@pytest.mark.parametrize("key", ["gts", "ground_truth", "whatever"])
def test_a_logged_ground_truth_names_the_row(task, converted, key):
    assert_right(task.score([{key: converted[n]["truth"], "output": replies(task, n)[0]} for n in ORDER]))


@pytest.mark.parametrize("task", ["planning"], indirect=True)
@pytest.mark.parametrize(
    "wrap", [lambda text: f"user\n{text}\nassistant\n", lambda text: [{"role": "user", "content": text}]]
)
def test_a_logged_prompt_names_the_row(task, converted, wrap):
    rows = [{"input": wrap(converted[n]["prompt"]), "output": replies(task, n)[0]} for n in ORDER]
    assert_right(task.score(rows))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out_rank{}.jsonl", "shard-{}-of-2.jsonl", "step_5/preds.{}.jsonl"])
def test_shards_are_one_run(task, tmp_path, name):
    for rank in range(2):
        saved(tmp_path / name.format(rank), plain_rows(task, range(rank, ROWS, 2)))
    (run,) = mx.score_runs(tmp_path, task.dataset)
    assert_right(run, [*range(0, ROWS, 2), *range(1, ROWS, 2)])


def test_files_that_answer_the_same_rows_are_no_shards(task, tmp_path):
    for rank in range(2):
        saved(tmp_path / f"out_rank{rank}.jsonl", plain_rows(task))
    assert list(map(len, mx.score_runs(tmp_path, task.dataset))) == [ROWS, ROWS]


def test_a_numbered_file_of_completions_gives_its_step(task, tmp_path):
    for step in (10, 20):
        pd.DataFrame(plain_rows(task)).to_parquet(tmp_path / f"completions_{step:05}.parquet")
    assert [run.step for run in mx.score_runs(tmp_path, task.dataset)] == [10, 20]


def test_a_status_is_found_where_the_server_keeps_it(task):
    rows = [
        {"text": task.right[n], "meta_info": {"finish_reason": {"type": "stop" if n else "length"}}}
        for n in EVERY
    ]
    assert task.score(rows).table["status"].tolist() == ["cut_off", *["answered"] * (ROWS - 1)]


@pytest.mark.parametrize("turn", ["\nUser: ", "\n\nHuman: ", "<|im_start|>user\n", "\n### Instruction:\n"])
def test_a_turn_that_the_model_invents_does_not_count(task, turn):
    said = [f"{text}{turn}And now?\nAssistant: {other}" for text, other in (replies(task, n) for n in EVERY)]
    assert_right(task.score([{"choices": [chat(text)]} for text in said]), EVERY)


def test_a_decoders_start_token_is_no_end(task):
    assert_right(task.score([f"<pad> {replies(task, n)[0]}</s><pad>" for n in EVERY]), EVERY)


def test_a_workbook(task, tmp_path):
    frame = pd.DataFrame(
        {"index": n, "answer": task.right[n], "prediction": replies(task, n)[0]} for n in ORDER
    )
    frame.to_excel(tmp_path / "run.xlsx", index=False)
    assert_right(task.score(tmp_path / "run.xlsx"))


@pytest.mark.parametrize("ending", ["npz", "pt"])
def test_arrays_by_name(tasks, tmp_path, ending):
    task, file = tasks["planning"], tmp_path / f"run.{ending}"
    walks = [ids(json.loads(replies(task, n)[0])) for n in ORDER]
    arrays = {
        "index": np.array(ORDER),
        "pred_ids": np.array([[*each, *[0] * (140 - len(each))] for each in walks]),
    }
    if ending == "npz":
        np.savez(file, **arrays)
    else:
        torch = pytest.importorskip("torch")
        torch.save({name: torch.tensor(array) for name, array in arrays.items()}, file)
    assert_right(task.score(file))


def padded(rows, filler):
    return [[*row, *[filler] * (max(map(len, rows)) - len(row))] for row in rows]


@pytest.mark.parametrize("task", ["planning"], indirect=True)
class TestNumbers:
    def test_a_servers_own_token_ids_are_not_the_walk(self, task):
        rows = [{"text": text, "output_ids": [19357, 4226, 25, 320]} for text in task.right]
        assert task.score(rows).warnings
        run = task.score([row | {"meta_info": {"finish_reason": {"type": "stop"}}} for row in rows])
        assert (run.successes, run.warnings) == (ROWS, ())

    @pytest.mark.parametrize("filler", [0, -1, -100])
    def test_each_batch_may_be_padded_to_its_own_length(self, task, filler):
        paths = [row.path for row in rows_of(task)]
        batches = [padded(paths[start : start + 2], filler) for start in range(0, ROWS, 2)]
        assert task.score([row for batch in batches for row in batch]).successes == ROWS

    @pytest.mark.parametrize(
        ("make", "filler", "options"),
        [
            (lambda goals, walk: [1, *walk, 2], 0, {}),
            (lambda goals, walk: [2, 0, *walk, 2], 1, {}),
            (lambda goals, walk: [2, 2, *goals, 1, *walk, 2], 2, {"pad_id": 2}),
            (lambda goals, walk: [1, *goals, 3, *walk, 2], 0, {"token_offset": 4, "bos_id": 3, "eos_id": 2}),
        ],
    )
    def test_the_usual_layouts_of_other_vocabularies(self, task, make, filler, options):
        said = [
            make(*([cell + 4 for cell in each] for each in (row.subgoals, row.path))) for row in rows_of(task)
        ]
        run = task.score(padded(said, filler), **options)
        assert (run.successes, run.warnings) == (ROWS, ())

    def test_a_collapsed_checkpoint_does_not_decide_for_the_others(self, task, tmp_path):
        saved(tmp_path / "step_1.jsonl", [[*ids(json.loads(replies(task, n)[0])), 3] for n in EVERY])
        saved(tmp_path / "step_2.jsonl", [[3]] * ROWS)
        first, last = mx.score_runs(tmp_path, task.dataset)
        assert_right(first, EVERY)
        assert codes(last) == ["no_cells"]

    def test_walks_that_stop_short_are_not_called_shuffled(self, task):
        assert (
            task.score([row.path[: -2 if n % 2 else None] for n, row in enumerate(rows_of(task))]).warnings
            == ()
        )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["q{row}-s{sample}", "s{sample}-q{row}", "{row}_{sample}"])
def test_an_id_may_count_more_samples_than_rows(task, name):
    rows = [
        {"custom_id": name.format(row=n, sample=k), "response": task.right[n]}
        for n in range(6)
        for k in range(30)
    ]
    assert task.score(rows).successes == len(rows)


def test_parse_does_not_read_a_thought_that_was_cut_off(task, converted):
    said = [f"Let me see, it may be {task.right[0]} but then", f"Hm.</think>{task.right[0]}"]
    options = {"prompt_opens_reasoning": True, "parse": lambda _: json.loads(task.right[0])}
    assert trl_reward(None, said, [converted[0]["truth"]] * 2, **options) == pytest.approx([0, 1])


@pytest.mark.parametrize("key", ["step", "model"])
def test_runs_that_share_a_file_are_pointed_out(task, key):
    assert "pooled" in codes(task.score([row | {key: n} for row in plain_rows(task) for n in (1, 2)]))


def test_an_empty_shard_is_named(task, tmp_path):
    for rank, rows in enumerate([range(8), range(8, 16), ()]):
        saved(tmp_path / f"out_rank{rank}.jsonl", plain_rows(task, rows))
    assert "out_rank2.jsonl is empty" in mx.score_runs(tmp_path, task.dataset)[0].warnings[0]


@pytest.mark.parametrize("task", ["exits"], indirect=True)
def test_a_logged_ground_truth_gives_the_scale_that_was_asked_for(task, converted):
    truths = [json.dumps(json.loads(row["truth"]) | {"point_scale": "0-1"}) for row in converted]
    said = [
        json.dumps({"annotation": [row.point[0] / 1200, row.point[1] / 900], "answer": row.answer})
        for row in rows_of(task)
    ]
    run = task.score([{"output": text, "gts": truth} for text, truth in zip(said, truths, strict=True)])
    assert (set(run.table["kind"]), run.warnings) == ({"ok"}, ())
    in_pixels = task.score(task.right).reading
    assert trl_reward(None, said, truths, reading=in_pixels) == pytest.approx([1] * ROWS)


@pytest.mark.parametrize("options", [{"point_scale": 1000}, {"reading": {"valeus": "ids"}}, {"padding": "x"}])
def test_a_reward_refuses_a_bad_option(options):
    with pytest.raises(mx.MazeExplorerError, match="use "):
        verl_reward("", "B", "", **options)


def test_shards_that_each_count_from_0_are_pointed_out(task, tmp_path):
    for rank in range(2):
        rows = [{"index": at, "response": text} for at, text in enumerate(task.right[rank::2])]
        saved(tmp_path / f"out_rank{rank}.jsonl", rows)
    assert [codes(run)[0] for run in mx.score_runs(tmp_path, task.dataset)] == ["lone_shard"] * 2
