"""What every question must do. A made-up one shows that no other file assumes reachability."""

import json

import pytest

import maze_explorer as mx
from maze_explorer.exits.building.construction import draw_plans, finish
from maze_explorer.exits.questions import QUESTIONS
from maze_explorer.exits.questions.question import Puzzle, Question
from maze_explorer.exits.questions.reachability import Reachability
from tests.exits.mazes import SMALL, edit_row, files_in


class Highest(Question):
    title = "Highest exit"
    task, task_key, query_key = "task_highest", "highest_query", "highest"
    phrase, headline, program = "the highest exit", "Which exit is highest?", "argmin(row)"
    phrasings = (headline,)

    @classmethod
    def build(cls, instance_seed, settings):
        layouts = (finish(plan, [True] * len(plan.doors)) for plan in draw_plans(instance_seed, settings))
        layout = next(each for each in layouts if len(cls().answers(each)) == 1)
        return Puzzle(layout, cls(), *cls().answers(layout))

    @classmethod
    def card_text(cls, settings):
        return cls.headline

    def answers(self, layout):
        top = min(layout.room(each.cell)[1] for each in layout.exits)
        return [each for each in layout.exits if layout.room(each.cell)[1] == top]

    def explain(self, layout, label):
        return f"Exit {label} is in row {layout.room(layout.exit(label).cell)[1]}."

    def exit_fields(self, each):
        return {"gate": each.gate}

    def faults(self, layout, settings):
        yield from ()


@pytest.fixture(params=[*QUESTIONS.values(), Highest])
def question(request, monkeypatch):
    monkeypatch.setitem(QUESTIONS, "reachability", request.param)
    return request.param


@pytest.fixture
def dataset(question, tmp_path):
    return mx.export(SMALL, tmp_path / "data", workers=1)


@pytest.mark.slow
def test_an_export_opens_as_it_was_made_and_passes_its_check(question, dataset):
    assert list(dataset.splits["train"]) == list(mx.examples(SMALL))
    report = mx.check(dataset)
    assert report.ok
    assert report.summary[0].startswith(question.title)


def test_an_instance_asks_and_explains_its_question(question):
    for instance in mx.examples(SMALL):
        assert type(instance.question) is question
        assert any(phrasing in instance.prompt for phrasing in instance.question.phrasings)
        assert f"{instance.question.phrase} is {instance.answer}" in repr(instance)
        assert all(f"Exit {label} " in instance.explain(label) for label in instance.exit_points)


@pytest.mark.slow
def test_the_check_compares_the_questions_own_fields(dataset):
    first = dataset.splits["train"][0]
    wrong = dict.fromkeys(first.question.exit_fields(first.layout.exits[0]), "?")
    edit_row(
        dataset.folder / "traces/train.jsonl", 0, lambda row: row["execution_trace"]["exits"][0].update(wrong)
    )
    assert "=?, but the maze disagrees" in str(mx.check(dataset))


def test_a_split_without_records_keeps_its_question_and_explains_nothing(dataset):
    (dataset.folder / "traces/test.jsonl").unlink()
    bare, full = mx.open_dataset(dataset.folder).splits["test"][0], next(mx.examples(SMALL, "test"))
    assert (bare.question, bare.explain("A")) == (full.question, "")


@pytest.mark.parametrize("question", [Highest], indirect=True)
def test_another_question_writes_nothing_about_reachability(dataset):
    for name, content in files_in(dataset.folder).items():
        # The made-up question stands in under this name.
        content = content.replace(b'"question": "reachability"', b"")
        assert name.endswith(".png") or not (b"reach" in content or b"closed_doors" in content), name


def test_a_file_of_traces_opens_as_its_first_known_question(monkeypatch, tmp_path):
    monkeypatch.setitem(QUESTIONS, "highest", Highest)
    row = mx.exit_instance(0).record | {"images": [{"path": "0.png"}]}
    path = tmp_path / "rows.jsonl"
    for held, opened in ([Highest], Highest), ([Highest, Reachability], Reachability):
        path.write_text("".join(json.dumps(row | {"task": each.task}) + "\n" for each in held))
        assert [type(each.question) for each in mx.open_dataset(path).splits["train"]] == [opened]
