import csv
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from maze_explorer import api
from maze_explorer.cli import main, verdict_file
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.planning import demo
from tests.made_logs import write_log

LOG = "data/step-1274.jsonl.gz"
STORED = Path(__file__).parents[1] / "fixtures" / "format-2" / "verdicts"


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


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize("predictions", [LOG, "data", "own.jsonl"])
def test_earlier_verdicts_are_replaced_and_keep_their_mode(name, predictions, folder):
    rows = api.open_dataset("data").splits["test"]
    write_log(folder / "own.jsonl", [{"prediction": row.path, "temperature": 0.5} for row in rows])
    score("--verdicts", name, predictions=predictions)
    (folder / name).chmod(0o600)
    before = (folder / name).stat()
    assert score("--verdicts", name, predictions=predictions).exit_code == 0
    after = (folder / name).stat()
    assert (after.st_mode, after.st_size, after.st_ino != before.st_ino) == (
        before.st_mode,
        before.st_size,
        True,
    )


@pytest.mark.slow
@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_verdicts_of_the_last_release_are_ours(stored, folder):
    shutil.copy(stored, folder / "data" / f"step-5{stored.suffix}")
    result = score("--json", "--verdicts", f"data/step-5{stored.suffix}", predictions="data")
    report = json.loads(result.stdout)
    assert ([run["step"] for run in report["runs"]], report["problems"]) == ([296, 1274], [])


def with_notes(name, text):
    *lines, last = text.splitlines()
    if name.endswith(".csv"):
        return "\n".join([f"{lines[0]},notes", *lines[1:], f"{last},look at this"])
    return "\n".join([*lines, json.dumps(json.loads(last) | {"notes": "look at this"})])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("out.csv", lambda *_: "experiment,kind,line,success,notes\na,b,1,yes,mine\n", "holds no verdicts"),
        ("out.jsonl", lambda *_: '{"line": 1, "success": true, "kind": "mine"}', "holds no verdicts"),
        ("out.jsonl", lambda _, text: f"{text}my remark", "holds no verdicts"),
        ("out.csv", lambda _, text: f"{text.rstrip()},my remark", "a column without a name"),
        ("out.csv", with_notes, "'notes'"),
        ("out.jsonl", with_notes, "'notes'"),
    ],
)
def test_a_users_own_work_is_replaced_only_with_overwrite(name, edit, cause, folder):
    score("--verdicts", name)
    verdicts = (folder / name).read_text()
    (folder / name).write_text(edit(name, verdicts))
    refused = score("--verdicts", name)
    assert (refused.exit_code, cause in refused.stderr, "--overwrite" in refused.stderr) == (1, True, True)
    assert (folder / name).read_text() == edit(name, verdicts)
    score("--verdicts", name, "--overwrite")
    assert (folder / name).read_text() == verdicts


@pytest.mark.slow
@pytest.mark.parametrize("name", ["step-5.jsonl", "verdicts-step-5.jsonl", "test.step-5.jsonl"])
def test_a_log_with_words_of_a_verdict_is_scored_and_kept(name, folder):
    rows = api.open_dataset("data").splits["test"]
    lines = [{"line": 1, "success": True, "kind": "val", "prediction": row.path} for row in rows]
    before = write_log(folder / "data" / name, lines).read_text()
    runs = json.loads(score("--json", predictions="data").stdout)["runs"]
    assert {run["step"]: run["successes"] for run in runs}[5] == 300
    assert (
        "one of the inputs" in score("--verdicts", f"data/{name}", "--overwrite", predictions="data").stderr
    )
    assert (folder / "data" / name).read_text() == before


@pytest.mark.slow
def test_edited_verdicts_in_a_folder_are_named(folder):
    score("--verdicts", "data/out.csv")
    (folder / "data/out.csv").write_text(with_notes("out.csv", (folder / "data/out.csv").read_text()))
    assert "Not scored: data/out.csv" in score(predictions="data").stderr


@pytest.mark.slow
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
    assert "Baseline, chance: 25.0%" in result.stdout
    assert "Baseline, guess by distance to START: " in result.stdout
    assert json.loads((folder / "out.jsonl").read_text().splitlines()[3])["kind"] == "unparseable"
    assert json.loads(score("--json", predictions="replies.jsonl", dataset="exits").stdout)["task"] == "exits"
