"""No writer costs the user a file, or opens one to other accounts."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"
SMALL = [
    "--family",
    "perfect",
    "--tier",
    "easy",
    "--num-train",
    "0",
    "--num-validation",
    "0",
    "--num-test",
    "2",
    "--workers",
    "1",
]


def command(*words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    if result.exit_code:
        raise mx.MazeExplorerError(result.stderr)


WRITERS = {
    ".gif": lambda name: mx.score("p.jsonl", "data")[0].save_gif(name),
    ".html": lambda name: mx.report("p.jsonl", "data", name),
    ".jsonl": lambda name: command(
        "score", "p.jsonl", "--dataset", "data", "--verdicts", name, "--overwrite"
    ),
    ".png": lambda name: command("generate", *SMALL, "--output-dir", "new", "--plot", name, "--overwrite"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "planning-path-first", tmp_path / "data")
    shutil.copytree(FIXTURES / "exits", tmp_path / "exits")
    monkeypatch.chdir(tmp_path)
    Path("p.jsonl").write_text(
        "".join(f"{list(row.path)}\n" for row in mx.open_dataset("data").splits["test"])
    )


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    "target",
    ["p.jsonl", "data/train.jsonl", "exits/test/metadata.jsonl", "exits/test/test-000000.png", "a.txt"],
)
def test_an_input_a_datasets_file_and_a_wrong_suffix_are_refused(suffix, target):
    Path(f"link{suffix}").symlink_to(target)
    before = contents()
    for name in (target, f"link{suffix}"):
        with pytest.raises(mx.MazeExplorerError, match=r"use (another|a) name"):
            WRITERS[suffix](name)
    assert contents() == before


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_replaced_file_keeps_its_mode(suffix):
    path = Path(f"out{suffix}")
    path.touch(0o600)
    WRITERS[suffix](path.name)
    assert (path.stat().st_mode & 0o777, path.stat().st_size > 0) == (0o600, True)


def test_so_do_the_files_of_a_dataset_and_configs():
    command("xlm-configs", "configs")
    paths = [Path("data/test.jsonl"), next(Path("configs").rglob("*.yaml"))]
    for path in paths:
        path.chmod(0o600)
    command("generate", *SMALL, "--output-dir", "data", "--overwrite")
    command("xlm-configs", "configs")
    assert [path.stat().st_mode & 0o777 for path in paths] == [0o600, 0o600]
