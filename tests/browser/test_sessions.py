import sys

from playwright.sync_api import expect

from maze_explorer.drawing.palette import DARK, LIGHT
from tests.browser.driver import REPOSITORY, TOKEN, free_port, panel_command, running, wait_until
from tests.browser.test_planning import row
from tests.scored import demo_runs

# The app, and a thread that keeps writing down how many explorers' states are alive.
COUNTING_APP = """
import gc, pathlib, threading, time, weakref
import panel as pn
from maze_explorer import Explorer
from maze_explorer.ui.page import page

def count(alive, collect=gc.collect, file=pathlib.Path("alive"), sleep=time.sleep):
    while True:
        collect()
        file.write_text(str(len(alive)))
        sleep(3)

if "alive" not in pn.state.cache:
    pn.state.cache["alive"] = weakref.WeakSet()
    threading.Thread(target=count, args=[pn.state.cache["alive"]], daemon=True).start()
explorer = Explorer()
pn.state.cache["alive"].add(explorer.planning)
page(explorer).servable()
"""
OWN_APP = """
import panel as pn
from maze_explorer import Explorer

explorer = Explorer(tier="easy", height=600)
button = pn.widgets.Button(label="Seed seven", on_click=lambda _: setattr(explorer, "seed", 7))
pn.Column(button, explorer, sizing_mode="stretch_width").servable()
"""
BOUND_APP = """
import panel as pn
from maze_explorer import Explorer

explorer, heard = Explorer(tier="easy", height=600), pn.pane.Str("heard")
explorer.param.watch(lambda event: setattr(heard, "object", f"{heard.object} {event.new};"), "seed")
bound = pn.bind(lambda seed: f"bound to {seed}", explorer.param.seed)
button = pn.widgets.Button(label="Update", on_click=lambda _: explorer.param.update(index=2, seed=7))
pn.Column(heard, bound, button, explorer, sizing_mode="stretch_width").servable()
"""
CANVAS_APP = """
import panel as pn
from maze_explorer import Explorer
from tests.scored import demo_runs

explorer = Explorer(tier="easy", height=500)
changes = {
    "Seed seven": lambda _: setattr(explorer, "seed", 7),
    "Step": lambda _: setattr(explorer, "step", 3),
    "Clash": lambda _: explorer.param.update(min_subgoals=5, max_subgoals=3),
    "Exits": lambda _: setattr(explorer, "tab", "exits"),
    "Load": lambda _: explorer.load(demo_runs()[1]),
}
buttons = [pn.widgets.Button(label=label, on_click=change) for label, change in changes.items()]
pn.Row(pn.Column(*buttons), explorer.canvas).servable()
"""


def test_ten_pages_keep_their_own_state_and_are_freed(new_tab, tmp_path):
    (tmp_path / "app.py").write_text(COUNTING_APP)
    port, alive = free_port(), tmp_path / "alive"
    command = [
        *panel_command(port, "app.py"),
        "--check-unused-sessions",
        "1000",
        "--unused-session-lifetime",
        "15000",
    ]
    with running(command, port, tmp_path):
        tabs = [new_tab(f"http://127.0.0.1:{port}/app").open(f"?tier=easy&seed={seed}") for seed in range(10)]
        tabs[3].click("Braided")
        tabs[3].see_walk(row(tier="easy", seed=3, family="braided").path)
        for seed, tab in enumerate(tabs):
            tab.click("Next example")
            tab.see_walk(row(1, tier="easy", seed=seed, family="braided" if seed == 3 else "perfect").path)
        tabs[0].click("Inspect", "tab")
        tabs[0].click("Open the demo")
        tabs[0].see("164 of 300")
        wait_until(lambda: alive.read_text() == "10")
        for tab in tabs:
            tab.page.close()
        wait_until(lambda: alive.read_text() == "0")


def test_an_explorer_works_inside_a_users_own_app(new_tab, tmp_path):
    (tmp_path / "app.py").write_text(OWN_APP)
    port = free_port()
    with running(panel_command(port, "app.py"), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/app", token=None).open(f"?theme=dark&token={TOKEN}")
        tab.see_colour("planning", 0, 0, DARK.wall)
        tab.click("Seed seven")
        tab.click("Next example")
        tab.see_walk(row(1, tier="easy", seed=7).path)
        assert tab.query() == {"theme": "dark"}


def test_an_explorer_that_all_pages_share_stays_the_owners(new_tab, tmp_path):
    """It is built before there is any request to judge."""
    port = free_port()
    show = f"Explorer(seed=7).show(port={port}, address='127.0.0.1', open=False)"
    with running([sys.executable, "-c", f"from maze_explorer import Explorer; {show}"], port, tmp_path):
        new_tab(f"http://127.0.0.1:{port}/").open().see_walk(row(seed=7).path)
        visitor = new_tab(f"http://127.0.0.1:{port}/", token=None).open()
        visitor.see("You are a visitor")
        visitor.see_walk(row().path)


def test_the_explorers_parameters_work_both_ways(new_tab, tmp_path):
    (tmp_path / "app.py").write_text(BOUND_APP)
    port = free_port()
    with running(panel_command(port, "app.py"), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/app").open()
        tab.enter("Seed", 5)
        tab.see("heard 5;")
        tab.see("bound to 5")
        tab.click("Update")
        tab.see("heard 5; 7;")
        tab.see_walk(row(2, tier="easy", seed=7).path)
        expect(tab.role("textbox", "Seed")).to_have_value("7")


def test_the_canvas_stands_alone_and_follows_the_explorer(new_tab, tmp_path):
    (tmp_path / "app.py").write_text(CANVAS_APP)
    port = free_port()
    with running(panel_command(port, "app.py"), port, tmp_path, PYTHONPATH=str(REPOSITORY)):
        tab = new_tab(f"http://127.0.0.1:{port}/app", token=None).open()
        tab.see_colour("planning", 0, 0, LIGHT.wall)
        expect(tab.page.locator(".explorer button").filter(visible=True)).to_have_count(0)
        tab.click("Seed seven")
        tab.see_walk(row(tier="easy", seed=7).path)
        tab.click("Step")
        tab.page.wait_for_function("named('planning-stops').step == 3")
        tab.click("Clash")
        expect(tab.page.get_by_role("alert")).to_contain_text("subgoals")
        tab.see_walk([])
        tab.click("Exits")
        tab.wait_for_canvas("exits")
        tab.click("Load")
        run = demo_runs()[1]
        tab.see_walk(run[run.solved.argmin()].verdict.cells, "inspect")


def test_a_page_that_outlasts_its_first_session_needs_no_network(new_tab, tmp_path):
    port, log = free_port(), tmp_path / "log"
    hasty = ["--check-unused-sessions", "100", "--unused-session-lifetime", "1000", "--log-level", "debug"]
    with running([*panel_command(port, REPOSITORY / "apps" / "explorer.py"), *hasty], port, tmp_path, log):

        def once_discarded(route):
            wait_until(lambda: "Discarding session" in log.read_text())
            route.continue_()

        tab = new_tab(f"http://127.0.0.1:{port}/explorer")
        tab.page.route("https://**", lambda route: route.abort())
        tab.page.route("**/bokeh.min.js*", once_discarded)
        tab.open("?seed=7").see_walk(row(seed=7).path)
        assert tab.faults == []
