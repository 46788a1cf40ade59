"""Many runs: their tables, their comparison, and each row's course."""

import csv
import io
import json
import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.planning.demo import TRAINING
from maze_explorer.runs.comparison import differences_by, paired_difference
from maze_explorer.runs.series import Progression
from maze_explorer.runs.statistics.intervals import clustered_interval, difference_interval
from tests.made_logs import arlm_line, write_log

SOLVED = {
    "arlm": {100: 14, 200: 42, 500: 47, 1000: 123, 2000: 137},
    "ilm": {400: 11, 1200: 49, 2400: 91, 4000: 140, 7200: 164},
}
FLAT = [(model, step, solved) for model, steps in SOLVED.items() for step, solved in steps.items()]


def score(*arguments):
    return CliRunner().invoke(main, ["score", *map(str, arguments), "--dataset", str(TRAINING)])


def answers(rows, solved):
    return [
        {"subgoals": row.subgoals, "prediction": row.path[: None if good else 1]}
        for row, good in zip(rows, solved, strict=False)
    ]


@pytest.mark.slow
def test_a_folder_gives_runs_by_model_and_step(training):
    assert [(run.model, run.step, run.successes) for run in training] == FLAT
    assert training["ilm step 1200"].previous is training["ilm step 400"]
    assert training.table.groupby(["model", "step"])["success"].sum().tolist() == [each[2] for each in FLAT]
    assert training.summary[["model", "step", "successes"]].values.tolist() == [*map(list, FLAT)]


@pytest.mark.slow
def test_the_command_gives_each_runs_own_report():
    reports = json.loads(score(TRAINING, "--json").stdout)["runs"]
    assert [(each["model"], each["step"], each["successes"]) for each in reports] == FLAT
    alone = json.loads(score(reports[0]["file"], "--json").stdout)
    assert "runs" not in alone
    assert set(reports[0]["notes"]) <= set(alone.pop("notes"))
    assert {key: reports[0][key] for key in alone} == alone | {"name": "arlm step 100"}
    lines = [" ".join(line.split()) for line in score(TRAINING / "ilm").stdout.splitlines()]
    assert lines[2].startswith("ilm 1200 300 49 16.3%")
    assert lines[2].endswith(" 46 8")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["all.jsonl", "all.csv"])
def test_verdicts_go_into_one_file(tmp_path, rows, name):
    own = write_log(tmp_path / "own.jsonl", [each | {"model": "mine"} for each in answers(rows, [True])])
    assert score(own, TRAINING / "ilm" / "step-7200.jsonl.gz", "--verdicts", tmp_path / name).exit_code == 0
    table = (
        pd.read_csv(tmp_path / name) if name.endswith("csv") else pd.read_json(tmp_path / name, lines=True)
    )
    assert list(table)[:2] == ["model", "step"]
    assert sorted(table.groupby("model")["success"].sum()) == [1, 164]
    assert table["own_model"].dropna().tolist() == ["mine"]
    assert table["first_valid_frame"].count() == 179


@pytest.mark.slow
def test_a_dict_names_files_folders_and_outputs(dataset, rows, training):
    given = {
        "folder": TRAINING / "arlm",
        "file": str(TRAINING / "ilm" / "step-400.jsonl.gz"),
        "texts": [" ".join(map(str, row.path)) for row in rows],
        "scored": training[-1],
    }
    runs = mx.score_runs(given, dataset)
    names = ["file", *(f"folder step {step}" for step in SOLVED["arlm"]), "scored", "texts"]
    assert [(run.name, run.successes) for run in runs] == [
        *zip(names, [11, *SOLVED["arlm"].values(), 164, 300], strict=True)
    ]
    assert len(mx.score_runs((TRAINING / "ilm").glob("*.gz"), dataset)) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([], TRAINING), "at least one"), (([[1, 2]], TRAINING), "by its name"), ((TRAINING,), "dataset: give")],
)
def test_what_cannot_be_runs_is_refused(arguments, message):
    with pytest.raises(mx.MazeExplorerError, match=message):
        mx.score_runs(*arguments)


def test_models_by_datasets_keep_names_as_text(rows, dataset):
    hard = mx.PlanningSettings(num_test=4)
    name = "=a_b|c&d"
    scored = [
        mx.score(answers(rows, [True, False] * 150), dataset, name=name),
        mx.score([row.path for row in mx.examples(hard, "test")], hard, name=name),
        mx.score(answers(rows, [False] * 300), dataset, name="plain"),
    ]
    runs, (low, high) = mx.score_runs(scored), scored[0].interval
    first, second = csv.DictReader(io.StringIO(runs.by_dataset("csv")))
    assert (first["model"], first["demo_training"], first["perfect-hard"]) == (f"'{name}", "0.5", "1.0")
    assert (float(first["demo_training low"]), second["perfect-hard"]) == (low, "")
    cell, optimal = f"50.0 ({100 * low:.1f} to {100 * high:.1f})", f"{100 * scored[0].figures['optimal']:.1f}"
    assert runs.by_dataset().splitlines()[2].startswith(rf"| =a\_b\|c\&d | {cell} | {optimal} | 100.0 (")
    assert rf"=a\_b\textbar{{}}c\&d & {cell} & {optimal} & 100.0 (" in runs.by_dataset("latex")
    with pytest.raises(mx.MazeExplorerError, match="give each its model's name"):
        mx.score_runs([scored[2], scored[2]]).by_dataset()


def test_a_warning_follows_its_score_into_the_table(rows, dataset):
    runs = mx.score_runs({"short": [row.path for row in rows[:5]]}, dataset)
    assert runs[0].warnings
    assert all("comes with a warning" in runs.by_dataset(form) for form in ("markdown", "latex"))


@pytest.mark.parametrize("samples", [2, 5, 8])
def test_pass_at_k_is_the_mean_over_all_subsets(samples, dataset, rows):
    chance = random.Random(samples)
    outcomes = [[chance.random() < 0.3 for _ in range(samples)] for _ in rows[:40]]
    lines = [each for row, own in zip(rows, outcomes, strict=False) for each in answers([row] * samples, own)]
    expected = {
        k: np.mean([[any(subset) for subset in combinations(own, k)] for own in outcomes])
        for k in sorted({k for k in (1, 2, 4, 8) if k <= samples} | {samples})
    }
    assert mx.score(lines, dataset).pass_at_k == pytest.approx(expected)
    assert mx.score([*lines[::samples], lines[0]], dataset).pass_at_k == {}


@pytest.mark.slow
def test_pass_at_k_is_in_the_json_for_exits_too(tmp_path):
    dataset = mx.export(mx.ExitSettings(num_train=0, num_validation=0, num_test=3), tmp_path / "data")
    lines = [
        {"instance_id": each.instance_id, "responses": [each.answer, "none"]}
        for each in dataset.splits["test"]
    ]
    arguments = ["score", write_log(tmp_path / "r.jsonl", lines), "--dataset", dataset.folder, "--json"]
    assert json.loads(CliRunner().invoke(main, [*map(str, arguments)]).stdout)["pass_at_k"] == {
        "1": 0.5,
        "2": 1,
    }


def test_the_paired_interval_equals_a_plain_bootstrap_over_end_pairs(training, rows):
    before, after = training["arlm step 2000"], training["ilm step 7200"]
    pairs = pd.factorize(pd.Series([frozenset((row.path[0], row.path[-1])) for row in rows]))[0]
    gains = np.bincount(pairs, after.table["success"].astype(int) - before.table["success"])
    plain = stats.bootstrap(
        (gains, np.bincount(pairs)), lambda a, b: a.sum() / b.sum(), paired=True, method="percentile", rng=1
    )
    difference = paired_difference(before, after)
    assert (difference.value, *difference.interval) == pytest.approx(
        (0.09, *plain.confidence_interval), abs=0.01
    )
    by_detour = differences_by(before, after, "forced_detour")
    assert {label: (each.rows, each.after, each.before) for label, each in by_detour.items()} == {
        "no": (132, 94, 110),
        "yes": (168, 70, 27),
    }


def test_few_or_equal_clusters_give_no_false_certainty():
    low, high = difference_interval(np.array([1, 1, 0, 1, 1, 1, 0, 1]), np.repeat([0, 1], [3, 5]))
    assert low < 0 < 0.75 < high
    assert difference_interval(np.repeat([1, 0], [4, 36]), np.arange(40))[0] < 0
    low, high = difference_interval(np.zeros(100, int), np.arange(100))
    assert low < -0.03 and high > 0.03
    low, high = clustered_interval(pd.Series([True, False] * 20 + [True]), pd.Series([0] * 20 + [1] * 21))
    assert high - low > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("pairs", [12, 20, 44])
def test_equal_models_seldom_seem_to_differ(pairs):
    chance, clusters = np.random.default_rng(pairs), np.repeat(np.arange(pairs), 6)
    outcomes = (
        chance.random((2, len(clusters))) < chance.random((2, pairs))[:, clusters] for _ in range(300)
    )
    intervals = [difference_interval(after.astype(int) - before, clusters) for before, after in outcomes]
    assert sum(low > 0 or high < 0 for low, high in intervals) <= 21


def test_a_model_has_one_row_whatever_its_last_steps(training):
    settings = mx.PlanningSettings(num_test=4)
    other = mx.score([row.path for row in mx.examples(settings, "test")], settings, name="ilm step 9")
    assert mx.score_runs([training, other]).by_dataset().splitlines()[3].startswith("| ilm | 7200 / 9 | 54.7")


def test_runs_with_no_row_in_common_have_no_difference(dataset, rows):
    one, other = (mx.score(answers(part, [True] * 5), dataset) for part in (rows, rows[5:]))
    assert paired_difference(one, other) is None


def test_each_row_has_one_course_whatever_the_order_of_the_logs(tmp_path, dataset, rows):
    courses = {
        "never solved": [0, 0, 0],
        "always solved": [1, 1, None],
        "learnt": [1, 0, 1],
        "forgotten": [0, 1, 0],
    }
    for step in range(3):
        outcomes = [(row, own[step]) for row, own in zip(rows, courses.values(), strict=False)]
        lines = [
            arlm_line(row.path[: None if good else 1], row.subgoals)
            for row, good in outcomes
            if good is not None
        ]
        write_log(tmp_path / f"step={step}.jsonl", lines[:: -1 if step else 1])
    runs = mx.score_runs(tmp_path, dataset)
    assert Progression.of(runs[0], runs).courses().tolist() == list(courses)
