"""Whatever container, envelope, id or status works for one task works for the other."""

import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_explorer.datasets.text import Upload
from maze_explorer.errors import DataError, MazeExplorerError, SettingsError
from maze_explorer.outputs.files import raw_text
from maze_explorer.reports.verdicts import verdict_rows
from tests.outputs.conftest import ROWS
from tests.outputs.shapes import (
    CONTAINERS,
    CUT_OFF,
    DECORATIONS,
    ENVELOPES,
    FAILED,
    IDS,
    chat,
    lines,
    parquet,
)

ORDER = random.Random(0).sample(range(ROWS), ROWS)
SOLVED = [n % 4 != 1 for n in range(ROWS)]


def replies(task, n):
    """What the model said, and the other answer."""
    return (task.right[n], task.wrong[n]) if SOLVED[n] else (task.wrong[n], task.right[n])


def plain_rows(task, order=ORDER):
    return [{"index": n, "response": replies(task, n)[0]} for n in order]


def codes(run):
    return [note.code for note in run.remarks if note.is_warning]


def remedy(run, code):
    return next(note.remedy.options for note in run.remarks if note.code == code and note.remedy)


def assert_right(run, order=ORDER):
    assert run.table["row"].tolist() == list(order)
    assert run.table["success"].tolist() == [SOLVED[n] for n in order]
    assert codes(run) == ["missing_rows"] * (max(order) >= len(order))


@pytest.mark.slow
@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("envelope", ENVELOPES)
def test_every_envelope_in_every_container(task, envelope, container):
    rows = [{"index": n, **ENVELOPES[envelope](*replies(task, n))} for n in ORDER]
    assert_right(task.score(CONTAINERS[container](rows)))


@pytest.mark.slow
@pytest.mark.parametrize("container", ["JSON lines", "CSV", "Parquet", "a DataFrame"])
@pytest.mark.parametrize("kind", IDS)
def test_every_id(task, kind, container):
    assert_right(
        task.score(CONTAINERS[container]([{**IDS[kind](n), "response": replies(task, n)[0]} for n in ORDER]))
    )


@pytest.mark.slow
@pytest.mark.parametrize("decoration", DECORATIONS)
def test_only_the_final_answer_counts(task, decoration):
    said = (dict(zip(("text", "wrong"), replies(task, n), strict=True)) for n in range(ROWS))
    assert_right(task.score([DECORATIONS[decoration].format(**each) for each in said]), range(ROWS))


@pytest.mark.slow
@pytest.mark.parametrize("opening", ["<think>", "[THINK]", "<|channel|>analysis<|message|>", "analysisTry "])
def test_a_thought_that_is_cut_off_is_no_answer(task, opening):
    run = task.score([f"{opening}{text} Let me check" for text in task.right])
    assert (run.kind_counts, run.counts["cut_off"]) == ({"unparseable": ROWS}, ROWS)


@pytest.mark.slow
@pytest.mark.parametrize(
    "save",
    [
        lambda frame: frame,
        lambda frame: frame["response"],
        parquet,
        lambda frame: Upload("x.csv", frame.to_csv().encode()),
        lambda frame: Upload("x", frame.to_json().encode()),
    ],
)
@pytest.mark.parametrize("order", [ORDER, range(4, ROWS), range(0, ROWS, 2)])
def test_a_pandas_index_says_which_row(task, save, order):
    frame = pd.DataFrame({"response": [replies(task, n)[0] for n in range(ROWS)]})
    part = (
        frame.iloc[order.start : order.stop : order.step] if isinstance(order, range) else frame.iloc[order]
    )
    assert_right(task.score(save(part)), order)


SAMPLES = {
    "by id": lambda said: [{"index": n, "response": text} for n, texts in enumerate(said) for text in texts],
    "by id with its number": lambda said: [
        {"custom_id": f"q{n}-s{k}", "response": text}
        for n, texts in enumerate(said)
        for k, text in enumerate(texts)
    ],
    "as a list": lambda said: [{"responses": texts} for texts in said],
    "as a list, without a key": lambda said: said,
    "as repeats in lm-eval": lambda said: [{"resps": [texts]} for texts in said],
    "as choices": lambda said: [{"choices": [chat(text) for text in texts]} for texts in said],
    "as lines in a row": lambda said: [{"output": text} for texts in said for text in texts],
}


@pytest.mark.slow
@pytest.mark.parametrize("container", ["JSON lines", "CSV"])
@pytest.mark.parametrize("shape", SAMPLES)
def test_every_sample_gets_a_verdict(task, shape, container):
    rows = SAMPLES[shape](
        [[right, wrong, right] for right, wrong in zip(task.right, task.wrong, strict=True)]
    )
    run = task.score(CONTAINERS[container](rows) if isinstance(rows[0], dict) else rows)
    assert run.table["row"].tolist() == [n for n in range(ROWS) for _ in range(3)]
    assert (run.table["success"].tolist(), run.warnings) == ([True, False, True] * ROWS, ())


@pytest.mark.slow
def test_a_second_pass_without_ids_is_pointed_out(task):
    run = task.score(task.right * 2)
    assert f"the other way {2 * ROWS} of {2 * ROWS}" in run.warnings[0]
    again = task.score(task.right * 2, **remedy(run, "lines"))
    assert (again.success_rate, codes(again)) == (1, ["repeated"])


@pytest.mark.slow
@pytest.mark.parametrize(("status", "shapes"), [("cut_off", CUT_OFF), ("request_failed", FAILED)])
@pytest.mark.parametrize("container", ["JSON lines", "a DataFrame", "CSV"])
def test_a_status_is_a_column_a_slice_a_count_and_a_warning(task, status, shapes, container):
    for shape, make in shapes.items():
        rows = [{"index": n, **(make() if n < 4 else {"response": task.right[n]})} for n in range(ROWS)]
        run = task.score(CONTAINERS[container](rows))
        assert run.table["status"].tolist() == [status] * 4 + ["answered"] * 20, shape
        assert (run.counts[status], run.kind_counts) == (4, {"unparseable": 4})
        assert run.success_by("status")["rate"].tolist() == [1, 0]
        assert "Of the other 20, 20 succeed (100.0%)" in run.warnings[0]
        assert ("(Busy)" in next(verdict_rows(run))["sentence"]) == (status == "request_failed")


def test_a_later_answer_replaces_its_failed_attempts(task):
    failed = [{"index": n, "error": "Busy"} for n in (0, 1, 1)]
    assert_right(task.score([*failed, *plain_rows(task)]))
    assert task.score([*plain_rows(task), *failed]).counts["request_failed"] == 3
    other_sample = task.score(
        [{**failed[0], "sample": 0}, *({**row, "sample": 1} for row in plain_rows(task))]
    )
    assert other_sample.counts["request_failed"] == 1


@pytest.mark.parametrize("stray", ["Total,,12.5", "(no.),,(°C)", " \xa0\t"])
def test_a_tables_line_of_totals_or_units_is_no_output(task, stray):
    text = pd.DataFrame(plain_rows(task)).assign(temperature=0.5).to_csv(index=False)
    assert_right(task.score(Upload("run.csv", f"{text}{stray}\n".encode())))


def cut_short(task, container):
    rows = [{**row, "response": f'"So"\t{row["response"]}'} for row in plain_rows(task)]
    return Upload("run", CONTAINERS[container](rows).content[:-9])


def test_a_last_line_that_is_half_written_is_left_out(task):
    run = task.score(cut_short(task, "JSON lines"))
    assert_right(run, ORDER[:-1])
    assert "half written" in " ".join(run.notes)


@pytest.mark.parametrize(("container", "cause"), [("an array", "1: not valid JSON"), ("TSV", "25: a quote")])
def test_a_document_or_a_table_that_is_cut_short_is_refused(task, container, cause):
    with pytest.raises(DataError, match=f"line {cause}"):
        task.score(cut_short(task, container))


@pytest.mark.slow
@pytest.mark.parametrize("container", ["JSON lines", "CSV", "Parquet", "a DataFrame"])
def test_own_fields_become_columns_and_slices(task, container):
    own = [{"temperature": n % 2 / 2, "model": "007", "greedy": n < 6, "kind": "x", "raw": n} for n in ORDER]
    run = task.score(
        CONTAINERS[container]([row | more for row, more in zip(plain_rows(task), own, strict=True)])
    )
    assert_right(run)
    assert run.own_fields == ("temperature", "model", "greedy", "own_kind", "own_raw")
    assert run.success_by("temperature")[["temperature", "successes"]].to_numpy().tolist() == [
        ["0", 12],
        ["0.5", 6],
    ]
    assert run.success_by("greedy")["rows"].tolist() == [18, 6]
    assert [(row["model"], row["own_raw"]) for row in verdict_rows(run)] == [("007", n) for n in ORDER]


def test_an_id_that_names_no_row_leaves_the_line(task):
    run = task.score([{"trace_id": f"{n * 7919:x}z", "response": text} for n, text in enumerate(task.right)])
    assert (run.success_rate, codes(run)) == (1, [])


def test_the_field_that_holds_the_id_can_be_named(task):
    rows = [
        {"index": place, "mine": row["index"], "response": row["response"]}
        for place, row in enumerate(plain_rows(task))
    ]
    assert task.score(rows, match="line").warnings
    assert_right(task.score(rows, match="mine"))


def test_outputs_for_the_other_task_are_named(tasks):
    planning, exits = tasks.values()
    with pytest.raises(SettingsError, match="look like planning outputs"):
        exits.score([{"response": text} for text in planning.right])
    for replies in (exits.right, ["Answer: B"] * ROWS):
        with pytest.raises(SettingsError, match="look like exit replies"):
            planning.score(replies)


def test_a_list_of_files_is_no_run(task, tmp_path):
    for files in ([tmp_path / "a.jsonl", tmp_path / "b.jsonl"], ["a.jsonl", "b.csv"]):
        with pytest.raises(SettingsError, match="list of files"):
            task.score(files)


@pytest.mark.parametrize("container", ["JSON lines", "gzipped UTF-16"])
def test_rows_beyond_the_budget_are_read_again_from_the_file(tasks, container, tmp_path, monkeypatch):
    task, path = tasks["planning"], tmp_path / "run"
    path.write_bytes(
        CONTAINERS[container]([{**row, "note": "é" * n} for n, row in enumerate(plain_rows(task))]).content
    )
    held = [case.raw for case in task.score(path)]
    monkeypatch.setattr(raw_text, "_HELD_OF_SHORT_ROWS", 0)
    monkeypatch.setattr(raw_text, "_BOOKMARK_EVERY", 500)
    run = task.score(path)
    assert (
        [row["raw"] for row in verdict_rows(run, ORDER)]
        == [held[n] for n in ORDER]
        == [run[n].raw for n in ORDER]
    )
    path.write_text(lines(plain_rows(task)[::-1]))
    assert run[3].raw == raw_text.GONE


@pytest.mark.slow
@pytest.mark.parametrize("samples", [1, 2])
@pytest.mark.parametrize("count", [ROWS, ROWS // 2])
def test_two_lines_that_changed_places_are_noticed(task, count, samples):
    order = [count - 1, *range(1, count - 1), 0]
    run = task.score([task.right[n] for n in order for _ in range(samples)] * (ROWS // count))
    assert run.success_rate < 1
    assert run.warnings


@pytest.mark.slow
@settings(max_examples=150)
@given(
    container=st.sampled_from(list(CONTAINERS)),
    envelope=st.sampled_from(list(ENVELOPES)),
    decoration=st.sampled_from(list(DECORATIONS)),
    kind=st.sampled_from([None, *IDS]),
    order=st.permutations(range(ROWS)) | st.just(range(ROWS)),
    count=st.integers(2, ROWS) | st.just(ROWS),
    samples=st.integers(1, 3),
    passes=st.integers(1, 2),
)
def test_right_answers_never_score_lower_in_silence(
    task, container, envelope, decoration, kind, order, count, samples, passes
):
    # A chat template's marks never stand within a call's arguments.
    form = "{text}" if "tool call" in envelope else DECORATIONS[decoration]
    rows = [
        (IDS[kind](n) if kind else {})
        | ENVELOPES[envelope](form.format(text=task.right[n], wrong=task.wrong[n]), task.wrong[n])
        for n in list(order[:count]) * passes
        for _ in range(samples)
    ]
    try:
        run = task.score(CONTAINERS[container](rows))
    except MazeExplorerError:
        assert kind is None or count < ROWS
    else:
        assert len(run) == len(rows)
        assert run.success_rate == 1 or (run.warnings and (kind is None or count < ROWS))
