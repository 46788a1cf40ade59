import json
import random
import shutil
from pathlib import Path

import pytest

from maze_explorer.api import score
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.planning import demo
from maze_explorer.planning.dataset.opening import open_planning
from maze_explorer.planning.sampling import row_stream
from maze_explorer.planning.settings import PlanningSettings

SMALL = {"family": "braided", "tier": "easy", "num_train": 200, "num_validation": 200, "num_test": 300}


def text(path):
    return " ".join(map(str, path))


def with_subgoals(rows):
    return [{"path": path, "subgoals": subgoals} for path, subgoals in rows]


def test_ambiguous_numbers_are_asked_about(dataset):
    corridor = [{"path": [29, 30], "subgoals": [29, 30]}]
    with pytest.raises(SettingsError, match="values: are these numbers cells, or token ids"):
        score(corridor, dataset)
    assert score(corridor, dataset, values="cells")[0].verdict.cells == (29, 30)
    assert score(corridor, dataset, values="ids")[0].verdict.cells == (22, 23)


def test_an_override_is_obeyed_and_doubted(dataset, paths):
    run = score(paths, dataset, values="ids")
    assert run.successes == 0
    assert "the other way 200 of 300. To read them so, set values to cells" in run.warnings[0]


def test_subgoals_match_in_any_order_and_the_rest_is_counted(dataset, rows):
    stranger = ([22, 23], [22, 23])
    run = score(with_subgoals([*rows[:9][::-1], rows[1], stranger]), dataset)
    assert run.counts == {"matched": 9, "missing": 291, "repeated": 1, "unmatched": 1}
    assert run.table["row"].tolist()[:10] == [8, 7, 6, 5, 4, 3, 2, 1, 0, 1]
    assert (run[0].target, run[-1].target) == (dataset.splits["test"][8], None)
    assert run[-1].verdict.success
    assert "Matched 9 of 300 test rows by their subgoals (291 missing, 1 repeated, 1 unmatched)." in run.notes


@pytest.mark.parametrize("index", [lambda n: n, str, "request-{}".format])
def test_an_index_matches_in_any_order(index, dataset, paths, expected):
    run = score([{"index": index(n), "pred": paths[n]} for n in range(250, 10, -1)], dataset)
    assert run.table["row"].tolist() == list(range(250, 10, -1))
    assert run.table["success"].tolist() == expected[250:10:-1]


def test_ids_that_may_count_from_one_are_pointed_out(dataset, paths, expected):
    lines = [{"index": n + 1, "pred": paths[n]} for n in range(250, 10, -1)]
    assert score(lines, dataset).warnings[0].endswith("set first_id to 1.")
    assert score(lines, dataset, first_id=1).table["success"].tolist() == expected[250:10:-1]


def test_an_id_that_starts_over_with_each_batch_is_pointed_out(dataset, paths):
    lines = [{"id": n % 32, "pred": path} for n, path in enumerate(paths)]
    run = score(lines, dataset)
    assert run.counts["matched"] == 32
    assert run.warnings[0].endswith("the other way 200 of 300. To read them so, set match to line.")


@pytest.mark.slow
@pytest.mark.parametrize("place", [0, 100, 299])
def test_a_blank_line_in_a_rows_place_is_an_empty_prediction(place, score_lines, paths, expected):
    run = score_lines(["" if n == place else text(path) for n, path in enumerate(paths)])
    assert run.table["success"].tolist() == [good and n != place for n, good in enumerate(expected)]
    assert run[place].verdict.kind == "empty"
    assert "blank lines as empty outputs" in " ".join(run.notes)


@pytest.mark.parametrize("count", [300, 100])
def test_other_blank_lines_are_skipped(count, score_lines, paths, expected):
    lines = [text(path) for path in paths[:count]]
    assert score_lines([*lines[:50], "", *lines[50:]]).table["success"].tolist() == expected[:count]


def test_a_blank_line_that_only_seems_to_take_a_row_is_pointed_out(score_lines, paths):
    lines = [text(path) for path in paths[:299]]
    assert "set lines to written" in score_lines([*lines[:50], "", *lines[50:]]).warnings[0]


def test_blank_lines_at_the_end_are_skipped(score_lines, paths):
    assert len(score_lines([*map(text, paths[:100]), "", ""])) == 100


def test_a_line_that_a_logger_added_shifts_nothing(score_lines, paths, expected):
    run = score_lines([*paths[:50], "UserWarning: slow", *paths[50:]])
    assert run.table["success"].tolist() == [*expected[:50], False, *expected[50:]]


def test_a_shuffle_among_rows_with_the_same_ends_is_pointed_out(dataset):
    rows = dataset.splits["test"]
    order = sorted(range(300), key=lambda n: (rows[n].path[0], rows[n].path[-1]))
    partner = dict(zip(order, order[1:] + order[:1], strict=True))
    run = score([rows[partner[n]].path for n in range(300)], dataset)
    assert "may be out of order" in run.warnings[0]


def test_a_lost_line_is_pointed_out(score_lines, paths):
    assert "A line lost earlier would shift the rest" in score_lines(paths[:50] + paths[51:]).warnings[0]


@pytest.mark.slow
@pytest.mark.parametrize("count", [300, 288])
def test_a_second_evaluation_is_pointed_out(count, score_lines, paths):
    assert score_lines(paths[:count] * 2).warnings


def test_passes_start_over_after_the_last_row(dataset, paths):
    assert score(paths * 2, dataset, lines="passes").table["row"].tolist() == list(range(300)) * 2


@pytest.mark.slow
def test_several_samples_in_a_row_share_their_row(score_lines, paths):
    run = score_lines([path for path in paths for _ in range(3)])
    assert (run.successes, run.counts["repeated"]) == (600, 600)


def test_rows_of_another_dataset_are_doubted(paths):
    run = score(paths, PlanningSettings(**SMALL))
    assert "may be the wrong rows" in run.warnings[0]
    assert "another dataset" in run.warnings[0]


@pytest.mark.slow
@pytest.mark.parametrize("other", [{"seed": 1}, {"tier": "medium"}, {"family": "perfect"}])
def test_a_run_from_another_maze_gets_no_rate(other, rows, paths):
    for outputs in (with_subgoals(rows), paths):
        with pytest.raises(DataError, match=r"was made on another maze.*Use the dataset that the model"):
            score(outputs, PlanningSettings(**SMALL | other), values="cells")


def test_a_weak_model_keeps_its_rate(dataset, rows):
    chance = random.Random(0)
    untrained = [chance.choices(range(441), k=30) for _ in rows]
    through_walls = [[subgoals[0] + step for step in range(9)] + subgoals[-1:] for _, subgoals in rows]
    for outputs in (untrained, through_walls):
        assert score(outputs, dataset, values="cells").successes < 5


@pytest.mark.slow
@pytest.mark.parametrize("shape", [lambda row: row.path, lambda row: row.to_dict()])
def test_the_split_that_fits_is_named(shape):
    settings = PlanningSettings(**SMALL)
    examples = row_stream(settings, "validation").head(200)
    if isinstance(shape(examples[0]), dict):
        assert score(map(shape, examples), settings).split == "validation"
    else:
        with pytest.raises(SettingsError, match="use validation"):
            score(map(shape, examples), settings)
    run = score(map(shape, examples), settings, split="validation")
    assert (run.successes, run.warnings, run[7].target) == (200, (), examples[7])


@pytest.mark.slow
def test_settings_that_cannot_fill_the_split_still_score():
    settings = PlanningSettings(family="braided", tier="easy", maze_size=2, num_test=40_000)
    examples = row_stream(settings, "test").head(5)
    run = score([row.to_dict() for row in examples], settings)
    assert run.counts["matched"] == run.successes == len(examples) > 0


def test_a_bare_maze_needs_subgoals_in_the_file(rows, paths, tmp_path):
    bare = open_planning(Path(shutil.copy(demo.FOLDER / "maze.json", tmp_path)))
    run = score(with_subgoals(rows), bare)
    assert (run.successes, run.warnings) == (200, ())
    with pytest.raises(SettingsError, match="carry their subgoals"):
        score(paths, bare)


def test_the_only_split_is_the_default(tmp_path, paths):
    shutil.copy(demo.FOLDER / "maze.json", tmp_path)
    shutil.copy(demo.FOLDER / "test.jsonl.gz", tmp_path / "validation.jsonl.gz")
    assert score(paths, open_planning(tmp_path)).successes == 200
    with pytest.raises(SettingsError, match="no test rows; use validation"):
        score(paths, open_planning(tmp_path), split="test")


@pytest.mark.parametrize("match", ["subgoals", "index", "best"])
def test_a_match_that_the_file_cannot_give_is_refused(match, dataset, paths):
    with pytest.raises(SettingsError, match=r"^match"):
        score(paths, dataset, match=match)


def test_matching_by_line_scores_on_the_datasets_subgoals(dataset, rows):
    run = score(with_subgoals(rows[::-1]), dataset, match="line")
    assert run[1].verdict.subgoals == dataset.splits["test"][1].subgoals
    assert "carry their subgoals, which name other rows" in run.warnings[0]


def test_collated_prompts_are_read(score_lines, rows):
    def ids(cells):
        return [cell + 7 for cell in cells]

    run = score_lines([json.dumps({"pred_ids": ids(p), "prompt_ids": [0, *ids(s), 4]}) for p, s in rows])
    assert (run.successes, run.counts["matched"]) == (200, 300)


@pytest.mark.parametrize(("before", "after"), [([0, 0], [3]), ([], [-100])])
def test_padding_that_every_row_has_is_no_part_of_the_walk(before, after, score_lines, paths):
    run = score_lines([{"pred_ids": [*before, *(cell + 7 for cell in path), *after]} for path in paths])
    assert run.successes == 200


def test_a_maze_file_brings_its_splits_and_needs_none(rows):
    dataset = open_planning(demo.FOLDER / "maze.json")
    assert score([row.path for row in dataset.splits["test"]], dataset).success_rate == 1
    assert score(with_subgoals(rows), dataset, split="validation").successes == 200
