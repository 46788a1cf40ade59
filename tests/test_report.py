"""The report as a file. tests/browser/test_report.py opens it."""

import random
import re
import shlex
import shutil
from html import unescape

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.planning.demo import TRAINING
from tests.made_logs import arlm_line, with_a_gap, write_log


def text_of(path):
    body = path.read_text().partition("<body>")[2]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(TRAINING, tmp_path / "my runs")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_it_tells_the_runs_story_and_its_command_remakes_it(folder):
    (folder / "my runs" / "ilm" / "step-9.jsonl").touch()
    runs, report = str(folder / "my runs"), folder / "report.html"
    assert CliRunner().invoke(main, ["report", runs, "--dataset", runs, "--values", "cells"]).exit_code == 0
    first, text = report.read_bytes(), text_of(report)
    for fact in (
        "Solves 71% of the 132 rows without a forced detour",
        "At step 1200 it finds a solution for 245 of 300 rows and keeps 49",
        "ilm step 4000 300 140 46.7%",
        "101 / 52",
        "yes 168 70 27 +25.6",
        "Frame 10 of 14: first valid Line 39",
        "family braided, tier easy, seed 2025",
        "step-9.jsonl: holds no predictions",
    ):
        assert fact in text
    assert len(first) < 3_000_000
    assert folder.name.encode() not in first
    assert not re.search(rb"""(?:src|href)=["'](?!data:)|url\(|@import""", first)

    command = unescape(re.search(r"<pre>maze-explorer (report .*?)</pre>", first.decode())[1])
    report.unlink()
    assert CliRunner().invoke(main, shlex.split(command)).exit_code == 0
    assert text_of(report).partition("Findings")[2] == text.partition("Findings")[2]


@pytest.mark.slow
def test_its_size_does_not_grow_with_the_rows(tmp_path):
    sizes, chance = [], random.Random(0)
    for count in (200, 4000):
        settings = mx.PlanningSettings(family="braided", tier="easy", num_test=count)
        lines = (
            arlm_line(with_a_gap(row.path, chance), row.subgoals) for row in mx.examples(settings, "test")
        )
        sizes.append(
            mx.report(write_log(tmp_path / "log.jsonl", lines), settings, tmp_path / "r.html").stat().st_size
        )
    assert sizes[1] < 1.25 * sizes[0]


@pytest.mark.slow
def test_exit_replies_show_with_their_pictures_baselines_and_warnings(tmp_path):
    settings = mx.ExitSettings(num_test=12)
    replies = [{"response": "A", "source": "/home/someone/private/x.png"}] * 11 + [
        {"response": "see /home/someone/a/b.txt"}
    ]
    path = mx.report({"vlm": replies}, settings, tmp_path / "r.html")
    text = text_of(path)
    assert all(warning[:40] in text for warning in mx.score(replies, settings).warnings)
    assert all(
        part in text
        for part in ("Baseline, chance 25.0%", "not clearly above a baseline", "wrong exit", "…/b.txt")
    )
    assert "data:image/webp" in path.read_text()
    assert "someone" not in path.read_text()


@pytest.mark.parametrize(
    ("name", "message"),
    [("index.html", "is no report"), ("log.jsonl", "ends in .html")],
)
def test_it_replaces_nothing_but_a_report(folder, name, message):
    (folder / "index.html").write_text("<p>Mine</p>")
    result = CliRunner().invoke(main, ["report", "my runs", "--dataset", "my runs", "--output", name])
    assert (result.exit_code, "--output: " in result.stderr, message in result.stderr) == (1, True, True)
    assert (folder / "index.html").read_text() == "<p>Mine</p>"


def remade(path):
    """By the command that it gives."""
    before, command = (
        text_of(path),
        unescape(re.findall(r"<pre>(.*?)</pre>", path.read_text(), re.DOTALL)[-1]),
    )
    path.unlink()
    if command.startswith("maze-explorer"):
        assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0
    else:
        exec(command, {})
    assert text_of(path) == before
    return before


@pytest.mark.slow
def test_its_command_writes_the_same_file_and_figures(folder):
    (folder / "paper").mkdir()
    mx.report("my runs/arlm", "my runs", "paper/arlm.html", figures="paper/figures", metric="optimal")
    shutil.rmtree("paper/figures")
    remade(folder / "paper" / "arlm.html")
    assert list((folder / "paper" / "figures").glob("*.pdf"))


@pytest.mark.slow
def test_datasets_of_one_name_are_told_apart_and_one_script_remakes_the_report(folder):
    runs, sizes = [], {"tier": "easy", "num_train": 0, "num_validation": 0, "num_test": 5}
    for name, seed in (("a", 1), ("b", 2), ("c", 2), ("d", 3)):
        settings = mx.PlanningSettings(seed=seed, **sizes)
        dataset = settings if name == "d" else mx.export(settings, f"{name}/dataset", workers=1)
        log = write_log(folder / name / "ilm.jsonl", (row.path for row in mx.examples(settings, "test")))
        runs.append(mx.score(log, dataset, name=f"ilm {name}"))
    text = remade(mx.report(runs, output="both.html"))
    assert all(f"“dataset ({part})”" in text for part in ("seed 1", "seed 2, in b", "seed 2, in c"))
