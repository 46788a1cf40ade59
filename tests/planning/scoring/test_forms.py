import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_explorer.api import score
from maze_explorer.datasets.text import Upload
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.tokens import BOS, EOS, PAD, UNK, token_name
from maze_explorer.reports.verdicts import verdict_rows, write_jsonl
from tests.scored import score_text


def words(cells, separator=" "):
    return separator.join(map(str, cells))


def ids(cells):
    return [cell + 7 for cell in cells]


def pairs(cells):
    return [divmod(cell, 21) for cell in cells]


def matrix(paths, filler, dtype=np.int64):
    return np.array([[*path, *[filler] * (140 - len(path))] for path in paths], dtype)


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return Upload("outputs.npy", file.getvalue())


class Tensor:
    """As much of torch's interface as a caller on a GPU needs."""

    def __init__(self, array):
        self.detach = self.cpu = lambda: self
        self.numpy = lambda: array


LINES = {
    "cells": lambda p, s: p,
    "ids": lambda p, s: [*ids(p), 3, 0, 0],
    "ids without EOS": lambda p, s: ids(p),
    "ids after BOS": lambda p, s: [4, *ids(p), 3],
    "ids with their prompt": lambda p, s: {"ids": [0, *ids(s), 4, *ids(p), 3, 99, 0]},
    "ids and prompt ids": lambda p, s: {"pred_ids": [*ids(p), 3], "prompt_ids": [*ids(s), 0]},
    "ids beside subgoal cells": lambda p, s: {"pred_ids": ids(p), "subgoals": s},
    "cells beside prompt ids": lambda p, s: {"path": p, "prompt_ids": ids(s)},
    "cells under an id key": lambda p, s: {"pred_ids": p},
    "log": lambda p, s: {"text": f"[PAD] {words(s)} [BOS] {words(p)} [EOS] [EOS] 5 [PAD]", "truth": "1"},
    "ILM log": lambda p, s: {"text": f"[PAD] [CLS] {words(s)} [BOS] {words(p)} [PAD]", "history": [["1", 0]]},
    "MDLM log": lambda p, s: {
        "text": f"[PAD] [BOS] {words(s)} [BOS] {words(p)} [EOS]",
        "ids": [0, 4, *(cell + 7 for cell in s), 4, *(cell + 7 for cell in p), 3],
    },
    "FlexMDM log": lambda p, s: {"text": f"{words(s)} [BOS] {words(p)}"},
    "log as text": lambda p, s: f"[PAD] {words(s)} [BOS] {words(p)} [EOS]",
    "tokens": lambda p, s: {"output": [*map(str, p), "<eos>"]},
    "floats": lambda p, s: {"pred": [float(cell) for cell in p]},
    "keys in capitals": lambda p, s: {" Predicted Path": p, "SUBGOALS": s},
    "beside the target": lambda p, s: {"path": s, "subgoals": s, "prediction": p},
    "an unusual key beside the target": lambda p, s: {"path": s, "model_walk": p},
    "an unusual key": lambda p, s: {"walk": p, "seconds": 1.5},
    "keys that vary": lambda p, s: {("path", "pred", "output")[len(p) % 3]: p},
    "pairs": lambda p, s: pairs(p),
    "pairs with subgoals": lambda p, s: {"path": pairs(p), "subgoals": pairs(s)},
    "pairs as text": lambda p, s: words(pairs(p), " -> "),
    "pairs printed": lambda p, s: str(pairs(p)),
    "bare pairs": lambda p, s: " ".join(f"{row},{column}" for row, column in pairs(p)),
    "spaces": lambda p, s: words(p),
    "commas": lambda p, s: words(p, ","),
    "tabs": lambda p, s: words(p, "\t"),
    "semicolons": lambda p, s: words(p, "; "),
    "arrows": lambda p, s: words(p, " → "),
    "dashes": lambda p, s: words(p, "-"),
    "spaced dashes": lambda p, s: words(p, " - "),
    "named pairs": lambda p, s: {"path": [{"column": column, "Row": row} for row, column in pairs(p)]},
    "printed by NumPy": lambda p, s: f"[{words(p)}]",
    "NumPy scalars": lambda p, s: str(list(np.array(p))),
    "a numbered line": lambda p, s: f"12\t{words(p)}",
    "a table without a header": lambda p, s: f'7,"{words(p, ",")}"',
    "prose": lambda p, s: {"response": f"To visit {s}, go:\n```\n{p}\n```\nThat is {len(p)} cells, via {s}."},
    "prose as text": lambda p, s: f"Sure, the path is {words(p, ' -> ')}.",
    "prose round pairs": lambda p, s: {"response": f"From {pairs(p)[0]}: {pairs(p)}. Done!"},
    "reasoning": lambda p, s: {"response": f"<think>Try {p[::-1] * 4}</think> Answer: {p}"},
    "a correction": lambda p, s: {"response": f"First {p[::-1]}. No, rather {p}"},
    "a worse draft": lambda p, s: {"response": f"First try: {p[::-1] * 4}\nFinal answer: {p}"},
    "a draft that holds the answer's cells": lambda p, s: {
        "response": f"Try {[*p, *p[::-1]]}. So the path is {p}."
    },
    "a remark after the answer": lambda p, s: {
        "response": f"Path: {p}\nSubgoals: {s}. I go down, then left."
    },
    "a glued first cell": lambda p, s: {"response": f"path{words(p)}"},
    "a numbered list": lambda p, s: {
        "response": "Here:\n" + "".join(f"{n}. {cell}\n" for n, cell in enumerate(p, 1))
    },
    "x and y": lambda p, s: {"path": [{"x": column, "y": row} for row, column in pairs(p)]},
    "x and y as text": lambda p, s: {"response": "Go " + json.dumps([{"y": y, "x": x} for y, x in pairs(p)])},
    "masked log without BOS": lambda p, s: {"text": f"[PAD] {words(s)} {words(p)} [EOS] [PAD]"},
    "masked ids without BOS": lambda p, s: {"ids": [0, *ids(s), *ids(p), 3, 0]},
    "FlexMDM log with its output apart": lambda p, s: {
        "text": f"{words(s)} [BOS] {words(p)} [EOS] [PAD]",
        "generated_text": f"{words(p)} [EOS]",
    },
    "anchored log without a prompt": lambda p, s: {
        "text": f"[CLS] [BOS] {words(p)} [PAD]",
        "history": [[f"[CLS] [BOS] {words(s)} [PAD]", 1.0, 1]],
    },
    "anchored log without BOS": lambda p, s: {
        "text": f"[CLS] {words(p)}",
        "history": [[f"[CLS] {words(s)}", 1.0, 1]],
    },
    "a batch result": lambda p, s: {"response": {"body": {"choices": [{"message": {"content": f"Go {p}"}}]}}},
}


@pytest.mark.slow
@pytest.mark.parametrize("form", LINES)
def test_every_form_of_line_opens_with_no_flags(form, score_lines, rows, paths, expected):
    run = score_lines([LINES[form](*row) for row in rows])
    assert [list(run[n].verdict.cells) for n in range(300)] == paths
    assert run.table["success"].tolist() == expected
    assert run.table["row"].tolist() == list(range(300))
    assert run.warnings == ()


@pytest.mark.slow
@pytest.mark.parametrize("form", [form for form in LINES if " log" in form or "BOS" in form])
def test_a_log_that_carries_its_subgoals_needs_no_order(form, score_lines, rows, expected):
    run = score_lines([LINES[form](*row) for row in rows[::-1]])
    assert (run.table["success"].tolist() == expected[::-1]) == (form != "ids after BOS")
    assert bool(run.warnings) == (form == "ids after BOS")


COMPASS = {-21: "north", 21: "south", -1: "west", 1: "east"}
WORDS = {-21: "up", 21: "down", -1: "left", 1: "right"}
MOVES = {
    "words": lambda steps: words(map(WORDS.get, steps), ", "),
    "a list": lambda steps: [WORDS[step].upper() for step in steps],
    "letters": lambda steps: "".join(WORDS[step][0].upper() for step in steps),
    "compass": lambda steps: words(map(COMPASS.get, steps), "\n"),
    "compass letters": lambda steps: words(COMPASS[step][0].upper() for step in steps),
    "tokens": lambda steps: "".join(f"<|{WORDS[step]}|>" for step in steps),
    "prose": lambda steps: f"I can go up or down. Answer: {words(map(WORDS.get, steps), ', then ')}. Right.",
    "an object": lambda steps: {"moves": [WORDS[step] for step in steps]},
}


@pytest.mark.slow
@pytest.mark.parametrize("form", MOVES)
def test_moves_start_from_the_first_subgoal(form, dataset):
    targets = [row.path for row in dataset.splits["test"]]
    run = score([{"response": MOVES[form](np.diff(path).tolist())} for path in targets], dataset)
    assert ([case.verdict.cells for case in run], run.warnings) == (targets, ())


def test_a_move_does_not_wrap_round_the_grid(dataset):
    assert score_text("left left left", dataset.maze, [22, 23]).verdict.cells[:3] == (22, 21, UNK)


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ("Final answer: [22, 24]", "jump"),
        ("Final answer: [22, 23", "stopped_short"),
        ("Shorter:\n[22, 25]", "unparseable"),
        ("\\boxed{22, 25}", "jump"),
        ("Final answer: there is no path.", "unparseable"),
        ("Final answer: the path above.", "ok"),
        ("That is my final answer.", "ok"),
        ("The subgoals [22, 28] are met, as in the step 23 -> 24.", "ok"),
    ],
)
def test_the_last_answer_counts_even_if_a_draft_was_better(ending, kind):
    text = f"A first try: [22, 23, 24, 25, 26, 27, 28].\n{ending}"
    assert score_text(text, Maze.from_rows(["." * 21] * 21), [22, 28]).verdict.kind == kind


def test_a_file_that_is_mostly_unreadable_says_why(score_lines, paths):
    lines = [{"path": path} for path in paths]
    assert "hold no answer that can be read" in score_lines([*lines[:2], *[{"path": "?"}] * 298]).warnings[0]
    assert score_lines([*lines[:299], {"path": "?"}]).warnings == ()
    assert "Line 300 has no reply" in score_lines([*lines[:299], {"path": None}]).warnings[0]


def text_as_file(value):
    return Upload("outputs", value.encode()) if isinstance(value, str) else value


def frame(rows):
    return pd.DataFrame(rows, columns=["prediction", "subgoals"])


WHOLES = {
    "list": lambda rows, paths: paths,
    "generator of tuples": lambda rows, paths: (tuple(path) for path in paths),
    "list of arrays": lambda rows, paths: [np.array(path) for path in paths],
    "list of strings": lambda rows, paths: [words(path) for path in paths],
    "list of dicts": lambda rows, paths: [{"Pred": np.array(p), "subgoals": tuple(s)} for p, s in rows],
    "dict of columns": lambda rows, paths: {
        "pred_ids": matrix(map(ids, paths), 0),
        "subgoals": [s for _, s in rows],
    },
    "dict by row": lambda rows, paths: dict(enumerate(paths)),
    "text": lambda rows, paths: "\n".join(map(words, paths)),
    "DataFrame": lambda rows, paths: frame(rows),
    "wide DataFrame": lambda rows, paths: pd.DataFrame(matrix(paths, np.nan, float)),
    "Series": lambda rows, paths: pd.Series(paths),
    "tensor": lambda rows, paths: Tensor(matrix(map(ids, paths), 0)),
    "cells padded with -1": lambda rows, paths: matrix(paths, -1),
    "cells padded with 0": lambda rows, paths: matrix(paths, 0, np.uint16),
    "cells padded with NaN": lambda rows, paths: matrix(paths, np.nan, float),
    "npy": lambda rows, paths: npy(matrix(map(ids, paths), 0, ">i4")),
    "gzipped npy": lambda rows, paths: Upload(
        "x.npy.gz", gzip.compress(npy(matrix(map(ids, paths), 0)).content)
    ),
    "JSON array": lambda rows, paths: json.dumps(paths),
    "indented JSON array": lambda rows, paths: json.dumps(paths, indent=2),
    "JSON by row": lambda rows, paths: json.dumps(dict(enumerate(paths))),
    "JSON columns": lambda rows, paths: json.dumps(frame(rows).to_dict("list"), indent=1),
    "JSON from pandas": lambda rows, paths: frame(rows).to_json(),
    "CSV": lambda rows, paths: frame(rows).to_csv(),
    "one column": lambda rows, paths: "\n".join(["path", *(words(path, ",") for path in paths)]),
    "wide CSV": lambda rows, paths: pd.DataFrame(matrix(paths, np.nan, float)).to_csv(),
    "TSV in UTF-16": lambda rows, paths: Upload("x", frame(rows).to_csv(sep="\t").encode("utf-16")),
    "commented text": lambda rows, paths: "\n".join(["# run 3", *map(words, paths)]),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", WHOLES)
def test_every_container_opens_with_no_flags(form, dataset, rows, paths, expected):
    run = score(text_as_file(WHOLES[form](rows, paths)), dataset)
    assert [list(run[n].verdict.cells) for n in range(len(run))] == paths
    assert (run.table["success"].tolist(), run.warnings) == (expected, ())


@pytest.mark.parametrize(
    "shape", [list, np.array, pairs, words, lambda p: {"path": p}, lambda p: json.dumps(pairs(p))]
)
def test_a_single_path_is_one_row(shape, dataset):
    run = score(text_as_file(shape(dataset.splits["test"][0].path)), dataset)
    assert (len(run), run.successes) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "bad", ["[111, 112", "no idea", "null", "[1.5, 2]", "[true, false]", '{"a": 1}', "[[[1]], 2]"]
)
@pytest.mark.parametrize("place", [0, 100, 299])
def test_a_bad_line_spoils_only_itself(bad, place, score_lines, paths, expected):
    run = score_lines([bad if n == place else path for n, path in enumerate(paths)])
    assert run.table["success"].tolist() == [good and n != place for n, good in enumerate(expected)]
    assert (run[place].line, run[place].raw, run[place].verdict.kind) == (place + 1, bad, "unparseable")
    assert run.table["kind"][place] == "unparseable"


def test_a_stray_word_in_a_path_is_a_bad_token(score_lines, paths):
    run = score_lines([words(paths[0]), words([*paths[1], "oops", 246]), *map(words, paths[2:])])
    assert run[1].verdict.kind == "bad_token"


def test_a_missing_prediction_is_not_replaced_by_the_target(score_lines, rows):
    lines = [{"path": path, "subgoals": goals, "prediction": None} for path, goals in rows]
    assert score_lines(lines).kind_counts == {"unparseable": 300}
    assert score_lines([{**lines[0], "prediction": []}, {"path": rows[1][0]}]).successes == 0


def test_a_pair_outside_the_grid_does_not_wrap(score_lines):
    assert score_lines([{"path": [[1, 1], [0, 23]], "subgoals": [[1, 1]]}])[0].verdict.kind == "bad_token"


@pytest.mark.slow
def test_an_unclear_field_is_asked_for(score_lines, paths):
    lines = [{"greedy": path, "beam": path[:3]} for path in paths]
    with pytest.raises(SettingsError, match=r"field: .*greedy, beam"):
        score_lines(lines)
    assert score_lines(lines, field="Greedy").successes == 200
    with pytest.raises(SettingsError, match="no row has 'other'"):
        score_lines(lines, field="other")
    assert (
        "'beam' beside 'path'"
        in score_lines([{"path": path, "beam": path[:3]} for path in paths]).warnings[0]
    )


def test_the_stop_and_what_follows_it_are_kept(score_lines):
    run = score_lines([f"22 [BOS] 22 23{tail}" for tail in (" [EOS] 24 [PAD] [EOS]", " [PAD] [PAD]", "")])
    assert [(one.stop_reason, one.after_stop) for one in run] == [
        ("EOS", ("24", "[EOS]")),
        ("padding", ()),
        ("end of output", ()),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (npy(np.array([[1], [2, 3]], object)), "unpickling"),
        (Upload("x.npy", npy(np.ones((9, 9))).content[:-5]), "cut short"),
        (Upload("x.npy", b"\x93NUMPY\x01\x00\x05\x00{(((("), "damaged"),
        (
            Upload("x.npy", npy(np.ones((9, 9))).content.replace(b"(9, 9), }     ", b"(9, 99999999)}")),
            "damaged",
        ),
        (np.ones((3, 5, 448)), "argmax"),
        (Upload("x", b"\n\n"), "no predictions"),
        ([], "no predictions"),
    ],
)
def test_what_holds_no_paths_is_refused(source, message, dataset):
    with pytest.raises(DataError, match=message):
        score(source, dataset)


@given(cells=st.lists(st.integers(-200, 600).filter(lambda cell: cell not in (PAD, EOS, BOS)), max_size=8))
def test_typed_cells_round_trip(cells, dataset):
    typed = " ".join(map(token_name, [22, *cells]))
    assert list(score_text(typed, dataset.maze, [22, 418]).verdict.cells) == [22, *cells]


@pytest.mark.parametrize(
    "text",
    [
        "22, 23",
        "[22, 23]",
        "22 ->23\n",
        "(1, 1) (1,2)",
        "[(1, 1), (1, 2)]",
        "22 23 [EOS] 99 7",
        "[PAD] 22 23 [BOS] 22 23 [EOS] [PAD]",
        "29 30 3 0 0",
        "The path is 22 23.",
    ],
)
def test_typed_text_is_read_as_a_files_is(text, dataset):
    assert list(score_text(text, dataset.maze, [22, 23]).verdict.cells) == [22, 23]


@pytest.mark.parametrize(("text", "kind"), [("22 x", "unparseable"), ("", "empty"), ("(1, 21)", "bad_token")])
def test_a_typing_slip_gets_a_verdict(text, kind, dataset):
    assert score_text(text, dataset.maze, [22, 23]).verdict.kind == kind


PIECES = st.sampled_from(
    [*'[](){},;:"\t\n -.x', "22", "23", "4", "0", "9" * 30, "[BOS]", "[PAD]", "[EOS]", "path"]
)
TEXTS = st.lists(PIECES, max_size=14).map("".join)
KEYS = st.sampled_from(["path", "pred_ids", "subgoals", "prompt_ids", "index", "mask", "text", "0", "1", "2"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 40) | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)


@pytest.mark.slow
@settings(max_examples=400)
@given(
    predictions=TEXTS
    | JSON
    | st.lists(JSON, max_size=4)
    | st.lists(JSON.map(json.dumps), max_size=4).map("\n".join),
    values=st.sampled_from(["auto", "cells", "ids"]),
)
def test_anything_gives_a_run_or_a_message(predictions, values, dataset):
    try:
        run = score(text_as_file(predictions), dataset, values=values)
    except (DataError, SettingsError) as error:
        assert error.problem
    else:
        assert [one.verdict.kind for one in run] == run.table["kind"].tolist()
        assert [row["sentence"] for row in verdict_rows(run)] == [one.verdict.sentence for one in run]
        write_jsonl(verdict_rows(run), io.BytesIO())
