from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maze_explorer as mx
from maze_explorer.exits.judge.pairs import BOTH_RIGHT, twin_in
from maze_explorer.exits.settings import CONSTRUCTIONS
from maze_explorer.maze import FAMILIES
from maze_explorer.randomness import MAX_SEED
from maze_explorer.runs.statistics.intervals import wilson_interval
from tests.exits.mazes import SMALL, qualifying_labels, read_rows, room_graph, write_rows

TWINS = replace(SMALL, twins=True, num_train=4, num_test=40)
TEST = list(mx.examples(TWINS, "test"))


def replies(is_right, instances=TEST):
    return [
        {
            "instance_id": each.instance_id,
            "pair_id": each.pair_id,
            "response": each.answer if is_right(at) else "Z",
        }
        for at, each in enumerate(instances)
    ]


@pytest.mark.slow
@settings(max_examples=40)
@given(st.integers(0, MAX_SEED), st.sampled_from(FAMILIES), st.sampled_from(CONSTRUCTIONS))
def test_twins_differ_in_two_doors_and_their_answer(seed, family, construction):
    chosen = replace(TWINS, seed=seed, family=family, construction=construction, num_train=2)
    first, second = pair = list(mx.examples(chosen))
    traces = [each.record["execution_trace"] for each in pair]
    one, other = map(room_graph, traces)
    assert len(nx.difference(one, other).edges) == len(nx.difference(other, one).edges) == 1
    assert [qualifying_labels(trace) for trace in traces] == [[first.answer], [second.answer]]
    for name in ("answer_gt", "instance_id", "instance_seed"):
        assert first.record[name] != second.record[name]
    for name in ("pair_id", "prompt_variants", "program", "render_spec", "render_map"):
        assert first.record[name] == second.record[name]
    assert [mx.exit_instance(each.instance_seed, chosen) for each in pair] == pair


def test_rows_come_in_pairs_and_check_finds_a_broken_one(tmp_path):
    mx.export(replace(TWINS, num_test=0), tmp_path, workers=1)
    ids = [row["pair_id"] for row in read_rows(tmp_path / "train/metadata.jsonl")]
    assert ids[0] == ids[1] != ids[2] == ids[3] and mx.check(tmp_path).ok
    assert "name: pair_id" in (tmp_path / "README.md").read_text()
    for name in ("train/metadata.jsonl", "traces/train.jsonl"):
        rows = read_rows(tmp_path / name)
        write_rows(tmp_path / name, [rows[0], rows[0], rows[2], rows[1]])
    text = str(mx.check(tmp_path))
    assert "line 2: both twins have the answer" in text and "line 2: the twins' mazes do not differ" in text
    assert "line 4: this instance and the one before it should be twins" in text


@pytest.mark.slow
def test_a_model_that_ignores_the_doors_gets_no_pair_right():
    blind = [
        {"instance_id": each.instance_id, "response": TEST[at - at % 2].answer}
        for at, each in enumerate(TEST)
    ]
    run = mx.score(blind, TWINS)
    assert (run.success_rate, run.figures[BOTH_RIGHT]) == (0.5, 0)


@pytest.mark.slow
def test_the_interval_resamples_pairs(tmp_path):
    run = mx.score(replies(lambda at: at < 20)[::-1], TWINS)
    assert run.figures[BOTH_RIGHT] == 0.5 and not run.pass_at_k
    assert run.interval == pytest.approx(wilson_interval(10, 20), abs=0.06)
    assert run.interval[0] < wilson_interval(20, 40)[0] - 0.03
    mx.report(run, output=tmp_path / "report.html")
    assert "Pairs with both right" in (tmp_path / "report.html").read_text()


def test_half_a_pair_is_left_out_with_a_warning():
    run = mx.score(replies(lambda at: at != 0)[:5], TWINS)
    assert run.figures[BOTH_RIGHT] == 0.5
    assert any("1 of 3 pairs have a reply to one twin only" in each for each in run.warnings)
    assert twin_in(run, 4, run[4].instance) == (TEST[5], None, None)


def test_samples_give_the_chance_that_one_of_each_twin_is_right():
    run = mx.score(replies(lambda at: True, TEST[:2]) + replies(lambda at: False, TEST[:2]), TWINS)
    assert run.figures[BOTH_RIGHT] == 0.25
    assert [twin_in(run, at, run[at].instance).line for at in range(4)] == [2, 1, 4, 3]


@pytest.mark.slow
def test_a_pair_id_is_not_taken_for_a_rows_id():
    rows = [{"pair_id": each.pair_id, "response": each.answer} for each in TEST]
    assert mx.score(rows, TWINS, "test").figures[BOTH_RIGHT] == 1


def test_a_run_without_twins_has_no_pairs():
    run = mx.score(["A"] * 3, SMALL, "test")
    assert BOTH_RIGHT not in run.figures and "pair_id" not in run.table
