"""Many mazes, the pencil, and other benchmarks, in the page."""

import re
import shlex
import shutil

import numpy as np
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.drawing.palette import LIGHT
from tests.made_logs import write_log

RING = "#######\n#S....#\n#.###.#\n#.....#\n#.###.#\n#....E#\n#######"


def drawn_maze(tab):
    tab.settle()
    return mx.Maze.from_code(tab.query()["own_maze"])


def paste(tab, text):
    tab.unfold("Your own maze")
    tab.role("textbox", "Drawing, line art, or 0 and 1").fill(text)
    tab.click("Use it")


def drag(tab, *places):
    for number, place in enumerate(places):
        tab.page.mouse.move(*tab.point("planning", *place))
        if not number:
            tab.page.mouse.down()
    tab.page.mouse.up()


def test_each_row_shows_on_its_own_maze(tab):
    tab.open("?tier=easy").unfold("Many mazes")
    tab.enter("Maze sizes", "5, 8")
    tab.choose("Carver", "wilson")
    rows = mx.examples(mx.PlanningSettings(tier="easy", maze_sizes=(5, 8), carver="wilson"))
    tab.see_walk(next(rows).path)
    tab.click("Next example")
    tab.see_walk(path := next(rows).path)
    assert tab.column("planning-cells", "dw") == [17]
    tab.reload("planning").see_walk(path)
    tab.see("5,8 · wilson")
    tab.click("Dataset")
    tab.see("The first mazes")
    tab.unfold("Many mazes")
    tab.enter("Maze sizes", "five")
    tab.see("Use a whole number from 2 to 100, not 'five'")


def test_the_pencil_draws_erases_and_undoes_also_on_a_slow_page(tab):
    tab.open_slowly("?tier=easy")
    paste(tab, RING)
    tab.see_walk([8, 15, 22, 29, 36, 37, 38, 39, 40])
    tab.click("Draw")
    tab.see("Click or drag to draw walls")
    corner = tab.point("planning", 0, 0)
    drag(tab, (1, 4), (1, 5), (4, 5))
    assert tab.point("planning", 0, 0) == corner
    tab.see_walk([8, 15, 22, 23, 24, 25, 26, 33, 40])
    tab.see_colour("planning", 3, 5, LIGHT.wall)
    tab.tap("planning", 5, 4)
    tab.see("subgoal 2 is cut off")
    tab.see("no route")
    assert tab.marks("planning", "cut_off") == [("2", 5, 5)]
    drag(tab, (2, 2), (4, 2))
    assert drawn_maze(tab).rows[1:6] == ["#.....#", "#.....#", "#.....#", "#######", "#####.#"]
    for _ in range(2):
        tab.click("Undo walls")
    tab.see_walk([8, 15, 22, 23, 24, 25, 26, 33, 40])
    saved = mx.Maze.from_text(tab.download("Text").decode())
    assert (saved, saved.ends) == (drawn_maze(tab), (8, 40))
    tab.reload("planning").see_walk([8, 15, 22, 23, 24, 25, 26, 33, 40])


def test_a_generated_maze_can_be_edited_and_a_family_brings_the_settings_back(tab):
    row = next(mx.examples(mx.PlanningSettings(tier="easy", mazes="each")))
    tab.open("?tier=easy&mazes=each").click("Draw")
    tab.see("Click or drag to draw walls")
    tab.tap("planning", 0, 0)
    tab.see("Family: your own maze")
    assert drawn_maze(tab).walls == b"\0" + row.maze.walls[1:]
    tab.see_walk(row.path)
    tab.click("Braided")
    tab.see_walk(next(mx.examples(mx.PlanningSettings(tier="easy", family="braided"))).path)
    tab.click("Undo walls")
    assert drawn_maze(tab).walls[0] == 0


def test_an_uploaded_maze_is_exported_and_its_command_writes_the_same(tab, served, tmp_path, monkeypatch):
    (tmp_path / "ring.txt").write_text(RING)
    tab.open("?tier=easy&num_train=20&num_validation=0&num_test=3")
    paste(tab, "###\n#x#")
    tab.see("The drawing, line 2: column 2: 'x'")
    tab.upload(tmp_path / "ring.txt")
    tab.see("Family: your own maze")
    tab.click("Export")
    tab.click("Export JSONL")
    tab.see("Exported 23 rows")
    first = mx.open_dataset(served.root / "maze_data" / "own-easy")
    monkeypatch.chdir(served.root)
    command = shlex.split(tab.page.locator("pre").last.inner_text())
    assert CliRunner().invoke(main, [*command[1:-1], str(tmp_path / "again")]).exit_code == 0
    assert (
        first.maze == mx.Maze.from_text(RING)
        and first.manifest == mx.open_dataset(tmp_path / "again").manifest
    )


def test_drawn_answers_on_maze_hards_format(tab, served, tmp_path):
    settings = mx.PlanningSettings(
        family="obstacles",
        mazes="each",
        tier="easy",
        max_subgoals=2,
        min_path_length=8,
        num_train=0,
        num_validation=0,
        num_test=12,
    )
    rows = mx.export(settings, tmp_path / "ours").splits["test"]
    mx.convert(tmp_path / "ours", "hrm", tmp_path / "hard")
    labels = np.load(tmp_path / "hard" / "test" / "all__labels.npy")
    answers = labels.copy()
    for index in (3, 7):
        answers[index, rows[index].path[2]] = 2
    np.savez(served.root / "drawn.npz", preds=answers, history=np.stack([labels, answers], axis=1))
    tab.open().unfold("Open a dataset")
    tab.upload(shutil.make_archive(tmp_path / "hard", "zip", tmp_path, "hard"))
    tab.see_walk(rows[0].path)
    tab.click("Inspect", "tab")
    tab.enter("Predictions file", "drawn.npz")
    for text in ("10 of 12 solved", "Optimal: 10 of 12", "Exact: 10 of 12", "copying the question gives"):
        tab.see(text)
    for index in (3, 7):
        tab.see(f"Line {index + 1} · Failed. The marks do not join the ends: they lack 1 cell")
        tab.settle()
        assert len(tab.marks("inspect", "gap")) == 1
        tab.see_colour(
            "inspect", *rows[index].maze.position(rows[index].maze.walls.index(1))[::-1], LIGHT.wall
        )
        tab.click("Next failure")
    tab.click("It was valid at frame 0.")
    tab.see("Frame 0 of 1 · first valid")
    right = "\n".join("".join(line) for line in np.array(list("?#.SGo"))[labels[7].reshape(10, 10)])
    tab.role("textbox", "Edit the drawing to score it again").fill(right)
    tab.see("as edited · Solved.")


def test_a_maze_too_large_for_the_address_says_so(tab, tmp_path):
    walls = np.random.default_rng(0).random((300, 300)) < 0.2
    (tmp_path / "large.txt").write_text("\n".join(map("".join, np.where(walls, "#", "."))))
    tab.open("?tier=easy").unfold("Your own maze")
    tab.upload(tmp_path / "large.txt")
    tab.see("Too large for the address: save it")
    tab.settle()
    assert "own_maze" not in tab.query()


def test_a_click_right_after_draw_makes_a_wall_and_no_subgoal(tab):
    tab.open_slowly("?tier=easy", latency=1500)
    place = tab.point("planning", 3, 3)
    tab.click("Draw")
    tab.page.mouse.click(*place)
    tab.see("Family: your own maze")
    assert drawn_maze(tab).rows[3][3] == "#"


def test_the_table_says_which_shard_a_line_is_in(tab, served):
    rows = list(enumerate(mx.examples(mx.PlanningSettings(tier="easy", num_test=8), "test")))
    for rank in (0, 1):
        lines = ({"index": at, "prediction": row.path} for at, row in rows[rank::2])
        write_log(served.root / "sharded" / f"out_rank{rank}.jsonl", lines)
    tab.open("?tab=inspect&planning.tier=easy&planning.num_test=8&run=sharded", "inspect")
    tab.see("8 of 8 solved")
    tab.see(re.compile("^Shard"))
