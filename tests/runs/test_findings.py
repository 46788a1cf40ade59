"""Findings name real patterns, and stay silent on chance."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import maze_explorer as mx
from maze_explorer.reports.text import finding_sentences
from maze_explorer.runs.finding import percent
from maze_explorer.runs.statistics.significance import fisher_p
from tests.scored import demo_runs


@pytest.fixture(scope="module")
def perfect(dataset, rows):
    return mx.score([row.path for row in rows], dataset)


def with_outcomes(run, success, **own):
    table = run.table.assign(success=success, **own)
    return replace(
        run, table=table, variables={**run.variables, **{name: name for name in own}}, own_fields=tuple(own)
    )


def slices(run):
    return [name for each in run.findings if each.type == "slice" for name in each.variables]


@given(st.lists(st.integers(0, 300), min_size=4, max_size=4))
def test_fishers_tails_equal_scipys(counts):
    tails = (stats.fisher_exact([counts[:2], counts[2:]], side).pvalue for side in ("less", "greater"))
    assert fisher_p(*counts) == pytest.approx(min(1, 2 * min(tails)), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.05, 0.5, 0.9])
@pytest.mark.parametrize("shared", [0, 0.5, 1])
def test_random_failures_get_a_finding_in_at_most_one_run_of_twenty(perfect, rows, rate, shared):
    """`shared` is the chance that a row has the outcome of its end pair."""
    chance = np.random.default_rng(7)
    pairs = pd.factorize(pd.Series([frozenset((row.path[0], row.path[-1])) for row in rows]))[0]
    alarms = 0
    for _ in range(100):
        of_pair, own = (chance.random(300) < rate for _ in range(2))
        success = np.where(chance.random(300) < shared, of_pair[pairs], own)
        alarms += bool(slices(with_outcomes(perfect, success, seed=chance.integers(0, 4, 300))))
    assert alarms <= 5


def test_a_planted_pattern_is_found_without_its_mirrors(perfect):
    chance, table = np.random.default_rng(1), perfect.table
    long = (table["longest_gap"] > 16).to_numpy(bool)
    run = with_outcomes(perfect, chance.random(300) < np.where(long, 0.15, 0.9))
    assert table["longest_gap"].corr(table["optimal_length"]) > 0.5
    (finding,) = (each for each in run.findings if each.type == "slice")
    assert finding.variables == ("longest_gap",)
    assert finding.rows.tolist() == long.tolist()
    rates = [f"{run.solved[side].mean():.0%}" for side in (~long, long)]
    assert finding.sentence == (
        f"Solves {rates[0]} of the {(~long).sum()} rows whose longest gap between subgoals is at most 16 "
        f"moves, and {rates[1]} of the other {long.sum()}."
    )


def test_two_separate_patterns_are_both_found(perfect):
    chance = np.random.default_rng(2)
    hot, detour = chance.random(300) < 0.5, perfect.table["forced_detour"].to_numpy(bool)
    success = chance.random(300) < 0.98 - 0.55 * hot - 0.35 * detour
    assert slices(with_outcomes(perfect, success, temperature=hot * 1.5)) == ["temperature", "forced_detour"]


@pytest.mark.parametrize(
    "name",
    [
        "score",
        "completion_tokens",
        "latency_ms",
        "time_taken",
        "metric_exact_match",
        "is_correct",
        "em",
        "max_logprob",
        "nfe",
    ],
)
def test_what_is_known_only_afterwards_explains_nothing(perfect, name):
    chance = np.random.default_rng(3)
    success = chance.random(300) < 0.5
    run = with_outcomes(perfect, success, **{name: (success ^ (chance.random(300) < 0.1)).astype(int)})
    assert slices(run) == []


def test_neither_the_length_nor_a_copy_of_the_verdict_explains_anything(dataset, rows):
    chance = np.random.default_rng(4)
    lines = [
        {
            "prediction": row.path[: None if good else 1],
            "mine": "y" if good else "n",
            "x": good + chance.random(),
        }
        for row, good in zip(rows, (chance.random(300) < 0.5).tolist(), strict=True)
    ]
    run = mx.score(lines, dataset)
    assert (run.own_fields, slices(run)) == (("mine", "x"), [])


def test_the_late_models_first_findings(reference):
    folder = reference / "predictions"
    anchored = mx.score(folder / "mlm_anchored_late_ids.jsonl", folder / "dataset")
    assert slices(anchored)[0] in ("longest_gap", "optimal_length")


def test_the_demo_ignores_subgoals():
    (finding,) = demo_runs()[1].findings
    assert (
        finding.sentence == "Solves 96% of the 127 rows without a forced detour, and 54% of the 173 with one."
    )


@pytest.mark.slow
def test_the_decode_and_the_change_come_with_their_rows(training):
    decode, baseline, change, _ = training["ilm step 1200"].findings
    assert (decode.type, decode.rows.sum(), change.type, change.rows.sum()) == ("decode", 196, "change", 54)
    assert baseline.sentence.endswith("which is below a baseline: shortest route, at 44%.")
    assert decode.sentence.startswith("Finds a solution for 245 of 300 rows and keeps 49: 196 of the 251")
    assert change.sentence.startswith("Since step 400 it has fixed 46 rows and broken 8: +12.7 points")
    flat = next(each for each in training["arlm step 500"].findings if each.type == "change")
    assert "fixed 19 rows and broken 14: no clear change" in flat.sentence


@pytest.mark.slow
def test_a_score_at_chance_is_said_to_be_so():
    settings = mx.ExitSettings(num_test=40)
    answers = [each.answer for each in mx.examples(settings, "test")]
    first = mx.score(["A"] * 40, settings).findings[0]
    assert (first.type, first.sentence.endswith("a baseline: chance, at 25%.")) == ("baseline", True)
    assert mx.score(answers, settings).findings == ()


def test_rounding_never_claims_all_or_none():
    assert [*map(percent, (0, 0.001, 0.5, 0.999, 1))] == ["0%", "under 1%", "50%", "over 99%", "100%"]


def test_no_pattern_is_claimed_only_where_there_was_enough_to_find_one(perfect):
    def last(success, **changes):
        return finding_sentences(replace(with_outcomes(perfect, success), **changes))[-1]

    rows = np.arange(len(perfect))
    assert last(rows % 2 == 0, clusters=None) == "No pattern stands out among the failures."
    assert last(rows % 2 == 0, clusters=pd.Series(rows % 7)).endswith("only 7 distinct end pairs.")
    assert last(rows % 100 > 0).endswith("have a pattern: only 3 rows fail.")
    assert last(rows < 0).endswith("no row is solved.")
