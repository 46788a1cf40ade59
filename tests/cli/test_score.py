import csv
import json
import shutil

import pytest
from click.testing import CliRunner

from maze_explorer import api
from maze_explorer.cli import main, verdict_file
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.planning import demo

LOG = "data/step-1274.jsonl.gz"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(demo.FOLDER, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def score(*arguments, predictions=LOG, dataset="data"):
    return CliRunner().invoke(
        main, ["score", predictions, "--dataset", dataset, *arguments], catch_exceptions=False
    )


def test_the_report_has_the_rate_faults_and_slices():
    lines = [" ".join(line.split()) for line in score().stdout.splitlines()]
    assert lines[1].startswith("Success: 216 of 300, 72.0% (95% interval 6")
    assert {
        "skipped_subgoal 76 25.3%",
        "no 127 122 96.1%",
        "Matched 300 of 300 test rows by their subgoals.",
    } < set(lines)


@pytest.mark.parametrize("dataset", ["data", "data/maze.json"])
def test_json_is_all_that_is_printed(dataset):
    report = json.loads(score("--json", dataset=dataset).stdout)
    assert (report["successes"], sum(report["failures"].values())) == (216, 84)
    assert report["interval"][0] < report["success_rate"] < report["interval"][1]
    assert report["slices"]["forced_detour"][1] == {
        "value": "yes",
        "rows": 173,
        "successes": 94,
        "rate": 94 / 173,
    }


def test_verdicts_are_written_in_file_order(folder):
    score("--verdicts", "out.jsonl")
    verdicts = [json.loads(line) for line in (folder / "out.jsonl").read_text().splitlines()]
    assert [verdict["line"] for verdict in verdicts] == list(range(1, 301))
    assert sum(verdict["success"] for verdict in verdicts) == 216
    assert all((verdict["kind"] == "ok") == verdict["success"] for verdict in verdicts)
    score("--verdicts", "out.csv")
    with (folder / "out.csv").open(newline="") as file:
        assert [row["sentence"] for row in csv.DictReader(file)] == [one["sentence"] for one in verdicts]


@pytest.mark.parametrize(
    "target", [LOG, "link", "data/maze.json", "data/test.jsonl.gz", "data/test.jsonl", "no/out"]
)
def test_verdicts_never_replace_an_input(target, folder):
    (folder / "link").symlink_to(LOG)
    before = {path: path.read_bytes() for path in (folder / "data").iterdir()}
    result = score("--verdicts", target)
    assert result.exit_code == 1
    assert "--verdicts: " in result.stderr
    assert {path: path.read_bytes() for path in (folder / "data").iterdir()} == before


def test_a_failed_write_keeps_the_old_verdicts(folder, monkeypatch):
    def fill_the_disk(rows, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    score("--verdicts", "out.jsonl")
    old = (folder / "out.jsonl").read_text()
    monkeypatch.setattr(verdict_file, "write_jsonl", fill_the_disk)
    assert "No space left" in score("--verdicts", "out.jsonl").stderr
    assert (folder / "out.jsonl").read_text() == old
    assert {path.name for path in folder.iterdir()} == {"data", "out.jsonl"}


def test_a_question_names_the_flag_that_answers_it(folder):
    (folder / "one.jsonl").write_text('{"path": [29, 30], "subgoals": [29, 30]}')
    asked = score(predictions="one.jsonl")
    assert asked.exit_code == 1
    assert "--values: are these numbers cells" in asked.stderr
    assert "Success: 1 of 1" in score("--values", "ids", predictions="one.jsonl").stdout


def test_a_flag_of_the_other_task_is_refused():
    assert "--point-scale: applies to exits" in score("--point-scale", "0-1").stderr


def test_exit_replies_are_scored_too(folder):
    settings = ExitSettings(num_train=0, num_validation=0, num_test=4)
    api.export(settings, folder / "exits", workers=1)
    answers = [instance.answer for instance in api.examples(settings, "test")]
    replies = [*answers[:3], "no idea at all"]
    (folder / "replies.jsonl").write_text(
        "".join(json.dumps({"response": reply}) + "\n" for reply in replies)
    )
    result = score("--verdicts", "out.jsonl", predictions="replies.jsonl", dataset="exits")
    assert "Success: 3 of 4" in result.stdout
    assert "Chance: 25.0%" in result.stdout
    assert "Guess by distance to START: " in result.stdout
    assert json.loads((folder / "out.jsonl").read_text().splitlines()[3])["kind"] == "unparseable"
    assert json.loads(score("--json", predictions="replies.jsonl", dataset="exits").stdout)["task"] == "exits"
