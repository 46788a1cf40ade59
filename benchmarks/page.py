"""The page in Chromium: from an action to the paint that shows it, and from a request to a usable page."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import maze_explorer as mx
from benchmarks.figures import Figure
from tests.browser.driver import REPOSITORY, Tab, chromium, free_port, panel_command, running

_UPDATES, _LOADS, _PREDICTIONS = 21, 7, 100_000

# The clock runs from the key or click to the end of the frame after the source has changed.
_STOPWATCH = """(name) => {
  window.lap = new Promise((resolve) => {
    let started
    for (const kind of ["keydown", "click", ...(name.endsWith("cells") ? ["pointerdown"] : [])])
      addEventListener(kind, (event) => (started ??= event.timeStamp), {capture: true, once: true})
    const source = named(name)
    const changed = () => {
      source.change.disconnect(changed)
      requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now() - started)))
    }
    source.change.connect(changed)
  })
}"""


def measure() -> Iterator[Figure]:
    """The baseline has a server of its own, since importing its widgets changes every page of a process."""
    apps = REPOSITORY / "apps" / "explorer.py", Path(__file__).with_name("page_baseline.py")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, ExitStack() as servers:
        _write_run(Path(folder))
        tabs = []
        for app in apps:
            port = free_port()
            servers.enter_context(running(panel_command(port, app), port, folder))
            window = browser.new_context(viewport={"width": 1366, "height": 768})
            tabs.append(Tab(window, f"http://127.0.0.1:{port}/{app.stem}"))
        yield _page_load(*tabs)
        yield from _updates(*tabs)


def _write_run(folder: Path) -> None:
    """Every other prediction lacks a step."""
    settings = mx.PlanningSettings(num_train=_PREDICTIONS, num_validation=0, num_test=0)
    with (folder / "run.jsonl").open("w") as file:
        for index, row in enumerate(mx.export(settings, folder / "data").splits["train"]):
            print(json.dumps(row.path[:5] + row.path[5 + index % 2 :]), file=file)


def _page_load(ours: Tab, baseline: Tab) -> Figure:
    def load(tab: Tab, query: str, condition: str) -> float:
        tab.page.goto("about:blank")
        started = time.perf_counter()
        tab.page.goto(tab.address + query, wait_until="commit")
        tab.page.wait_for_function(condition)
        return time.perf_counter() - started

    # The page answers actions once the document is idle.
    usable = """painted('planning-canvas') && column('planning-stops', 'cell').length
      && Bokeh.documents[0].is_idle
      && Bokeh.index.roots[0].child_views[0].shadow_el.querySelector('[type=text]')"""
    # A new seed each time, so that no cache has the maze.
    times = [
        (load(ours, f"?seed={seed}", usable), load(baseline, "", "painted('empty-canvas')"))
        for seed in range(_LOADS + 1)
    ]
    page, shell = (statistics.median(column) for column in zip(*times[1:], strict=True))
    return Figure("Page load to a maze with usable widgets", page, "a shell with an empty figure", shell, 1.5)


def lap(on: Tab, source: str, act: Callable[[int], Any], turn: int) -> float:
    """Milliseconds from the action to the paint."""
    on.page.wait_for_timeout(150)
    on.page.evaluate(_STOPWATCH, source)
    act(turn)
    return on.page.evaluate("lap")


def _updates(tab: Tab, baseline: Tab) -> Iterator[Figure]:
    def typing(on: Tab, label: str) -> Callable[[int], Any]:
        return lambda turn: (
            on.role("textbox", label).fill(str(1000 + turn)),
            on.page.keyboard.press("Enter"),
        )

    def clicking(name: str) -> Callable[[int], Any]:
        return lambda _: tab.click(name)

    def compare(work: str, source: str, act: Callable[[int], Any]) -> Figure:
        echo = typing(baseline, "Echo")
        laps = [(lap(tab, source, act, turn), lap(baseline, "echo", echo, turn)) for turn in range(_UPDATES)]
        ours, empty = (statistics.median(column) for column in zip(*laps, strict=True))
        return Figure(work, ours, "an empty round trip", empty, 1.5, "ms")

    baseline.page.goto(f"{baseline.address}?echo=1")
    baseline.page.wait_for_function("painted('empty-canvas')")
    for family in ("perfect", "imperfect", "braided"):
        tab.open(f"?family={family}")
        yield compare(f"A new seed, {family}-hard", "planning-marks", typing(tab, "Seed"))
        yield compare(f"The next example, {family}-hard", "planning-marks", clicking("Next example"))
    tab.open("?mazes=each")
    yield compare("The next row, on its own maze of 41 x 41", "planning-marks", clicking("Next example"))
    tab.open("?family=braided").click("Draw")
    tab.settle()
    yield compare(
        "A stroke of the pencil, on 41 x 41", "planning-cells", lambda turn: tab.tap("planning", turn + 9, 20)
    )
    tab.open("?tab=exits&tier=hard", "exits")
    yield compare("A new seed, exits-hard", "exits-marks", typing(tab, "Seed"))
    yield compare("The next example, exits-hard", "exits-marks", clicking("Next example"))
    # Once the search of the training paths has ended, which shares the server's time until then.
    tab.open("?tab=inspect&dataset=data&run=run.jsonl", "inspect").settle()
    yield compare(f"The next failure of {_PREDICTIONS:,} rows", "inspect-marks", clicking("Next failure"))
