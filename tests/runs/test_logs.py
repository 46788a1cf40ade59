"""Finding the logs in a folder, and what their paths say."""

import gzip
import json
import shutil

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.evaluate.many_runs import search
from maze_explorer.runs.logs import search as logs
from tests.made_logs import arlm_line, write_log


def named(folder, *names):
    for name in names:
        write_log(folder / name, [[1, 2, 3, 4, 5, 6]])
    return [(log.model, log.step, log.split) for log in search([folder]).logs]


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("predictions/test/prediction/epoch=3_step=1274.jsonl", 1274),
        ("checkpoint-500/generated_predictions.jsonl", 500),
        ("global_step_40/outputs.jsonl", 40),
        ("40.jsonl", 40),
        ("step_0012k.jsonl.gz", 12_000),
        ("preds_2000steps.jsonl", 2000),
        ("epoch_7.jsonl", 7),
        ("epoch=0_step=0.jsonl", 0),
        ("checkpoint-9/samples_maze_2026-01-02T03-04-05.678.jsonl", 9),
        ("step_1.5k.jsonl", 1500),
        ("checkpoint-500/preds_steps_16.jsonl", 500),
        ("ilm_10k_steps/epoch_2.jsonl", 2),
        ("epoch_0.5.jsonl", None),
        ("top5.jsonl", None),
        ("footstep3.jsonl", None),
    ],
)
def test_the_step_is_read_from_the_path(tmp_path, name, step):
    assert [found[1] for found in named(tmp_path / "step1" / "project" / "run", name)] == [step]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["m/step=1000.jsonl", "m/step=200.jsonl"], [("m", 200, None), ("m", 1000, None)]),
        (["a/x/checkpoint-1/pred.jsonl", "b/x/checkpoint-1/pred.jsonl"], [("a", 1, None), ("b", 1, None)]),
        (["ilm_step5.jsonl", "arlm_step5.jsonl"], [("arlm", 5, None), ("ilm", 5, None)]),
        (["a/s1/1.jsonl", "a/s2/1.jsonl", "b/s1/1.jsonl"], [(m, 1, None) for m in ("a/s1", "a/s2", "b/s1")]),
        (
            ["m/predictions/val/p/step=1.jsonl", "m/predictions/test/p/step=1.jsonl"],
            [("p", 1, "test"), ("p", 1, "validation")],
        ),
        (
            [f"warmup_steps={n}/step=1.jsonl" for n in (500, 60)],
            [(f"warmup_steps={n}", 1, None) for n in (60, 500)],
        ),
        ([f"m/epoch={n}-step={n}-val_loss=0.{n}.jsonl" for n in (1, 2)], [("m", 1, None), ("m", 2, None)]),
        (["test/m/step=1.jsonl"], [("m", 1, None)]),
        (["m/val_predictions.jsonl"], [("val_predictions", None, "validation")]),
        (["config_b_step_100.jsonl"], [("config_b", 100, None)]),
        (["train/m/step=1.jsonl"], [("m", 1, None)]),
    ],
)
def test_the_model_is_what_tells_the_series_apart(tmp_path, names, expected):
    assert named(tmp_path, *names) == expected


def test_a_run_of_xlm_core_is_named_after_its_job_unless_only_the_time_differs(tmp_path):
    times = ["2026-01-01_16-46-40", "2026-01-02_09-00-00"]
    folders = [tmp_path / "job" / "runs" / time / "predictions" for time in times]
    for folder in folders:
        assert named(folder, "test/prediction/step=1.jsonl") == [("job", 1, "test")]
    assert [log.model for log in search(folders).logs] == times


def test_names_never_repeat(tmp_path):
    named(tmp_path, "m/epoch=0_step=5.jsonl", "m/epoch=1_step=5.jsonl", "m/pred.jsonl", "m/output.jsonl")
    assert len({log.name for log in search([tmp_path, tmp_path / "m" / "pred.jsonl"]).logs}) == 4


@pytest.mark.slow
def test_other_files_are_passed_over(tmp_path):
    sizes = {"num_train": 1, "num_validation": 1, "num_test": 2}
    rows = mx.export(mx.PlanningSettings(tier="easy", **sizes), tmp_path / "planning").splits["test"]
    mx.export(mx.ExitSettings(**sizes), tmp_path / "exits")
    others = {
        "m/step=1.verdicts.json": "[true, false]",
        "m/checkpoint-1/config.json": '{"layers": [1, 2, 3, 4, 5, 6]}',
        "m/checkpoint-1/trainer_state.json": "{}",
        "m/checkpoint-1/vocab.json": '{"[BOS]": 4}',
        "m/checkpoint-1/predict_results.json": '{"predict_runtime": 3.5}',
        "m/checkpoint-1/model.safetensors": "",
        "m/metrics.csv": "1,2,3,4,5,6,7\n",
        "m/notes.txt": "Tried a higher rate.\nIt diverged.\n",
        "m/.hydra/step=1.jsonl": "[1, 2]",
        "m/wandb/run/files/history.jsonl": '{"loss": 1}',
    }
    for name, text in others.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    log = write_log(tmp_path / "m" / "oddly_named.json", [row.path for row in rows[:5]])
    for name in ("out.jsonl", "out.csv"):
        arguments = ["score", log, "--dataset", tmp_path / "planning", "--verdicts", tmp_path / name]
        result = CliRunner().invoke(main, [*map(str, arguments), "--values", "cells"])
        assert result.exit_code == 0, result.output
    found = search([tmp_path])
    assert [each.path for each in found.logs] == [log]
    assert [each.source for each in found.problems] == [str(tmp_path / "m/step=1.verdicts.json")]


def test_xlm_cores_copy_of_a_log_is_no_second_model(tmp_path, rows):
    log = write_log(tmp_path / "epoch=0_step=5.jsonl", [row.path for row in rows[:5]])
    for name in ("results_epoch=0_step=5.json", "results_epoch=1_step=9.json"):
        (tmp_path / name).write_text('{"aggregated_metrics": {}, "predictions": [{"text": "1 2 [BOS] 1 2"}]}')
    assert {each.path.name for each in search([tmp_path]).logs} == {log.name, "results_epoch=1_step=9.json"}


@pytest.mark.slow
def test_a_damaged_log_is_named_and_the_rest_go_on(tmp_path, dataset, rows, caplog):
    lines = [arlm_line(row.path, row.subgoals) for row in rows]
    whole = write_log(tmp_path / "step=1.jsonl", lines).read_bytes()
    (tmp_path / "step=2.jsonl.gz").write_bytes(gzip.compress(whole)[:-99])
    (tmp_path / "step=3.jsonl").touch()
    (tmp_path / "step=4.jsonl").write_text(json.dumps({"loss": 0.5, "rate": 0.1}))
    (tmp_path / "step=5.jsonl").write_bytes(whole[:-99])
    runs = mx.score_runs(tmp_path, dataset)
    assert [(run.step, run.successes, len(run)) for run in runs] == [(1, 300, 300), (5, 299, 299)]
    assert [problem.split(":")[0] for problem in runs.problems] == [
        str(tmp_path / name) for name in ("step=2.jsonl.gz", "step=3.jsonl", "step=4.jsonl")
    ]
    assert "step=2.jsonl.gz: the gzip data is damaged" in caplog.text
    printed = CliRunner().invoke(main, ["score", str(tmp_path), "--dataset", str(dataset.folder)])
    assert "step 5: Line 300 is only half written" in printed.stdout
    assert printed.stderr.count("Not scored: ") == 3


def test_a_log_that_is_cut_at_a_line_end_is_warned_of(tmp_path, dataset, rows):
    for step, count in ((1, 300), (2, 24)):
        write_log(
            tmp_path / f"step={step}.jsonl", (arlm_line(row.path, row.subgoals) for row in rows[:count])
        )
    runs = mx.score_runs(tmp_path, dataset)
    assert [len(run.warnings) for run in mx.score_runs(runs)] == [0, 1]
    assert runs[1].warnings[0].startswith("This checkpoint answers 24 rows, and others of its model 300.")
    assert "comes with a warning" in runs.by_dataset()


def test_models_of_one_name_in_two_folders_are_told_apart(tmp_path, dataset, rows):
    for name in ("a/m/step=1", "a/m/step=2", "b/m/step=1", "b/m/pred"):
        write_log(tmp_path / f"{name}.jsonl", [arlm_line(rows[0].path, rows[0].subgoals)])
    runs = mx.score_runs([mx.score_runs(tmp_path / name / "m", dataset) for name in "ab"])
    assert (runs.series[0].title, len(runs.series[0].runs)) == ("a/m", 2)


def test_a_folder_without_logs_says_so(tmp_path, dataset):
    with pytest.raises(mx.MazeExplorerError, match="holds no logs"):
        mx.score_runs(tmp_path, dataset)
    with pytest.raises(mx.MazeExplorerError, match="use score_runs"):
        mx.score(tmp_path, dataset)


def test_validation_and_test_are_scored_on_their_own_splits(tmp_path):
    settings = mx.PlanningSettings(tier="easy", num_train=0, num_validation=20, num_test=30)
    for folder, split in (("val", "validation"), ("test", "test")):
        for step in (1, 2):
            paths = [row.path for row in mx.examples(settings, split)]
            write_log(tmp_path / "m" / "predictions" / folder / f"step={step}.jsonl", paths)
    runs = mx.score_runs(tmp_path, settings)
    assert [(run.model, run.split, run.successes) for run in runs] == [
        *[("m", "test", 30)] * 2,
        *[("m", "validation", 20)] * 2,
    ]
    assert [run.previous and run.previous.split for run in runs] == [None, "test", None, "validation"]


def test_links_are_followed_once_and_never_out_of_bounds(tmp_path):
    root = tmp_path.resolve() / "root"
    named(root, "m/checkpoint-1/pred.jsonl")
    named(tmp_path, "away/step=2.jsonl")
    (root / "m" / "best").symlink_to(root / "m" / "checkpoint-1")
    (root / "m" / "loop").symlink_to(root)
    (root / "away").symlink_to(tmp_path / "away")
    (root / "step=3.jsonl").symlink_to(tmp_path / "away" / "step=2.jsonl")
    assert sorted(log.step for log in search([root]).logs) == [1, 3]
    bounded = search([root], within=root)
    assert ([log.step for log in bounded.logs], len(bounded.problems)) == ([1], 2)


def test_too_many_logs_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_LOGS", 2)
    named(tmp_path, "1.jsonl", "2.jsonl")
    shutil.copy(tmp_path / "1.jsonl", tmp_path / "3.jsonl")
    with pytest.raises(mx.MazeExplorerError, match="more than the limit of 2 files"):
        search([tmp_path])
