from urllib.parse import parse_qs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.ui.access import Access
from maze_explorer.ui.exits.state import ExitsState
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.links import apply_query, query_for
from maze_explorer.ui.planning.state import PlanningState
from maze_explorer.ui.workspace import Workspace

NAMES = sorted({"tab", "example", *PlanningState._linked, *ExitsState._linked, *InspectState._linked})


def opened(query, root=None):
    workspace = Workspace(Access.for_request(root, None))
    apply_query(workspace, parse_qs(query.lstrip("?"), keep_blank_values=True))
    return workspace


@pytest.mark.parametrize(
    "query",
    [
        "",
        "?family=braided&seed=9007199254740991&split=test&example=7&layers=&subgoals=42,43&step=1",
        "?tab=exits&tier=hard&picture_theme=ocean&noise=true&answer=B&planning.door_fraction=0.25",
        "?tab=inspect&outcome=failed&sort=-length&planning.tier=easy&exits.seed=3",
    ],
)
def test_a_link_gives_the_state_that_gives_the_link(query):
    workspace = opened(query)
    assert workspace.current.notices == []
    assert parse_qs(query_for(workspace)[1:], True) == parse_qs(query[1:], True)


@pytest.mark.parametrize(
    "bad",
    [
        "seed=²",
        "seed=9007199254740992",
        "door_fraction=nan",
        "colour=red",
        "tab=x",
        "example=50000",
        "max_subgoals=1",
        "dataset=..",
    ],
)
def test_a_bad_value_leaves_a_notice_and_the_good_ones(bad, tmp_path):
    workspace = opened(f"tier=easy&{bad}&family=braided", tmp_path)
    assert query_for(workspace) == "?family=braided&tier=easy"
    assert len(workspace.current.notices) == 1


def test_values_that_contradict_each_other_fall_back():
    planning = opened("min_subgoals=9&max_subgoals=3").planning
    assert planning.notices
    assert len(planning.example.subgoals) >= 2


@given(
    st.dictionaries(st.sampled_from(NAMES), st.text(max_size=6) | st.integers(-2, 70).map(str), max_size=6)
)
def test_any_link_gives_valid_settings(values):
    workspace = Workspace(Access.for_request(None, None))
    apply_query(workspace, {name: [text] for name, text in values.items()})
    again = opened(query_for(workspace))
    assert again.planning.settings == workspace.planning.settings
    assert again.exits.settings == workspace.exits.settings
