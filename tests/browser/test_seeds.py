"""A folder with several seeds and splits of each model, in the Inspect tab."""

import re

from playwright.sync_api import expect

import maze_explorer as mx
from tests.browser.driver import explorer_command, free_port, running
from tests.seeded_logs import write_seeded


def test_a_model_has_one_line_and_one_curve_whatever_its_seeds(new_tab, tmp_path):
    dataset, port = write_seeded(tmp_path), free_port()
    with running(explorer_command(port, "easy", "logs"), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(canvas="inspect")
        expect(tab.page.locator(".point:not(.hollow)[title*='over 3 seeds']")).to_have_count(6)
        expect(tab.page.locator(".run")).to_have_count(2)
        tab.click(re.compile("^ours seed=1"))
        tab.see("19 of 20 solved")
        tab.choose("Seed", "2")
        tab.see("14 of 20 solved")
        tab.click(re.compile("^ours step 200: 65.0% ± 30.4"))
        tab.see("20 of 20 solved")
        expect(tab.role("combobox", "Split")).to_contain_text("validation")
        tab.choose("Split", "validation")
        tab.see("9 of 20 solved")

        evaluate = mx.Evaluator(dataset, log_dir=tmp_path / "logs" / "ours" / "seed=2")
        evaluate(dataset.arrays("validation")["target_ids"], step=400)
        expect(tab.role("button", "ours step 400: 100.0% over 1 of 3 seeds")).to_be_visible()
        tab.click("Remove base_line")
        expect(tab.page.locator(".run")).to_have_count(1)
        expect(tab.reload("inspect").page.locator(".run")).to_have_count(1)
