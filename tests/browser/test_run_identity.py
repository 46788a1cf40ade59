"""A run is of its own model, on its own dataset, with its own reading options."""

import shutil

import pytest
from playwright.sync_api import expect

import maze_explorer as mx
from maze_explorer.planning.demo import TRAINING
from tests.made_logs import write_log

SIZES = {"num_train": 0, "num_validation": 8, "num_test": 8}
ENTER = """(field, value) => {
  field.value = value
  field.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}))
}"""


@pytest.fixture(scope="package")
def logs(served):
    """As xlm-core lays them out, with the dataset beside the models."""
    folder = served.root / "identity"
    shutil.copytree(TRAINING, folder / "dataset", ignore=shutil.ignore_patterns("arlm", "ilm"))
    paths = {}
    for model, step in (("arlm", 1000), ("arlm", 2000), ("ilm", 7200)):
        paths[step] = folder / model / "predictions/test/prediction" / f"epoch=0_step={step}.jsonl.gz"
        paths[step].parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(TRAINING / model / f"step-{step}.jsonl.gz", paths[step])
    return paths


def upload(tab, *paths):
    tab.unfold("Load a run")
    tab.upload(*paths, nth=0)
    expect(tab.role("button", paths[-1].name)).to_be_visible()
    tab.settle()


def see_checkpoints(tab, count):
    """Of the model on show. A lone run has no menu of them."""
    expect(tab.role("combobox", "Checkpoint").locator("option")).to_have_count(count)
    expect(tab.page.get_by_text("Since step")).to_have_count(int(count > 1))


def test_uploads_are_one_model_only_on_evidence(tab, logs):
    tab.open("?tab=inspect&dataset=identity/dataset", None)
    upload(tab, logs[2000])
    upload(tab, logs[7200])
    tab.see("164 of 300 solved")
    expect(tab.page.locator(".curve")).to_have_count(0)
    see_checkpoints(tab, 0)

    tab.unfold("Name and model")
    tab.enter("Name", "<b>mine</b>")
    expect(tab.role("button", "<b>mine</b>")).to_be_visible()
    tab.choose("Checkpoint of", "upload 1")
    see_checkpoints(tab, 2)
    tab.choose("Checkpoint of", "a new model")
    see_checkpoints(tab, 0)

    tab.open("?tab=inspect&dataset=identity/dataset", None)
    upload(tab, logs[1000], logs[2000])
    see_checkpoints(tab, 2)


def test_names_and_moves_survive_in_a_link(tab, logs):
    tab.open("?tab=inspect&run=identity", "inspect")
    tab.settle()
    tab.unfold("Name and model")
    tab.enter("Model's name", "ours")
    # The new name swaps the two lines, so a click before that can land on the other model.
    expect(tab.role("button", "ours step 2000")).to_be_visible()
    tab.click("ilm step 7200")
    tab.see("164 of 300 solved")
    tab.choose("Checkpoint of", "ours")
    see_checkpoints(tab, 3)
    tab.reload("inspect").settle()
    see_checkpoints(tab, 3)
    expect(tab.page.locator(".run")).to_have_count(1)
    expect(tab.role("button", "ours step 7200")).to_be_visible()


def test_a_press_and_the_focus_stay_with_their_run_when_the_lines_swap(tab, logs):
    def rename_elsewhere(name, line):
        """As a log that arrives would, it leaves the pointer and the focus alone."""
        tab.role("textbox", "Model's name").evaluate(ENTER, name)
        expect(tab.role("button", f"Remove {name}")).to_be_visible()
        expect(tab.page.locator(".run").nth(line)).to_contain_text(name)

    tab.open("?tab=inspect&run=identity", "inspect")
    tab.unfold("Name and model")
    other = tab.role("button", "Remove ilm")
    other.focus()
    rename_elsewhere("ours", line=1)
    expect(other).to_be_focused()

    other.hover()
    tab.page.mouse.down()
    rename_elsewhere("arlm", line=0)
    tab.page.mouse.up()
    expect(tab.page.locator(".run")).to_have_count(1)
    expect(tab.role("button", "Remove arlm")).to_be_visible()


@pytest.mark.parametrize("path", ["identity", "identity/ilm", "identity/ilm/predictions/test/prediction/{}"])
def test_logs_find_their_dataset_and_get_no_false_offer(tab, logs, path):
    tab.open("?tab=inspect", None)
    tab.enter("Predictions file", path.format(logs[7200].name))
    for _ in range(2):
        tab.see("Scored on the dataset identity/dataset.")
        expect(tab.page.locator(".run b").last).to_have_text("55%")
        expect(tab.role("button", "Score it again")).to_have_count(0)
        tab.reload("inspect")


def test_scoring_again_gives_no_rate_on_another_maze_and_can_be_undone(tab, logs):
    def change(*choices):
        tab.click("Planning", "tab")
        for choice in choices:
            tab.click(choice)
        tab.click("Inspect", "tab")
        tab.click("Score it again")

    tab.open("?tab=inspect&run=identity/ilm", "inspect")
    change("Medium")
    tab.see("was made on another maze")
    tab.see("164 of 300 solved")
    change("Easy", "Braided")
    tab.see("300 of 5,000 rows answered")
    tab.click("Undo")
    tab.see("Scored on the dataset identity/dataset.")
    expect(tab.page.get_by_text("rows answered")).to_have_count(0)
    expect(tab.role("button", "Undo")).to_have_count(0)


def test_a_dataset_that_only_happens_to_be_near_yields_to_the_settings(tab, logs):
    rows = mx.examples(mx.PlanningSettings(tier="easy", seed=4, **SIZES), "test")
    write_log(logs[7200].parents[5] / "beside" / "other.jsonl", [row.path for row in rows])
    mx.export(mx.PlanningSettings(tier="easy", seed=5, **SIZES), logs[7200].parents[5] / "beside" / "data")
    tab.open("?tab=inspect&planning.tier=easy&planning.seed=4&run=beside/other.jsonl", "inspect")
    tab.see("8 of 8 solved")


def test_a_reading_option_stays_with_its_run(tab, served):
    for name, seed, split in (("first", 1, "validation"), ("second", 2, "test")):
        folder = served.root / "options" / name
        rows = mx.export(mx.PlanningSettings(tier="easy", seed=seed, **SIZES), folder).splits[split]
        write_log(folder / f"{name}.jsonl", [row.path for row in rows])
    tab.open("?tab=inspect&run=options/first/first.jsonl", "inspect")
    tab.click("set split to validation")
    tab.see("8 of 8 solved")
    tab.unfold("Load a run")
    tab.enter("Predictions file", "options/second/second.jsonl")
    tab.see("Scored on the dataset options/second.")
    expect(tab.page.locator(".run b")).to_have_text(["100%", "100%"])
