"""Arrays and the evaluator, as a training loop uses them."""

import numpy as np
import pytest

import maze_explorer as mx
from tests.oracles import grid_graph, solves

ROWS = 40
KINDS = {"one": {}, "many": {"maze_sizes": "5,7", "test_maze_sizes": "9"}}


@pytest.fixture(scope="module", params=KINDS)
def data(request, tmp_path_factory):
    sizes = {"num_train": 20, "num_validation": ROWS, "num_test": ROWS}
    settings = mx.PlanningSettings(family="braided", tier="easy", **sizes, **KINDS[request.param])
    return mx.export(settings, tmp_path_factory.mktemp("data"), workers=1)


def targets(data):
    return data.arrays("validation")["target_ids"]


def spoilt(data, share, seed=0):
    rng, ids = np.random.default_rng(seed), targets(data)
    return np.where(rng.random(ids.shape) < share, rng.integers(data.vocabulary.size, size=ids.shape), ids)


def test_arrays_hold_the_rows(data):
    arrays, words = data.arrays("validation"), data.vocabulary
    assert set(arrays) == {"prompt_ids", "target_ids", "anchor_pos", *["grid"] * data.has_many_mazes}
    assert (words.size, words.pad_id, words.eos_id, words.bos_id) == (words.width**2 + 7, 0, 3, 4)
    for at, row in enumerate(data.splits["validation"]):
        ids = [r * words.width + c + 7 for r, c in map(row.maze.position, row.path)]
        assert np.trim_zeros(arrays["target_ids"][at]).tolist() == [*ids, 3]
        anchors = [each for each in arrays["anchor_pos"][at] if each >= 0]
        assert anchors == list(row.subgoal_pos)
        assert np.trim_zeros(arrays["prompt_ids"][at]).tolist() == [ids[each] for each in anchors]
        if data.has_many_mazes:
            rest = words.width - row.maze.width
            assert (arrays["grid"][at] == np.pad(row.maze.grid, (0, rest), constant_values=1)).all()


def test_success_is_that_of_an_outside_checker(data):
    outputs, width, expected = spoilt(data, 0.01), data.vocabulary.width, []
    outputs = np.where((outputs < 7) & (outputs != targets(data)), 6, outputs)
    for ids, row in zip(outputs.tolist(), data.splits["validation"], strict=True):
        places = [divmod(each - 7, width) for each in ids[: ids.index(3) if 3 in ids else None] if each]
        cells = [
            r * row.maze.width + c if 0 <= min(r, c) <= max(r, c) < row.maze.width else -1 for r, c in places
        ]
        expected.append(solves(grid_graph(row.maze.grid), cells, row.subgoals))
    assert 0 < mx.Evaluator(data)(outputs)["success"] == np.mean(expected) < 1


@pytest.mark.slow
@pytest.mark.parametrize("start", [[], [4], [1, 30, 4]])
def test_arrays_lists_and_logs_give_the_same_figures_and_keys(data, start, tmp_path, capsys, caplog):
    evaluate, found = mx.Evaluator(data, log_dir=tmp_path / "ours" / "seed=1"), {}
    for step, share in enumerate((1, 0.1, 0.01, 0)):
        outputs = np.hstack([np.full((ROWS, len(start)), start, int), spoilt(data, share, step)])
        found[step] = evaluate(outputs, step=step)
        assert mx.Evaluator(data)(outputs.tolist()) == found[step]
        assert list(found[step]) == list(found[0]) and {*map(type, found[step].values())} == {float}
    assert (found[0]["success"], found[3]["success"]) == (0, 1)
    assert capsys.readouterr() == ("", "") and not caplog.records
    runs = mx.score_runs(tmp_path, data)
    assert [(run.model, run.seed, run.split, run.step) for run in runs] == [
        ("ours", 1, "validation", n) for n in found
    ]
    for run in runs:
        figures = {"success": run.success_rate, **{name: run.figures[name] for name in ("optimal", "exact")}}
        figures |= {f"kind/{kind}": count / ROWS for kind, count in run.kind_counts.items()}
        assert figures == pytest.approx(
            {key: each for key, each in found[run.step].items() if each or key in figures}
        )
        assert not run.warnings and not run.own_fields


@pytest.mark.slow
@pytest.mark.parametrize("token", [0, 3, 4, 50])
def test_a_model_that_repeats_one_token_has_a_log_that_opens(data, token, tmp_path):
    figures = mx.Evaluator(data, log_dir=tmp_path)(np.full((ROWS, 30), token), step=0)
    (run,) = mx.score_runs(tmp_path, data)
    assert figures["success"] == run.success_rate == 0
    assert all(figures[f"kind/{kind}"] == count / ROWS for kind, count in run.kind_counts.items())


@pytest.mark.slow
def test_the_batches_of_a_step_share_a_file(data, tmp_path):
    evaluate, outputs = mx.Evaluator(data, log_dir=tmp_path), spoilt(data, 0.01)
    batches = np.random.default_rng(0).permutation(ROWS).reshape(4, -1)
    buffer = outputs[:10].copy()
    rates = [evaluate(outputs.take(rows, 0, buffer), rows=rows, step=5)["success"] for rows in batches]
    (run,) = mx.score_runs(tmp_path, data)
    assert len(run) == ROWS and run.success_rate == pytest.approx(np.mean(rates))
    assert run.success_rate == mx.Evaluator(data)(outputs)["success"]
    evaluate({"sequences": targets(data)}, rows=slice(None), step=6)
    with pytest.raises(mx.MazeExplorerError, match="Finish one step before the next"):
        evaluate(outputs, step=5)
    assert [(len(run), run.warnings) for run in mx.score_runs(tmp_path, data)] == [(ROWS, ())] * 2


@pytest.mark.slow
def test_passes_at_one_step_are_samples(data, tmp_path):
    evaluate = mx.Evaluator(data, log_dir=tmp_path)
    rates = [evaluate(spoilt(data, 0.02, seed), step=1)["success"] for seed in range(3)]
    (run,) = mx.score_runs(tmp_path, data)
    assert (len(run), run.success_rate, run.warnings) == (3 * ROWS, pytest.approx(np.mean(rates)), ())


@pytest.mark.slow
@pytest.mark.parametrize("between", [[], [5], [4], [5, 4]])
def test_the_prompt_may_stand_in_front(data, between):
    prompts = data.arrays("validation")["prompt_ids"]
    outputs = np.hstack([prompts, np.full((ROWS, len(between)), between, int), targets(data)])
    assert mx.Evaluator(data)(outputs)["exact"] == mx.score(outputs, data, "validation").success_rate == 1


def test_text_and_records_with_their_own_ids(data, tmp_path):
    rows = list(data.splits["validation"])
    texts = ["Final answer: " + ", ".join(str(row.maze.position(cell)) for cell in row.path) for row in rows]
    evaluate = mx.Evaluator(data, log_dir=tmp_path)
    assert evaluate(texts[::-1], rows=range(ROWS)[::-1], step=1)["exact"] == 1
    assert evaluate([{"index": at, "response": texts[at]} for at in (9, 3, 20)], step=2)["exact"] == 1
    assert [run.successes for run in mx.score_runs(tmp_path, data)] == [ROWS, 3]


def test_cells_are_noticed_once_and_can_be_asked_for(data, caplog):
    paths = [row.path for row in data.splits["validation"]]
    cells, evaluate = np.array([[*path, *[-1] * (150 - len(path))] for path in paths]), mx.Evaluator(data)
    assert mx.Evaluator(data, values="cells")(cells)["exact"] == 1
    assert evaluate(cells)["success"] == evaluate(cells)["success"] == 0
    assert ["100% with Reading(values='cells'" in each for each in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("count", "given", "message"),
    [
        (7, {"step": 1}, "rows: there are 7 outputs, and the validation split has 40 rows"),
        (7, {"step": 1, "rows": range(6)}, "for each of the 7 outputs"),
        (2, {"step": 1, "rows": [-1, 0]}, "use 0 to 39"),
        (ROWS, {}, "step: use a whole number"),
    ],
)
def test_what_cannot_be_matched_is_refused(data, count, given, message, tmp_path):
    for outputs in (targets(data)[:count], targets(data)[:count].tolist()):
        with pytest.raises(mx.MazeExplorerError, match=message):
            mx.Evaluator(data, log_dir=tmp_path)(outputs, **given)
    assert not list(tmp_path.rglob("*.jsonl"))


@pytest.mark.slow
def test_an_earlier_run_is_neither_lost_nor_mixed_in(data, tmp_path):
    def train(steps, **options):
        evaluate = mx.Evaluator(data, log_dir=tmp_path, **options)
        for step in steps:
            evaluate(targets(data), step=step)
        return [run.step for run in mx.score_runs(tmp_path, data)]

    assert train([1, 2]) + train([3, 4]) == [1, 2, 1, 2, 3, 4]
    with pytest.raises(mx.MazeExplorerError, match="holds logs up to step 4"):
        train([2])
    assert train([2], overwrite=True) == [1, 2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("splits", "left"),
    [
        (["validation"], ["test/step=1", "validation/step=1", "validation/step=2"]),
        (["test", "validation"], ["test/step=1", "test/step=2", "validation/step=1", "validation/step=2"]),
        (["validation", "test"], ["test/step=1", "test/step=2", "validation/step=1", "validation/step=2"]),
        (["test"], ["test/step=1", "test/step=2", *(f"validation/step={step}" for step in (1, 2, 3))]),
    ],
)
def test_a_new_training_is_never_paired_with_an_earlier_ones_test_logs(data, tmp_path, splits, left):
    def train(splits, steps, rows):
        evaluators = [mx.Evaluator(data, split, log_dir=tmp_path, overwrite=True) for split in splits]
        for step in steps:
            for evaluate in evaluators:
                evaluate(targets(data)[rows], step=step, rows=rows)

    train(["validation", "test"], [1, 2, 3], slice(4))
    train(splits, [2], slice(3))
    assert sorted(f"{log.parent.name}/{log.stem}" for log in tmp_path.rglob("*.jsonl")) == left


def test_ids_that_a_short_float_has_rounded_are_refused(data):
    with pytest.raises(mx.MazeExplorerError, match="float16 rounds whole numbers above 2,048"):
        mx.Evaluator(data)(np.full((ROWS, 5), 2049, np.float16))
    assert mx.Evaluator(data)(targets(data).astype(np.float16))["exact"] == 1


def test_a_log_refuses_other_rows(data, tmp_path):
    mx.Evaluator(data, log_dir=tmp_path)(targets(data), step=1)
    (log,) = tmp_path.rglob("*.jsonl")
    for given in ((data, "test"), (mx.PlanningSettings(tier="easy", seed=1, num_validation=ROWS),)):
        with pytest.raises(mx.MazeExplorerError, match="answers other rows"):
            mx.score(log, *given)


@pytest.mark.slow
def test_exits(tmp_path):
    settings = mx.ExitSettings(num_validation=6)
    answers, evaluate = (
        [row.answer for row in mx.examples(settings, "validation")],
        mx.Evaluator(settings, log_dir=tmp_path),
    )
    early, late = evaluate(["1 2 3 4 5 6 7"] * 6, step=0), evaluate([*answers[:3], "?", "?", "?"], step=1)
    assert (early["success"], late["success"], late["kind/unparseable"], list(early)) == (
        0,
        0.5,
        0.5,
        list(late),
    )
    assert [run.success_rate for run in mx.score_runs(tmp_path, settings)] == [0, 0.5]


def test_tensors(data):
    torch = pytest.importorskip("torch")
    outputs, rows = torch.as_tensor(targets(data)), torch.arange(5, 9)
    assert mx.Evaluator(data)(outputs[rows], rows=rows, step=torch.tensor(3))["exact"] == 1
    with pytest.raises(mx.MazeExplorerError, match="bfloat16 rounds whole numbers above 256"):
        mx.score(torch.full((3, 5), 301).bfloat16(), data)
