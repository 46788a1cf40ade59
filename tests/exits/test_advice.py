"""A refusal names values, and they work."""

import re

import pytest

import maze_explorer as mx
from maze_explorer.errors import SettingsError

SIZES = {"num_train": 6, "num_validation": 3, "num_test": 3}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chosen", "setting"),
    [
        ({"door_depth": 40}, "door_depth"),
        ({"door_depth": 9}, "door_depth"),
        ({"tier": "medium", "door_depth": 200, "family": "braided"}, "door_depth"),
        ({"min_exits": 20, "max_exits": 20}, "max_exits"),
        ({"construction": "sealed", "max_exits": 12}, "max_exits"),
        ({"door_distance": 30}, "door_distance"),
        ({"door_distance": 4, "door_depth": 30}, "door_depth"),
        ({"door_distance": 4, "min_rows": 4, "min_columns": 4}, "door_distance"),
        ({"question": "nearest", "margin": 60}, "margin"),
        ({"question": "nearest", "min_exits": 14, "max_exits": 14}, "max_exits"),
    ],
    ids=str,
)
def test_the_advice_works_when_followed(chosen, setting, tmp_path):
    with pytest.raises(SettingsError) as caught:
        mx.export(mx.ExitSettings(**chosen, **SIZES), tmp_path, workers=1)
    assert caught.value.setting == setting and not list(tmp_path.iterdir())
    value, rest = re.search(r"use at most (\d+)(.*)", caught.value.problem).groups()
    advised = {setting: int(value)} | {name: int(each) for name, each in re.findall(r"(\w+) (\d+)", rest)}
    assert mx.check(mx.export(mx.ExitSettings(**chosen | advised, **SIZES), tmp_path, workers=1)).ok
