import re

import numpy as np
import pytest

from maze_explorer.errors import SettingsError
from maze_explorer.exits.settings import ExitSettings, TierConfig


def test_overrides_replace_the_tiers_values():
    settings = ExitSettings(tier="medium", max_exits=np.int64(8), door_depth=3)
    assert settings.tier_config == TierConfig(10, 12, 12, 15, 4, 8, 3)
    assert type(settings.max_exits) is int


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chosen", "setting", "advice"),
    [
        ({"tier": "Hard"}, "tier", "easy, medium, hard"),
        ({"family": None}, "family", "perfect"),
        ({"theme": "neon"}, "theme", "light"),
        ({"seed": 2**53}, "seed", "9,007,199,254,740,991"),
        ({"num_test": -1}, "num_test", "from 0"),
        ({"width": 1200.5}, "width", "whole number"),
        ({"scale": float("nan")}, "scale", "0.3 to 1"),
        ({"noise": "no"}, "noise", "True or False"),
        ({"min_exits": 5}, "min_exits", "raise max_exits"),
        ({"max_rows": 5}, "max_rows", "lower min_rows"),
        ({"max_exits": 20}, "max_exits", "more than 11 exits"),
        ({"door_depth": 40}, "door_depth", "do not fit"),
        ({"construction": "sealed", "door_depth": 3}, "door_depth", "unset"),
        ({"construction": "decoy", "door_distance": 3}, "door_distance", "needs construction distant"),
        ({"margin": 3}, "margin", "reachability has no use"),
        ({"question": "nearest", "twins": True}, "twins", "nearest has no use"),
        ({"question": "nearest", "target": "reachable"}, "target", "nearest has no use"),
        ({"twins": True, "num_test": 7}, "num_test", "use 6 or 8"),
        ({"tier": "hard", "wall_width": 30}, "wall_width", "at most 16"),
        ({"tier": "hard", "scale": 0.5}, "scale", "larger canvas"),
    ],
)
def test_a_bad_setting_is_named_with_what_would_work(chosen, setting, advice):
    with pytest.raises(SettingsError, match=advice) as caught:
        ExitSettings(**chosen)
    assert caught.value.setting == setting


@pytest.mark.parametrize(("rows", "columns"), [(64, 64), (8, 60), (40, 10)])
def test_the_canvas_that_is_advised_works(rows, columns):
    with pytest.raises(SettingsError) as caught:
        ExitSettings(max_rows=rows, max_columns=columns)
    width, height = map(int, re.search(r"width of (\d+) and a height of (\d+)", str(caught.value)).groups())
    assert ExitSettings(max_rows=rows, max_columns=columns, width=width, height=height).width == width
