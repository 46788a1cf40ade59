import json
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser.driver import free_port, running
from tests.browser.test_layout import see_a_large_maze
from tests.browser.test_planning import row

CELLS = [
    'from maze_explorer import Explorer\nfirst = Explorer(tier="easy", height=420)\nfirst',
    'second = Explorer(tier="easy", seed=2, height=420)\nsecond',
    "first.seed = 7",
    "print('own', first.example.subgoals, 'and', second.family, second.index)",
]
NOTEBOOK = "jupyterapp.shell.currentWidget"


def run_cell(tab, index):
    tab.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
    tab.page.evaluate("jupyterapp.commands.execute('notebook:run-cell').then(() => null)")


def see_walks(tab, *rows):
    shown = (
        "(rows) => rows.every((cells, nth) => String(column('planning-stops', 'cell', nth)) == String(cells))"
    )
    tab.page.wait_for_function(shown, arg=[list(each.path) for each in rows])


@contextmanager
def jupyterlab(tab, folder, cells):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "cells": [blank | {"source": cell} for cell in cells]}
    notebook["metadata"] = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (folder / "two.ipynb").write_text(json.dumps(notebook))
    port = free_port()
    options = {
        "ip": "127.0.0.1",
        "port": port,
        "IdentityProvider.token": "test",
        "LabApp.expose_app_in_browser": True,
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", *flags]
    folders = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    with running(command, port, folder, folder / "log", MAZE_EXPLORER_TOKEN="", **folders):
        tab.page.set_viewport_size({"width": 1500, "height": 1500})
        tab.page.goto(f"http://127.0.0.1:{port}/lab/tree/two.ipynb?token=test")
        tab.page.wait_for_function(
            f"window.jupyterapp && {NOTEBOOK}?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        yield


def test_two_explorers_are_live_in_jupyterlab(tab, tmp_path):
    with jupyterlab(tab, tmp_path, CELLS):
        run_cell(tab, 0)
        run_cell(tab, 1)
        see_walks(tab, row(tier="easy"), row(tier="easy", seed=2))

        run_cell(tab, 2)
        see_walks(tab, row(tier="easy", seed=7), row(tier="easy", seed=2))
        tab.role("button", "Braided").last.click()
        tab.role("button", "Next example").last.click()
        see_walks(tab, row(tier="easy", seed=7), row(1, tier="easy", seed=2, family="braided"))
        tab.page.keyboard.press("ArrowRight")
        see_walks(tab, row(tier="easy", seed=7), row(2, tier="easy", seed=2, family="braided"))

        tab.tap("planning", 1, 1, nth=0)
        tab.see("Your own route")
        run_cell(tab, 3)
        tab.see("own (22,) and braided 2")

        tab.role("tab", "Inspect").last.click()
        tab.click("Open the demo")
        tab.see("164 of 300 solved")
        tab.wait_for_canvas("inspect")


def test_a_narrow_notebook_keeps_what_python_set(tab, tmp_path):
    cells = [
        'from maze_explorer import Explorer\nexplorer = Explorer(target="unreachable", height=560)\nexplorer',
        'explorer.tier = "hard"; explorer.min_exits = 8; explorer.answer = "A"',
        "print('exits', explorer.min_exits, explorer.max_exits, explorer.index, explorer.answer)",
    ]
    (tmp_path / "run.jsonl").write_text("\n".join(json.dumps(row(index, "test").path) for index in range(3)))
    with jupyterlab(tab, tmp_path, cells):
        tab.page.set_viewport_size({"width": 1200, "height": 1000})
        run_cell(tab, 0)
        tab.wait_for_canvas("exits")
        tab.page.context.new_cdp_session(tab.page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        run_cell(tab, 1)
        tab.see("Exits: exactly 8")
        tab.page.wait_for_function(
            "column('exits-marks', 'layer').filter((each) => each == 'exits').length == 8"
        )
        see_a_large_maze(tab, "exits", 400)
        assert tab.download("PNG").startswith(b"\x89PNG")
        run_cell(tab, 2)
        tab.see("exits 8 None 0 A")

        # An error below the window's edge scrolls the explorer's column, and not the notebook.
        tab.unfold("Open a dataset")
        path, explorer = tab.role("textbox", "Dataset folder or Hub id"), tab.page.locator(".explorer")
        path.fill("./nope")
        path.blur()
        tab.page.set_viewport_size({"width": 1200, "height": 400})
        tab.page.locator(".jp-Cell").first.evaluate("(cell) => cell.scrollIntoView()")
        expect(path).not_to_be_in_viewport()
        top = explorer.bounding_box()["y"]
        tab.role("button", "Open").dispatch_event("click")
        tab.see("no such folder")
        assert explorer.bounding_box()["y"] == top
        tab.page.set_viewport_size({"width": 1200, "height": 1000})

        tab.page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
        expect(tab.page.locator(".explorer")).to_have_css("color-scheme", "dark")
        tab.click("Inspect", "tab")
        tab.see("Predictions file")
        tab.page.locator(".explorer input[type=file]").set_input_files(tmp_path / "run.jsonl")
        tab.click("Score as planning outputs")
        tab.see("3 of 3 solved")
