"""What stands beside a success rate wherever it is shown: the stricter rates, and the rows that it lacks."""

import csv
import io

import pytest

import maze_explorer as mx
from maze_explorer.reports.charts import side_curves, success_curves
from maze_explorer.reports.text import report_text, runs_text


def right(rows, indexes):
    return [{"index": index, "prediction": rows[index].path} for index in indexes]


def everywhere(runs, folder):
    """The first run's headline, and each table."""
    report = mx.report(runs, output=folder / "report.html").read_text()
    return [report_text(runs[0]), runs_text(runs), runs.by_dataset(), runs.by_dataset("latex"), report]


def test_scattered_answers_give_the_rate_with_the_rest_as_failures(dataset, rows, tmp_path):
    runs = mx.score_runs({"few": right(rows, range(0, 300, 10))}, dataset)
    (run,) = runs
    assert (run.success_rate, run.figures["coverage"], runs.summary["coverage"][0]) == (1, 0.1, 0.1)
    (warning,) = run.warnings
    assert "With the missing rows as failures, the rate is 10.0%" in warning
    assert all("30 of 300 rows answered" in text for text in (repr(run), *everywhere(runs, tmp_path)))


def test_missing_rows_count_as_often_as_the_others_were_sampled(dataset, rows):
    run = mx.score(right(rows, [index for index in range(0, 300, 10) for _ in range(4)]), dataset)
    assert "the rate is 10.0%" in run.warnings[0]


def test_the_first_rows_are_counted_but_not_doubted(dataset, rows):
    run = mx.score(right(rows, reversed(range(30))), dataset)
    assert run.warnings == ()
    assert "30 of 300 rows answered" in report_text(run)
    whole = mx.score(right(rows, range(300)), dataset)
    assert whole.figures["coverage"] == 1
    assert "rows answered" not in report_text(whole)


def test_exit_replies_have_a_coverage_too():
    settings = mx.ExitSettings(num_test=4)
    last = list(mx.examples(settings, "test"))[-1]
    run = mx.score([{"instance_id": last.instance_id, "response": last.answer}], settings)
    assert run.figures["coverage"] == 0.25
    assert any("the rate is 25.0%" in each for each in run.warnings)


def test_runs_of_different_coverage_are_marked(dataset, rows):
    sizes = {"all": 300, "half": 150, "few": 30}
    outputs = {
        f"{name} step {step}": right(rows, range(size)) for name, size in sizes.items() for step in (1, 2)
    }
    runs = mx.score_runs(outputs, dataset)
    table = runs.by_dataset().replace("\\", "").splitlines()
    assert [("[1]" in line, "[2]" in line) for line in table[2:5]] == [(0, 0), (1, 0), (0, 1)]
    assert {"[1] 30 of 300 rows answered.", "[2] 150 of 300 rows answered."} < set(table)
    lines = csv.DictReader(io.StringIO(runs.by_dataset("csv")))
    assert [line["demo_training coverage"] for line in lines] == ["1.0", "0.1", "0.5"]
    assert {
        curve.label: curve.points[0].has_warning for curve in success_curves(runs.series, runs.series)
    } == {
        "all": False,
        "few (30 of 300 rows answered)": True,
        "half (150 of 300 rows answered)": True,
    }


@pytest.mark.slow
def test_the_optimal_rate_stands_beside_the_success_rate(training, tmp_path):
    last = mx.score_runs([training["ilm step 7200"]])
    assert all("Optimal" in text and "48.0" in text for text in everywhere(last, tmp_path))
    assert last.summary["optimal"][0] == 0.48
    curves = {curve.label: curve for curve in side_curves(training.series, training.series)}
    assert curves["ilm, optimal"].points[-1].share == 0.48
    assert "ilm, optimal" in mx.report(training, output=tmp_path / "report.html").read_text()


def test_so_does_the_rate_on_rows_that_no_training_path_holds(tmp_path):
    settings = mx.PlanningSettings(
        family="braided", tier="easy", num_train=300, num_validation=0, num_test=100
    )
    dataset = mx.export(settings, tmp_path / "data", workers=1)
    paths = [row.path for row in dataset.splits["train"]]

    def is_held(row):
        return any(all(cell in rest for cell in row.subgoals) for rest in map(iter, paths))

    rows = list(dataset.splits["test"])
    novel = [row for row in rows if not is_held(row)]
    runs = mx.score_runs(
        {"copier": [row.path[:-1] if row in novel[3:] else row.path for row in rows]}, dataset
    )
    assert 3 < len(novel) < 100
    assert runs[0].figures["not_in_train"] == pytest.approx(3 / len(novel))
    share = f"{300 / len(novel):.1f}"
    assert all("On no training path" in text and share in text for text in everywhere(runs, tmp_path))
