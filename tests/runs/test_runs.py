import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.reading import Reading
from maze_explorer.reports.verdicts import write_csv, write_jsonl
from maze_explorer.runs.comparison import compare
from maze_explorer.runs.run import Run
from maze_explorer.runs.statistics.intervals import clustered_interval, wilson_interval
from maze_explorer.runs.statistics.slices import slice_labels


def run_of(success, keys=None, **variables):
    table = pd.DataFrame(
        {
            "row": range(len(success)),
            "success": success,
            "kind": ["ok" if each else "jump" for each in success],
            **variables,
        }
    )
    keys = pd.Series(keys or range(len(success)))
    return Run(
        name="run",
        task="planning",
        reading=Reading(),
        table=table,
        variables={name: name for name in variables},
        question_keys=keys,
        _case=str,
        details=lambda positions: ({} for _ in positions),
    )


@given(st.integers(1, 5000).flatmap(lambda rows: st.tuples(st.integers(0, rows), st.just(rows))))
def test_wilson_equals_scipys(counts):
    assert wilson_interval(*counts) == pytest.approx(
        stats.binomtest(*counts).proportion_ci(method="wilson"), abs=1e-9
    )


def test_the_clustered_interval_equals_a_plain_bootstrap_and_is_wider():
    random = np.random.default_rng(3)
    clusters = random.integers(0, 40, 400)
    success = random.random(400) < random.beta(0.5, 0.5, 40)[clusters]
    solved, rows = np.bincount(clusters, success), np.bincount(clusters)
    plain = stats.bootstrap(
        (solved, rows), lambda a, b: a.sum() / b.sum(), paired=True, method="percentile", rng=1
    )
    low, high = clustered_interval(pd.Series(success), pd.Series(clusters))
    assert (low, high) == pytest.approx(plain.confidence_interval, abs=0.012)
    assert high - low > 1.5 * np.ptp(wilson_interval(success.sum(), 400))


def test_a_perfect_score_still_has_an_interval():
    low, high = clustered_interval(pd.Series([True] * 30), pd.Series([1, 2, 3] * 10))
    assert (low, high) == pytest.approx(wilson_interval(3, 3))


@given(st.lists(st.none() | st.integers(0, 3_000_000), min_size=1, max_size=80))
def test_each_value_lies_in_the_slice_that_names_it(values):
    for value, label in zip(values, slice_labels(pd.Series(values, dtype="Int64")), strict=True):
        if value is None:
            assert label == "unknown"
        else:
            bounds = [int(bound) for bound in label.split("–")]
            assert bounds[0] <= value <= bounds[-1]


def test_slices_count_rows_and_successes():
    run = run_of([True, False, True, True], hard=[True, True, False, False], goals=[2, 2, 2, 3])
    assert run.success_by("hard").values.tolist() == [["no", 2, 2, 1.0], ["yes", 2, 1, 0.5]]
    assert run.success_by("hard", "goals")["rows"].tolist() == [1, 1, 2]
    with pytest.raises(SettingsError, match=r"variable: use one of hard, goals"):
        run.success_by("size")


def test_rows_are_compared_by_question_and_repeats_in_order():
    before = run_of([False, True, True, False, True], ["a", "b", "c", "c", None])
    after = run_of([True, False, False, True, True, True], ["c", "c", "b", "a", "d", None])
    assert compare(before, after).values.tolist() == [
        ["still solved", 2],
        ["still failing", 3],
        ["broken", 1],
        ["fixed", 0],
        ["not in both", -1],
        ["not in both", -1],
    ]


@given(st.sampled_from(["", "=", " +", "-", "@", "\t", "\r"]), st.text())
def test_exported_text_is_whole_and_never_a_formula(start, rest):
    rows = [{"raw": start + rest, "cells": [1, 2]}]
    table, lines = io.StringIO(newline=""), io.BytesIO()
    write_csv(rows, table)
    write_jsonl(rows, lines)
    (read,) = csv.DictReader(io.StringIO(table.getvalue(), newline=""))
    assert read["raw"] in (start + rest, f"'{start}{rest}")
    assert not read["raw"].lstrip(" ").startswith(tuple("=+-@"))
    assert json.loads(lines.getvalue()) == rows[0]
