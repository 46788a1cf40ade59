"""Outputs without ids, scored on a split that they do not answer."""

import pickle

import pytest

import maze_explorer as mx

SETTINGS = {
    "exits": mx.ExitSettings(num_validation=20, num_test=20),
    "planning": mx.PlanningSettings(tier="easy", num_validation=20, num_test=20),
}


def outputs(task):
    rows = mx.examples(SETTINGS[task], "validation")
    right = [row.answer if task == "exits" else list(row.path) for row in rows]
    return [("Z" if task == "exits" else each[:-1]) if at < 4 else each for at, each in enumerate(right)]


@pytest.mark.slow
@pytest.mark.parametrize("task", SETTINGS)
@pytest.mark.parametrize("split", [None, "test"])
def test_they_get_no_rate_and_the_right_split_is_named(task, split):
    with pytest.raises(
        mx.MazeExplorerError, match=r"validation split, not test \(16 of 20 .*use validation"
    ) as refusal:
        mx.score(outputs(task), SETTINGS[task], split)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
    assert mx.score(outputs(task), SETTINGS[task], "validation").success_rate == 0.8


@pytest.mark.slow
def test_a_user_who_gives_the_split_and_the_match_is_only_warned():
    run = mx.score(outputs("exits"), SETTINGS["exits"], "test", match="line")
    assert "may answer the validation split" in run.warnings[0]
