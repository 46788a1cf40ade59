import io
import json
import re
import shutil
from itertools import islice, pairwise
from xml.etree import ElementTree

import networkx as nx
import pytest
from PIL import Image
from playwright.sync_api import expect

import maze_explorer as mx
from maze_explorer.drawing.palette import DARK, LIGHT
from maze_explorer.drawing.scene import rgb
from tests.browser.driver import REPOSITORY, free_port, panel_command, running, wait_until
from tests.oracles import grid_graph, solves


def row(index=0, split="train", **settings):
    return next(islice(mx.examples(mx.PlanningSettings(**settings), split), index, None))


def place(maze, cell):
    return divmod(cell, maze.width)[::-1]


@pytest.mark.smoke
def test_the_canvas_follows_each_widget(tab):
    tab.open().see_walk(row().path)
    chosen = {}
    for act, change in [
        (lambda: tab.click("Braided"), {"family": "braided"}),
        (lambda: tab.click("Easy"), {"tier": "easy"}),
        (lambda: tab.enter("Seed", 7), {"seed": 7}),
        (lambda: tab.click("Pin to one number"), {"min_subgoals": 4, "max_subgoals": 4}),
        (
            lambda: tab.role("slider", re.compile("^Subgoals")).press("ArrowRight"),
            {"min_subgoals": 5, "max_subgoals": 5},
        ),
        (lambda: tab.click("Test"), {"split": "test"}),
        (lambda: tab.enter("Example", 40), {"index": 40}),
        (lambda: tab.click("Next example"), {"index": 41}),
        (lambda: tab.press("ArrowRight"), {"index": 42}),
        (lambda: tab.press("ArrowLeft"), {"index": 41}),
        (lambda: tab.click("Previous example"), {"index": 40}),
        (lambda: (tab.click("Advanced"), tab.enter("Maze size", 12)), {"maze_size": 12}),
        (lambda: tab.enter("Braid fraction", "0,5"), {"braid_fraction": 0.5}),
        (lambda: tab.choose("Strategy", "subgoals first"), {"strategy": "subgoals_first"}),
    ]:
        act()
        chosen |= change
        # Two settings can give the same walk, so the walk does not show that the page has caught up.
        tab.settle()
        tab.see_walk(row(**chosen).path)
    shown = row(**chosen)
    numbered = [(str(number), *place(shown.maze, cell)) for number, cell in enumerate(shown.subgoals, 1)]
    assert tab.marks("planning", "subgoals") == numbered
    assert json.loads(tab.page.locator("pre").last.inner_text()) == shown.to_dict()

    tab.click("Random seed")
    expect(tab.role("textbox", "Seed")).not_to_have_value("7")
    tab.see_walk(row(**chosen | {"seed": int(tab.role("textbox", "Seed").input_value())}).path)


def test_pixels_show_square_cells_in_light_and_dark(tab):
    tab.open("?tier=easy&layers=")
    maze = row(tier="easy").maze
    (left, top), (right, bottom) = tab.point("planning", 0, 0), tab.point("planning", 20, 20)
    assert abs((right - left) - (bottom - top)) < 2
    assert bottom - top > 540
    picture = Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")
    pitch = (right - left) / 20
    seen = [
        [
            "#" + bytes(picture.getpixel((left + column * pitch, top + line * pitch))).hex()
            for column in range(21)
        ]
        for line in range(21)
    ]
    assert seen == [[LIGHT.wall if wall else LIGHT.floor for wall in line] for line in maze.grid.tolist()]
    tab.click("Toggle theme")
    tab.see_colour("planning", 0, 0, DARK.wall)
    tab.see_query("theme=dark")


def test_layers_switch_and_hover_names_the_cell(tab):
    shown = row(3, family="imperfect", tier="easy")
    tab.open("?family=imperfect&tier=easy&example=3").see_walk(shown.path)
    cell = shown.path[1]
    tab.page.mouse.move(*tab.point("planning", *place(shown.maze, cell)))
    tab.see(re.compile(rf"cell{cell}row, column{cell // 21}, {cell % 21}token id{cell + 7}path positions1$"))

    route = tab.column("planning-lines", "layer").index("route")
    length = tab.page.evaluate(f"column('planning-lines', 'xs')[{route}].length")
    assert length == 1 + nx.shortest_path_length(grid_graph(shown.maze.grid), shown.path[0], shown.path[-1])
    for name in ("Target path", "Subgoals", "BFS shortest route"):
        tab.click(name, "switch")
    tab.page.wait_for_function(
        "column('planning-lines', 'layer').length + column('planning-marks', 'x').length == 0"
    )

    tab.click("Opened walls", "switch")
    tree = row(tier="easy").maze
    opened = next(cell for cell in shown.maze.free_cells if not tree.is_free(cell))
    tab.see_colour("planning", *place(tree, opened), LIGHT.opened)

    tab.click("BFS distance wave", "switch")
    tab.click("Wave from subgoal 2")
    tab.page.wait_for_function(f"column('planning-cells', 'values')[0][{shown.subgoals[1]}] === 0")
    moves = tab.page.evaluate("[...column('planning-cells', 'values')[0]]")
    expected = nx.single_source_shortest_path_length(grid_graph(shown.maze.grid), shown.subgoals[1])
    assert {cell: moves[cell] for cell in expected} == expected
    assert "detours" in tab.column("planning-lines", "layer")
    expect(tab.role("switch", "BFS distance wave").locator("+ *")).to_contain_text("From subgoal")


def test_clicks_place_subgoals_and_route_them(tab):
    maze = row(family="braided", tier="easy").maze
    tab.open("?family=braided&tier=easy")
    cells = [22, 418, 40]
    for count, cell in enumerate(cells, 1):
        tab.tap("planning", *place(maze, cell))
        tab.see(f"Your own route · {count} subgoal")
    walk, graph = [int(cell) for cell in tab.column("planning-stops", "cell")], grid_graph(maze.grid)
    assert solves(graph, walk, cells)
    assert len(walk) == 1 + sum(nx.shortest_path_length(graph, *leg) for leg in pairwise(cells))
    tab.tap("planning", 0, 0)
    tab.tap("planning", *place(maze, cells[1]))
    tab.see("Your own route · 2 subgoals")
    tab.click("Undo")
    tab.see_walk(walk)
    tab.click("Undo")
    tab.see("Your own route · 2 subgoals")
    tab.click("Clear")
    tab.see_walk(row(family="braided", tier="easy").path)


def test_the_slider_plays_the_walk(tab):
    shown = row(tier="easy")
    tab.open("?tier=easy&layers=path")
    tab.role("slider", "Step").fill("5")
    tab.see(f"Step 5 of {len(shown.path) - 1} · cell {shown.path[5]}")
    tab.see_query("step=5")
    x, y = (tab.column("planning-stops", axis)[5] for axis in "xy")
    tab.see_colour("planning", x, y, LIGHT.ink)
    tab.settle()
    tab.play_walk(4)
    tab.see(f"Step 9 of {len(shown.path) - 1} · cell {shown.path[9]}")
    tab.see_colour("planning", *(tab.column("planning-stops", axis)[9] for axis in "xy"), LIGHT.ink)


def test_the_dataset_view_counts_its_sample(tab):
    tab.open("?tier=easy&num_train=200")
    tab.click("Dataset")
    tab.see("The first 200 rows of train")
    rows = list(mx.examples(mx.PlanningSettings(tier="easy", num_train=200)))
    tab.see(f"Mean {sum(len(each.path) for each in rows) / 200:.1f}")
    cell = rows[0].path[3]
    visits = tab.page.evaluate(f"column('planning-cells', 'values')[0][{cell}]")
    assert visits == sum(each.path.count(cell) for each in rows)


def test_pictures_are_saved(tab):
    shown = row(tier="easy")
    tab.open("?tier=easy")
    picture = Image.open(io.BytesIO(tab.download("PNG")))
    assert "#" + bytes(picture.getpixel((5, 5))).hex() == LIGHT.wall
    texts = ElementTree.fromstring(tab.download("SVG")).iter("{http://www.w3.org/2000/svg}text")
    assert [text.text for text in texts] == [str(number + 1) for number in range(len(shown.subgoals))]


def test_a_link_restores_the_view_and_survives_bad_values(tab, new_tab):
    tab.open()
    tab.click("Medium")
    tab.enter("Example", 9)
    tab.see_query("example=9")
    new_tab(tab.page.url).open().see_walk(row(9, tier="medium").path)

    tab.open("?seed=²&family=braided&tier=<b>huge&example=2").see_walk(row(2, family="braided").path)
    tab.see("Part of the link was ignored. seed")
    tab.see("<b>huge")


def test_bad_settings_are_explained_in_the_page(tab):
    tab.open()
    tab.enter("Seed", "-3")
    tab.see("Use a whole number from 0")
    tab.click("Advanced")
    tab.enter("Max path length", 3)
    expect(tab.page.get_by_role("alert")).to_contain_text("Max path length: ")
    expect(tab.page.get_by_role("alert")).to_have_css("color", f"rgb{rgb(LIGHT.ink)}")
    tab.see_walk([])
    tab.enter("Max path length", "")
    tab.see_walk(row().path)


def test_xlm_cores_folders_open(tab, served, reference):
    tab.open()
    tab.click("Open a dataset")
    for name in ("xlm-perfect-hard", "xlm-imperfect-medium"):
        folder = shutil.copytree(reference / "planning" / name, served.root / name)
        rows = [json.loads(line) for line in (folder / "train.jsonl").read_text().splitlines()]
        tab.enter("Dataset folder or Hub id", name)
        tab.see_walk(rows[0]["path"])
        tab.click("Next example")
        tab.see_walk(rows[1]["path"])
    tab.click("Close it and return to the settings")
    tab.see_walk(row().path)


def test_panel_serve_runs_the_app(new_tab, tmp_path):
    port = free_port()
    with running(panel_command(port, REPOSITORY / "apps" / "explorer.py"), port, tmp_path):
        new_tab(f"http://127.0.0.1:{port}/explorer").open("?seed=4").see_walk(row(seed=4).path)


def test_own_subgoals_can_be_had_back_after_an_arrow_key(tab):
    tab.open("?tier=easy&subgoals=22,418,40").see("Your own route · 3 subgoals")
    tab.press("ArrowRight")
    tab.press("ArrowRight")
    tab.see("Train example 2")
    tab.click("Back to your own route")
    tab.see_query("subgoals=22,418,40")


def test_two_quick_clicks_both_count(tab):
    tab.open("?tier=easy&subgoals=22,418")
    tab.page.mouse.dblclick(*tab.point("planning", 3, 3))
    tab.tap("planning", 5, 5)
    tab.see_query("subgoals=22,418,110")


def test_each_leg_of_twelve_subgoals_has_its_own_colour(tab):
    tab.open("?min_subgoals=12&example=3&layers=subgoals")
    assert len(set(tab.column("planning-marks", "fill"))) == 12


def test_a_zoom_leaves_no_trace(tab):
    canvas = tab.open("?tier=easy").page.locator(".slot")
    before = canvas.screenshot()
    for _ in range(3):
        tab.click("Zoom in")
    assert canvas.screenshot() != before
    tab.click("Fit the maze")
    wait_until(lambda: canvas.screenshot() == before, 10)
