"""From logs of several seeds to a paper's table and figures."""

import csv
import io
import re
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from matplotlib import pyplot
from matplotlib.colors import to_hex

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.drawing.palette import LIGHT
from maze_explorer.reports.charts import baseline_curves, side_curves, success_curves
from maze_explorer.reports.text import report_text
from maze_explorer.runs.logs.names import LogName, model_names
from tests.seeded_logs import ROWS, SOLVED, write_seeded

BEST, LAST = np.array([10, 14, 15]) / ROWS, np.array([19, 14, 3]) / ROWS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_seeded(tmp_path_factory.mktemp("seeds")).folder.parent


@pytest.fixture(scope="module")
def runs(folder):
    return mx.score_runs(folder / "logs", folder / "easy")


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize(
    ("pattern", "seeded"),
    [
        ("{model}/seed={seed}/{split}/step=1", True),
        ("seed_{seed}/{model}/step1_{split}", True),
        ("{model}_seed{seed}/runs/2026-01-0{seed}_10-00-00/predictions/{split}/step=1", True),
        ("{model}/{split}_predictions_seed{seed}_step=1", True),
        ("{model}/data_seed={seed}/{split}/step=1", False),
    ],
)
def test_seeds_and_splits_share_their_models_name(pattern, seeded):
    cases = [(model, seed, split) for model in ("a", "b") for seed in (1, 2) for split in ("val", "test")]
    logs = [
        LogName.of(["work", *pattern.format(model=m, seed=n, split=s).split("/")], 9) for m, n, s in cases
    ]
    names = model_names(logs)
    expected = [(model, seed) if seeded else (f"{model}/data_seed={seed}", None) for model, seed, _ in cases]
    assert [(names[log.series], log.seed) for log in logs] == expected


@pytest.mark.parametrize(
    ("pattern", "models"),
    [
        ("reward_scale={n}/seed={n}", 2),
        ("m_epoch{n}/seed={n}", 2),
        ("iter={n}/seed=1", 2),
        ("reward_scale={n}", 2),
        ("m/data.seed={n}", 2),
        ("m/seed={n},data.seed=7", 1),
        ("ilm_maze_seed{n}", 1),
        ("m/seed_{n}/version_{n}", 1),
        ("m/2026-01-01/1{n}-00-00/seed={n}", 1),
    ],
)
@pytest.mark.parametrize("end", ["predictions/{split}/step={step}", "{split}_step={step}"])
def test_only_seeds_are_merged(pattern, models, end):
    cases = [(n, split, step) for n in (1, 2) for split in ("validation", "test") for step in (1, 2)]
    paths = [f"{pattern}/{end}".format(n=n, split=split, step=step) for n, split, step in cases]
    logs = [LogName.of(["work", *path.split("/")], 9) for path in paths]
    assert [(log.split, log.step) for log in logs] == [case[1:] for case in cases]
    names = model_names(logs)
    assert (len(names), len(set(names.values()))) == (4, models)


@pytest.mark.slow
def test_a_log_that_cannot_be_read_marks_the_table(folder, tmp_path):
    logs = shutil.copytree(folder / "logs" / "ours" / "seed=1", tmp_path / "seed=1")
    (logs / "predictions" / "validation" / "step=200.jsonl").write_text("")
    assert "comes with a warning" in mx.score_runs(logs, folder / "easy").by_dataset(select="best")


@pytest.mark.slow
def test_the_summary_has_seed_and_split(runs):
    found = runs.summary.groupby(["model", "seed", "split"])["successes"].agg(tuple).to_dict()
    assert found == {(*key, split): counts for key, own in SOLVED.items() for split, counts in own.items()}
    assert list(runs.table.columns[:4]) == ["model", "seed", "split", "step"]
    assert runs["ours seed=2 (validation) step 200"].previous.name == "ours seed=2 (validation) step 100"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("select", "rates", "steps"), [("best", BEST, [200, 300, 100]), ("last", LAST, [300] * 3)]
)
def test_results_are_on_test_at_the_step_that_validation_chose(runs, folder, select, rates, steps):
    named = mx.score_runs({"ours": folder / "logs" / "ours"}, folder / "easy")
    for ours in (runs.results(select=select).iloc[1], named.results(select=select).iloc[0]):
        assert (ours["model"], ours["dataset"], ours["seeds"], ours["steps"]) == ("ours", "easy", 3, steps)
        assert (ours["mean"], ours["std"]) == pytest.approx((rates.mean(), rates.std(ddof=1)))


@pytest.mark.slow
def test_every_form_shows_the_same_table(runs, folder, tmp_path):
    common = [str(folder / "logs"), "--dataset", str(folder / "easy")]
    report = mx.report(runs, output=tmp_path / "report.html").read_text()
    for text in (runs.by_dataset(select="best"), CliRunner().invoke(main, ["score", *common]).output, report):
        assert "65.0 ± 13.2" in text and "at the best step on validation" in text
    assert "60.0 ± 40.9" in CliRunner().invoke(main, ["score", *common, "--select", "last"]).output
    latex = runs.by_dataset("latex", select="best")
    assert all(
        each in latex for each in (r"\toprule", r"ours & 3 & 100--300 & 65.0 $\pm$ 13.2", r"base\_line")
    )
    _, ours = csv.DictReader(io.StringIO(runs.by_dataset("csv", select="best")))
    assert float(ours["easy std"]) == pytest.approx(BEST.std(ddof=1))
    assert re.findall(r"<h2>(\S+) seed", report) == ["ours", "base_line"]
    assert runs.results("optimal")["mean"][1] == pytest.approx(BEST.mean())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda seed: shutil.rmtree(seed / "validation"), "ours seed=1 has no validation logs.*Select last"),
        (
            lambda seed: (seed / "test" / "step=200.jsonl").unlink(),
            "has no test log at step 200. Select last",
        ),
        (
            lambda seed: shutil.copy(
                seed / "test" / "step=200.jsonl", seed / "test" / "epoch=1_step=200.jsonl"
            ),
            "have the same model, seed, split and step",
        ),
        (lambda seed: seed.rename(seed.parents[1] / seed.name), "some runs of ours name a seed"),
    ],
)
def test_what_is_missing_or_ambiguous_is_named(folder, tmp_path, change, message):
    logs = shutil.copytree(folder / "logs" / "ours", tmp_path / "ours")
    change(logs / "seed=1" / "predictions")
    with pytest.raises(mx.MazeExplorerError, match=message):
        mx.score_runs(logs, folder / "easy").results()
    printed = CliRunner().invoke(main, ["score", str(logs), "--dataset", str(folder / "easy")])
    assert printed.exit_code == 0 and re.search(f"No table of results: .*{message}", printed.output)


@pytest.mark.slow
def test_forms_of_the_maze_are_not_averaged_as_seeds(folder):
    dataset = mx.open_dataset(folder / "easy")
    paths = [row.path for row in dataset.splits["test"]]
    forms = enumerate(("grid", "picture"))
    runs = mx.score_runs([mx.score(paths, dataset, name=f"m seed={n}", shown_as=form) for n, form in forms])
    with pytest.raises(mx.MazeExplorerError, match="shown the maze as grid and picture"):
        runs.by_dataset()


@pytest.mark.slow
def test_an_unfinished_seed_is_marked(runs, caplog):
    kept = mx.score_runs([run for run in runs if (run.seed, run.step) != (2, 300)])
    assert list(kept.results(select="last")["warnings"]) == [1, 1]
    assert "end at different steps" in caplog.text and "comes with a warning" in kept.by_dataset()
    _, ours = success_curves([each for each in kept.series if each.split == "test"], kept.series)
    assert [each.has_warning for each in ours.points] == [False, False, True]


@pytest.mark.slow
def test_the_curve_is_the_mean_of_the_seeds_with_every_baseline(runs):
    ax = runs.plot_curves(split="validation")
    lines = {line.get_label(): line.get_ydata() for line in ax.get_lines()}
    rates = np.array([SOLVED["ours", seed]["validation"] for seed in (1, 2, 3)]) / ROWS
    assert lines["ours (3 seeds)"] == pytest.approx(rates.mean(axis=0))
    assert (
        len(ax.get_legend().texts) == 2 + len(runs[0].baselines) == 4 == 2 + len(baseline_curves(runs.series))
    )
    own = [each for each in runs.series if each.split == "validation"]
    assert [each.label for each in side_curves(own, runs.series)].count("ours, optimal") == 1
    _, ours = success_curves(own, runs.series)
    assert [each.band[1] - each.share for each in ours.points] == pytest.approx(rates.std(axis=0, ddof=1))


def test_success_against_size(tmp_path):
    settings = mx.PlanningSettings(
        tier="easy", maze_sizes="4,6,10", num_train=0, num_validation=0, num_test=60
    )
    rows, solved = list(mx.examples(settings, "test")), {9: 20, 13: 15, 21: 0}
    run = mx.score(
        [row.path[: None if at // 3 < solved[row.maze.width] else -1] for at, row in enumerate(rows)],
        settings,
    )
    table = run.intervals_by("maze_size")
    assert table[["maze_size", "successes"]].to_numpy().tolist() == [[4, 20], [6, 15], [10, 0]]
    assert (table["low"][1], table["high"][1]) == pytest.approx((0.55, 0.9), abs=0.06)
    assert run.half_size == pytest.approx(6 + 4 / 3)
    assert "falls to half at a maze size of about 7.3" in report_text(run)
    assert run.plot_by("maze_size").get_lines()[0].get_xydata().tolist() == [[4, 1], [6, 0.75], [10, 0]]


@pytest.mark.slow
def test_rows_and_verdicts_draw_on_the_axes_given(runs):
    settings = mx.ExitSettings(num_test=1)
    case, instance = runs[0][-1], next(mx.examples(settings, "test"))
    for each in (case, case.verdict, case.target, instance, mx.score([instance.answer], settings)[0]):
        ax = pyplot.subplots()[1]
        assert each.plot(ax) is ax and len(ax.patches) > 2
    maze, patches = case.target.maze, case.target.plot().patches
    walls = next(each for each in patches if to_hex(each.get_facecolor()) == LIGHT.wall).get_path()
    centres = [maze.position(cell)[::-1] for cell in range(maze.size)]
    assert (walls.contains_points(centres) == maze.grid.ravel()).all()


@pytest.mark.slow
def test_the_figures_have_their_fonts_and_replace_only_their_own(runs, tmp_path):
    for _ in range(2):
        mx.report(mx.score_runs(runs[-6:]), output=tmp_path / "r.html", figures=tmp_path / "f")
    files = {path.name: path.read_bytes() for path in (tmp_path / "f").iterdir()}
    assert set(files) == {"table.tex", "curves-test.pdf", "curves-validation.pdf", "failures-1-ours.pdf"}
    assert b"/FontFile2" in files["curves-test.pdf"] and b"Type3" not in b"".join(files.values())
    (tmp_path / "f" / "table.tex").write_text("mine")
    with pytest.raises(mx.MazeExplorerError, match="is not one of ours"):
        mx.report(mx.score_runs(runs[-6:]), output=tmp_path / "r.html", figures=tmp_path / "f")
    assert (tmp_path / "f" / "table.tex").read_text() == "mine"
