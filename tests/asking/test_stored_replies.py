"""Reply files that release 0.1.0 wrote. Of row 1's samples one is cut off, and of row 2's one failed."""

import shutil
from pathlib import Path

import pytest

import maze_explorer as mx
from tests.mock_chat import MODEL, serving

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATASETS = {"exits": FIXTURES / "format-1/exits", "planning": FIXTURES / "format-1/planning-path-first"}
ASKED = {"model": MODEL, "split": "train", "limit": 3, "temperature": 0.7, "extra_body": {"seed": 1}}


@pytest.mark.parametrize("task", DATASETS)
def test_they_score_as_they_did(task):
    table = mx.score(FIXTURES / f"format-2/replies/{task}.jsonl", DATASETS[task]).table
    assert table["row"].tolist() == [0, 0, 1, 1, 2, 2]
    assert table["success"].tolist() == [True, True, False, False, True, False]
    assert table["status"].tolist() == [*["answered"] * 3, "cut_off", "answered", "request_failed"]


@pytest.mark.slow
@pytest.mark.parametrize("task", DATASETS)
@pytest.mark.parametrize(
    ("samples", "max_tokens", "rows", "successes"),
    [(2, 500, [2], 4), (3, 500, [0, 1, 2, 2], 7), (2, 900, [1, 2], 5)],
)
def test_they_resume(task, output, samples, max_tokens, rows, successes):
    dataset = mx.open_dataset(DATASETS[task])
    shutil.copy(FIXTURES / f"format-2/replies/{task}.jsonl", output)
    with serving(dataset.splits["train"][:3]) as server:
        run = mx.ask(dataset, output, base_url=server.url, samples=samples, max_tokens=max_tokens, **ASKED)
    assert (sorted(server.rows), run.successes, len(run)) == (rows, successes, 3 * samples)
    # Their planning prompt states no length limit, and one file never mixes two prompts.
    assert not any("at most" in str(body) for body in server.bodies)


@pytest.mark.parametrize("task", DATASETS)
@pytest.mark.parametrize("other", [{"show": "adjacency"}, {"system": "Be brief."}, {"shots": 1}])
def test_they_take_no_replies_to_another_prompt(task, output, other):
    shutil.copy(FIXTURES / f"format-2/replies/{task}.jsonl", output)
    with (
        serving() as server,
        pytest.raises(mx.MazeExplorerError, match=f"was asked with {next(iter(other))}"),
    ):
        mx.ask(DATASETS[task], output, base_url=server.url, max_tokens=500, **ASKED, **other)
    assert server.bodies == []


def test_no_split_is_written_into_a_dataset(tmp_path):
    folder = shutil.copytree(DATASETS["planning"], tmp_path / "data")
    (folder / "validation.jsonl").unlink()
    with serving([]) as server, pytest.raises(mx.MazeExplorerError, match="part of a dataset"):
        mx.ask(folder, folder / "validation.jsonl", model=MODEL, base_url=server.url)
