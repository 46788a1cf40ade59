"""xlm-core runs the experiments that `xlm-configs` writes, and their logs open here."""

import importlib
import json
import re
import shlex
import shutil
from pathlib import Path

import hydra
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import maze_explorer as mx
from maze_explorer.drawing.palette import LIGHT
from maze_explorer.tasks import TASKS
from tests.xlm_core.project import (
    FOLDER,
    SMALL,
    cells,
    column,
    compose,
    data_module,
    export,
    run_xlm,
    write_configs,
)

pytestmark = [
    pytest.mark.filterwarnings("ignore", "error:MazeSuccess"),
    pytest.mark.usefixtures("in_a_project"),
]

DOCS = Path(__file__).parents[2] / "docs"
PAGES = (DOCS / "train.md").read_text() + (DOCS / "reference" / "trainers.md").read_text()
ANCHORED = [*SMALL, "experiment=mx_ilm_anchored", "mx_dataset=braided_easy"]
BOS = 4


def page_command(word):
    """The arguments of the `xlm` command in the docs that has this word."""
    commands = re.findall(r"^xlm (.*)", PAGES.replace("\\\n", ""), re.MULTILINE)
    return shlex.split(next(command for command in commands if word in command))


def log_of(job, stage):
    return max(Path().glob(f"logs/{job}/runs/*/predictions/{stage}/prediction/*.jsonl"))


def assert_replays(run, log):
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert run.table["frames"].tolist() == [len(line["history"]) for line in lines]
    longest = int(run.table["frames"].argmax())
    assert len(lines[longest]["history"]) > 1
    assert TASKS["planning"].illustrate(run[longest], LIGHT).replay() is not None


@pytest.mark.parametrize("model", ["arlm", "ilm", "ilm_anchored", "flexmdm"])
def test_an_experiment_trains_and_logs_the_success_rate_that_we_score(model):
    # So small a maze that a few steps teach some of it: a rate of zero would agree with a broken metric.
    sizes = {"num_train": 400, "num_validation": 30, "num_test": 30}
    settings = mx.PlanningSettings(family="braided", tier="easy", maze_size=3, max_path_length=15, **sizes)
    mx.export(settings, FOLDER, workers=1)
    write_configs("--local", "maze_data")
    run_xlm(
        *("--config-dir", "configs", *SMALL, f"experiment=mx_{model}", "mx_dataset=braided_easy"),
        *("model.num_layers=2", "model.d_model=64", "model.nhead=1", "trainer_strategy=cpu"),
        *("per_device_batch_size=100", "optimizer.lr=0.005", "lr_scheduler.num_warmup_steps=5"),
        *("trainer.max_steps=240", "+trainer.check_val_every_n_epoch=60", "trainer.num_sanity_val_steps=0"),
    )
    events = EventAccumulator("logs/maze/tensorboard/version_0").Reload()
    assert not list(Path("logs").rglob("results_*"))
    solved = 0
    for stage, split in [("val", "validation"), ("test", "test")]:
        run = mx.score(log_of("maze", stage), FOLDER, split)
        assert [list(case.verdict.subgoals) for case in run] == column("subgoals", split)
        assert events.Scalars(f"{stage}/prediction/maze_success")[-1].value == pytest.approx(
            run.solved.mean()
        )
        solved += run.solved.sum()
        if model != "arlm":
            assert_replays(run, log_of("maze", stage))
    # FlexMDM solves nothing this soon.
    assert solved or model == "flexmdm"


def test_the_experiments_decode_greedily_on_the_same_rows():
    export()
    write_configs("--local", "maze_data")
    validated = []
    for model in ("arlm", "ilm", "ilm_anchored", "flexmdm"):
        config = compose(*ANCHORED, f"experiment=mx_{model}")
        predictor = config.predictor
        if model == "flexmdm":
            assert (predictor.top_k, predictor.top_p) == (1, None)
        else:
            assert (predictor.sampling_method, predictor.top, predictor.get("second_top", 1)) == (
                "sample_top_k",
                1,
                1,
            )
        loader = data_module(config).val_dataloader()[1]
        validated.append((config.trainer.limit_val_batches, loader.batch_size, cells(loader, "target_ids")))
    assert validated == [(8, 4, column("path", "validation"))] * 4


def test_the_pages_trial_runs_and_its_checkpoint_is_tested_on_a_probe():
    mx.export(
        mx.PlanningSettings(family="braided", tier="easy", num_train=200, num_validation=9, num_test=9),
        FOLDER,
        overwrite=True,
    )
    write_configs("--local", "maze_data")
    run_xlm(*page_command("job_name=trial"), *SMALL[1:])
    run = mx.score(log_of("trial", "test"), FOLDER)
    assert_replays(run, log_of("trial", "test"))
    for case in run:
        path, subgoals = list(case.verdict.cells), list(case.verdict.subgoals)
        assert (path[0], path[-1]) == (subgoals[0], subgoals[-1])

    probe = mx.probe(FOLDER, "more-subgoals", "maze_data/more", num_rows=6)
    write_configs("--local", "maze_data/more", folder="probe-configs")
    run_xlm(*page_command("job_type=eval"), *SMALL[1:])
    run = mx.score(log_of("probe", "test"), probe)
    assert [case.verdict.subgoals for case in run] == [row.subgoals for row in probe.splits["test"]]
    assert_replays(run, log_of("probe", "test"))
    write_configs("--local", "maze_data/more")
    with pytest.raises(mx.MazeExplorerError, match=r"train\.jsonl: missing or empty.*A probe has only"):
        data_module(compose(*ANCHORED, "mx_dataset=braided_easy_more_subgoals"))


def test_anchored_training_keeps_the_subgoals_and_asks_for_the_rest_between_them():
    export()
    write_configs("--local", "maze_data")
    loader = data_module(compose(*ANCHORED)).train_dataloader()
    rows, shares = list(loader.dataset), set()
    for _ in range(10):
        batch = loader.collate_fn(rows)
        for row, ids, target in zip(
            rows, batch["input_ids"].tolist(), batch["target_ids"].to_dense(), strict=True
        ):
            start = ids.index(BOS) + 1
            kept = [token for token in ids[start:] if token]
            # Each kept cell stands where the numbers of cells dropped before it say.
            places = [int(target[: start + number].sum()) + number for number in range(len(kept))]
            assert [row["input_ids"][place] for place in places] == kept
            assert set(row["anchor_pos"]) <= set(places)
            assert len(kept) + target.sum() == len(row["input_ids"])
            shares.add(len(kept) / len(row["input_ids"]))
    assert min(shares) < 0.3 < 0.9 < max(shares)


@pytest.mark.parametrize("model", ["ilm", "ilm_anchored"])
def test_a_prediction_may_grow_only_where_its_path_is(model):
    export()
    write_configs("--local", "maze_data")
    batches = list(data_module(compose(*ANCHORED, f"experiment=mx_{model}")).test_dataloader()[1])
    is_anchored = model == "ilm_anchored"
    assert cells(batches, "input_ids") == [each * (1 + is_anchored) for each in column("subgoals")]
    rows = [pair for batch in batches for pair in zip(batch["input_ids"], batch["constraint"], strict=True)]
    open_after = [ids[~closed].tolist() for ids, closed in rows]
    assert open_after == [
        [cell + 7 for cell in each[:-1]] if is_anchored else [BOS] for each in column("subgoals")
    ]


def test_a_hub_dataset_gives_its_newest_rows_and_maze():
    write_configs("--hub", "ada")
    for seed in (1, 2):
        export(seed=seed)
        mx.push(FOLDER, "ada/maze-braided-easy", overwrite=True)
        config = compose(*ANCHORED)
        assert cells(data_module(config).test_dataloader()[1], "target_ids") == column("path")
        metric = hydra.utils.instantiate(config.reported_metrics.test.prediction.maze_success).metric
        path, subgoals = ([cell + 7 for cell in column(key)[0]] for key in ("path", "subgoals"))
        assert metric(path, subgoals) == 1


def test_sizes_that_are_too_small_are_named():
    export()
    write_configs("--local", "maze_data")
    for size, message in [
        ("max_subgoals", "max_subgoals: is 2"),
        ("max_path_length", "2 cannot hold a path"),
    ]:
        with pytest.raises(ValueError, match=message):
            data_module(compose(*ANCHORED, f"mx_dataset.{size}=2"))


def test_a_maze_task_of_xlm_cores_own_does_not_reach_the_experiments(monkeypatch):
    export()
    write_configs("--local", "maze_data")
    command = importlib.import_module("xlm.commands.lightning_main")
    later = shutil.copytree(command._HYDRA_PARAMS["config_path"], Path("later").absolute())
    monkeypatch.setitem(command._HYDRA_PARAMS, "config_path", str(later))
    for ours in [*Path("configs").glob("datasets/maze*"), Path("configs/metrics/maze_success.yaml")]:
        (later / ours.relative_to("configs")).write_text("theirs: true\n")
    assert compose("+datasets@own=maze_braided_easy_train").own.theirs
    assert "theirs" not in str(compose(*ANCHORED))
    assert cells(data_module(compose(*ANCHORED)).test_dataloader()[1], "target_ids") == column("path")
