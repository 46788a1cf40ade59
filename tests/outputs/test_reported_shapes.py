"""Small files in the shapes that users have reported, each with its right result."""

import json

import pytest
from click.testing import CliRunner

from maze_explorer.cli import main


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.slow
def test_every_reported_shape_gives_its_result(reference, tmp_path):
    sizes = ("--tier", "easy", "--seed", 11, "--num-train", 0, "--num-validation", 0, "--num-test", 12)
    run("generate", "--family", "braided", *sizes, "--output-dir", tmp_path / "planning")
    run("exits", "--construction", "decoy", *sizes, "--output-dir", tmp_path / "exits")
    cases = sorted(reference.glob("outputs/*/expect.json"))
    assert len(cases) >= 30
    for case in cases:
        expected, out = json.loads(case.read_text()), tmp_path / f"{case.parent.name}.jsonl"
        dataset = tmp_path / expected["dataset"]
        run(
            "score",
            case.with_name(expected["file"]),
            "--dataset",
            dataset,
            "--verdicts",
            out,
            *expected.get("args", ()),
        )
        verdicts = [json.loads(line) for line in out.read_text().splitlines()]
        assert [verdict["success"] for verdict in verdicts] == expected["success"], case.parent.name
        for verdict, point in zip(verdicts, expected.get("points", ()), strict=False):
            assert verdict["point"] == pytest.approx(point, abs=2), case.parent.name
