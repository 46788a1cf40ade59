import io
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import distances
from maze_explorer.planning.distances import pair_distances
from maze_explorer.planning.judge.bulk import NO_STEP, OUTCOMES, judge_all
from maze_explorer.planning.judge.ragged import Ragged
from maze_explorer.planning.judge.verdict import judge, token_name
from maze_explorer.planning.rule import solves as by_the_rule
from maze_explorer.planning.stack import Stack
from tests.oracles import grid_graph, solves

# 0  1  2  3
# 4  #  #  7
# 8  9 10 11
RING = Maze.from_rows(["....", ".##.", "...."])


@pytest.mark.parametrize(
    ("cells", "subgoals", "kinds", "sentence"),
    [
        ([4, 0, 1, 2, 3], [0, 1, 2], (), "The path reaches all 3 subgoals in order, in 5 cells."),
        ([], [0, 2], ("empty",), "The prediction is empty."),
        ([0], [], ("empty",), "There are no subgoals to visit."),
        ([0, -5, 2], [0, 2], ("bad_token",), "Step 1 is [MASK], which is not a cell of this maze."),
        ([0, 12], [0], ("bad_token",), "Step 1 is 12, which is not a cell of this maze."),
        ([1, 5, 9], [1, 9], ("wall",), "Step 1 enters the wall at cell 5."),
        ([2, 3, 4], [2, 4], ("jump",), "Step 2 jumps from cell 3 to cell 4."),
        ([0, 0, 2], [0, 3], ("stay", "jump", "stopped_short"), "Step 1 stays on cell 0."),
        ([0, 1], [0, 3], ("stopped_short",), "The path stops at cell 1 without reaching subgoal 2 (cell 3)."),
        (
            [0, 1],
            [0, 8, 1],
            ("skipped_subgoal",),
            "The path skips subgoal 2 (cell 8) and goes on to a later one.",
        ),
        (
            [0, 1, 2],
            [0, 2, 1],
            ("out_of_order",),
            "The path visits subgoal 3 (cell 1) at step 1, but never in its turn.",
        ),
    ],
)
def test_a_verdict_names_the_fault(cells, subgoals, kinds, sentence):
    verdict = judge(RING, cells, subgoals)
    assert (verdict.kinds, verdict.sentence, verdict.success) == (kinds, sentence, not kinds)
    assert verdict.kind == (*kinds, "ok")[0]


def test_one_slip_marks_one_subgoal():
    missed = judge(RING, [0, 1, 2, 3], [0, 9, 2, 3])
    assert missed.subgoal_status == ("reached", "missed", "reached", "reached")
    assert missed.subgoal_steps == (0, None, 2, 3)
    late = judge(RING, [0, 1, 2, 3, 7, 11], [0, 11, 1, 2, 3])
    assert late.subgoal_status == ("reached", "out_of_order", "reached", "reached", "reached")


def test_every_bad_step_is_listed():
    verdict = judge(RING, [0, 1, 5, 9, 9, 11, -1, 7], [0])
    assert verdict.bad_steps == {2: "wall", 4: "stay", 5: "jump", 6: "bad_token"}
    assert verdict.first_bad_step == 2


def test_tokens_have_xlm_cores_names():
    assert [token_name(cell) for cell in (111, -7, -4, -1, -8)] == ["111", "[PAD]", "[EOS]", "[UNK]", "-8"]


def test_a_verdict_draws_itself_whatever_it_holds():
    pictures = [judge(RING, cells, [0, 99, 3])._repr_png_() for cells in ([], [0, 1], [0, 1, -5, 500])]
    assert len(set(pictures)) == 3
    assert Image.open(io.BytesIO(pictures[0])).size == (480, 360)


@st.composite
def mazes_with_rows(draw):
    height, width = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    grid = [[draw(st.sampled_from([0, 0, 0, 0, 1])) for _ in range(width)] for _ in range(height)]
    graph, anything = grid_graph(grid), st.integers(-2, height * width + 1)
    rows = []
    for _ in range(draw(st.integers(1, 5))):
        path = draw(st.lists(st.integers(0, height * width - 1), max_size=1))
        for _ in range(draw(st.integers(0, 9)) if path else 0):
            moves = sorted(graph[path[-1]]) if path[-1] in graph and draw(st.integers(0, 15)) else []
            path.append(draw(st.sampled_from(moves) if moves else anything))
        visited = st.sampled_from(path) if path else anything
        rows.append((path, draw(st.lists(st.one_of(visited, visited, visited, anything), max_size=5))))
    return grid, rows


@settings(max_examples=400)
@given(mazes_with_rows())
def test_bulk_scoring_equals_judge_and_an_independent_checker(case):
    grid, rows = case
    maze, graph = Maze.from_grid(grid), grid_graph(grid)
    kinds, steps = judge_all(
        Stack.of(maze, len(rows)), *(Ragged.of(column) for column in zip(*rows, strict=True))
    )
    for (path, subgoals), kind, step in zip(rows, kinds, steps, strict=True):
        verdict = judge(maze, path, subgoals)
        assert verdict.success == by_the_rule(maze, path, subgoals) == solves(graph, path, subgoals)
        assert (OUTCOMES[kind], None if step == NO_STEP else step) == (verdict.kind, verdict.first_bad_step)


@given(mazes_with_rows())
def test_distances_in_bulk_equal_the_search_also_when_asked_again(case):
    maze = Maze.from_grid(case[0])
    sources, targets = np.array(list(product(range(maze.size), repeat=2))).T
    expected = np.concatenate([distances(maze, cell) for cell in range(maze.size)]).tolist()
    for _ in range(2):
        found = pair_distances(maze, sources, targets)
        assert found.clip(-1).tolist() == expected
        found[:] = 0


@settings(max_examples=200)
@given(
    st.lists(st.integers(0, 4), min_size=1, max_size=9), st.lists(st.integers(0, 5), min_size=1, max_size=6)
)
def test_as_many_subgoals_are_reached_as_the_path_visits_in_order(cells, subgoals):
    def in_order(chosen):
        rest = iter(cells)
        return all(cell in rest for cell in chosen)

    most = max(n for n in range(len(subgoals) + 1) if any(map(in_order, combinations(subgoals, n))))
    verdict = judge(RING, cells, subgoals)
    reached = [index for index, status in enumerate(verdict.subgoal_status) if status == "reached"]
    steps = [verdict.subgoal_steps[index] for index in reached]
    assert len(reached) == most
    assert steps == sorted(set(steps))
    assert [cells[step] for step in steps] == [subgoals[index] for index in reached]
