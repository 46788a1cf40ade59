import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import datasets
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from PIL import Image
from pyarrow import parquet

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.integrations import rewards
from maze_explorer.integrations.trainers import TRAINERS, conversion
from maze_explorer.integrations.trainers.formats import FORMATS, Setup
from maze_explorer.tasks import task_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXITS, PLANNING = FIXTURES / "format-1/exits", FIXTURES / "format-1/planning-path-first"
COLUMNS = {
    "verl": {"data_source", "prompt", "ability", "reward_model", "extra_info"},
    "easyr1": {"problem", "answer"},
    "trl": {"prompt", "ground_truth"},
}
both_tasks = pytest.mark.parametrize("folder", [PLANNING, EXITS], ids=["planning", "exits"])


def run(*arguments):
    return CliRunner().invoke(main, ["convert", *map(str, arguments)])


def loaded(file):
    """As all three trainers load it."""
    return datasets.Dataset.from_parquet(str(file), cache_dir=str(file.parent / "cache"))


def text_and_truth(row, to):
    if to == "easyr1":
        return row["problem"], row["answer"]
    (message,) = row["prompt"]
    assert message["role"] == "user"
    return message["content"], (row["reward_model"] if to == "verl" else row)["ground_truth"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.slow
@both_tasks
@pytest.mark.parametrize("to", TRAINERS)
def test_each_row_has_its_prompt_picture_and_truth(folder, to, tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "_TEXT_ROWS_A_GROUP", 2)
    monkeypatch.setattr(conversion, "_PICTURES_A_GROUP", 2)
    dataset, reports = mx.open_dataset(folder), []
    files = mx.convert(dataset, to, tmp_path, progress=lambda *report: reports.append(report)).files
    assert files == {split: tmp_path / f"{split}.parquet" for split in dataset.splits}
    assert reports[-1] == (sum(map(len, dataset.splits.values())),) * 2
    assert parquet.read_metadata(files["train"]).num_row_groups > 1
    prompts = task_of(dataset).chat_prompts(dataset, "train")
    for index, (row, prompt) in enumerate(zip(loaded(files["train"]), prompts, strict=True)):
        if folder == EXITS:
            picture = (
                row.pop("image") if to == "trl" else Image.open(io.BytesIO(row.pop("images")[0]["bytes"]))
            )
            assert (picture.mode, picture.tobytes()) == ("RGB", prompt.picture().tobytes())
        assert set(row) == COLUMNS[to]
        text, truth = text_and_truth(row, to)
        assert text == "<image>" * (folder == EXITS and to != "trl") + prompt.text
        assert rewards.verl_reward("", prompt.right_reply(), truth) == 1
        assert to != "verl" or row["extra_info"]["index"] == index


@both_tasks
def test_verls_file_with_responses_added_can_be_scored(folder, tmp_path):
    dataset = mx.open_dataset(folder)
    table = pd.read_parquet(mx.convert(dataset, "verl", tmp_path).files["train"])
    table["responses"] = [[each.right_reply()] for each in task_of(dataset).chat_prompts(dataset, "train")]
    table[::-1].to_parquet(tmp_path / "generated.parquet", index=False)
    scored = mx.score(tmp_path / "generated.parquet", dataset, "train")
    assert scored.success_rate == 1
    assert scored.table["row"].tolist() == list(range(len(table)))[::-1]


def test_the_lines_for_verl(tmp_path):
    result = run(EXITS, "--to", "verl", "--output-dir", tmp_path / "my data")
    lines = dict(word.split("=", 1) for word in shlex.split(result.stdout.replace("\\\n", "")))
    assert json.loads(lines["data.val_files"]) == str(tmp_path / "my data/validation.parquet")
    assert int(lines["data.max_prompt_length"]) > 512
    assert Path(lines["reward.custom_reward_function.path"].strip('"')).samefile(rewards.__file__)
    assert lines["reward.custom_reward_function.name"] == "verl_reward"


def test_easyr1_gets_room_for_a_whole_long_sequence():
    config = FORMATS["easyr1"].config(Setup(Path("train"), None, 1000, 5120, 4096))
    assert yaml.safe_load(config)["worker"]["rollout"] == {"max_num_batched_tokens": 9216}


def test_the_lines_for_easyr1_allow_for_a_large_maze(tmp_path):
    settings = mx.PlanningSettings(tier="hard", num_train=3, num_validation=0, num_test=1)
    dataset = mx.export(settings, tmp_path, workers=1)
    config = yaml.safe_load(run(tmp_path, "--to", "easyr1", "--output-dir", tmp_path).stdout)
    data = config["data"]
    assert (data["prompt_key"], data["format_prompt"]) == ("problem", None)
    assert data["max_prompt_length"] > dataset.maze.size + 512
    assert data["max_response_length"] > 8 * max(len(row.path) for row in dataset.splits["train"])
    file, name = config["worker"]["reward"]["reward_function"].rsplit(":", 1)
    assert (Path(file).samefile(rewards.__file__), name) == (True, "easyr1_reward")
    assert mx.check(tmp_path).ok


@pytest.mark.parametrize(
    ("rows", "verl", "easyr1"),
    [
        (1, (1, 1), (1, 1)),
        (100, (64, 64), (64, 64)),
        (1000, (128, 128), (128, 128)),
        (3000, (512, 256), (512, 128)),
        (50_000, (1024, 256), (512, 128)),
    ],
)
def test_the_batches_fit_the_training_rows(rows, verl, easyr1):
    setup = Setup(Path("train"), Path("validation"), rows, 1024, 1024)
    lines = FORMATS["verl"].config(setup).split()
    assert {f"data.train_batch_size={verl[0]}", f"actor_rollout_ref.actor.ppo_mini_batch_size={verl[1]}"} < {
        *lines
    }
    config = yaml.safe_load(FORMATS["easyr1"].config(setup))
    actor = config["worker"]["actor"]
    assert (config["data"]["rollout_batch_size"], actor["global_batch_size"]) == easyr1
    assert actor.get("micro_batch_size_per_device_for_experience") == (1 if rows < 128 else None)


@pytest.mark.parametrize(
    ("to", "switch"), [("verl", "val_before_train=False"), ("easyr1", "val_before_train: false"), ("trl", "")]
)
def test_without_a_validation_split_the_test_split_stays_out(to, switch, tmp_path):
    settings = mx.PlanningSettings(tier="easy", num_train=3, num_validation=0, num_test=9)
    config = mx.convert(mx.export(settings, tmp_path, workers=1), to, tmp_path).config
    assert ("train.parquet" in config, "test.parquet" in config, "eval_dataset" in config) == (
        True,
        False,
        False,
    )
    assert switch in config
    assert to == "trl" or re.search(r"(train|rollout)_batch_size(=|: )2\b", config)


@pytest.mark.parametrize("to", TRAINERS)
@pytest.mark.parametrize("name", ["probe", "exits-nearest"])
def test_a_dataset_without_a_train_split_is_for_evaluation(name, to, tmp_path):
    result = run(FIXTURES / "format-2" / name, "--to", to, "--output-dir", tmp_path)
    assert (result.exit_code, set(contents(tmp_path))) == (0, {"test.parquet"})
    assert re.fullmatch(r"# .* is for evaluation.*\n", result.stdout)
    assert "these lines" not in result.stderr


@pytest.mark.parametrize(
    ("flags", "words", "write"),
    [
        (["--point-scale", "0-1000"], "to 1000 at", lambda x, y: [round(1000 * x), round(1000 * y)]),
        (["--point-scale", "0-1", "--point-order", "yx"], "[y, x]", lambda x, y: [y, x]),
        (["--point-scale", "1148x840"], "1148 x 840 picture", lambda x, y: [1148 * x, 840 * y]),
    ],
)
def test_a_point_convention_changes_the_prompt_and_the_reward(flags, words, write, tmp_path):
    assert run(EXITS, "--to", "trl", "--output-dir", tmp_path, *flags).exit_code == 0
    text, truth = text_and_truth(parquet.read_table(tmp_path / "test.parquet").to_pylist()[0], "trl")
    assert words in text
    row = mx.open_dataset(EXITS).splits["test"][0]
    for label, (x, y) in row.exit_points.items():
        reply = json.dumps({"annotation": write(x / row.size[0], y / row.size[1]), "answer": row.answer})
        assert rewards.verl_reward("", reply, truth) == pytest.approx(
            1 if label == row.answer else 0.5, abs=0.01
        )


def test_another_prompt_variant_changes_the_prompt_and_the_reward(tmp_path):
    assert (
        run(EXITS, "--to", "trl", "--output-dir", tmp_path, "--prompt-variant", "answer_only").exit_code == 0
    )
    text, truth = text_and_truth(parquet.read_table(tmp_path / "test.parquet").to_pylist()[0], "trl")
    assert "annotation" not in text
    assert rewards.verl_reward("", mx.open_dataset(EXITS).splits["test"][0].answer, truth) == 1


def test_overwrite_replaces_every_split_and_keeps_other_files(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    mx.convert(EXITS, "verl", tmp_path)
    before = contents(tmp_path)
    arguments = FIXTURES / "format-2/exits-nearest", "--to", "trl", "--output-dir", tmp_path
    assert "already holds train.parquet. Choose another folder, or use --overwrite" in run(*arguments).stderr
    assert contents(tmp_path) == before
    assert run(*arguments, "--overwrite").exit_code == 0
    assert set(contents(tmp_path)) == {"README.md", "test.parquet"}


def test_a_damaged_picture_is_named_and_leaves_the_old_files(tmp_path):
    source, output = shutil.copytree(EXITS, tmp_path / "source"), tmp_path / "output"
    mx.convert(source, "verl", output)
    before = contents(output)
    (source / "test/test-000000.png").write_bytes(b"not a picture")
    with pytest.raises(mx.MazeExplorerError, match=r"test-000000\.png: the picture is damaged"):
        mx.convert(source, "trl", output, overwrite=True)
    assert contents(output) == before
    assert len(list(output.iterdir())) == len(before)


def test_a_cancelled_conversion_leaves_nothing(tmp_path):
    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mx.convert(EXITS, "verl", tmp_path / "new", progress=cancel)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("dataset", "to", "options", "message"),
    [
        (EXITS, "openrlhf", {}, "to: use one of verl, easyr1, trl"),
        (mx.ExitSettings(), "trl", {}, "dataset: use an exported dataset"),
        (PLANNING, "trl", {"prompt_variant": "answer_only"}, "applies to exits datasets only"),
        (PLANNING, "trl", {"point_order": "yx"}, "point_order: does not apply to planning"),
        (EXITS, "trl", {"point_scale": "1000"}, "point_scale: use one of"),
        (
            EXITS,
            "trl",
            {"point_scale": "0-1", "prompt_variant": "answer_only"},
            "point_scale: .* asks for no point",
        ),
    ],
)
def test_bad_arguments(dataset, to, options, message, tmp_path):
    with pytest.raises(mx.MazeExplorerError, match=message):
        mx.convert(dataset, to, tmp_path / "new", **options)
    assert not list(tmp_path.iterdir())


def test_without_pyarrow_the_install_command_is_given(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    result = run(EXITS, "--to", "trl", "--output-dir", tmp_path)
    assert result.exit_code == 1
    assert '-m pip install "pyarrow' in result.stderr
