"""Remake the screenshots in the README and the docs: `python -m assets.make_screenshots`."""

import io
import json
import random
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import maze_explorer as mx
from maze_explorer.maze.search import shortest_path
from maze_explorer.planning.demo import TRAINING
from maze_explorer.planning.marks import drawn
from tests.browser.driver import Tab, chromium, explorer_command, free_port, running

FOLDER = Path(__file__).parent
LOST_LOG, LOST_ROW = TRAINING / "ilm" / "step-2400.jsonl.gz", 244
# A picture's name, the canvas to wait for, and the link.
VIEWS = (
    ("planning", "planning", "min_subgoals=12&example=3"),
    (
        "planning-dark",
        "planning",
        "family=braided&tier=medium&example=4&layers=path,subgoals,route,detours,opened&theme=dark",
    ),
    (
        "exits",
        "exits",
        "tab=exits&tier=medium&target=reachable&variant=paper_labyrinth_maze&answer=B&layers=point&picture_theme=sand",
    ),
    ("inspect", "inspect", "tab=inspect&run=demo:training&position=42"),
    (
        "inspect-compare",
        "baseline",
        "tab=inspect&run=demo:training&run=demo:training&run2.log=arlm/step-2000.jsonl.gz&selected=0&baseline=1"
        "&change=fixed&layers=target,baseline&rows_as=gallery",
    ),
    ("drawn", "inspect", "tab=inspect&dataset=grids&run=drawn.npy&rows_as=gallery&outcome=failed"),
    ("inspect-exits", "inspect", "tab=inspect&dataset=exits&run=guesses.jsonl"),
)


def write_guesses(folder: Path) -> None:
    """Replies that are right about half the time, and point near the exit that they name."""
    settings, chance = mx.ExitSettings(num_train=0, num_validation=0, num_test=200), random.Random(1)
    with (folder / "guesses.jsonl").open("w") as file:
        for each in mx.export(settings, folder / "exits").splits["test"]:
            label = chance.choice([*each.exit_points, each.answer, each.answer])
            point = [round(chance.gauss(centre, 9)) for centre in each.exit_points[label]]
            reply = (
                f"Following the corridors from START:\n{json.dumps({'annotation': point, 'answer': label})}"
            )
            print(json.dumps({"instance_id": each.instance_id, "response": reply}), file=file)


def write_drawings(folder: Path) -> None:
    """Made-up answers: the targets, some with a gap, a stray mark or another shortest path."""
    ends = {"min_subgoals": 2, "max_subgoals": 2, "min_path_length": 64, "num_train": 0, "num_validation": 0}
    settings = mx.PlanningSettings(family="obstacles", mazes="each", maze_size=30, num_test=200, **ends)
    rows, chance = mx.export(settings, folder / "grids").splits["test"], random.Random(3)
    answers = []
    for row in rows:
        path = chance.choice([list(row.path), *[shortest_path(row.maze, *row.subgoals)] * 2])
        if (fault := chance.randrange(10)) < 2:
            path = chance.sample(path, len(path) - 3)
        answers.append(
            list(drawn(row.maze, row.subgoals, path + chance.sample(row.maze.free_cells, 3 * (fault == 2))))
        )
    np.save(folder / "drawn.npy", answers)


def screenshot(tab: Tab) -> Image.Image:
    return Image.open(io.BytesIO(tab.page.screenshot())).convert("RGB")


def record_replay(tab: Tab) -> None:
    """The whole page, at each frame of one decode. It rests on the first valid frame and on the result."""
    log = f"ilm/{LOST_LOG.name}"
    tab.open(f"?tab=inspect&run=demo:training&run1.log={log}&position={LOST_ROW}", "inspect").settle()
    slider, pictures, durations = tab.role("slider", "Frame"), [], []
    for frame in range(int(slider.get_attribute("max")) + 1):
        slider.fill(str(frame))
        slider.blur()
        tab.settle()
        tab.page.wait_for_function("painted('inspect-canvas')")
        caption = slider.get_attribute("aria-valuetext")
        pictures.append(screenshot(tab))
        durations.append(1500 if "first valid" in caption else 2500 if caption == "Result" else 220)
    # One palette for all frames, so that only what changes is stored.
    strip = Image.fromarray(np.vstack(pictures[::3]))
    palette = strip.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(FOLDER / "explorer.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def main() -> None:
    mx.score(LOST_LOG, TRAINING)[LOST_ROW].save_gif(FOLDER / "replay.gif")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        write_guesses(Path(folder))
        write_drawings(Path(folder))
        with running(explorer_command(port), port, folder):
            window = browser.new_context(viewport={"width": 1366, "height": 768}, device_scale_factor=1.5)
            tab = Tab(window, f"http://127.0.0.1:{port}/")
            for name, canvas, query in VIEWS:
                tab.open(f"?{query}", canvas).see("SVG")
                tab.settle()
                if name == "inspect-compare":
                    tab.page.locator(".differences").scroll_into_view_if_needed()
                tab.page.wait_for_timeout(2000)
                screenshot(tab).save(FOLDER / f"{name}.png", optimize=True)
            report = mx.report(TRAINING, TRAINING, Path(folder, "report.html"))
            tab.page.goto(report.as_uri())
            screenshot(tab).save(FOLDER / "report.png", optimize=True)
            record_replay(Tab(browser.new_context(viewport={"width": 1280, "height": 720}), tab.address))


if __name__ == "__main__":
    main()
