"""A log that another process has scored gives the same run."""

import random
import time

import pandas as pd
import pytest

import maze_explorer as mx
from maze_explorer.evaluate import logs as scoring
from maze_explorer.evaluate.many_runs import search
from maze_explorer.reports.verdicts import verdict_rows
from tests.made_logs import with_a_gap, write_log

SIZES = {"num_train": 6, "num_validation": 0, "num_test": 12}
SETTINGS = {
    "one maze": mx.PlanningSettings(tier="easy", **SIZES),
    "many mazes": mx.PlanningSettings(tier="easy", mazes="each", **SIZES),
    "exits": mx.ExitSettings(width=512, height=512, **SIZES),
}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "is_exported"), [*((each, True) for each in SETTINGS), ("one maze", False)])
def test_with_its_rows_its_texts_and_its_errors(name, is_exported, tmp_path, monkeypatch):
    dataset = mx.export(SETTINGS[name], tmp_path / "data", workers=1) if is_exported else SETTINGS[name]
    rows, chance = list(mx.examples(SETTINGS[name], "test")), random.Random(0)
    for step in (1, 2):
        answers = (
            row.answer if name == "exits" else with_a_gap(row.path, chance) if at % 3 else row.path
            for at, row in enumerate(rows)
        )
        # The padding makes a log too large to hold, so that its texts are read again.
        lines = ({"index": at, "output": each, "note": "x" * 10**5} for at, each in enumerate(answers))
        write_log(tmp_path / "logs" / f"step={step}.jsonl", lines)
    (tmp_path / "logs" / "step=3.jsonl").touch()
    found, given, leads = search([tmp_path / "logs"]).logs, mx.Reading(), {}
    expected = {log: scoring.outcome_of(scoring.score_log, log, dataset, given, leads) for log in found}

    monkeypatch.setattr(scoring, "_WORTH_A_WORKER", 0)
    monkeypatch.setattr(scoring, "usable_cores", lambda: 2)
    endless, shared = found * 10**4, set()
    for log, outcome in zip(
        endless, scoring.score_logs(endless, dataset, given, leads, expected.get), strict=True
    ):
        if outcome is expected[log]:
            time.sleep(0.01)
            continue
        if isinstance(outcome, Exception):
            assert str(outcome) == str(expected[log])
        else:
            ours, theirs = expected[log].completed(), outcome.completed()
            pd.testing.assert_frame_equal(theirs.table, ours.table)
            assert repr(list(verdict_rows(theirs, range(12)))) == repr(list(verdict_rows(ours, range(12))))
            assert (theirs.remarks, theirs.interval) == (ours.remarks, ours.interval)
            assert theirs.dataset is dataset and theirs.question_keys.equals(ours.question_keys)
            assert theirs[11].raw == ours[11].raw
        shared.add(log)
        if len(shared) == 3:
            break
    assert len(shared) == 3
