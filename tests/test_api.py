import io

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main


@pytest.fixture
def dataset(tmp_path):
    settings = mx.PlanningSettings(tier="easy", num_train=0, num_validation=0, num_test=30)
    return mx.export(settings, tmp_path / "data" / "easy")


def test_an_opened_dataset_stands_for_its_folder(dataset):
    assert mx.check(dataset).ok


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda data: mx.check(data.folder / "test.jsonl"), "only one split. Give the dataset's folder"),
        (lambda data: mx.open_dataset(data.folder.parent), "Give one in it: .*easy"),
        (lambda data: mx.open_dataset(3), "location: use a path"),
        (lambda data: mx.check("~nobody-at-all/x"), "no such folder"),
        (lambda data: mx.score(io.StringIO("1 2"), data), "give the file's path"),
        (lambda data: mx.exit_instance(1, data.settings), "use ExitSettings"),
        (lambda data: mx.score([data.splits["test"][0].path], data).success_by(), "variable: give"),
        (
            lambda data: mx.score([data.splits["test"][0].path], data).success_by(["length"]),
            "variable: use one of",
        ),
        (lambda data: data.maze.cell(0, 25), "outside the 21 x 21 grid"),
    ],
)
def test_a_slip_gets_a_message(dataset, slip, message):
    with pytest.raises(mx.MazeExplorerError, match=message):
        slip(dataset)


def test_a_run_shows_its_warnings(dataset):
    run = mx.score([row.path for row in dataset.splits["test"]][::-1], dataset)
    assert run.warnings[0] in repr(run)


def test_verdicts_replace_only_verdicts(dataset, tmp_path):
    def write(name):
        arguments = [
            "score",
            dataset.folder / "test.jsonl",
            "--dataset",
            dataset.folder,
            "--verdicts",
            tmp_path / name,
        ]
        return CliRunner().invoke(main, list(map(str, arguments))).exit_code

    (tmp_path / "late.jsonl").write_text("[22, 23]\n")
    assert [write(name) for name in ("v.jsonl", "v.jsonl", "v.csv", "v.csv", "late.jsonl", "v.xlsx")] == [
        0,
        0,
        0,
        0,
        1,
        1,
    ]
    assert (tmp_path / "late.jsonl").read_text() == "[22, 23]\n"
