"""Files that are easy to read wrongly without noticing."""

import json

import numpy as np
import pandas as pd
import pytest

from maze_explorer.datasets.text import Upload
from tests.outputs.conftest import ROWS
from tests.outputs.shapes import CONTAINERS, chat, claude
from tests.outputs.test_contract import ORDER, assert_right, codes, remedy, replies

EVERY = range(ROWS)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["answer", "text", "expected_output"])
@pytest.mark.parametrize("lost", [{"response": None, "error": "401"}, {"response": "I would rather not."}])
def test_a_named_output_beats_the_target_even_if_none_can_be_read(task, target, lost):
    run = task.score([{"index": n, target: task.right[n], **lost} for n in EVERY])
    assert (run.successes, bool(run.warnings)) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("key", ["solution", "sample", "llm"])
@pytest.mark.parametrize("refuses", [False, True])
def test_a_scored_target_is_pointed_out(task, key, refuses):
    said = ["That is too hard."] * ROWS if refuses else task.wrong
    rows = [{"index": n, "answer": task.right[n], key: said[n]} for n in EVERY]
    run = task.score(rows)
    assert remedy(run, codes(run)[0]) == {"field": key}
    assert task.score(rows, field=key).successes == 0


def test_a_target_beside_an_error_is_not_scored(task):
    run = task.score([{"answer": text, "error": "timeout"} for text in task.right])
    assert (run.successes, codes(run)[-1]) == (0, "not_answered")


def test_a_perfect_run_with_harmless_fields_has_no_warning(task):
    more = {"error": None, "model": "big one", "time": "2026-01-01 10:00", "temperature": "0,7"}
    rows = [{"answer": text, "solution": text, "prompt": "Solve this maze", **more} for text in task.right]
    assert task.score(rows).warnings == ()
    assert task.score([{"prediction": text, "temperature": "0,7"} for text in task.right]).warnings == ()


@pytest.mark.slow
def test_a_nested_output_beats_the_target_beside_it(task):
    def rows(key):
        return [{"index": n, "result": {key: replies(task, n)[0], "answer": task.right[n]}} for n in ORDER]

    assert_right(task.score(rows("response")))
    assert remedy(task.score(rows("llm")), "copied_truth") == {"field": "result.llm"}
    assert_right(task.score(rows("llm"), field="result.llm"))


def test_a_remark_in_the_models_own_object_is_not_its_output(task):
    run = task.score([{"response": {"answer": text, "output": "done"}} for text in task.right])
    assert run.successes == ROWS


@pytest.mark.slow
@pytest.mark.parametrize("container", ["JSON lines", "CSV", "Parquet", "a DataFrame"])
@pytest.mark.parametrize("store", [json.dumps, str, lambda items: str(np.array(items, object))])
def test_samples_that_are_stored_as_text(task, container, store):
    rows = [{"index": n, "responses": store([task.wrong[n], task.right[n]])} for n in EVERY]
    run = task.score(CONTAINERS[container](rows))
    assert (run.table["success"].tolist(), run.warnings) == ([False, True] * ROWS, ())


@pytest.mark.slow
@pytest.mark.parametrize("container", ["JSON lines", "a DataFrame"])
@pytest.mark.parametrize("store", [json.dumps, str])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda text, wrong: {"choices": [chat(text, reasoning_content=f"Final answer: {wrong}")]},
        lambda text, wrong: claude([{"type": "text", "text": text}, {"type": "thinking", "thinking": wrong}]),
    ],
)
def test_an_envelope_that_is_stored_as_text(task, container, store, wrap):
    rows = [{"index": n, "response": store(wrap(*replies(task, n)))} for n in ORDER]
    assert_right(task.score(CONTAINERS[container](rows)))


def test_a_clients_object_that_was_printed(task):
    shape = (
        "ChatCompletion(id='c', choices=[Choice(finish_reason=<Reason.STOP: 'stop'>, "
        "message=Message(content={!r}, role='assistant', reasoning_content={!r}))], created=1)"
    )
    assert_right(task.score([{"index": n, "response": shape.format(*replies(task, n))} for n in ORDER]))


def test_a_reply_that_is_all_reasoning_is_unparseable(task):
    run = task.score([f"<think>{text}</think>" for text in task.right])
    assert run.kind_counts == {"unparseable": ROWS}


def test_a_list_that_a_model_writes_now_and_then_is_one_reply(task):
    assert len(task.score([{"response": text} for text in ['["A", "C"]', *task.right[1:]]])) == ROWS


def with_prefilled_thoughts(task, cut, **fields):
    return [
        {"response": f"So it could be {text} but let me see" if n < cut else f"Hm.</think>{text}", **fields}
        for n, text in enumerate(task.right)
    ]


def test_a_thought_that_the_prompt_opened_can_be_cut_off(task):
    run = task.score(with_prefilled_thoughts(task, 5))
    assert (run.successes, run.counts["cut_off"], codes(run)[0]) == (ROWS - 5, 5, "open_thoughts")
    assert run[0].raw.count("let me see") == 1
    assert codes(task.score(with_prefilled_thoughts(task, 18)))[0] == "open_thoughts"
    finished = task.score(with_prefilled_thoughts(task, 5, finish_reason="stop"))
    assert (finished.successes, finished.warnings) == (ROWS, ())


@pytest.mark.slow
@pytest.mark.parametrize("kind", [tuple, list])
def test_the_items_of_a_tuple_are_fields(task, kind):
    assert_right(task.score([kind(("Solve the maze.", replies(task, n)[0])) for n in EVERY]), EVERY)
    assert_right(task.score([kind((n, replies(task, n)[0])) for n in ORDER]))
    assert_right(task.score([kind((n, "Solve the maze.", replies(task, n)[0], 0.5)) for n in ORDER]))


@pytest.mark.slow
def test_a_tuple_with_two_answers_is_pointed_out(task):
    rows = [(f"Answer like this: {task.right[0]}", replies(task, n)[0]) for n in EVERY]
    assert remedy(task.score(rows), "items") == {"field": "1"}
    assert_right(task.score(rows, field="1"), EVERY)


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape",
    [
        lambda n, label, x, y: (label, [x, y]),
        lambda n, label, x, y: (n, label, (x, y)),
        lambda n, label, x, y: (label, x, y),
        lambda n, label, x, y: {"prediction": ((x, y), label)},
        lambda n, label, x, y: {"prediction": label, "x": x, "y": y},
        lambda n, label, x, y: {"answer": "A", "x": 0, "y": 0, "pred": label, "pred_x": x, "pred_y": y},
    ],
)
def test_a_label_keeps_its_point(tasks, shape):
    said = list(map(json.loads, tasks["exits"].right))
    run = tasks["exits"].score([shape(n, each["answer"], *each["annotation"]) for n, each in enumerate(said)])
    assert (set(run.table["kind"]), len(run), run.warnings) == ({"ok"}, ROWS, ())


def test_the_true_point_is_not_credited_to_a_label(tasks):
    said = list(map(json.loads, tasks["exits"].right))
    run = tasks["exits"].score([{**each, "prediction": each["answer"]} for each in said])
    assert run.kind_counts == {"point_missing": ROWS}


@pytest.mark.slow
@pytest.mark.parametrize("container", ["JSON lines", "CSV"])
@pytest.mark.parametrize(
    "lost",
    [
        "",
        "Error code: 503 - {'error': {'message': 'Busy'}}",
        "openai.APITimeoutError: Request timed out.",
        "[ERROR] rate limit",
        {"choices": [chat(None, "content_filter")]},
        {"candidates": [{"finishReason": "SAFETY"}]},
    ],
)
def test_a_failed_request_without_an_error_field(task, container, lost):
    rows = [{"index": n, "response": lost if n < 3 else task.right[n]} for n in EVERY]
    run = task.score(CONTAINERS[container](rows))
    assert (run.counts["request_failed"], codes(run)) == (3, ["not_answered"])


@pytest.mark.parametrize("text", ["Error: there is no way through.", '{"error": "no way through"}'])
def test_a_model_that_gives_up_has_answered(task, text):
    run = task.score([{"response": each} for each in [text, *task.right[1:]]])
    assert set(run.table["status"]) == {"answered"}


@pytest.mark.slow
@pytest.mark.parametrize("samples", [1, 2])
def test_ids_that_start_over_are_pointed_out_unless_a_field_explains_it(task, samples):
    def passes(fields):
        turns = [(k, n) for k in range(2) for n in EVERY for _ in range(samples)]
        return task.score([{**fields(k, n), "response": task.right[n]} for k, n in turns])

    assert codes(passes(lambda k, n: {"index": n})) == ["repeated"]
    assert codes(passes(lambda k, n: {"index": n, "epoch": 1})) == ["repeated"]
    if samples == 1:
        assert codes(passes(lambda k, n: {"index": n, "sampleIndex": k})) == []
        assert codes(passes(lambda k, n: {"custom_id": f"q{n}-s{k}"})) == []


@pytest.mark.parametrize("key", ["questionId", "sampleId", "exampleIndex", "problemId"])
def test_an_id_under_another_name(task, key):
    assert_right(task.score([{key: n, "response": replies(task, n)[0]} for n in ORDER]))


def test_a_number_that_would_explain_the_score_is_pointed_out(task):
    rows = [{"which": n, "response": replies(task, n)[0]} for n in ORDER]
    assert_right(task.score(rows, **remedy(task.score(rows), "other_match")))


def test_an_instance_id_under_any_key(tasks):
    task = tasks["exits"]
    names = [each.instance_id for each in task.dataset.splits["test"]]
    assert_right(task.score([{"name": names[n], "response": replies(task, n)[0]} for n in ORDER]))


def test_a_field_that_only_resembles_an_id_is_left_alone(task):
    assert_right(task.score([{"rank": ORDER[n], "response": replies(task, n)[0]} for n in EVERY]), EVERY)


@pytest.mark.slow
@pytest.mark.parametrize("size", [7, 8])
def test_batches_of_strings(task, size):
    run = task.score([task.right[start : start + size] for start in range(0, ROWS, size)])
    assert (run.table["row"].tolist(), run.warnings) == (list(EVERY), ())


def test_samples_of_a_few_rows_that_pass_for_batches_are_pointed_out(task):
    lists = [[text] * 8 for text in task.right[:3]]
    assert task.score(lists, **remedy(task.score(lists), "lines")).successes == ROWS


def test_numbered_columns_are_samples(task):
    frame = pd.DataFrame({"answer": task.right, "response_1": task.wrong, "response_2": task.right})
    run = task.score(Upload("run.csv", frame.to_csv().encode()))
    assert (run.table["success"].tolist(), run.warnings) == ([False, True] * ROWS, ())


def test_a_mask_is_noted_and_doubted_if_it_breaks_the_walks(tasks):
    task = tasks["planning"]
    paths = list(map(json.loads, task.right))
    padded = task.score([{"prediction": [*path, 22], "mask": [1] * len(path) + [0]} for path in paths])
    assert (padded.successes, padded.warnings) == (ROWS, ())
    assert "--mask mask" in padded.notes[0]
    ends = task.score([{"prediction": path, "mask": [1, *[0] * (len(path) - 2), 1]} for path in paths])
    assert "mask" in codes(ends)


@pytest.mark.parametrize(
    ("remark", "label"),
    [
        ("A tempting answer is D, but that is wrong.", None),
        ("One might guess that the answer is D.", "B"),
        ("The obvious choice is D, which has no wall.", "B"),
        ("Wait, the answer is D.", "D"),
        ("Final answer: D", "D"),
        ("So the correct answer is D.", "D"),
    ],
)
def test_a_passing_remark_does_not_replace_a_json_answer(tasks, remark, label):
    run = tasks["exits"].score([f'{{"annotation": [5, 6], "answer": "B"}}\n{remark}'])
    assert run[0].choice.label == label
