"""A run keeps the rows that it was scored on, in the page and in the link."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import maze_explorer as mx
from maze_explorer.planning.demo import FOLDER
from tests.browser.driver import explorer_command, free_port, running
from tests.browser.test_planning import row

SIZES = {"num_train": 0, "num_validation": 8, "num_test": 10}


def replies(instances):
    rows = ({"instance_id": each.instance_id, "response": each.answer} for each in instances)
    return "\n".join(map(json.dumps, rows))


@pytest.fixture(scope="package")  # As long as `served`, since a worker may come back to this file.
def files(served):
    """Right answers to two planning datasets, to a validation split, and to an exits dataset."""
    folder = served.root / "own"
    for name, seed, split in (("a", 1, "test"), ("b", 2, "validation")):
        rows = mx.export(mx.PlanningSettings(tier="easy", seed=seed, **SIZES), folder / name).splits[split]
        (folder / f"{name}.jsonl").write_text("\n".join(json.dumps(each.path) for each in rows))
    instances = mx.export(mx.ExitSettings(seed=3, **SIZES), folder / "c").splits["test"]
    (folder / "c.jsonl").write_text(replies(instances))
    return folder


def see_scores(tab, **scores):
    expect(tab.page.locator(".run")).to_have_count(len(scores))
    for name, score in scores.items():
        expect(tab.page.locator(".run", has_text=f"{name}.jsonl").locator("b")).to_have_text(score)


def test_runs_on_several_datasets_keep_their_scores_in_a_link(tab, files):
    tab.open("?tab=inspect&dataset=own/a&run=own/a.jsonl", "inspect")
    for name, split in (("c", "auto"), ("b", "validation")):
        tab.unfold("Load a run", "Open a dataset", "Reading options")
        tab.enter("Dataset folder or Hub id", f"own/{name}")
        tab.see(f"The opened dataset own/{name}")
        tab.choose("Split", split)
        tab.enter("Predictions file", f"own/{name}.jsonl")
        expect(tab.role("button", f"{name}.jsonl")).to_be_visible()
    tab.click("a.jsonl")
    tab.see("10 of 10 solved")
    tab.reload("inspect")
    see_scores(tab, a="100%", c="100%", b="100%")
    tab.see("Scored on the dataset own/a.")

    tab.click("b.jsonl")
    tab.unfold("Load a run", "Reading options")
    expect(tab.role("combobox", "Split")).to_have_value("validation")
    tab.click("a.jsonl")
    tab.choose("Values", "cells")
    tab.click("Read again")
    tab.see("Scored on the dataset own/a, values cells.")
    see_scores(tab, a="100%", c="100%", b="100%")


def test_a_run_keeps_its_settings_when_the_tabs_change(tab, files):
    tab.open(
        "?tab=inspect&planning.tier=easy&planning.seed=1&planning.num_test=10&run=own/a.jsonl", "inspect"
    )
    tab.click("Planning", "tab")
    tab.enter("Seed", 99)
    tab.see_query("seed=99")
    tab.reload("planning").reload("planning")
    tab.click("Inspect", "tab")
    see_scores(tab, a="100%")


def test_a_link_says_which_uploads_it_lacks(tab, files, tmp_path):
    tab.open("?example=3")
    tab.click("Open a dataset")
    tab.see("Upload a zip")
    tab.upload(shutil.make_archive(tmp_path / "mine", "zip", files / "a"))
    tab.see("Opened dataset")
    tab.click("Inspect", "tab")
    tab.enter("Predictions file", "own/a.jsonl")
    tab.see("10 of 10 solved")
    tab.unfold("Load a run")
    tab.see("Predictions file")
    tab.upload(files / "a.jsonl")
    expect(tab.page.locator(".run")).to_have_count(2)
    tab.reload()
    tab.see("This link lacks the uploaded dataset mine.zip")
    tab.see("This link lacks the uploaded dataset that own/a.jsonl was scored on")
    tab.see("This link lacks the uploaded run a.jsonl")
    expect(tab.page.locator(".run")).to_have_count(0)


def test_what_the_server_opened_stays_closed_after_a_reload(new_tab, tmp_path):
    shutil.copytree(FOLDER, tmp_path / "data")
    port, logs = free_port(), ("data/step-296.jsonl.gz", "data/step-1274.jsonl.gz")
    with running(explorer_command(port, "data", *logs), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(canvas="inspect")
        tab.click("Remove step-296.jsonl.gz")
        tab.click("Planning", "tab")
        tab.click("Close it and return to the settings")
        tab.see_walk(row(split="test").path)
        tab.reload("planning").see_walk(row(split="test").path)
        tab.click("Inspect", "tab")
        tab.see("216 of 300 solved")
        expect(tab.page.locator(".run")).to_have_count(1)


def test_exit_replies_on_a_fresh_tab_are_scored_as_such(tab, tmp_path):
    text = replies(mx.examples(mx.ExitSettings(num_test=5), "test"))
    (tmp_path / "uploaded.jsonl").write_text(text)
    tab.open("?tab=inspect", None).see("Predictions file")
    tab.upload(tmp_path / "uploaded.jsonl")
    tab.see("5 of 5 solved")
    tab.open("?tab=inspect", None).drop("See why a model fails", "dropped.jsonl", text)
    tab.see("Scored on the exits settings perfect-easy, seed 2025")


def test_a_file_of_the_other_task_is_asked_about(tab, files):
    tab.open("?tab=inspect&exits.dataset=own/c&planning.dataset=own/a", None)
    tab.enter("Predictions file", "own/c.jsonl")
    tab.see("c.jsonl seems to hold exit replies, not planning outputs")
    tab.click("Score as exit replies")
    see_scores(tab, c="100%")


def test_a_run_with_warnings_is_marked_in_the_list(tab, files):
    tab.open("?tab=inspect&dataset=own/a&run=own/a.jsonl&run1.values=ids&run=own/a.jsonl", "inspect")
    tab.see("10 of 10 solved")
    marks = tab.page.locator(".run").get_by_role("img")
    expect(marks).to_have_count(1)
    assert marks.get_attribute("aria-label").startswith("a.jsonl has ")


def test_a_warnings_link_applies_its_option(tab, files):
    tab.open("?tab=inspect&dataset=own/a&values=ids&run=own/a.jsonl", "inspect").see("0 of 10 solved")
    tab.click("set values to cells")
    tab.see("10 of 10 solved")
    tab.reload("inspect").see("Scored on the dataset own/a, values cells.")


@pytest.mark.parametrize("query", ["?tab=inspect", "?tab=planning"])
def test_an_empty_upload_gets_a_message(tab, tmp_path, query):
    (tmp_path / "nothing.jsonl").touch()
    tab.open(query, None)
    if "planning" in query:
        tab.click("Open a dataset")
    expect(tab.page.locator("input[type=file]")).to_have_count(1)
    tab.upload(tmp_path / "nothing.jsonl")
    tab.see("nothing.jsonl is empty")


def test_a_dataset_opens_by_its_maze_file(tab, files):
    tab.open("?dataset=own/a/maze.json&split=test").see_walk(row(0, "test", tier="easy", seed=1).path)


def test_a_comparison_with_a_later_run_claims_no_fixes(tab):
    tab.open("?tab=inspect&run=demo", "inspect")
    tab.click("early (step 296)")
    tab.click("Comparison")
    tab.see("Against late (step 1274)")
    tab.click("only step 1274: 112")
    tab.see("of 112 rows")
    tab.reload("inspect").see("of 112 rows")


def test_a_run_waits_for_the_dataset_that_is_opening(tab, files):
    """On a slow line, both reach the server together."""
    tab.open_slowly("?tab=inspect", None, latency=1500)
    tab.click("Open a dataset")
    tab.role("textbox", "Dataset folder or Hub id").fill("own/a")
    tab.role("textbox", "Predictions file").fill("own/a.jsonl")
    tab.click("Open")
    tab.click("Load")
    tab.see("10 of 10 solved")
