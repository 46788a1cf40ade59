import base64
import json
import re
import shutil
from itertools import islice

import pytest
from playwright.sync_api import expect

import maze_explorer as mx
from maze_explorer.drawing.palette import DARK, LIGHT
from tests.oracles import least_difference


def instance(index=0, split="train", **settings):
    return next(islice(mx.examples(mx.ExitSettings(**settings), split), index, None))


def see_picture(tab, content, name="The picture that the model gets"):
    expect(tab.role("img", name)).to_have_attribute(
        "src", f"data:image/png;base64,{base64.b64encode(content).decode()}"
    )


def test_each_widget_gives_the_exported_instance(tab):
    tab.open()
    tab.click("Exits", "tab")
    tab.wait_for_canvas("exits")
    chosen = {}
    for act, change in [
        (lambda: tab.click("Medium"), {"tier": "medium"}),
        (lambda: tab.click("Braided"), {"family": "braided"}),
        (lambda: tab.enter("Seed", 5), {"seed": 5}),
        (lambda: tab.click("Pin to one number"), {"min_exits": 6, "max_exits": 6}),
        (lambda: tab.choose("Target", "unreachable"), {"target": "unreachable"}),
        (lambda: tab.choose("Construction", "sealed"), {"construction": "sealed"}),
        (lambda: tab.choose("Variant", "paper"), {"variant": "paper_labyrinth_maze"}),
        (lambda: tab.choose("Theme", "ocean"), {"theme": "ocean"}),
        (lambda: tab.press("ArrowRight"), {"index": 1}),
    ]:
        act()
        chosen |= change
        see_picture(tab, instance(**chosen).png)
    assert [label for label, *_ in tab.marks("exits", "exits")] == list("ABCDEF")
    assert (
        json.loads(tab.page.locator("pre").filter(visible=True).last.inner_text())
        == instance(**chosen).record
    )
    tab.open("?" + tab.page.url.partition("?")[2], "exits")
    see_picture(tab, instance(**chosen).png)


def test_clicking_an_exit_answers_and_shows_why(tab):
    shown = instance(target="reachable")
    tab.open("?tab=exits&target=reachable", "exits")
    markers = {label: at for label, *at in tab.marks("exits", "exits")}
    wrong = next(each for each in shown.layout.exits if not each.reachable)
    tab.tap("exits", *markers[wrong.label])
    tab.see(f"Wrong, it is {shown.answer}.")
    assert tab.marks("exits", "doors") == [("×", *divmod(wrong.door, shown.layout.maze.width)[::-1])]
    tab.tap("exits", *markers[shown.answer])
    tab.see("Right.")
    assert tab.column("exits-lines", "layer") == ["routes"]


def test_the_keyboard_reaches_segments_and_lists(tab):
    tab.open("?tab=exits", "exits")
    tab.role("button", "Perfect").focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        tab.page.keyboard.press(key)
    tab.see_query("tier=medium")
    tab.role("combobox", "Target").press("ArrowDown")
    see_picture(tab, instance(tier="medium", target="reachable").png)


def test_reveal_layers(tab):
    layout = instance(target="reachable").layout
    tab.open("?tab=exits&target=reachable", "exits")
    assert tab.column("exits-lines", "layer") == []
    far = max(layout.start_region, key=lambda cell: abs(cell - layout.start))
    tab.click("START's region", "switch")
    tab.see_colour("exits", *divmod(far, layout.maze.width)[::-1], LIGHT.replaced)
    tab.click("Decoy regions and closed doors", "switch")
    tab.click("BFS routes to reachable exits", "switch")
    tab.page.wait_for_function("column('exits-lines', 'layer').length == 1")
    assert len(tab.marks("exits", "doors")) == 3


def test_an_export_passes_the_check_and_opens(tab, served):
    tab.open("?tab=exits&seed=11", "exits")
    tab.click("Export")
    for label, rows in {"Train": 12, "Validation": 2, "Test": 3}.items():
        tab.enter(label, rows)
    tab.click("Export JSONL")
    tab.see("Exported 17 rows")
    assert mx.check(served.root / "maze_data" / "exits-perfect-easy").ok
    tab.open("?dataset=maze_data/exits-perfect-easy&tab=exits&example=11", "exits")
    tab.see("Opened dataset")
    see_picture(tab, instance(11, seed=11).png)


def test_a_narrow_page_shows_an_exports_end_and_its_zip_opens_again(new_tab, tmp_path):
    tab = new_tab(permissions=["clipboard-read", "clipboard-write"])
    tab.page.set_viewport_size({"width": 400, "height": 700})
    tab.open("?tab=exits&view=export&seed=12&num_train=2&num_validation=0&num_test=0", "exits")
    tab.enter("Folder", "narrow")
    tab.settle()
    tab.role("button", "Export JSONL").evaluate("(button) => button.scrollIntoView(false)")
    tab.click("Export JSONL")
    expect(tab.page.get_by_text("Exported 2 rows")).to_be_in_viewport(ratio=0.9)
    (tmp_path / "narrow.zip").write_bytes(tab.download("Download as a zip"))
    tab.open("?tab=exits", "exits").unfold("Open a dataset")
    tab.see("Upload a zip")
    tab.upload(tmp_path / "narrow.zip")
    see_picture(tab, instance(seed=12).png)
    tab.role("button", "Copy").first.click()
    tab.see("Copied")
    assert tab.page.evaluate("navigator.clipboard.readText()") == instance(seed=12).prompt


def test_traces_folder_and_flat_export_open(tab, served, reference):
    folder = shutil.copytree(reference / "exits", served.root / "trace")
    first = next(folder.rglob("000000.png")).read_bytes()
    tab.open("?tab=exits&dataset=trace/trace_dataset", "exits")
    see_picture(tab, first)
    assert len(tab.marks("exits", "exits")) == 4
    tab.click("Open a dataset")
    tab.enter("Dataset folder or Hub id", "trace/trace_export.jsonl")
    tab.see("This source has no topology")
    see_picture(tab, first, "The instance's picture")


def test_every_exit_takes_a_click(tab):
    for query in ("tier=medium&example=1", "tier=hard&example=2"):
        tab.open(f"?tab=exits&{query}", "exits")
        for label, *at in tab.marks("exits", "exits"):
            tab.tap("exits", *at)
            tab.see_query(f"answer={label}")


def test_the_slider_offers_only_what_can_be_built(tab):
    tab.open("?tab=exits", "exits")
    tab.role("slider", re.compile("^Exits")).press("End")
    see_picture(tab, instance(min_exits=6, max_exits=6).png)
    tab.click("Advanced")
    tab.enter("Max exits", 10)
    tab.see("No example to show")
    tab.click("Go back to the last example")
    see_picture(tab, instance(min_exits=6, max_exits=6).png)


@pytest.mark.parametrize(("theme", "palette"), [("default", LIGHT), ("dark", DARK)])
def test_decoys_stand_apart_from_start_and_the_walls(tab, theme, palette):
    layout = instance(1, target="reachable").layout
    tab.open(f"?tab=exits&target=reachable&example=1&layers=start,decoys&theme={theme}", "exits")
    gates = [divmod(each.gate, layout.maze.width)[::-1] for each in layout.exits if not each.reachable]
    colours = [tab.colour_at("exits", *gate) for gate in gates]
    assert least_difference([*colours, palette.replaced, palette.wall], of=colours) > 20


def test_distant_doors_and_twins_have_their_widgets_layer_and_link(tab):
    tab.open("?tab=exits", "exits")
    tab.unfold("Advanced")
    tab.enter("Door distance", 3)
    tab.role("checkbox", re.compile("Twins")).check()
    chosen = {"door_distance": 3, "twins": True}
    first, second = instance(**chosen), instance(1, **chosen)
    see_picture(tab, first.png)
    tab.click("Doors that its twin swaps", "switch")
    tab.reload("exits")
    see_picture(tab, first.png)
    closed, opened = (
        first.layout.maze.grid > second.layout.maze.grid,
        first.layout.maze.grid < second.layout.maze.grid,
    )
    doors = [
        (text, *cells.nonzero()[1], *cells.nonzero()[0]) for text, cells in (("o", opened), ("×", closed))
    ]
    assert sorted(tab.marks("exits", "twin")) == doors
    tab.choose("Construction", "decoy")
    see_picture(tab, instance(construction="decoy", twins=True).png)
    tab.unfold("Advanced")
    expect(tab.role("textbox", "Door distance")).to_be_disabled()


def test_the_nearest_exit_drops_the_doors_settings_and_shows_the_lengths(tab):
    tab.open("?tab=exits&twins=true&target=reachable&construction=decoy&layers=routes", "exits")
    tab.choose("Question", "nearest")
    tab.enter("Margin, in moves", 5)
    shown = instance(question="nearest", margin=5)
    see_picture(tab, shown.png)
    expect(tab.role("combobox", "Target")).to_have_count(0)
    tab.reload("exits")
    distances = {entry["label"]: entry["distance"] for entry in shown.record["execution_trace"]["exits"]}
    assert sorted(int(text) for text, *_ in tab.marks("exits", "lengths")) == sorted(distances.values())
    wrong = max(distances, key=distances.get)
    tab.click(f"Answer {wrong}")
    tab.see(
        f"is {distances[wrong]} moves from START, and exit {shown.answer} only {distances[shown.answer]}."
    )


def test_a_question_gives_back_the_settings_that_another_set_aside(tab):
    tab.open("?tab=exits&twins=true&target=reachable&construction=sealed", "exits")
    for question in ("nearest", "reachability"):
        tab.choose("Question", question)
        tab.settle()
    see_picture(tab, instance(twins=True, target="reachable", construction="sealed").png)


@pytest.mark.parametrize("width", [400, 1366])
def test_a_new_error_comes_into_view(tab, width):
    tab.page.set_viewport_size({"width": width, "height": 700})
    tab.open("?tab=exits", "exits").unfold("Advanced", "Open a dataset")
    for field, text, message in (
        ("Dataset folder or Hub id", "maze_data/nope", "no such folder"),
        ("Door depth", 50, "Door depth:"),
    ):
        tab.enter(field, text)
        expect(tab.page.get_by_role("alert").filter(has_text=message)).to_be_in_viewport(ratio=0.9)


def test_inspect_shows_twins_side_by_side(tab, served):
    dataset = mx.export(
        mx.ExitSettings(twins=True, num_train=0, num_validation=0, num_test=2),
        served.root / "twins",
        workers=1,
    )
    first, second = dataset.splits["test"]
    rows = [{"instance_id": each.instance_id, "response": second.answer} for each in (first, second)]
    (served.root / "twins.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tab.open("?tab=inspect&dataset=twins&run=twins.jsonl", "inspect")
    tab.wait_for_canvas("baseline")
    tab.see("Its twin, line 2: solved")
    tab.see("Pairs with both right: 0.0%")
    own, beside = (sorted(tab.marks(canvas, "twin")) for canvas in ("inspect", "baseline"))
    assert [text for text, *_ in own] == ["o", "×"]
    assert [at for _, *at in own] == [at for _, *at in reversed(beside)]
