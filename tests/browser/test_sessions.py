import sys

from maze_explorer.drawing.palette import DARK
from tests.browser.driver import TOKEN, free_port, panel_command, running, wait_until
from tests.browser.test_planning import row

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
