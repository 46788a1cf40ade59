import hashlib

from maze_explorer.datasets.check_report import CheckReport
from maze_explorer.errors import DataError


def test_every_problem_is_counted_and_the_first_fifty_are_listed():
    report = CheckReport("planning", warnings=["odd"])
    assert (report.ok, str(report)) == (True, "Warning: odd\nOK")
    for line in range(1, 54):
        report.add_problem(DataError("test.jsonl", "wrong", line))
    assert str(report).endswith("Problem: test.jsonl, line 50: wrong\n... and 3 more\nFAILED: 53 problems")
    result = report.to_dict()
    assert (result["ok"], result["problem_count"], len(result["problems"])) == (False, 53, 50)
    assert result["problems"][0] == {"file": "test.jsonl", "line": 1, "message": "wrong"}


def test_digests_fail_for_data_and_only_warn_for_the_card_and_preview(tmp_path):
    for name, text in {"train.jsonl": "x", "test.jsonl": "changed", "README.md": "changed"}.items():
        (tmp_path / name).write_text(text)
    names = ("train.jsonl", "test.jsonl", "validation.jsonl", "../up", "README.md", "maze.png")
    report = CheckReport("planning")
    report.verify_digests(tmp_path, {"sha256": dict.fromkeys(names, hashlib.sha256(b"x").hexdigest())})
    assert [str(problem).removeprefix(str(tmp_path)) for problem in report.problems] == [
        "/test.jsonl: the file differs from its recorded SHA-256",
        "/validation.jsonl: the file is missing",
        ": '../up' points outside the dataset's folder",
    ]
    assert report.warnings == ["README.md differs from its recorded SHA-256", "maze.png is missing"]
