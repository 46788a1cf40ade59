import json
import warnings

import pytest

from maze_explorer import MazeExplorerError
from maze_explorer.integrations.xlm.rule import SuccessRule, load_maze
from maze_explorer.maze.grid import Maze
from tests.mock_hub import WRITE_TOKEN
from tests.xlm_cases import COLLATED, edge_cases

# The free cells 0, 1, 2 and 5 have the ids 7, 8, 9 and 12.
MAZE = Maze.from_rows(["...", "##."])
MANIFEST = json.dumps({"grid": MAZE.grid.tolist()}).encode()
PAD, MASK, EOS, BOS = 0, 2, 3, 4


def maze_from(repo_id=None, grid=None, metadata_path=None, **options):
    return load_maze(repo_id, "maze.json", grid, metadata_path, **options)


def test_all_edge_cases_agree_and_only_collated_prompts_warn(reference):
    cases, manifest = edge_cases(reference)
    rule = SuccessRule(maze_from(metadata_path=manifest))
    for case in cases:
        with warnings.catch_warnings(record=True, action="always") as caught:
            success = rule.succeeds(case["pred_ids"], case["prompt_ids"], case.get("mask"))
        assert (success, bool(caught)) == (case["success"], case["note"] in COLLATED), case["note"]


@pytest.mark.parametrize(
    ("pred", "mask", "success"),
    [
        ([7, 8, 9, 12], None, True),
        ([7, 8, 9, 12, EOS, MASK], None, True),
        ([7, 8, 9, 12, PAD, 999], None, True),
        ([7, 8, 9, 12, MASK], None, False),
        ([7, 8, 9, 12, 13], None, False),
        ([7, 10, 11, 12], None, False),
        ([7, 8, EOS, 9, 12], None, False),
        ([7, 8, EOS, 9, 12], [1, 1, 0, 1, 1], True),
        ([7, 8, 9, 12], [1, 0, 1, 1], False),
        ([], None, False),
    ],
)
def test_ids_are_masked_then_cut_then_judged(pred, mask, success):
    assert SuccessRule(MAZE).succeeds(pred, [7, 12, PAD], mask) is success


def test_another_tokenizer_may_number_things_differently():
    rule = SuccessRule(MAZE, token_offset=0, pad_token_id=6, eos_token_id=7)
    assert rule.succeeds([0, 1, 2, 5, 7, 3], [0, 5, 6])


@pytest.mark.parametrize("prompt", [[PAD, 7, 12], [7, 12, BOS], [PAD, 7, 12, BOS]])
def test_a_collated_prompt_fails_with_its_cause(prompt):
    with pytest.warns(UserWarning, match="collated prompt"):
        assert not SuccessRule(MAZE).succeeds([7, 8, 9, 12], prompt)


def test_each_source_gives_the_maze(tmp_path, mock_hub):
    (tmp_path / "maze.json").write_bytes(MANIFEST)
    mock_hub.add("ada/mazes", {"maze.json": MANIFEST})
    revision = mock_hub.repos["ada/mazes"].sha
    mock_hub.add("ada/mazes", {"maze.json": b'{"grid": [[0]]}'})
    assert maze_from(grid=MAZE.grid.tolist()) == MAZE
    assert maze_from(metadata_path=tmp_path) == maze_from(metadata_path=str(tmp_path / "maze.json")) == MAZE
    assert maze_from("ada/mazes", revision=revision, cache_dir=tmp_path / "cache") == MAZE
    assert list((tmp_path / "cache").rglob("maze.json"))
    assert maze_from("ada/mazes").size == 1


def test_xlm_cores_token_variable_opens_a_private_repository(mock_hub, monkeypatch):
    mock_hub.add("ada/mazes", {"maze.json": MANIFEST}, private=True)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(MazeExplorerError, match="Repository not found"):
        maze_from("ada/mazes")
    monkeypatch.setenv("HF_HUB_KEY", WRITE_TOKEN)
    assert maze_from("ada/mazes") == MAZE


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({}, "exactly one .* not none"),
        ({"grid": [[0]], "metadata_path": "maze.json"}, "not grid and metadata_path"),
        ({"grid": [[0, 2]]}, "grid: .*only 0"),
        ({"metadata_path": "absent.json"}, "no such file"),
    ],
)
def test_bad_sources_are_named(sources, message):
    with pytest.raises(MazeExplorerError, match=message):
        maze_from(**sources)


@pytest.mark.parametrize("text", ["[]", "{}", '{"grid": [[0], [0, 1]]}'])
def test_a_file_without_a_usable_grid_is_named(text, tmp_path):
    (tmp_path / "maze.json").write_text(text)
    with pytest.raises(MazeExplorerError, match=r"maze\.json: .*grid"):
        maze_from(metadata_path=tmp_path)
