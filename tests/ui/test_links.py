from urllib.parse import parse_qs, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.ui.state.access import Access
from maze_explorer.ui.state.background import Scheduler
from maze_explorer.ui.state.exits import ExitsState
from maze_explorer.ui.state.inspect import InspectState
from maze_explorer.ui.state.links import Link
from maze_explorer.ui.state.loader import Loader
from maze_explorer.ui.state.planning import PlanningState
from maze_explorer.ui.state.workspace import Workspace

NAMES = sorted({"tab", "example", *PlanningState.LINKED, *ExitsState.LINKED, *InspectState.LINKED})


class Page:
    """A workspace at an address, without a browser."""

    def __init__(self, query, root=None, workspace=None):
        self.workspace = workspace or Workspace(Access.for_request(root, None))
        self.link, self.loader = Link(self.workspace), Loader(self.workspace, Scheduler(), lambda: None)
        self.link.apply(parse_qs(query.lstrip("?"), keep_blank_values=True), self.loader)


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
    page = Page(query)
    assert page.workspace.current.notices == []
    assert parse_qs(page.link.query()[1:], True) == parse_qs(query[1:], True)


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
    page = Page(f"tier=easy&{bad}&family=braided", tmp_path)
    assert page.link.query() == "?family=braided&tier=easy"
    assert len(page.workspace.current.notices) == 1


def test_values_that_contradict_each_other_fall_back():
    planning = Page("min_subgoals=9&max_subgoals=3").workspace.planning
    assert planning.notices
    assert len(planning.example.subgoals) >= 2


@given(
    st.dictionaries(st.sampled_from(NAMES), st.text(max_size=6) | st.integers(-2, 70).map(str), max_size=6)
)
def test_any_link_gives_valid_settings(values):
    page = Page(urlencode(values))
    workspace, again = page.workspace, Page(page.link.query()).workspace
    assert again.planning.settings == workspace.planning.settings
    assert again.exits.settings == workspace.exits.settings
