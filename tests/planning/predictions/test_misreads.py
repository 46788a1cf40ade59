"""Outputs that would get a wrong score without a word, if they were read naively."""

import numpy as np
import pandas as pd
import pytest

from maze_explorer.planning.scoring import score_planning


@pytest.fixture(scope="module")
def beside(dataset, paths):
    """Scores rows that are made from each example and its prediction."""
    pairs = list(zip(dataset.splits["test"], paths, strict=True))
    return lambda make, **options: score_planning([make(*pair) for pair in pairs], dataset, **options)


@pytest.mark.parametrize(
    "key", ["unmasked", "anchored_pred", "predicted_labels", "pred_target", "reply", "result", "outputs"]
)
def test_an_output_word_wins_over_the_target(key, beside):
    run = beside(lambda row, path: {**row.to_dict(), key: path})
    assert (run.successes, run.warnings) == (200, ())


@pytest.mark.parametrize("key", ["model_input", "target_ids", "groundTruth", "labels", "generation_prompt"])
def test_what_the_model_was_given_is_no_rival(key, beside):
    run = beside(lambda row, path: {key: row.path, "path": path, "result": "done"})
    assert (run.successes, run.warnings) == (200, ())


@pytest.mark.parametrize("key", ["samples", "outputs"])
def test_several_paths_under_one_key_do_not_hand_over_to_the_target(key, beside):
    run = beside(lambda row, path: {**row.to_dict(), key: [path, path]})
    assert run.successes == 0
    assert "holds 2 paths" in run.warnings[0]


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
    assert "equal the dataset's targets" in beside(lambda row, p: {"output": row.path, "y": p}).warnings[0]
    assert beside(lambda row, _: {**row.to_dict(), "pred": row.path}).warnings == ()
