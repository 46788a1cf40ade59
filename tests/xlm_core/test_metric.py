import copy
import warnings

import pytest
import torch
from omegaconf import OmegaConf

from maze_explorer import MazeExplorerError
from maze_explorer.integrations.xlm import MazeSuccess
from tests.xlm_cases import COLLATED, edge_cases

# The free cells 0, 1, 2 and 5 have the ids 7, 8, 9 and 12.
GRID = [[0, 0, 0], [1, 1, 0]]
PATHS = torch.tensor([[7, 8, 9, 12, 3], [7, 9, 12, 3, 0], [8, 9, 0, 0, 0]])
SUBGOALS = torch.tensor([[7, 9, 12], [7, 12, 0], [8, 9, 0]])


@pytest.mark.parametrize("rank", [1, 2])
def test_all_edge_cases_agree(rank, reference):
    cases, manifest = edge_cases(reference)
    metric = MazeSuccess(metadata_path=manifest)
    for case in cases:
        given = [case[key] for key in ("pred_ids", "prompt_ids", "mask") if key in case]
        with warnings.catch_warnings(record=True, action="always") as caught:
            metric.update(*(torch.tensor(one if rank == 1 else [one]) for one in given))
        assert metric._computed_value.tolist() == [float(case["success"])], case["note"]
        assert bool(caught) == (case["note"] in COLLATED), case["note"]
    assert metric.compute().item() == pytest.approx(sum(case["success"] for case in cases) / 58)


def test_the_mean_is_over_rows_and_resets():
    metric = copy.deepcopy(MazeSuccess(grid=OmegaConf.create(GRID)))
    assert metric(PATHS, SUBGOALS).item() == pytest.approx(2 / 3)
    assert metric._computed_value.tolist() == [1, 0, 1]
    metric.update(PATHS[0], SUBGOALS[0])
    assert metric.compute().item() == 3 / 4
    metric.reset()
    metric.update(PATHS, SUBGOALS, pred_mask=PATHS != 12)
    assert metric.compute().item() == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PATHS[None], SUBGOALS), r"pred_cells: use the shape .* not \(1, 3, 5\)"),
        ((PATHS, SUBGOALS[:2]), "subgoal_cells: has 2 rows"),
        ((PATHS, SUBGOALS, PATHS[:, :2] > 0), "pred_mask: use the shape of pred_cells"),
    ],
)
def test_bad_shapes_are_named(arguments, message):
    with pytest.raises(MazeExplorerError, match=message):
        MazeSuccess(grid=GRID).update(*arguments)
