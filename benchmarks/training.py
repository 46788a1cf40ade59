"""A folder of checkpoints in the Inspect tab: its curve, a change of checkpoint, and a decode replay."""

import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import maze_explorer as mx
from benchmarks.figures import Figure
from benchmarks.page import lap
from benchmarks.processes import megabytes_of
from benchmarks.scoring import parse_seconds
from tests.browser.driver import Tab, chromium, explorer_command, free_port, running
from tests.made_logs import arlm_line, ilm_line, insertions, with_a_gap, write_log

CHECKPOINTS, ROWS = 50, 5_000
_DISTINCT, _LAPS = 2, 21
_FORMS: dict[str, tuple[str, Callable[[Sequence[int], Sequence[int]], object]]] = {
    "ILM logs with histories": ("easy", lambda path, goals: ilm_line(insertions(path, goals), goals)),
    "ARLM logs": ("easy", arlm_line),
    "lists of cells": ("hard", lambda path, _: path),
}
# A new frame at each paint.
_FRAME_TIME = """async (slider) => {
  const started = performance.now(), last = Number(slider.max)
  for (let frame = 0; frame < last; frame++) {
    slider.value = frame
    slider.dispatchEvent(new Event("input", {bubbles: true}))
    await new Promise(requestAnimationFrame)
    while (!viewOf("inspect-canvas").has_finished()) await new Promise(requestAnimationFrame)
  }
  return (performance.now() - started) / last
}"""


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        root = Path(scratch)
        for tier, family in (("easy", "braided"), ("hard", "perfect")):
            sizes: dict[str, Any] = {"num_train": 0, "num_validation": 0, "num_test": ROWS}
            mx.export(mx.PlanningSettings(family=family, tier=tier, **sizes), root / tier)
        port, window = free_port(), browser.new_context(viewport={"width": 1366, "height": 768})
        tab = Tab(window, f"http://127.0.0.1:{port}/")
        for title, (tier, line_of) in _FORMS.items():
            logs = _write_checkpoints(root, tier, line_of)
            with running(explorer_command(port), port, root) as server:
                yield from _curve(tab, server.pid, tier, f"{tier} {title}", logs)
                yield _change_of_checkpoint(tab, title)
                if tier == "hard":
                    yield _replay(tab, root)
                tab.page.goto("about:blank")
            shutil.rmtree(root / "logs")


def _write_checkpoints(root: Path, tier: str, line_of: Callable[..., object]) -> list[Path]:
    rows, chance = list(mx.open_dataset(root / tier).splits["test"]), random.Random(0)
    logs = [root / "logs" / f"step={100 * number}.jsonl" for number in range(1, CHECKPOINTS + 1)]
    for log in logs[:_DISTINCT]:
        paths = (with_a_gap(row.path, chance) if chance.random() < 0.4 else row.path for row in rows)
        write_log(log, (line_of(path, row.subgoals) for path, row in zip(paths, rows, strict=True)))
    for number, log in enumerate(logs[_DISTINCT:]):
        shutil.copy(logs[number % _DISTINCT], log)
    return logs


def _curve(tab: Tab, server: int, dataset: str, title: str, logs: list[Path]) -> Iterator[Figure]:
    parsing = parse_seconds(logs)
    tab.open(f"?tab=inspect&dataset={dataset}", None).see("Predictions file")
    started = time.perf_counter()
    tab.enter("Predictions file", "logs")
    tab.wait_for_canvas("inspect")
    first = time.perf_counter() - started
    last, peak = tab.page.locator(".checkpoints button").nth(CHECKPOINTS - 1), 0.0
    while not last.count():
        peak = max(peak, megabytes_of(server, shared_once=True))
        time.sleep(0.25)
    work = f"The curve of {CHECKPOINTS} x {ROWS:,} rows, {title}, the first shown in {first:.1f} s"
    yield Figure(work, time.perf_counter() - started, "json.loads", parsing, 3)
    yield Figure(
        "Its memory, for the server and its worker, with shared pages counted once",
        peak,
        "limit",
        500,
        1,
        "MB",
    )


def _change_of_checkpoint(tab: Tab, title: str) -> Figure:
    def choose(turn: int) -> None:
        tab.page.locator(f".point[title*=' step {100 * (2 * turn + 1)}: ']").last.dispatch_event("click")

    tab.settle()
    laps = [
        [lap(tab, "inspect-marks", act, turn) for act in (choose, lambda _: tab.click("Next failure"))]
        for turn in range(_LAPS)
    ]
    change, failure = (statistics.median(column) for column in zip(*laps, strict=True))
    return Figure(f"Another checkpoint, {title}", change, "the next failure", failure, 1, "ms")


def _replay(tab: Tab, root: Path) -> Figure:
    row = max(mx.open_dataset(root / "hard").splits["test"][:500], key=lambda row: len(row.path))
    write_log(root / "one.jsonl", [ilm_line(insertions(row.path, row.subgoals), row.subgoals)])
    tab.open("?tab=inspect&dataset=hard&run=one.jsonl", "inspect").settle()
    milliseconds = tab.role("slider", "Frame").evaluate(_FRAME_TIME)
    work = f"One frame of a replay of {len(row.path)} cells on a hard maze"
    return Figure(work, milliseconds, "30 frames a second", 1000 / 30, 1, "ms")
