"""The training path that holds a row, probes, and the baselines beside a score."""

import pytest
from playwright.sync_api import expect

import maze_explorer as mx

SETTINGS = mx.PlanningSettings(family="braided", tier="easy", num_train=3000, num_validation=0, num_test=60)
LAYER = "A training path that holds it"


@pytest.fixture(scope="package")  # As long as `served`, since a worker may come back to this file.
def run(served):
    dataset = mx.export(SETTINGS, served.root / "held")
    return mx.score(dataset.folder / "test.jsonl", dataset)


@pytest.mark.parametrize("source", ["dataset=held", "family=braided&tier=easy&num_train=3000"])
def test_a_test_row_shows_the_training_path_that_holds_it(tab, run, source):
    held = run.table["in_train"].tolist()
    tab.open(f"?{source}&split=test&example={held.index(True)}").click(LAYER, "switch")
    tab.see("holds these subgoals in order. Copying")
    tab.reload("planning").see("holds these subgoals in order. Copying")
    assert tab.column("planning-lines", "layer").count("train") == 2
    tab.enter("Example", held.index(False))
    tab.see("No training path holds these subgoals in order.")
    assert "train" not in tab.column("planning-lines", "layer")


def test_the_baselines_and_the_slice_follow_the_score(tab, run):
    tab.open("?tab=inspect&dataset=held&run=held/test.jsonl&slice_by=in_train&slice=no", None)
    shortest, lookup = (run.figures[name] for name in run.baselines)
    tab.see(f"Baselines: shortest route {shortest:.0%}, train lookup {lookup:.0%}")
    tab.see(f"of {(~run.table['in_train']).sum()} rows")


def test_a_probe_is_written_and_opened(tab, run, served, tmp_path):
    tab.open("?dataset=held&view=export&probe=reordered")
    tab.click("Write the probe")
    expect(tab.page.get_by_role("alert")).to_contain_text("test rows have four or more subgoals")
    tab.enter("Rows", 5)
    tab.enter("Probe seed", 3)
    tab.reload("planning").click("Write the probe")
    tab.see("--kind reordered --num-rows 5 --seed 3")
    tab.click("Open it")
    tab.see(", reordered probe")
    expected = mx.probe(run.dataset, "reordered", tmp_path, num_rows=5, seed=3)
    tab.reload("planning").see_walk(expected.splits["test"][0].path)
