"""What the model is shown, from the request to the score."""

import json
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.integrations.rewards import verl_reward
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.tasks import task_of
from tests.message_solver import solve
from tests.mock_chat import MODEL, completion, failure, serving

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMS = ("grid", "adjacency", "picture")
SIZES = {"num_train": 6, "num_validation": 0, "num_test": 4}
TWO = {"min_subgoals": 2, "max_subgoals": 2, "tier": "easy", **SIZES}
LEGIBLE = {"variant": "classic_wall_maze", "marker_shape": "square", "font": "sans", "theme": "light"}
SETTINGS = {
    "one maze": mx.PlanningSettings(family="braided", **TWO),
    "many mazes": mx.PlanningSettings(maze_sizes=(5, 7), carver="dfs", **TWO),
    "obstacles": mx.PlanningSettings(family="obstacles", mazes="each", maze_size=9, **TWO),
    "hard": mx.PlanningSettings(family="braided", tier="hard", **SIZES),
    "exits": mx.ExitSettings(width=800, height=700, **LEGIBLE, **SIZES),
    "nearest": mx.ExitSettings(question="nearest", width=512, height=512, **SIZES),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return {
        name: mx.export(each, tmp_path_factory.mktemp("data"), workers=1) for name, each in SETTINGS.items()
    }


@pytest.fixture
def solver():
    """It gets one request at a time, so the last is the one to answer."""
    with serving() as mock:

        def respond(*_):
            try:
                return completion(solve(mock.bodies[-1]["messages"]))
            except Exception as error:  # A lost connection would be retried for minutes.
                return failure(400, repr(error))

        mock.respond = respond
        mock.ask = lambda dataset, path, **options: mx.ask(
            dataset, path, **{"model": MODEL, "base_url": mock.url, "concurrency": 1} | options
        )
        yield mock


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("line", (FIXTURES / "format-3/prompts.jsonl").read_text().splitlines(), ids=range(6))
def test_the_default_prompts_never_change(line):
    stored = json.loads(line)
    dataset = mx.open_dataset(FIXTURES / stored["dataset"])
    row = dataset.splits["test"][0]
    (message,) = mx.messages(row, **stored["options"])
    content = message["content"]
    assert (content if dataset.task == "planning" else content[1]["text"]) == stored["text"]
    prompt = task_of(dataset).chat_prompt(row, PromptOptions(**stored["options"]))
    assert prompt.ground_truth == stored["ground_truth"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "show", "answer"),
    [
        *(("one maze", show, answer) for show in FORMS for answer in ("cells", "moves", "grid")),
        *(("many mazes", *pair) for pair in zip(FORMS, ("grid", "cells", "moves"), strict=True)),
        *(("obstacles", *pair) for pair in zip(FORMS, ("moves", "grid", "cells"), strict=True)),
        *(("hard", show, "moves") for show in FORMS),
        *(("exits", show, None) for show in FORMS),
        *(("nearest", show, None) for show in FORMS[:2]),
    ],
)
def test_the_message_alone_gives_the_answer(made, solver, output, name, show, answer):
    dataset = made[name]
    options = {"show": show, "answer": answer, "prompt_variant": "answer_only" if name == "exits" else None}
    run = solver.ask(dataset, output, **options)
    assert (run.successes, run.warnings, run.reading.shown_as) == (4, (), show)
    sent = [body["messages"] for body in solver.bodies]
    assert sent == [mx.messages(row, **options) for row in dataset.splits["test"]]

    table = pd.read_parquet(mx.convert(dataset, "verl", output.parent / "verl", **options).files["test"])
    truths = [each["ground_truth"] for each in table["reward_model"]]
    replies = list(map(solve, sent))
    assert [verl_reward("", *pair) for pair in zip(replies, truths, strict=True)] == [1] * 4
    logged = [{"gts": truth, "output": reply} for reply, truth in zip(replies, truths, strict=True)]
    assert mx.score(logged[::-1], dataset).successes == 4
    # The answers that shots give are right too, and a copy of the prompt is not.
    for prompt in task_of(dataset).chat_prompts(dataset, "train", PromptOptions(**options)):
        assert verl_reward("", prompt.right_reply(), prompt.ground_truth) == 1
        assert verl_reward("", prompt.text, prompt.ground_truth) == 0


@pytest.mark.parametrize("show", FORMS)
def test_a_message_does_not_depend_on_the_rows_path(made, show):
    row = made["hard"].splits["test"][0]
    bare = type(row)(row.maze, (), row.subgoals, (), row.length_limit)
    assert mx.messages(row, show=show) == mx.messages(bare, show=show)


def test_twins_as_text_differ_in_two_doors_and_nothing_else():
    twins = mx.open_dataset(FIXTURES / "format-2/exits-twins").splits["test"]
    one, other = (mx.messages(row, show="grid")[0]["content"] for row in twins)
    assert sorted(a + b for a, b in zip(one, other, strict=True) if a != b) == ["#.", ".#"]


def test_exits_as_text_has_no_point_and_no_picture(made, solver, output):
    run = solver.ask(made["nearest"], output, show="grid")
    assert (run.figures["mean overall score"], run[0].picture) == (1, None)
    assert mx.score([run[0].raw], made["nearest"], shown_as="grid")[0].overall == 1


def test_a_logged_adjacency_list_finds_its_row(made):
    asked = [mx.messages(row, show="adjacency") for row in made["many mazes"].splits["test"]]
    run = mx.score([{"prompt": each, "output": solve(each)} for each in asked[::-1]], made["many mazes"])
    assert (run.table["row"].tolist(), run.successes) == ([3, 2, 1, 0], 4)


@pytest.mark.parametrize("reply", ["Final answer: 26, 27, 28", "Final answer: (1, 5), (1, 6), (0, 6)"])
def test_a_weak_model_is_scored_and_its_numbers_are_cells(ask, server, reply):
    server.respond = lambda *_: completion(reply)
    run = ask()
    assert (run.reading.values, run[0].verdict.cells[:2], run.warnings) == ("cells", (26, 27), ())


@pytest.mark.parametrize("name", ["many mazes", "nearest"])
def test_shots_are_solved_training_rows_and_never_the_row(made, solver, output, name):
    dataset, options = made[name], {"show": "grid", "shots": 2, "system": "Be brief."}
    assert solver.ask(dataset, output, **options).successes == 4
    train = [mx.messages(row, show="grid")[0] for row in dataset.splits["train"]]
    first = solver.bodies[0]["messages"]
    assert [each["role"] for each in first] == ["system", *["user", "assistant"] * 2, "user"]
    assert first == mx.messages(dataset.splits["test"][0], dataset=dataset, **options)
    assert all(body["messages"][:-1] == first[:-1] for body in solver.bodies)
    shown = [{"index": train.index(first[at]), "response": first[at + 1]["content"]} for at in (1, 3)]
    assert mx.score(shown, dataset, "train", match="index", first_id=0).successes == 2
    for row in dataset.splits["train"]:
        asked = mx.messages(row, dataset=dataset, **options)[1::2]
        assert len({each["content"] for each in asked}) == 3


def test_trainers_get_every_turn_with_its_picture(made, tmp_path):
    from datasets import Dataset

    dataset, options = made["many mazes"], {"show": "picture", "shots": 1, "system": "Be brief."}
    sent = mx.messages(dataset.splits["test"][0], dataset=dataset, **options)
    texts = [each["content"] if at % 2 == 0 else each["content"][1]["text"] for at, each in enumerate(sent)]
    verl = pd.read_parquet(mx.convert(dataset, "verl", tmp_path / "verl", **options).files["test"]).iloc[0]
    assert [each["content"] for each in verl["prompt"]] == [
        "<image>" * (at % 2) + text for at, text in enumerate(texts)
    ]
    assert len({each["bytes"] for each in verl["images"]}) == 2
    file = mx.convert(dataset, "trl", tmp_path / "trl", **options).files["test"]
    trl = Dataset.from_parquet(str(file), cache_dir=str(tmp_path / "cache"))[0]
    parts = [[part["type"] for part in each["content"]] for each in trl["prompt"]]
    assert parts == [["text"], ["image", "text"]] * 2
    assert [each.mode for each in trl["images"]] == ["RGB"] * 2
    with pytest.raises(mx.MazeExplorerError, match="system: easyr1 takes one message"):
        mx.convert(dataset, "easyr1", tmp_path / "easyr1", **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "other", [{"show": "picture"}, {"answer": "moves"}, {"system": "Hi."}, {"shots": 1}, {"template": ""}]
)
def test_a_file_refuses_a_mix(made, solver, tmp_path, other):
    (name,), dataset = other, made["one maze"]
    if name == "template":
        other = {name: tmp_path / "mine.jinja"}
        other[name].write_text(f"Hello. {command('template', 'planning').stdout}")
    plain, own, both = (tmp_path / f"{stem}.jsonl" for stem in "abc")
    solver.ask(dataset, plain, limit=1)
    solver.ask(dataset, own, limit=1, **other)
    for path, options in ((plain, other), (own, {})):
        with pytest.raises(mx.MazeExplorerError, match=f"line 1: this reply was asked with {name}"):
            solver.ask(dataset, path, **options)
    both.write_text(plain.read_text() + own.read_text())
    with pytest.raises(mx.MazeExplorerError, match=f"line 2: .*{name}.*Score them apart"):
        mx.score(both, dataset)
    assert (solver.ask(dataset, own, limit=2, **other).successes, len(solver.bodies)) == (2, 3)


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("hard", "--answer grid", "--answer: a drawing has no order, so it needs 2 subgoals, and row 0 has"),
        ("exits", "--answer moves", "--answer: applies to planning datasets only"),
        (
            "exits",
            "--show grid --point-scale 0-1",
            "--point-scale: a maze that is shown as text has no point",
        ),
        ("exits", "--show grid --prompt-variant answer_and_annotation", "--prompt-variant: a maze that"),
        ("exits", "--shots 7", "--shots: the training split has 6 rows other than the one asked"),
        ("exits", "--shots -1", "--shots: use a whole number from 0"),
        ("exits", "--system=", "--system: give the system message as text"),
    ],
)
def test_what_cannot_be_asked_is_refused_before_any_request(made, solver, output, name, flags, message):
    chat = ["--model", MODEL, "--base-url", solver.url, "--output", output]
    assert message in command("ask", made[name].folder, *chat, *flags.split()).stderr
    assert (solver.bodies, output.exists()) == ([], False)


def test_a_fault_in_a_later_row_is_found_before_any_request(made, solver, output, tmp_path):
    (template := tmp_path / "mine.jinja").write_text("{{ maze }}\n{{ 1 // (15 - width) }}")
    with pytest.raises(mx.MazeExplorerError, match="line 2: integer division"):
        solver.ask(made["many mazes"], output, template=template)
    assert solver.bodies == []


@pytest.mark.slow
def test_two_forms_of_one_model_are_compared_row_by_row(dataset, server, tmp_path):
    def run(show, solves, **options):
        rows = iter(range(10))
        server.respond = lambda *_: completion(
            solve(server.bodies[-1]["messages"]) if next(rows) in solves else "Final answer: (1, 1), (1, 2)"
        )
        path = tmp_path / str(len(server.bodies)) / "replies.jsonl"
        return mx.ask(
            dataset, path, model=MODEL, base_url=server.url, limit=10, concurrency=1, show=show, **options
        )

    grid, picture, other = run("grid", range(8)), run("picture", (7, 9)), run("adjacency", (), temperature=0)
    finding = (
        "Solves 8 from the grid and 2 from the picture; 7 only from the grid and 1 only from the picture."
    )
    assert [each.name for each in mx.score_runs([grid, picture])] == [
        "replies.jsonl",
        "replies.jsonl (picture)",
    ]
    text = command("score", grid.file, picture.file, other.file, "--dataset", dataset.folder).stdout
    assert f"{finding} On the 10 rows in both: +60.0 points" in text
    assert "0 from the adjacency list; 8 only from the grid. The runs also differ in the temperature." in text
    assert finding in mx.report([grid, picture], output=tmp_path / "report.html").read_text()

    with pytest.raises(mx.MazeExplorerError, match="shown_as: this file was asked with the picture"):
        mx.score(picture.file, dataset, reading=grid.reading)
    explorer = mx.Explorer(dataset=dataset, predictions=[picture, grid])
    explorer.inspect.param.update(selected=1, baseline=0)
    assert explorer.inspect.selection.comparison.names == ("grid", "picture")

    Path(picture.file).write_text(Path(picture.file).read_text().replace(MODEL, "another"))
    assert (
        "from the grid" not in command("score", grid.file, picture.file, "--dataset", dataset.folder).stdout
    )


def test_a_run_totals_its_tokens(ask, server, output, dataset):
    def respond(row, reply):
        status, body, headers = completion(reply if row < 2 else "No idea.")
        body["usage"] |= {
            "completion_tokens_details": {"reasoning_tokens": row},
            "prompt_tokens_details": {"cached_tokens": 5} if row < 4 else None,
        }
        return status, body, headers

    server.respond = respond
    tokens = ask(limit=4).tokens
    assert (tokens.prompt, tokens.completion, tokens.reasoning, tokens.cached) == (44, 28, 6, 20)
    score = ["score", output, "--dataset", dataset.folder]
    assert (
        "Tokens: 44 prompt, 28 completion, 6 reasoning, 20 cached; 36 per solved row."
        in command(*score).stdout
    )
    assert json.loads(command(*score, "--json").stdout)["tokens"]["per_solved"] == 36
    run = ask(limit=5)
    assert (run.tokens.prompt, run.tokens.cached) == (55, None)
    assert "Some replies lack the count of cached tokens." in run.notes[-1]
