"""State changes only when the user acts, however slow the browser and the server are."""

import random
import re

from playwright.sync_api import expect

from tests.browser.test_export import SMALL, export
from tests.browser.test_inspect import FAILED, LATE
from tests.browser.test_planning import row

EDITOR = "Edit the sequence to score it again"
PAUSES = (0, 30, 60, 100, 160, 250)


def see_example(tab, index, **settings):
    tab.settle()
    tab.see_walk(row(index, **settings).path)
    expect(tab.role("textbox", "Example")).to_have_value(str(index))
    assert tab.query().get("example", "0") == str(index)


def test_typing_the_previous_value_goes_back_to_it(tab):
    tab.open_slowly("?tier=easy", latency=600)
    for wait_for_answer in (True, False):
        tab.click("Next example")
        if wait_for_answer:
            tab.see("Train example 1")
        tab.enter("Example", 0)
        see_example(tab, 0, tier="easy")


def test_an_answer_does_not_overwrite_what_is_being_typed(tab):
    tab.open_slowly("?tier=easy", latency=600)
    tab.click("Next example")
    tab.role("textbox", "Example").fill("4")
    tab.see("Train example 1")
    tab.page.keyboard.type("2\n")
    see_example(tab, 42, tier="easy")


def test_every_arrow_press_counts(tab):
    tab.open_slowly()
    for seed in range(100, 106):
        tab.enter("Seed", seed)
    tab.press("ArrowRight")
    pauses = random.Random(1)
    for _ in range(19):
        tab.page.wait_for_timeout(pauses.randint(30, 400))
        tab.page.keyboard.press("ArrowRight")
    see_example(tab, 20, seed=105)
    expect(tab.role("textbox", "Seed")).to_have_value("105")


def test_the_address_keeps_up_with_a_held_key(tab):
    """Chromium ignores changes of the address beyond 200 in ten seconds."""
    tab.open("?tier=easy&layers=")
    tab.page.evaluate("""() => {
      const replace = history.replaceState.bind(history), times = []
      history.replaceState = (...given) => {
        if (times.filter((time) => performance.now() - time < 10000).length >= 100) throw Error("too often")
        times.push(performance.now())
        replace(...given)
      }
    }""")
    for _ in range(130):
        tab.page.keyboard.press("ArrowRight")
        tab.page.wait_for_timeout(40)
    tab.see_query("example=130")


def test_label_slider_and_example_agree_after_quick_changes(tab):
    tab.open_slowly(latency=0)
    tiers = [tab.role("button", tier).bounding_box() for tier in ("Hard", "Easy", "Medium")]
    for pause in PAUSES:
        for box in tiers * 2:
            tab.page.mouse.click(box["x"] + 9, box["y"] + 9)
            tab.page.wait_for_timeout(pause)
        see_example(tab, 0, tier="medium")
        tab.see("Subgoals: 3 to 8")
    fewest, most = (tab.role("slider", re.compile("^Subgoals")).nth(end) for end in (0, 1))
    most.focus()
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft", "ArrowRight", "ArrowRight"):
        tab.page.keyboard.press(key)
    fewest.press("ArrowRight")
    see_example(tab, 0, tier="medium", min_subgoals=4, max_subgoals=11)
    tab.see("Subgoals: 4 to 11")
    assert (fewest.input_value(), most.input_value()) == ("4", "11")


def test_each_thumb_can_be_dragged(tab):
    tab.open()
    box = tab.page.locator(".range").bounding_box()

    def at(count):
        return box["x"] + 7 + (box["width"] - 14) * (count - 2) / 14, box["y"] + box["height"] / 2

    for start, end, label in ((4, 6, "6 to 12"), (12, 9, "6 to 9")):
        tab.page.mouse.move(*at(start))
        tab.page.mouse.down()
        tab.page.mouse.move(*at(end), steps=4)
        tab.see(f"Subgoals: {label}")
        tab.page.mouse.up()
    see_example(tab, 0, min_subgoals=6, max_subgoals=9)
    tab.page.keyboard.press("ArrowRight")
    see_example(tab, 1, min_subgoals=6, max_subgoals=9)
    for key in ("Shift+Tab", "Tab", "ArrowRight"):
        tab.page.keyboard.press(key)
    tab.see("Subgoals: 6 to 10")


def test_stepping_through_failures_shows_the_models_own_verdict(tab):
    tab.open_slowly("?tab=inspect&run=demo", "inspect", latency=0)
    tab.see("216 of 300 solved")
    for turn, pause in enumerate(PAUSES, 1):
        for _ in range(8):
            tab.page.keyboard.press("ArrowRight")
            tab.page.wait_for_timeout(pause)
        tab.settle()
        shown = LATE[FAILED[8 * turn]]
        tab.see(f"Line {shown.line} · Failed. {shown.verdict.sentence}")
        expect(tab.role("textbox", EDITOR)).to_have_value(" ".join(map(str, shown.verdict.cells)))
        assert "edit" not in tab.query()


def test_text_typed_for_one_row_is_not_scored_on_the_next(tab):
    tab.open_slowly("?tab=inspect&run=demo", "inspect", latency=0)
    editor = tab.role("textbox", EDITOR).element_handle()
    # Both in one turn of the browser, so that the second comes before the next row does.
    tab.role("button", "Next failure").evaluate(
        """(next, editor) => {
          next.click()
          editor.value = "22 23"
          editor.dispatchEvent(new InputEvent("input", {bubbles: true}))
        }""",
        editor,
    )
    tab.settle()
    tab.see(f"Line {LATE[FAILED[1]].line} · Failed.")


def test_the_editor_keeps_up_with_typing_and_stops_at_eos(tab):
    tab.open_slowly("?tab=inspect&run=demo", "inspect")
    target = LATE[FAILED[0]].target.path
    text = f"{' '.join(map(str, target))} [EOS] 5 5"
    tab.role("textbox", EDITOR).fill("")
    tab.page.keyboard.type(text, delay=15)
    tab.settle()
    tab.see("as edited · Solved.")
    expect(tab.role("textbox", EDITOR)).to_have_value(text)
    tab.see_walk(target, "inspect")


def test_overwrite_works_after_each_refusal(tab, served):
    tab.open_slowly(f"?{SMALL}", latency=0)
    export(tab, "again")
    tab.see("Exported 36 rows")
    overwrite = tab.page.get_by_label("Overwrite a dataset in that folder")
    for _ in range(20):
        tab.click("Export JSONL")
        tab.see("tick Overwrite")
    overwrite.check()
    tab.enter("Train", 31)
    tab.click("Export JSONL")
    tab.see("Exported 37 rows")


def test_half_an_emoji_does_not_stop_the_page(tab):
    tab.open("?tier=easy")
    tab.role("textbox", "Seed").evaluate("(field) => { field.value = String.fromCharCode(0xd83d) }")
    tab.role("textbox", "Seed").press("Enter")
    tab.see("Use a whole number")
    tab.click("Next example")
    see_example(tab, 1, tier="easy")
