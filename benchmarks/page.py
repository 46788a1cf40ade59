"""The page in Chromium: from an action to the paint that shows it, and from a request to the first maze."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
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
    for (const kind of ["keydown", "click"])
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
    port = free_port()
    apps = REPOSITORY / "apps" / "explorer.py", Path(__file__).with_name("page_baseline.py")
    with tempfile.TemporaryDirectory() as folder:
        _write_run(Path(folder))
        with running(panel_command(port, *apps), port, folder), chromium() as browser:
            tab = Tab(
                browser.new_context(viewport={"width": 1366, "height": 768}), f"http://127.0.0.1:{port}/"
            )
            yield _page_load(tab)
            yield from _updates(tab)


def _write_run(folder: Path) -> None:
    """Every other prediction lacks a step."""
    settings = mx.PlanningSettings(num_train=_PREDICTIONS, num_validation=0, num_test=0)
    with (folder / "run.jsonl").open("w") as file:
        for index, row in enumerate(mx.export(settings, folder / "data").splits["train"]):
            print(json.dumps(row.path[:5] + row.path[5 + index % 2 :]), file=file)


def _page_load(tab: Tab) -> Figure:
    def load(app: str, *stages: str) -> Iterator[float]:
        tab.page.goto("about:blank")
        started = time.perf_counter()
        tab.page.goto(tab.address + app, wait_until="commit")
        for stage in stages:
            tab.page.wait_for_function(stage)
            yield time.perf_counter() - started

    maze = "painted('planning-canvas') && column('planning-stops', 'cell').length"
    widgets = "[...Bokeh.index.all_views()].some((view) => view.shadow_el?.querySelector('[type=text]'))"
    # A new seed each time, so that no cache has the maze.
    times = [
        (*load(f"explorer?seed={seed}", maze, widgets), *load("page_baseline", "painted('empty-canvas')"))
        for seed in range(_LOADS + 1)
    ]
    ours, usable, shell = (statistics.median(column) for column in zip(*times[1:], strict=True))
    work = f"Page load to first maze (the widgets follow at {usable:.1f} s)"
    return Figure(work, ours, "the shell with an empty figure", shell, 1.5)


def _updates(tab: Tab) -> Iterator[Figure]:
    def typing(label: str) -> Callable[[int], Any]:
        return lambda turn: (
            tab.role("textbox", label).fill(str(1000 + turn)),
            tab.page.keyboard.press("Enter"),
        )

    def clicking(name: str) -> Callable[[int], Any]:
        return lambda _: tab.click(name)

    def lap(source: str, act: Callable[[int], Any], turn: int) -> float:
        tab.page.wait_for_timeout(150)
        tab.page.evaluate(_STOPWATCH, source)
        act(turn)
        return tab.page.evaluate("lap")

    def compare(work: str, source: str, act: Callable[[int], Any]) -> Figure:
        laps = [(lap(source, act, turn), lap("echo", typing("Echo"), turn)) for turn in range(_UPDATES)]
        ours, empty = (statistics.median(column) for column in zip(*laps, strict=True))
        return Figure(work, ours, "an empty round trip", empty, 2.5, "ms")

    for family in ("perfect", "imperfect", "braided"):
        tab.open(f"page_baseline?echo=1&family={family}")
        yield compare(f"A new seed, {family}-hard", "planning-marks", typing("Seed"))
        yield compare(f"The next example, {family}-hard", "planning-marks", clicking("Next example"))
    tab.open("page_baseline?echo=1&tab=exits&tier=hard", "exits")
    yield compare("A new seed, exits-hard", "exits-marks", typing("Seed"))
    yield compare("The next example, exits-hard", "exits-marks", clicking("Next example"))
    tab.open("page_baseline?echo=1&tab=inspect&dataset=data&run=run.jsonl", "inspect")
    yield compare(f"The next failure of {_PREDICTIONS:,} rows", "inspect-marks", clicking("Next failure"))
