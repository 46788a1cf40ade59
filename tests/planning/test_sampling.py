"""Rows are right, the same whatever else is asked for, and refused quickly where they cannot exist."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.maze import FAMILIES
from maze_explorer.planning.sampling import RowStream, iter_examples, path_first, row_stream
from maze_explorer.planning.settings import STRATEGIES, SUBGOAL_MIXES, PlanningSettings
from tests.oracles import grid_graph, solves

EVERY_KIND = pytest.mark.parametrize(
    "settings",
    [
        PlanningSettings(family=family, tier="easy", strategy=strategy)
        for family in FAMILIES
        for strategy in STRATEGIES
    ]
    + [PlanningSettings(tier="medium", subgoal_mix="natural")],
    ids=lambda settings: f"{settings.family}-{settings.effective_strategy}-{settings.subgoal_mix}",
)


def assert_rows_follow_the_rules(settings, rows):
    graph, config = grid_graph(settings.maze.grid.tolist()), settings.tier_config
    assert rows
    assert len({row.subgoals for row in rows}) == len(rows)
    for row in rows:
        assert solves(graph, row.path, row.subgoals)
        assert len(row.path) <= config.max_path_length
        assert config.min_subgoals <= len(set(row.subgoals)) == len(row.subgoals) <= config.max_subgoals
        assert tuple(row.path[position] for position in row.subgoal_pos) == row.subgoals
        assert (row.subgoal_pos[0], row.subgoal_pos[-1]) == (0, len(row.path) - 1)
        assert all(a < b for a, b in pairwise(row.subgoal_pos))
        if settings.effective_strategy == "path_first":
            assert len(set(row.path)) == len(row.path)
        else:
            for a, b in pairwise(row.subgoal_pos):
                assert b - a == nx.shortest_path_length(graph, row.path[a], row.path[b])


@pytest.mark.slow
@given(
    st.builds(
        PlanningSettings,
        family=st.sampled_from(FAMILIES),
        strategy=st.sampled_from(STRATEGIES),
        subgoal_mix=st.sampled_from(SUBGOAL_MIXES),
        seed=st.integers(0, 2**53 - 1),
        maze_size=st.integers(4, 12),
        min_subgoals=st.integers(2, 4),
        max_subgoals=st.integers(4, 7),
        max_path_length=st.integers(14, 200),
        door_fraction=st.floats(0, 1),
        braid_fraction=st.floats(0, 1),
        paths_per_pair=st.integers(1, 30),
    ),
    st.sampled_from(SPLITS),
)
def test_rows_follow_the_rules_under_any_settings(settings, split):
    assert_rows_follow_the_rules(settings, row_stream(settings, split).head(40))


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("family", FAMILIES)
def test_large_mazes_give_right_rows(family, strategy):
    settings = PlanningSettings(family=family, strategy=strategy, maze_size=64, max_path_length=1280)
    assert_rows_follow_the_rules(settings, row_stream(settings, "train").head(9))


def test_twelve_subgoals_fit_the_hard_cap():
    settings = PlanningSettings(min_subgoals=12)
    assert_rows_follow_the_rules(settings, row_stream(settings, "test").head(100))


@pytest.mark.slow
@EVERY_KIND
def test_splits_share_no_pair_of_ends_in_either_order(settings):
    train, validation, test = (
        {frozenset((row.path[0], row.path[-1])) for row in row_stream(settings, split).head(2000)}
        for split in SPLITS
    )
    assert min(map(len, (train, validation, test))) > 150
    assert not (train & validation or train & test or validation & test)


@pytest.mark.slow
@EVERY_KIND
def test_a_short_split_is_a_prefix_whatever_the_other_splits_hold(settings):
    long = list(iter_examples(replace(settings, num_train=0, num_test=900), "test"))
    assert len(long) == 900
    assert list(iter_examples(replace(settings, num_test=70), "test")) == long[:70]
    stream = RowStream(settings, "test")
    assert [stream.row(index) for index in (899, 0, 450)] == [long[899], long[0], long[450]]


def test_the_even_mix_gives_every_count_once_a_round():
    counts = [len(row.subgoals) for row in row_stream(PlanningSettings(), "train").head(180)]
    rounds = [counts[first : first + 9] for first in range(0, 180, 9)]
    assert all(sorted(turns) == list(range(4, 13)) for turns in rounds)
    assert len(set(map(tuple, rounds))) > 15


def test_streams_are_shared_across_split_sizes_and_threads():
    settings = PlanningSettings(family="braided", tier="easy", seed=5)
    stream = row_stream(settings, "train")
    assert row_stream(replace(settings, num_train=3), "train") is stream
    with ThreadPoolExecutor(4) as threads:
        rows = list(threads.map(stream.row, range(0, 3000, 10)))
    assert rows == RowStream(settings, "train").head(3000)[::10]


def test_an_interrupted_stream_goes_on(monkeypatch):
    settings = PlanningSettings(family="braided", tier="easy")
    stream = RowStream(settings, "train")
    stream.row(0)

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(path_first, "find_detours", interrupt)
        with pytest.raises(KeyboardInterrupt):
            stream.row(300)
    assert stream.row(300) == RowStream(settings, "train").row(300)


@pytest.mark.slow
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_stream_that_runs_out_has_given_every_row_and_says_how_many(strategy):
    settings = PlanningSettings(maze_size=3, strategy=strategy, min_subgoals=2, max_subgoals=2)
    rows = {split: row_stream(settings, split).head(1000) for split in SPLITS}
    assert sum(map(len, rows.values())) == 17 * 16
    count = len(rows["train"])
    with pytest.raises(SettingsError, match=f"num_train: .* use at most {count},"):
        row_stream(settings, "train").row(count)


def test_the_even_mix_ends_with_its_scarcest_count():
    settings = PlanningSettings(maze_size=3, tier="easy")
    counts = Counter(len(row.subgoals) for row in row_stream(settings, "train").head(5000))
    assert max(counts.values()) - min(counts.values()) <= 1
    with pytest.raises(SettingsError, match=r"2 subgoals run out.*subgoal_mix to natural"):
        row_stream(settings, "train").row(counts.total())
    assert len(row_stream(replace(settings, subgoal_mix="natural"), "train").head(5000)) == 5000


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"max_path_length": 10}, "max_path_length: 10 cells cannot hold 12 subgoals; use at least 12"),
        ({"maze_size": 2}, "max_subgoals: the maze has 7 free cells"),
        ({"maze_size": 2, "min_subgoals": 8, "subgoal_mix": "natural"}, "min_subgoals: the maze has 7"),
        ({"family": "braided", "maze_size": 2, "min_subgoals": 12}, "min_subgoals: the maze has 8"),
        (
            {
                "family": "imperfect",
                "maze_size": 3,
                "door_fraction": 0,
                "min_subgoals": 16,
                "max_subgoals": 16,
            },
            "min_subgoals: .* no train rows",
        ),
    ],
)
def test_settings_with_no_rows_are_refused(changes, message):
    with pytest.raises(SettingsError, match=message):
        row_stream(PlanningSettings(**changes), "train").head(5)


@pytest.mark.slow
@pytest.mark.parametrize("mix", SUBGOAL_MIXES)
def test_the_remedies_for_walks_too_rare_to_draw_work(mix):
    settings = PlanningSettings(min_subgoals=50, max_subgoals=50, max_path_length=100, subgoal_mix=mix)
    with pytest.raises(SettingsError, match=r"max_path_length: .* too rare") as refusal:
        row_stream(settings, "train").row(0)
    found = re.search(r"use ([\d,]+), or lower .* to (\d+)", str(refusal.value))
    cap, count = int(found[1].replace(",", "")), int(found[2])
    assert len(row_stream(replace(settings, max_path_length=cap), "train").head(50)) == 50
    assert len(row_stream(replace(settings, min_subgoals=count, max_subgoals=count), "train").head(50)) == 50


def test_a_bad_split_or_index_is_refused():
    with pytest.raises(SettingsError, match="split: use one of train"):
        row_stream(PlanningSettings(), "dev")
    with pytest.raises(SettingsError, match="example: use a whole number from 0"):
        row_stream(PlanningSettings(), "train").row(-1)
