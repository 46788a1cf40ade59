from dataclasses import asdict

import pytest
from click.testing import CliRunner

from maze_explorer.cli import main
from maze_explorer.exits.dataset.opening import open_exits
from maze_explorer.exits.settings import ExitSettings

UNUSUAL = ExitSettings(
    family="braided",
    tier="medium",
    seed=9,
    target="unreachable",
    min_rows=7,
    max_rows=8,
    min_columns=8,
    max_columns=9,
    min_exits=2,
    max_exits=3,
    construction="distant",
    door_depth=5,
    door_distance=3,
    twins=True,
    door_fraction=0.1,
    braid_fraction=0.5,
    variant="block_wall_maze",
    theme="dark",
    font="slab",
    marker_shape="tab",
    width=640,
    height=480,
    wall_width=9,
    scale=0.9,
    noise=True,
    prompt_variant="answer_only",
    num_train=2,
    num_validation=0,
    num_test=2,
)


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_every_setting_has_its_flag(tmp_path):
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in asdict(UNUSUAL).items()
    ]
    command = ("exits", "--output-dir", tmp_path, "--workers", 1, *flags)
    result = run(*command)
    assert result.stdout == f"Wrote 2 train, 2 test instances to {tmp_path}\n"
    assert result.stderr == ""
    assert open_exits(tmp_path).settings == UNUSUAL
    assert run("check", tmp_path).exit_code == 0
    assert "use --overwrite" in run(*command).stderr
    assert run(*command, "--overwrite").exit_code == 0


def test_the_nearest_exit_has_its_flags_and_says_that_a_construction_changes_nothing(tmp_path):
    flags = (
        "--question nearest --margin 4 --construction sealed --num-train 2 --num-validation 0 --num-test 0"
    )
    result = run("exits", "--output-dir", tmp_path, "--workers=1", *flags.split())
    assert "--construction changes nothing" in result.stderr
    assert "Nearest exit (perfect, easy, margin 4)" in run("check", tmp_path).stdout


def test_a_lowered_door_distance_is_named(tmp_path):
    flags = "--min-rows 4 --min-columns 4 --min-exits 3 --max-exits 3 --door-depth 1 --num-train 2"
    sizes = ("--num-validation=0", "--num-test=0")
    result = run("exits", "--output-dir", tmp_path, "--workers=1", *flags.split(), *sizes)
    assert result.stderr == "Note: the door distance is 2, because the tier's 4 does not fit.\n"


def test_the_defaults_are_those_of_the_settings(tmp_path):
    run(
        "exits",
        "--output-dir",
        tmp_path,
        "--workers=1",
        "--num-train=1",
        "--num-validation=0",
        "--num-test=0",
    )
    assert open_exits(tmp_path).settings == ExitSettings(num_train=1, num_validation=0, num_test=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--min-exits=6", "--min-exits: 6 is above --max-exits (4)"),
        ("--door-depth=9", "raise --min-rows and --min-columns"),
        ("--scale=nan", "--scale: use a number from 0.3 to 1"),
        ("--workers=0", "--workers: use a whole number"),
        ("--varient=paper", "--variant"),
    ],
)
def test_a_bad_flag_gets_a_message_and_no_folder(tmp_path, flag, message):
    result = run("exits", "--output-dir", tmp_path / "new", flag)
    assert result.exit_code != 0 and message in result.stderr
    assert not (tmp_path / "new").exists()
