"""A folder of checkpoints in the Inspect tab."""

import io
import json
import re
import shutil
from functools import cache

import pytest
from PIL import Image
from playwright.sync_api import expect

import maze_explorer as mx
from maze_explorer.drawing.palette import LIGHT
from maze_explorer.planning.demo import TRAINING
from tests.browser.driver import explorer_command, free_port, running
from tests.made_logs import write_log

DEMO = "?tab=inspect&run=demo:training"
# Polling would miss a frame, so the page itself lists its captions and its messages to Python, in order.
RECORD_PLAYBACK = """(caption) => {
  window.playback = []
  const note = () => playback.includes(caption.textContent) || playback.push(caption.textContent)
  new MutationObserver(note).observe(caption, {childList: true})
  const send = WebSocket.prototype.send
  WebSocket.prototype.send = function (text) {
    if (String(text).includes("actions")) playback.push("sent")
    send.call(this, text)
  }
}"""


@cache
def runs():
    return mx.score_runs(TRAINING, TRAINING)


def open_demo(tab, query=""):
    tab.open(DEMO + query, "inspect").settle()


def point(tab, name):
    return tab.role("button", re.compile(rf"^{name}: \d+ of \d+ solved(,|$)"))


def test_the_page_leads_to_what_the_real_runs_show(new_tab, reference, tmp_path):
    shutil.copytree(reference / "runs", tmp_path / "runs")
    port = free_port()
    with running(explorer_command(port, "runs"), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open(canvas="inspect")
        tab.settle()  # The curve's points move while logs arrive.
        tab.see("164 of 300 solved")
        tab.see("Since step 4000 it has fixed 63 rows and broken 39")
        tab.click("Compare with arlm")
        expect(tab.page.locator(".differences tbody tr")).to_have_text(
            [re.compile("^no13294110"), re.compile("^yes1687027")]
        )
        tab.click(re.compile("15 of the 136 failures were valid"))
        tab.see("Line 39 · Failed.")
        tab.see("It was valid at frame 10.")
        point(tab, "ilm step 1200").click()
        tab.see("Finds a solution for 245 of 300 rows and keeps 49")
        tab.click("arlm step 2000")
        tab.choose("Checkpoint", "step 1000")
        tab.see("fixed 93 rows and broken 17")

        tab.click("flexmdm step 300")
        tab.click("Show line 5")
        tab.see("Line 5 · ")
        tab.role("slider", "Frame").fill("39")
        expect(tab.page.locator(".of-frame .token")).to_have_text(["205", "208", "221", "257", "[MASK]"])
        tab.reload("inspect").see("Frame 39 of 39")
        expect(tab.page.locator(".run")).to_have_count(3)


def test_the_demo_opens_in_one_click_and_a_finding_shows_its_rows(tab):
    tab.open("?tab=inspect", None).click("Open the demo")
    expect(tab.page.locator(".point:not([title*=frame])")).to_have_count(10)
    expect(tab.page.locator(".fold > [aria-expanded=true]")).to_have_count(0)
    tab.click("Solves 71% of the 132 rows without a forced detour, and 42% of the 168 with one.")
    tab.see("of 168 rows")
    tab.reload("inspect").see("of 168 rows")
    name, content = tab.named_download("Filtered rows as JSONL")
    assert name == "ilm-step-7200-rows-with-a-forced-detour-verdicts.jsonl"
    assert {json.loads(line)["forced_detour"] for line in content.splitlines()} == {True}


def test_the_curve_splits_by_kind_and_by_slice(tab):
    open_demo(tab)
    tab.choose("Curve", "Failure kinds")
    tab.click(f"ilm step 2400, stay: {runs()['ilm step 2400'].kind_counts['stay']} of 300")
    tab.see("91 of 300 solved")
    tab.choose("Curve", "Success by forced detour")
    expect(tab.role("button", "ilm step 7200, yes: 70 of 168 solved")).to_be_visible()


def test_a_row_is_followed_through_training(tab):
    ilm = [run for run in runs() if run.model == "ilm"]
    forgotten = [at for at in range(300) if any(run.solved[at] for run in ilm) and not ilm[-1].solved[at]]
    open_demo(tab, "&outcome=failed")
    tab.choose("Rows through training", f"forgotten ({len(forgotten)})")
    tab.see(f"of {len(forgotten)} rows")
    for run in ilm:
        tab.click(f"Step {run.step}: {'solved' if run.solved[forgotten[0]] else 'failed'}")
        tab.see(f"{run.successes} of 300 solved")
        tab.see(f"Line {forgotten[0] + 1} · ")
        tab.see(run[forgotten[0]].verdict.sentence)


def test_a_replay_plays_in_the_browser_alone(tab):
    prediction = runs()["ilm step 7200"][38]
    frames = list(prediction.replay.sequences())
    open_demo(tab, "&position=38&layers=")
    tab.click("First valid frame: 10")
    tab.see("Frame 10 of 14 · first valid")
    expect(tab.page.locator(".of-frame .token")).to_have_text([*map(str, frames[10])])
    y, x = divmod(next(cell for cell in frames[9] if cell not in prediction.verdict.subgoals), 21)
    (new,) = set(frames[10]) - set(frames[9])
    expect(tab.page.locator(".of-frame .current")).to_have_text(str(new))
    tab.see_colour("inspect", x, y, LIGHT.good)
    tab.role("slider", "Frame").fill("0")
    expect(tab.page.locator(".of-frame .after-gap")).to_have_count(len(frames[0]) - 1)
    tab.see_colour("inspect", *divmod(frames[10][1], 21)[::-1], LIGHT.floor)
    tab.settle()

    tab.page.locator("output").evaluate(RECORD_PLAYBACK)
    tab.click("Play the decode")
    tab.page.wait_for_function("playback.includes('sent')")
    played = [event.split(" · ")[0] for event in tab.page.evaluate("playback")]
    assert played == [*(f"Frame {frame} of 14" for frame in range(15)), "Result", "sent"]
    expect(tab.page.locator("output")).to_have_text("Result")
    tab.click("walk")
    tab.role("slider", "Step").fill("2")
    tab.reload("inspect").see("Step 2 of ")


def test_the_gif_and_the_report_download(tab):
    open_demo(tab, "&position=38")
    name, content = tab.named_download("GIF")
    assert (name, Image.open(io.BytesIO(content)).n_frames) == ("ilm-step-7200-line-39.gif", 16)
    name, content = tab.named_download("Report")
    assert (name, b"arlm step 100" in content, str(TRAINING).encode() in content) == (
        "report.html",
        True,
        False,
    )


@pytest.fixture
def growing(served, request):
    folder = served.root / request.node.name
    shutil.copytree(TRAINING, folder, ignore=shutil.ignore_patterns("*-4000.*", "*-7200.*", "arlm"))
    return folder


def test_new_logs_appear_and_the_view_stays(tab, growing):
    tab.open("?tab=inspect", None).enter("Predictions file", growing.name)
    tab.see("91 of 300 solved")
    tab.settle()
    tab.click("failed")
    tab.press("ArrowRight")
    tab.click("Add")
    tab.settle()
    before = tab.query()
    whole = (TRAINING / "ilm" / "step-4000.jsonl.gz").read_bytes()
    (growing / "ilm" / "step-4000.jsonl.gz").write_bytes(whole[:5000])
    tab.see(f"Not scored: {growing.name}/ilm/step-4000.jsonl.gz: the gzip data is damaged or cut short")
    (growing / "ilm" / "step-4000.jsonl.gz").write_bytes(whole)
    expect(point(tab, "ilm step 4000")).to_be_visible()
    expect(tab.page.get_by_role("alert")).to_have_count(0)
    shutil.copytree(TRAINING / "arlm", growing / "arlm")
    expect(point(tab, "arlm step 100")).to_be_visible()
    expect(tab.role("textbox", "Predictions file")).to_be_visible()
    assert tab.query() == before

    tab.click("Remove arlm")
    tab.reload("inspect").settle()
    expect(point(tab, "ilm step 4000")).to_be_visible()
    expect(tab.page.locator(".run")).to_have_count(1)
    tab.see("91 of 300 solved")


def test_the_page_keeps_up_with_logs_that_go(tab, growing):
    tab.open(f"?tab=inspect&run={growing.name}", "inspect").settle()
    (growing / "ilm" / "step-400.jsonl.gz").rename(growing / "ilm" / "step-500.jsonl.gz")
    expect(point(tab, "ilm step 500")).to_be_visible()
    expect(point(tab, "ilm step 400")).to_have_count(0)
    tab.see("91 of 300 solved")
    (growing / "ilm" / "step-2400.jsonl.gz").unlink()
    tab.reload("inspect").see("The log ilm/step-2400.jsonl.gz is gone")
    tab.see("49 of 300 solved")


def test_reading_again_keeps_the_comparison_and_loading_again_restores_a_model(tab, growing):
    shutil.copytree(TRAINING / "arlm", growing / "other")
    tab.open(f"?tab=inspect&run={growing.name}", "inspect").settle()
    tab.click("Compare with ilm")
    tab.unfold("Load a run", "Reading options")
    tab.choose("Values", "cells")
    tab.click("Read again")
    tab.see("values cells.")
    tab.settle()
    tab.see("Against ilm step 2400")
    tab.click("Remove ilm")
    expect(tab.page.locator(".run")).to_have_count(1)
    tab.unfold("Load a run")
    tab.enter("Predictions file", growing.name)
    expect(point(tab, "ilm step 400")).to_be_visible()
    expect(point(tab, "other step 100")).to_have_count(1)


def test_the_first_run_shows_while_the_rest_load_and_they_can_be_cancelled(tab, growing):
    for step in range(1, 100):
        shutil.copy(growing / "ilm" / "step-400.jsonl.gz", growing / "ilm" / f"step-{step}.jsonl.gz")
    tab.open(f"?tab=inspect&run={growing.name}", "inspect")
    tab.see("91 of 300 solved")
    tab.see("Scoring log ")
    tab.click("Cancel")
    tab.see("New logs are not being loaded")
    assert tab.page.locator(".checkpoints button").count() < 100
    for step in range(1, 95):
        (growing / "ilm" / f"step-{step}.jsonl.gz").unlink()
    tab.click("Go on")
    expect(tab.role("button", re.compile("^Step 95: "))).to_be_visible()


def test_a_folder_without_logs_and_runs_without_common_rows_say_so(tab, growing):
    rows = runs()[0].dataset.splits["test"]
    for name, part in (("a", rows[:5]), ("b", rows[5:9])):
        write_log(
            growing / "parts" / f"{name}.jsonl",
            ({"prediction": row.path, "subgoals": row.subgoals} for row in part),
        )
    (growing / "empty").mkdir()
    tab.open(
        f"?tab=inspect&dataset={growing.name}&run={growing.name}/empty&run={growing.name}/parts", "inspect"
    )
    tab.see("empty, which holds no logs yet")
    tab.click("Compare with b")
    tab.see("a and b have no row in common")


def test_checkpoints_of_exit_replies_get_a_curve_too(tab, served):
    settings = mx.ExitSettings(num_train=0, num_validation=0, num_test=12)
    rows = mx.export(settings, served.root / "vlm" / "data").splits["test"]
    for right in (3, 6, 9):
        lines = (
            {"id": row.instance_id, "response": row.answer if at < right else "none"}
            for at, row in enumerate(rows)
        )
        write_log(served.root / "vlm" / "tuned" / f"checkpoint-{right}" / "replies.jsonl", lines)
    tab.open("?tab=inspect&run=vlm", "inspect")
    tab.see("Since step 6 it has fixed 3 rows and broken 0")
    point(tab, "tuned step 3").click()
    tab.see("not clearly above a baseline")
    tab.click("Step 6: solved")
    tab.see("Line 4 · Solved.")
