"""Outputs that would get a wrong score without a word, if they were read naively."""

import json

import numpy as np
import pandas as pd
import pytest

from maze_explorer.api import score
from maze_explorer.datasets.text import Upload


@pytest.fixture(scope="module")
def beside(dataset, paths):
    """Scores rows that are made from each example and its prediction."""
    pairs = list(zip(dataset.splits["test"], paths, strict=True))
    return lambda make, **options: score([make(*pair) for pair in pairs], dataset, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "key", ["unmasked", "anchored_pred", "predicted_labels", "pred_target", "reply", "result", "outputs"]
)
def test_an_output_word_wins_over_the_target(key, beside):
    run = beside(lambda row, path: {**row.to_dict(), key: path})
    assert (run.successes, run.warnings) == (200, ())


@pytest.mark.slow
@pytest.mark.parametrize("key", ["model_input", "target_ids", "groundTruth", "labels", "generation_prompt"])
def test_what_the_model_was_given_is_no_rival(key, beside):
    run = beside(lambda row, path: {key: row.path, "path": path, "result": "done"})
    assert (run.successes, run.warnings) == (200, ())


@pytest.mark.slow
@pytest.mark.parametrize("key", ["samples", "outputs"])
def test_several_paths_under_one_key_are_samples(key, beside):
    run = beside(lambda row, path: {**row.to_dict(), key: [path, path]})
    assert (run.successes, len(run), run.warnings) == (400, 600, ())


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [("text", "y_hat"), ("cells", "decoded"), ("pred_a", "pred_b")])
def test_a_rival_key_is_named(first, second, beside):
    def make(row, path):
        return {first: row.path, second: path}

    assert f"{second!r} beside {first!r}" in beside(make).warnings[0]
    assert beside(make, field=second).warnings == ()


def test_one_path_in_two_spellings_is_no_rivalry(beside):
    run = beside(lambda _, path: {"cells": path, "ids": [*(cell + 7 for cell in path), 3]})
    assert (run.successes, run.warnings) == (200, ())


def test_paths_that_equal_their_targets_are_doubted_beside_other_keys(beside):
    assert "may be the target" in beside(lambda row, p: {"output": row.path, "y": p}).warnings[0]
    assert beside(lambda row, _: {**row.to_dict(), "pred": row.path}).warnings == ()


def column(paths):
    return pd.DataFrame({"prediction": paths})


def wide(paths):
    return pd.DataFrame([dict(enumerate(path)) for path in paths])


SAVED = {
    "series.csv": lambda paths: pd.Series(paths).to_csv(),
    "titled series.csv": lambda paths: "Run 3\n\n" + pd.Series(paths).to_csv(lineterminator=",\n"),
    "bare series.csv": lambda paths: pd.Series(paths).to_csv(index=False),
    "no header.csv": lambda paths: column(paths).to_csv(header=False),
    "wide, no header.csv": lambda paths: wide(paths).to_csv(header=False),
    "split.json": lambda paths: column(paths).to_json(orient="split"),
    "table.json": lambda paths: column(paths).to_json(orient="table", indent=2),
    "settings.json": lambda paths: json.dumps({"model": "x", "eos": [3], "predictions": paths}),
    "printed.txt": lambda paths: "\n".join(str(np.array(path)) for path in paths),
    "repr.txt": lambda paths: "\n".join(repr(np.array(path)) for path in paths),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SAVED)
def test_what_pandas_and_numpy_write_is_read(name, dataset, paths, expected):
    run = score(Upload(name, SAVED[name](paths).encode()), dataset)
    assert (run.table["success"].tolist(), run.warnings) == (expected, ())


@pytest.mark.slow
@pytest.mark.parametrize("hold", [pd.Series, column, wide])
def test_a_pandas_index_says_which_row(hold, dataset, paths, expected):
    held = hold(paths).iloc[100:].sample(frac=1, random_state=0)
    run = score(held, dataset)
    assert run.table["row"].tolist() == held.index.tolist()
    assert run.table["success"].tolist() == [expected[row] for row in held.index]


def test_an_index_that_restarts_with_each_batch_is_passed_over(dataset, paths):
    assert score(pd.concat([column(paths[:150]), column(paths[150:])]), dataset).successes == 200


def test_batches_and_examples_are_rows(dataset, paths, expected):
    matrix = wide(paths).fillna(-1).to_numpy(int)
    assert score([matrix[:128], matrix[128:]], dataset).table["success"].tolist() == expected
    run = score(dataset.splits["test"], dataset)
    assert (run.successes, run.warnings) == (300, ())


def test_an_echoed_prompt_is_dropped(beside, paths):
    run = beside(lambda row, path: [*row.subgoals, *path])
    assert [list(case.verdict.cells) for case in run] == paths
    assert run.reading.match == "subgoals"
    assert beside(lambda row, _: list(row.subgoals)).kind_counts["jump"] > 290


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    ["[118, 119, 140, ...]", "[118 119 ... 140 141]", "[118, 119, 14...", "(5, 6), (5, 7), …, (6, 7)"],
)
def test_a_shortened_path_is_unparseable(text, dataset, paths):
    verdict = score([text, *paths[1:]], dataset)[0].verdict
    assert verdict.kind == "unparseable"
    assert "shortened" in verdict.sentence


@pytest.mark.slow
def test_dots_outside_the_answer_do_no_harm(beside):
    assert beside(lambda _, path: f"Hmm... try [{path[0]}, ...]. The path is {path}...").successes == 200


def test_an_end_token_of_another_vocabulary_is_named(beside):
    warnings = " ".join(beside(lambda _, path: [*path, 441]).warnings)
    assert "end in 441" in warnings
    assert "another maze" not in warnings


def test_one_prediction_is_singular(dataset, paths):
    assert "1 output repeats" in score(pd.Series(paths).iloc[[*range(300), 5]], dataset).warnings[0]
