"""The Inspect tab before it has a right score to show."""

import json

from playwright.sync_api import expect

import maze_explorer as mx
from tests.browser.driver import explorer_command, free_port, running
from tests.made_logs import write_log

SETTINGS = mx.PlanningSettings(tier="easy", num_train=0, num_validation=20, num_test=20)
PATHS = [row.path for row in mx.examples(SETTINGS, "test")]


def test_a_folder_is_waited_for_also_over_a_reload(tab, served):
    mx.export(SETTINGS, served.root / "awaited-data", workers=1)
    tab.open("?tab=inspect&dataset=awaited-data", None).enter("Predictions file", "soon")
    tab.see("Waiting for the folder soon, which does not exist yet")
    write_log(served.root / "soon" / "step=1.jsonl", [])
    tab.reload().see("Waiting for the folder soon, which holds no logs yet")
    write_log(served.root / "soon" / "step=1.jsonl", [{"loss": 3.5, "lr": 0.1}])
    tab.see("to get a log that can be scored")
    write_log(served.root / "soon" / "step=1.jsonl", PATHS)
    tab.see("20 of 20 solved")
    expect(tab.page.get_by_text("Waiting for")).to_have_count(0)
    write_log(served.root / "soon" / "step=2.jsonl", PATHS)
    expect(tab.page.locator(".checkpoints button")).to_have_count(2)


def test_the_server_starts_on_an_empty_folder(new_tab, tmp_path):
    mx.export(SETTINGS, tmp_path / "data", workers=1)
    (tmp_path / "logs").mkdir()
    with running(explorer_command(port := free_port(), "data", "logs"), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(canvas=None)
        tab.see("Waiting for the folder logs")
        write_log(tmp_path / "logs" / "step=1.jsonl", PATHS)
        tab.see("20 of 20 solved")


def test_replies_to_another_split_get_no_rate_until_it_is_chosen(tab, served):
    rows = mx.examples(mx.ExitSettings(num_validation=20), "validation")
    (served.root / "bare.json").write_text(json.dumps([{"response": row.answer} for row in rows]))
    tab.open("?tab=inspect&against=exits&exits.num_validation=20&exits.num_test=20", None)
    tab.enter("Predictions file", "bare.json")
    tab.see("these outputs answer the validation split, not test")
    expect(tab.page.locator(".score")).to_have_count(0)
    tab.click("Score on validation")
    tab.see("20 of 20 solved")
    tab.reload().see("20 of 20 solved")
