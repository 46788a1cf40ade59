"""Every example in docs/reference/answers.md is read as the page says."""

import json
import re
from pathlib import Path

import pytest

import maze_explorer as mx
from maze_explorer.exits.parse.reply import read_reply
from maze_explorer.maze.grid import Maze
from tests.scored import score_text

PAGE = (Path(__file__).parents[1] / "docs/reference/answers.md").read_text()
OPEN = Maze.from_rows(["." * 21] * 21)


def rows_under(heading):
    """The rows of the tables whose last column has this heading."""
    tables = re.findall(rf"\| {heading} \|\n\|[-|]+\n((?:\|.*\n)+)", PAGE)
    assert tables
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in "".join(tables).splitlines()]


def quoted(cell):
    return re.findall("`([^`]+)`", cell)


def examples(heading):
    return [(row[0], reply, row[-1]) for row in rows_under(heading) for reply in quoted(row[-2])]


def spelt(numbers):
    return " ".join(f"{number:g}" for number in numbers or ()) or "none"


@pytest.mark.parametrize(("_", "reply", "walk"), examples("Walk"))
def test_a_walk(_, reply, walk):
    if reply.startswith("{"):
        verdict = mx.score([json.loads(reply)], mx.PlanningSettings(tier="easy", num_test=1))[0].verdict
    else:
        verdict = score_text(reply, OPEN, [111, 91]).verdict
    assert (spelt(verdict.cells), verdict.kind == "unparseable") == (walk, walk == "none")


@pytest.mark.parametrize(("target", "reply", "label"), examples("Label"))
def test_a_label(target, reply, label):
    assert (read_reply(reply, "ABCD", target=target).label or "none") == label


@pytest.mark.parametrize(("_", "reply", "point"), examples("Point"))
def test_a_point(_, reply, point):
    choice = read_reply(reply, "ABCD", target="unreachable")
    assert (choice.label, spelt(choice.point)) == ("B", point)


def test_every_form_of_statement():
    choices, forms, qualities, others = (quoted(row[1]) for row in rows_under("Forms"))
    filled = [form.replace("Q", quality) for form in forms for quality in qualities if "not" not in form]
    for reply in [*choices, *filled, *others]:
        if "B" in reply and not ("except" in reply and "nearest" in reply):
            targets = ("reachable", "unreachable", "nearest")
            assert "B" in {read_reply(reply, "ABCD", target=each).label for each in targets}, reply


def test_the_users_own_function():
    names = {}
    exec(re.search("```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    assert [case.choice.label for case in names["run"]] == ["B", None]
    dataset = mx.ExitSettings(num_test=1)
    choice = mx.score(["?"], dataset, parse=lambda _: {"answer": "B", "point": [3, 4]})[0].choice
    assert (choice.label, choice.point) == ("B", (3, 4))
