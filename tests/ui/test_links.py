import json
import shutil
from itertools import islice
from urllib.parse import parse_qs, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

import maze_explorer as mx
from maze_explorer.planning.demo import FOLDER
from maze_explorer.ui.exits.state import ExitsState
from maze_explorer.ui.framework.background import Scheduler
from maze_explorer.ui.inspect.loading.loader import Loader
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.links import Link
from maze_explorer.ui.planning.state import PlanningState
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.workspace import Workspace

EARLY, LATE = "data/step-296.jsonl.gz", "data/step-1274.jsonl.gz"
NAMES = sorted({"tab", "example", *PlanningState.LINKED, *ExitsState.LINKED, *InspectState.LINKED})


class Page:
    """A workspace at an address, without a browser."""

    def __init__(self, query, root=None, workspace=None):
        self.workspace = workspace or Workspace(Access(root))
        self.loader = Loader(self.workspace, Scheduler(), lambda: None)
        self.link = Link(self.workspace, self.loader)
        self.link.apply(parse_qs(query.lstrip("?"), keep_blank_values=True))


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


@pytest.mark.slow
@given(
    st.dictionaries(st.sampled_from(NAMES), st.text(max_size=6) | st.integers(-2, 70).map(str), max_size=6)
)
def test_any_link_gives_valid_settings(values):
    page = Page(urlencode(values))
    workspace, again = page.workspace, Page(page.link.query()).workspace
    assert again.planning.settings == workspace.planning.settings
    assert again.exits.settings == workspace.exits.settings


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The demo's dataset and logs, and right answers to the default exits settings."""
    root = tmp_path_factory.mktemp("root")
    shutil.copytree(FOLDER, root / "data")
    instances = islice(mx.examples(mx.ExitSettings(), "validation"), 4)
    rows = ({"instance_id": each.instance_id, "response": each.answer} for each in instances)
    (root / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return root


def view(page):
    inspect = page.workspace.inspect
    values = {name: getattr(inspect, name) for name in inspect.LINKED}
    return [(run.name, run.successes, run.notes) for run in inspect.runs], values


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "successes"),
    [
        (f"tab=inspect&dataset=data&run={EARLY}&run={LATE}&change=broken&position=32", [124, 216]),
        (f"tab=inspect&dataset=data&run={EARLY}&run={LATE}&selected=0&baseline=&edit=22+23", [124, 216]),
        (f"tab=inspect&planning.family=braided&planning.tier=easy&run={LATE}&values=cells", [216]),
        ("tab=inspect&against=exits&split=validation&run=replies.jsonl", [4]),
        (f"dataset=data&split=test&inspect.run={LATE}&inspect.outcome=failed", [216]),
        ("tab=inspect&run=demo&kind=out_of_order", [124, 216]),
        (f"run={LATE}&run1.dataset=data&run=replies.jsonl&run2.task=exits&run2.split=validation", [216, 4]),
    ],
)
def test_a_link_with_runs_gives_a_link_with_the_same_view(query, successes, root):
    page = Page(query, root)
    assert [run.successes for run in page.workspace.inspect.runs] == successes
    again = Page(page.link.query(), root)
    assert again.link.query() == page.link.query()
    assert view(again) == view(page)


@pytest.mark.slow
@pytest.mark.parametrize(
    "recipe",
    [
        "dataset=gone",
        "dataset=data&run1.splt=train",
        "task=planning&run1.seed=x",
        "task=planning&run1.sede=1",
    ],
)
def test_a_run_whose_rows_cannot_be_found_is_not_scored_on_others(recipe, root):
    query = f"tab=inspect&dataset=data&run={EARLY}&run1.{recipe}&run={LATE}&selected=0&position=5"
    page = Page(query, root)
    assert [run.successes for run in page.workspace.inspect.runs] == [216]
    assert page.workspace.inspect.position is None
    assert [EARLY in each.message for each in page.loader.refusals] == [True]


def test_the_run_on_show_stays_so_when_one_before_it_is_gone(root):
    page = Page(f"tab=inspect&dataset=data&run=gone&run={EARLY}&run={LATE}&selected=1&baseline=2", root)
    inspect = page.workspace.inspect
    assert (inspect.run.successes, inspect.selection.comparison.baseline.successes) == (124, 216)


@pytest.mark.slow
def test_a_link_undoes_what_the_page_starts_with(root):
    def started(query):
        explorer = mx.Explorer(dataset=root / "data", predictions=root / LATE, root=root, outcome="failed")
        return Page(query, workspace=explorer.workspace)

    page = started(f"run={EARLY}")
    inspect = page.workspace.inspect
    assert [run.successes for run in inspect.runs] == [216, 124]
    inspect.remove(inspect.loaded[0])
    inspect.outcome = "all"
    page.workspace.planning.close()
    again = started(page.link.query())
    assert again.workspace.planning.dataset is None
    assert view(again) == view(page)


def test_a_run_whose_dataset_is_gone_waits_in_the_link_for_it(root):
    page = Page(f"tab=inspect&dataset=away&run={LATE}", root)
    assert page.workspace.inspect.runs == []
    shutil.copytree(FOLDER, root / "away")
    assert Page(page.link.query(), root).workspace.inspect.run.successes == 216


@pytest.mark.parametrize("reply", ["I choose {}", "Going (1,2), (1,3), (2,3), (2,4) I pick **{}**"])
def test_the_task_that_a_link_or_an_argument_names_is_kept(reply, root):
    answers = [each.answer for each in islice(mx.examples(mx.ExitSettings(), "test"), 3)]
    (root / "prose.jsonl").write_text(
        "\n".join(json.dumps({"response": reply.format(each)}) for each in answers)
    )
    assert Page("tab=inspect&against=exits&run=prose.jsonl", root).workspace.inspect.run.successes == 3
    assert mx.Explorer(tab="exits", predictions=root / "prose.jsonl").run.successes == 3


def test_reading_again_starts_from_the_runs_own_options(root):
    page = Page("run=replies.jsonl&run1.task=exits&run1.split=validation&run=demo&inspect.selected=0", root)
    page.loader.read_again()
    assert (page.workspace.inspect.shown.options, page.workspace.inspect.run.successes) == (
        {"split": "validation"},
        4,
    )


def test_a_refused_file_is_read_again_against_the_dataset_opened_since(root):
    page = Page("tab=inspect&against=exits&exits.seed=9&split=validation&run=replies.jsonl", root)
    assert page.loader.refusals
    page.workspace.exits.seed = 2025
    page.loader.read_again()
    assert page.workspace.inspect.run.successes == 4


def test_a_file_outside_the_root_is_not_taken_for_its_namesake(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "replies.jsonl").touch()
    assert Access(root).link_to("replies.jsonl") != Access(root).link_to(root / "replies.jsonl")
