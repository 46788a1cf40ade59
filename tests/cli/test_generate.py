from dataclasses import fields
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from maze_explorer.cli import main
from maze_explorer.cli.generate import generate
from maze_explorer.planning.dataset.opening import open_planning
from maze_explorer.planning.settings import PlanningSettings

FOLDER = Path("maze_data/perfect-hard")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(flags=""):
    few = "--family perfect --num-train 9 --num-validation 2 --num-test 3"
    return CliRunner().invoke(main, f"generate {few} {flags}", catch_exceptions=False)


def test_every_setting_has_its_flag_and_default():
    options = generate.make_context("generate", ["--family", "perfect"]).params
    options["own_maze"] = options["maze"]
    assert PlanningSettings(**{field.name: options[field.name] for field in fields(PlanningSettings)}) == (
        PlanningSettings()
    )


def test_it_writes_to_the_default_folder_and_replaces_only_when_told():
    first = run()
    assert f"Wrote 9 train, 2 validation, 3 test rows to {FOLDER}" in first.stdout
    assert first.stderr == ""
    refused = run("--seed 7")
    assert (refused.exit_code, open_planning(FOLDER).settings.seed) == (1, 2025)
    assert "use --overwrite" in refused.stderr
    assert (run("--seed 7 --overwrite").exit_code, open_planning(FOLDER).settings.seed) == (0, 7)


def test_a_preview_in_the_folder_goes_with_its_dataset():
    run("--plot")
    assert "maze.png" in open_planning(FOLDER).manifest["sha256"]
    run("--seed 7 --overwrite")
    assert not (FOLDER / "maze.png").exists()


def test_a_preview_can_go_elsewhere_but_not_over_a_file():
    run("--plot figures/first.png")
    with Image.open("figures/first.png") as picture:
        assert picture.width > 800
    assert "already exists" in run("--output-dir other --plot figures/first.png").stderr
    assert not Path("other").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--maze-size 101", "--maze-size: use a whole number from 2 to 100"),
        ("--door-fraction nan", "--door-fraction: use a number from 0 to 1"),
        ("--seed -1", "--seed: use a whole number from 0"),
        ("--seed 9007199254740992", "--seed: use a whole number from 0"),
        ("--min-subgoals 13", "--min-subgoals: 13 is above --max-subgoals"),
        ("--max-path-length 3", "--max-path-length: 3 cells cannot hold 4 subgoals"),
        ("--tier easy --maze-size 3 --num-train 9000", "set --subgoal-mix to natural"),
        ("--workers 0", "--workers: use a whole number from 1"),
        ("--plot maze.txt", "--plot: use a name that ends in .png"),
    ],
)
def test_a_bad_setting_is_named_and_nothing_is_written(flags, message):
    result = run(flags)
    assert result.exit_code == 1
    assert message in result.stderr
    assert list(Path().iterdir()) == []
