import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main

ROWS = {
    "planning": next(mx.examples(mx.PlanningSettings(tier="easy", min_subgoals=2, max_subgoals=2))),
    "exits": next(mx.examples(mx.ExitSettings(width=512, height=512))),
}
FORMS = ("grid", "adjacency", "picture")
PLANNING = Path(__file__).parents[1] / "fixtures/format-1/planning-path-first"
LOOP = "{% for _ in range(100000) %}"


@pytest.mark.parametrize("show", FORMS)
@pytest.mark.parametrize(("task", "answer"), [("exits", None), ("planning", "moves"), ("planning", "grid")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])  # PowerShell's > writes the second.
def test_a_printed_template_gives_the_built_in_prompt(tmp_path, task, show, answer, encoding):
    printed = CliRunner().invoke(
        main, ["template", task, "--show", show, *["--answer", answer] * bool(answer)]
    )
    (file := tmp_path / "mine.jinja").write_text(printed.stdout, encoding, newline="\r\n")
    options = {"show": show, "answer": answer}
    assert mx.messages(ROWS[task], template=file, **options) == mx.messages(ROWS[task], **options)


def test_the_manual_lists_every_field(tmp_path):
    (file := tmp_path / "mine.jinja").write_text("{{ solution }}")
    offered = set()
    for row in ROWS.values():
        with pytest.raises(mx.MazeExplorerError) as caught:
            mx.messages(row, show="grid", template=file)
        offered |= set(str(caught.value).partition("a prompt has ")[2].split(", "))
    table = (Path(__file__).parents[2] / "docs/reference/asking.md").read_text().partition("| Field |")[2]
    table = table.partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]*", table, re.MULTILINE)))) == offered


def test_a_template_has_all_of_jinja(tmp_path):
    (file := tmp_path / "mine.jinja").write_text(
        "{% macro pair(cell) %}{{ cell | join('/') }}{% endmacro %}{% set walls = namespace(count=0) %}"
        "{% for line in rows if '#' in line %}{% set walls.count = walls.count + line.count('#') %}"
        "{% endfor %}"
        "{% for cell in subgoals %}{{ pair(cell) }}{{ ' > ' if not loop.last }}{% endfor %}"
        " {{ walls.count * 2 }}"
    )
    row = ROWS["planning"]
    pairs = ["{}/{}".format(*row.maze.position(cell)) for cell in row.subgoals]
    assert mx.messages(row, template=file)[0]["content"] == f"{' > '.join(pairs)} {2 * sum(row.maze.walls)}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ maze }", "syntax error: unexpected '}'"),
        ("{{ maze | shout }}", "syntax error: No filter named 'shout'"),
        (
            "{% if height < 0 %}{{ path }}{% endif %}",
            "unknown field 'path'. With show set to grid, a prompt has height, width, maze",
        ),
        ("{{ subgoals[99] }}", "list object has no element 99"),
        ("{{ maze + 1 }}", "can only concatenate str"),
        ("{{ maze.__class__.__mro__ }}", "the sandbox forbids this: access to attribute '__class__'"),
        ("{{ subgoals.pop() }}", "the sandbox forbids this"),
        ("{% include 'other.jinja' %}", "a template may not read another file"),
        (LOOP * 2 + "{% endfor %}" * 2, "it takes more than 1,000,000 steps; look for a loop"),
        ("{% for _ in range(10 ** 9) %}{% endfor %}", "Range too big"),
        ("{% macro a() %}{{ a() }}{% endmacro %}{{ a() }}", "it calls itself without end"),
        (LOOP + "{{ maze }}{% endfor %}", "it makes more than 2,000,000 characters"),
        ("{% set all %}" + LOOP + "{{ maze }}{% endfor %}{% endset %}", "it makes more than"),
        (
            "{% set n = namespace(a='a') %}" + LOOP + "{% set n.a = n.a ~ n.a %}{% endfor %}",
            "it makes more than",
        ),
        ("{{ 'a' * 10 ** 12 }}", "it makes more than"),
        ("{{ 9 ** (9 ** 9) }}", "it makes too large a number"),
    ],
)
def test_a_bad_template_is_named_with_its_line(tmp_path, text, cause):
    (file := tmp_path / "mine.jinja").write_text(f"Solve this.\n{text}\nThanks.")
    assert f"Error: {file}, line 2: {cause}" in converted_with(file)
    assert not (tmp_path / "out").exists()


def test_a_file_that_is_no_template(tmp_path):
    file = tmp_path / "mine.jinja"
    assert "mine.jinja: no such file" in converted_with(file)
    assert "this is not a file" in converted_with(tmp_path)
    for text, cause in (("\n", "it makes an empty prompt"), ("a" * 200_000, "at most 100,000 characters")):
        file.write_text(text)
        assert cause in converted_with(file)


def test_a_picture_has_no_maze_as_text(tmp_path):
    (file := tmp_path / "mine.jinja").write_text("{{ maze }}")
    with pytest.raises(mx.MazeExplorerError, match="line 1: unknown field 'maze'"):
        mx.messages(ROWS["planning"], show="picture", template=file)


def converted_with(file):
    flags = ["--to", "trl", "--output-dir", str(file.parent / "out"), "--template", str(file)]
    result = CliRunner().invoke(main, ["convert", str(PLANNING), *flags], catch_exceptions=False)
    assert result.exit_code == 1
    return result.stderr


@pytest.mark.parametrize("text", ["Solve {maze} via {subgoals}", "The picture shows a maze. {{ show }}"])
@pytest.mark.parametrize("task", ROWS)
def test_a_template_that_would_show_no_maze_is_refused(tmp_path, task, text):
    (file := tmp_path / "mine.jinja").write_text(text)
    with pytest.raises(mx.MazeExplorerError, match=r"mine\.jinja: it has neither .* would see no maze"):
        mx.messages(ROWS[task], show="grid", template=file)
    assert mx.messages(ROWS[task], show="picture", template=file)[0]["content"][0]["type"] == "image_url"
