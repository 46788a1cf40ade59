import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import maze_explorer as mx
from maze_explorer.datasets.text import Upload
from maze_explorer.planning.maze_file import read_maze

ROWS = ["#######", "#...#.#", "###.#.#", "#.....#", "#######"]
GRID = [[int(mark == "#") for mark in row] for row in ROWS]
TEXT = "\n".join(ROWS)


def saved(write, array):
    write(file := io.BytesIO(), np.array(array))
    return file.getvalue()


FILES = {
    "dots.txt": TEXT,
    "spaces.txt": TEXT.replace(".", " ") + "\n\n",
    "blocks.txt": TEXT.replace("#", "█").replace(".", " ").encode("utf-16"),
    "windows.txt": "\ufeff" + TEXT.replace("\n", "  \r\n"),
    "indented.txt": "\n" + "".join(f"    {row.replace('.', ' ')}\n" for row in ROWS),
    "fenced.md": f"```text\n{TEXT}\n```",
    "spaced.txt": "\n".join(map(" ".join, ROWS)),
    "spaced_blanks.txt": "\n".join(map(" ".join, ROWS)).replace(".", " "),
    "digits.txt": TEXT.replace("#", "1").replace(".", "0"),
    "commas.csv": "\n".join(",".join(map(str, row)) for row in GRID),
    "excel.csv": "".join(";".join(f'"{cell}"' for cell in row) + ";\r\n" for row in GRID) + ";;;\r\n",
    "savetxt.txt": saved(np.savetxt, GRID),
    "printed.txt": str(np.array(GRID, float)),
    "lists.json": json.dumps(GRID, indent=2),
    "quoted.json": json.dumps([[*map(str, row)] for row in GRID]),
    "characters.json": json.dumps([[*row] for row in ROWS]),
    "gaps.csv": "\n\n".join(",".join(f"{cell:.2E}" for cell in row) for row in GRID),
    "fenced.json": f"```json\n{json.dumps({'grid': GRID})}\n```",
    "booleans.json": json.dumps(np.array(GRID, bool).tolist()),
    "strings.json": json.dumps(ROWS),
    "maze.json": json.dumps({"seed": 1, "grid": GRID}),
    "array.npy": saved(np.save, np.array(GRID, bool)),
    "narrow.txt": "+-+-+-+\n|   | |\n+-+ + +\n|     |\n+-+-+-+",
    "wide.txt": "+---+---+---+\n|       |   |\n+---+   +   +\n|           |\n+---+---+---+\n",
}


def read(name, content):
    return read_maze(Upload(name, content.encode() if isinstance(content, str) else content))


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_maze(name):
    assert read(name, FILES[name]).grid.tolist() == GRID


@pytest.mark.parametrize(
    ("text", "rows", "ends"),
    [
        ("#E#\n# S\n###", ["#.#", "#..", "###"], (5, 1)),
        ("S  #\n #\n  G", ["...#", ".#..", "...."], (0, 10)),
        ("  #\n #S", ["..#", ".#."], (5,)),
        ("+--+--+\n| S  E\n+--+--+", ["#####", "#....", "#####"], (6, 8)),
        ("S 0 1\n1 0 G", ["..#", "#.."], (0, 5)),
    ],
)
def test_the_ends_are_free_cells(text, rows, ends):
    maze = mx.Maze.from_text(text)
    assert (maze.rows, maze.ends) == (rows, ends)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n###\n#x#", "line 3: column 2: 'x'"),
        ("#.#\n#.\n###", "line 2: column 2: 2 cells, where the first row has 3"),
        ("#####\n#   #\n#  #\n#####", "line 3: column 4: 4 cells"),
        ("S.#\n.S#", "line 2: column 2: 'S' is a second start"),
        ("0,1\n1,2", "line 2: column 3: '2'"),
        ("0,1\n1,0.5", "line 2: column 3: '0.5'"),
        ("0,1\n1,10", "line 2: column 3: '10'"),
        (",0,1\n0,1,1\n1,0,1", "line 2"),
        ("+-+\n|x|\n+-+", "line 2: column 2: 'x'"),
        ("+-+\n|   |\n+-+", "line 2: this line reaches beyond"),
        ('{"grid": [[0, 1]', "line 1: column 17: not valid JSON"),
        ('{"cells": 3}', 'has no "grid"'),
        (" \n", "holds no maze"),
        ("#" * 501, "at most 500 cells a side"),
        ("#\n" * 501, "at most 500 cells a side"),
        (b"\x89PNG\r\n", "line 1: column 1"),
    ],
)
def test_anything_else_is_refused_with_its_place(content, message):
    with pytest.raises(mx.MazeExplorerError, match=r"^mine") as refusal:
        read("mine.txt", content)
    assert message in str(refusal.value)


def test_an_array_that_claims_to_be_huge_is_refused_by_its_header():
    np.lib.format.write_array_header_1_0(
        file := io.BytesIO(), {"descr": "|u1", "fortran_order": False, "shape": (10**6, 10**6)}
    )
    with pytest.raises(mx.MazeExplorerError, match="larger than the limit"):
        read("a.npy", file.getvalue())


@given(
    st.integers(1, 9).flatmap(lambda n: st.lists(st.lists(st.booleans(), min_size=n, max_size=n), min_size=1))
)
def test_text_and_code_give_the_maze_back(grid):
    maze = mx.Maze.from_grid(grid)
    assert mx.Maze.from_text(str(maze)) == mx.Maze.from_code(maze.code) == maze
