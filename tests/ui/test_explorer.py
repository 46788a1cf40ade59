import json
from itertools import islice

import numpy as np
import panel as pn
import pytest

import maze_explorer as mx
from maze_explorer.planning.demo import FOLDER
from maze_explorer.ui.framework.background import Scheduler
from maze_explorer.ui.inspect.loading.loader import Loader

EASY = mx.PlanningSettings(family="braided", tier="easy", num_test=6)
ROWS = list(mx.examples(EASY, "test"))
HALF_RIGHT = [row.path if index % 2 else row.path[:-1] for index, row in enumerate(ROWS)]


def canvas_cells(root, name):
    return list(root.select_one({"name": f"{name}-stops"}).data["cell"])


def test_a_parameter_set_from_python_moves_the_view():
    explorer, other = mx.Explorer(EASY, split="test"), mx.Explorer(EASY, split="test")
    roots = [each.__panel__().get_root() for each in (explorer, other)]
    explorer.index = 3
    assert (explorer.example, other.example) == (ROWS[3], ROWS[0])
    assert [canvas_cells(root, "planning") for root in roots] == [list(ROWS[3].path), list(ROWS[0].path)]


def test_examples_show_where_the_split_could_not_be_filled():
    explorer = mx.Explorer(maze_size=3, min_subgoals=2, max_subgoals=2)
    assert len(explorer.example.subgoals) == 2
    with pytest.raises(mx.MazeExplorerError, match="num_train"):
        mx.export(explorer.settings, "never-written")


def test_exit_settings_open_the_exits_tab():
    settings = mx.ExitSettings(seed=4)
    explorer = mx.Explorer(settings, index=2)
    assert (explorer.tab, explorer.settings) == ("exits", settings)
    assert explorer.example.png == next(islice(mx.examples(settings), 2, None)).png


def test_predictions_in_memory_are_filtered_and_read_back():
    padded = np.array([[cell + 7 for cell in row.path] + [0] * (128 - len(row.path)) for row in ROWS])
    explorer = mx.Explorer(EASY, predictions={"half": HALF_RIGHT, "all": padded})
    assert (explorer.tab, explorer.run.name, len(explorer.failures)) == ("inspect", "all", 0)
    explorer.change = "fixed"
    assert explorer.rows["row"].tolist() == [0, 2, 4]
    explorer.selected = 0
    assert explorer.failures["row"].tolist() == [0, 2, 4]
    explorer.position = explorer.failures.index[-1]
    assert explorer.example.target == ROWS[4]


@pytest.mark.slow
def test_one_run_or_several():
    def names(predictions):
        return [run.name for run in mx.Explorer(dataset=FOLDER, predictions=predictions).runs]

    files = [str(FOLDER / f"step-{step}.jsonl.gz") for step in (296, 1274)]
    assert len(names(files)) == 2
    assert len(names({"prediction": HALF_RIGHT, "subgoals": [row.subgoals for row in ROWS]})) == 1
    with pytest.raises(mx.MazeExplorerError, match=r"typo\.csv"):
        names({"early": files[0], "late": "typo.csv"})


@pytest.mark.slow
def test_arrows_stop_at_failures_in_the_order_on_show():
    state = mx.Explorer(dataset=FOLDER, predictions=FOLDER / "step-1274.jsonl.gz", sort="-length").inspect
    lines = [state.example.line]
    for _ in range(90):
        state.move(1)
        lines.append(state.example.line)
    assert list(dict.fromkeys(lines)) == state.failures["line"].tolist()
    assert state.failures["length"].is_monotonic_decreasing


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"sede": 3}, AttributeError, "sede"),
        ({"family": "prefect"}, mx.MazeExplorerError, "family: use one of perfect"),
        ({"seed": -1}, mx.MazeExplorerError, "seed: use a whole number from 0"),
        ({"tab": "maze"}, mx.MazeExplorerError, "tab: use one of"),
        ({"dataset": 3}, mx.MazeExplorerError, "dataset: use a path"),
        ({"settings": {"seed": 1}}, mx.MazeExplorerError, "settings: use PlanningSettings"),
    ],
)
def test_a_wrong_argument_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        mx.Explorer(**arguments)


@pytest.mark.parametrize(
    ("arguments", "tab"),
    [
        ({"target": "unreachable", "seed": 3}, "exits"),
        ({"layers": ["decoys"]}, "exits"),
        ({"layers": ["wave"], "seed": 3}, "planning"),
    ],
)
def test_the_tab_follows_the_arguments(arguments, tab):
    explorer = mx.Explorer(**arguments)
    assert explorer.tab == tab
    assert {name: getattr(explorer, name) for name in arguments} == arguments


def test_an_opened_dataset_gives_its_own_settings(tmp_path):
    settings = mx.PlanningSettings(family="braided", tier="easy", num_train=1, num_validation=0, num_test=0)
    explorer = mx.Explorer(tier="medium")
    explorer.dataset = mx.export(settings, tmp_path)
    assert (explorer.settings.maze, explorer.tier, explorer.planning.family) == (
        settings.maze,
        "easy",
        "braided",
    )
    (tmp_path / "maze.json").write_text(json.dumps({"grid": settings.maze.grid.tolist()}))
    explorer.dataset = tmp_path
    assert (explorer.settings, explorer.tier) == (None, None)
    explorer.seed = 4
    explorer.dataset = None
    assert explorer.settings == mx.PlanningSettings(tier="medium", seed=4)


def test_a_file_of_exit_replies_finds_its_task(tmp_path):
    first = next(mx.examples(mx.ExitSettings(), "test"))
    (tmp_path / "run.jsonl").write_text(
        json.dumps({"instance_id": first.instance_id, "output": first.answer})
    )
    assert mx.Explorer(predictions=tmp_path / "run.jsonl").run.successes == 1


def test_a_watchers_error_is_not_blamed_on_the_value():
    explorer = mx.Explorer()
    explorer.planning.param.watch(lambda _: int("x"), "seed")
    with pytest.raises(ValueError, match="invalid literal"):
        explorer.seed = 1


def heard(explorer):
    """Each call of a watcher of every parameter, as the new values by name."""
    calls = []
    explorer.param.watch(
        lambda *events: calls.append({each.name: each.new for each in events}), list(explorer.param)
    )
    return calls


def test_param_lists_every_parameter_of_the_tabs():
    explorer = mx.Explorer(EASY)
    linked = {name for tab in (explorer.planning, explorer.exits, explorer.inspect) for name in tab.LINKED}
    assert set(explorer.param) == {*linked, "name", "tab", "dataset"}
    assert explorer.param.values()["family"] == "braided"


def test_a_watcher_hears_once_of_a_change_and_what_it_resets():
    explorer, other = mx.Explorer(EASY, index=3), mx.Explorer()
    calls, others = heard(explorer), heard(other)
    explorer.planning.split = "test"
    explorer.seed = 7
    explorer.seed = 7
    explorer.param.update(seed=8, family="perfect")
    explorer.param.trigger("seed")
    assert calls == [
        {"split": "test", "index": 0},
        {"seed": 7},
        {"seed": 8, "family": "perfect"},
        {"seed": 8},
    ]
    assert others == []


@pytest.mark.parametrize("index", [0, 3])
def test_an_update_keeps_every_value_that_it_gives(index):
    explorer = mx.Explorer(EASY, index=index)
    root = explorer.canvas.get_root()
    with explorer.param.update(index=3, split="test"):
        assert canvas_cells(root, "planning") == list(ROWS[3].path)
    assert (explorer.split, explorer.index) == ("train", index)


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        ({"family": "prefect"}, mx.MazeExplorerError, "family: use one of perfect"),
        ({"values": "words"}, mx.MazeExplorerError, "values: use one of"),
        ({"dataset": 3}, mx.MazeExplorerError, "dataset: use a path"),
        ({"question": "nearest"}, AttributeError, "planning tab has no parameter 'question'"),
    ],
)
def test_a_refused_update_changes_nothing(bad, error, message):
    explorer = mx.Explorer(EASY)
    calls, before = heard(explorer), explorer.param.values()
    with pytest.raises(error, match=message):
        explorer.param.update(seed=9, **bad)
    assert (calls, explorer.param.values()) == ([], before)


def test_bindings_and_widgets_follow_the_tab_on_show():
    explorer = mx.Explorer(seed=1)
    text = pn.pane.Str(pn.bind(str, explorer.param.seed))
    view = pn.widgets.Select.from_param(explorer.param.view)
    view.value = "dataset"
    explorer.param.update(question="nearest", seed=2, tab="exits")
    assert (text.object, view.value, view.values) == ("2", "example", ["example", "export"])
    explorer.tab = "planning"
    assert (text.object, view.value, explorer.exits.question) == ("1", "dataset", "nearest")


def test_a_watcher_hears_of_an_opened_datasets_settings():
    explorer = mx.Explorer()
    calls = heard(explorer)
    explorer.dataset = FOLDER
    assert [(call["dataset"], call["tier"]) for call in calls] == [(explorer.dataset, "easy")]


def test_a_run_that_is_read_again_keeps_its_parse_function():
    explorer = mx.Explorer(EASY)
    explorer.load([str(index) for index in range(6)], parse=lambda reply: ROWS[int(reply)].path)
    first, loader = explorer.run, Loader(explorer.workspace, Scheduler(), lambda: None)
    loader.read_again()
    assert explorer.run is not first
    assert (first.successes, explorer.run.successes) == (6, 6)


def test_an_empty_folder_is_waited_for(tmp_path):
    explorer = mx.Explorer(predictions=tmp_path, split="validation", root=tmp_path)
    (folder,) = explorer.inspect.awaited
    assert (explorer.tab, folder.path, folder.options) == ("inspect", tmp_path, {"split": "validation"})
