import csv
import gzip
import io
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.api import score
from maze_explorer.datasets.text import Upload
from maze_explorer.errors import DataError, MazeExplorerError, SettingsError
from maze_explorer.exits import generation
from maze_explorer.exits import scorer as scoring
from maze_explorer.exits.dataset.export import export_exits
from maze_explorer.exits.dataset.opening import open_exits
from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.reports.text import report_text
from maze_explorer.reports.verdicts import verdict_rows, write_jsonl
from maze_explorer.runs.comparison import compare

SETTINGS = ExitSettings(num_train=3, num_validation=3, num_test=6)
TEST = [instance_at(SETTINGS, "test", index) for index in range(6)]
IDS = [instance.instance_id for instance in TEST]
KINDS = ["ok", "wrong_exit", "ok", "ok", "wrong_exit", "ok"]


def answer_to(instance, right=True):
    label = next(label for label in instance.exit_points if (label == instance.answer) == right)
    return {"annotation": list(instance.exit_points[label]), "answer": label}


OBJECTS = [answer_to(instance, kind == "ok") for instance, kind in zip(TEST, KINDS, strict=True)]
TEXTS = [f"Tracing, step by step;\n{json.dumps(fields)}" for fields in OBJECTS]
ROWS = [{"instance_id": key, "response": text} for key, text in zip(IDS, TEXTS, strict=True)]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exits")
    export_exits(SETTINGS, folder, workers=1)
    return open_exits(folder)


def jsonl(rows):
    return Upload(
        "run.jsonl", "\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows).encode()
    )


def table(rows, delimiter=","):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return Upload("run.csv", file.getvalue().encode())


def batch(key, content):
    body = {"choices": [{"message": {"role": "assistant", "content": content}}]}
    return {
        "id": "batch_req_1",
        "custom_id": key,
        "response": {"status_code": 200, "body": body},
        "error": None,
    }


def backwards(make):
    return [make(index) for index in reversed(range(6))]


def parts(index):
    return [{"type": "text", "text": TEXTS[index]}, {"type": "thinking", "text": "Answer: Z"}]


def chat(index):
    return [{"role": "user", "content": "Answer: Z"}, {"role": "assistant", "content": TEXTS[index]}]


FORMS = {
    "jsonl": jsonl(ROWS[::-1]),
    "csv": table(ROWS[::-1]),
    "semicolons": table(backwards(lambda i: {"Instance ID": IDS[i], "Output": TEXTS[i]}), ";"),
    "utf-16, gzipped": Upload("run.gz", gzip.compress(jsonl(ROWS[::-1]).content.decode().encode("utf-16"))),
    "json array": Upload("run.json", json.dumps(ROWS[::-1], indent=2).encode()),
    "json by id": Upload("run.json", json.dumps(dict(zip(IDS, TEXTS, strict=True)), indent=2).encode()),
    "pandas json": Upload("run.json", pd.DataFrame(ROWS[::-1]).to_json().encode()),
    "file names": jsonl(backwards(lambda i: {"file_name": f"test-00000{i}.png", "prediction": TEXTS[i]})),
    "paths": jsonl(backwards(lambda i: {"image": f"C:\\d\\test\\test-00000{i}.png", "output": TEXTS[i]})),
    "row numbers": jsonl(backwards(lambda i: {"index": i, "output": TEXTS[i]})),
    "batch": jsonl(backwards(lambda i: batch(IDS[i], TEXTS[i]))),
    "numbered batch": jsonl(backwards(lambda i: batch(f"request-{i + 1}", TEXTS[i]))),
    "content parts": jsonl(backwards(lambda i: batch(IDS[i], parts(i)))),
    "chat": jsonl(backwards(lambda i: {"id": IDS[i], "messages": chat(i)})),
    "object as reply": jsonl(backwards(lambda i: {"instance_id": IDS[i], "response": OBJECTS[i]})),
    "object as row": jsonl(backwards(lambda i: {"instance_id": IDS[i], **OBJECTS[i]})),
    "object as columns": table(backwards(lambda i: {"instance_id": IDS[i], **OBJECTS[i]})),
    "x and y with decimal commas": table(
        [
            {"answer": each["answer"], "x": f"{each['annotation'][0]},5", "y": each["annotation"][1]}
            for each in OBJECTS
        ],
        ";",
    ),
    "truth beside the reply": jsonl(backwards(lambda i: {**ROWS[i], "answer": TEST[i].answer})),
    "objects by line": jsonl(OBJECTS),
    "objects and prose by line": jsonl([*OBJECTS[:5], "{answer} at {annotation}".format(**OBJECTS[5])]),
    "strings by line": jsonl(map(json.dumps, TEXTS)),
    "text by line": jsonl("{answer} at {annotation}".format(**fields) for fields in OBJECTS),
    "ids in text": jsonl(backwards(lambda i: "{}\t{answer} at {annotation}".format(IDS[i], **OBJECTS[i]))),
    "list": TEXTS,
    "array": np.array(TEXTS),
    "list of rows": ROWS[::-1],
    "mapping": dict(backwards(lambda i: (IDS[i], TEXTS[i]))),
    "columns": {"instance_id": IDS[::-1], "response": TEXTS[::-1]},
    "frame": pd.DataFrame(ROWS[::-1]),
    "indexed frame": pd.DataFrame(ROWS[::-1]).set_index("instance_id"),
    "series": pd.Series(TEXTS[::-1], IDS[::-1]),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_verdicts(dataset, form):
    run = score(FORMS[form], dataset)
    assert run.table.sort_values("row")["kind"].tolist() == KINDS
    assert run.counts == {"matched": 6, "missing": 0, "repeated": 0, "unmatched": 0}
    assert run.warnings == ()


@pytest.mark.slow
@pytest.mark.parametrize("form", ["jsonl", "file names", "list"])
def test_settings_stand_in_for_their_export(dataset, form):
    pd.testing.assert_frame_equal(score(FORMS[form], SETTINGS).table, score(FORMS[form], dataset).table)


def test_only_answered_instances_are_built_and_each_once(monkeypatch):
    built, build = [], generation.build_puzzle
    monkeypatch.setattr(
        generation, "build_puzzle", lambda seed, *rest: built.append(seed) or build(seed, *rest)
    )
    score(ROWS[:4], ExitSettings(num_test=500))
    assert built == [instance.instance_seed for instance in TEST[:4]]


@pytest.mark.parametrize(
    ("written", "x"),
    [
        *((written, 1084.5) for written in ("1,084.5", "1.084,5", "1 084,5", "1\u202f084,5", "1084,5")),
        *[("1,084", 1084), ("0,084", 0.084), ("0.084", 0.084), ("84,125", 84.125)],
    ],
)
def test_a_column_of_coordinates_may_come_from_a_spreadsheet(dataset, written, x):
    assert score(table([{"answer": "B", "x": written, "y": 7}]), dataset)[0].point == (x, 7)


def test_the_run_says_what_it_found(dataset):
    run = score(jsonl(ROWS), dataset)
    truths = [instance.answer for instance in TEST]
    assert run.notes == (
        "Read 6 outputs as with --form jsonl --field response --match instance_id",
        "Matched 6 of 6 test rows by 'instance_id'.",
    )
    assert run.table["true_label"].tolist() == truths
    assert run.table["answer"].tolist() == [fields["answer"] for fields in OBJECTS]
    assert run.figures["mean overall score"] == pytest.approx(4 / 6)
    assert (run.figures["chance"], run.figures["followed the format"]) == (0.25, 1)
    assert run.figures["best constant label"] == max(map(truths.count, truths)) / 6
    assert [run.success_by(variable)["successes"].sum() for variable in run.variables] == [4] * 11
    assert (run[-1].instance, run[-1].raw) == (TEST[-1], TEXTS[-1])


def test_route_length_is_that_of_the_farthest_reachable_exit(dataset):
    expected = []
    for instance in TEST:
        trace = instance.record["execution_trace"]
        graph = nx.Graph([(tuple(a), tuple(b)) for a, b in trace["open_edges"]])
        steps = nx.shortest_path_length(graph, tuple(trace["start_cell"]))
        expected.append(max(steps.get(tuple(each["cell"]), 0) for each in trace["exits"]))
    assert score(TEXTS, dataset).table["route_length"].tolist() == expected


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("bad", ['{"response": "B', "\x00\x01 junk", '{"other": 1}', '{"response": null}'])
def test_a_bad_line_spoils_only_itself(dataset, with_ids, bad):
    rows = ROWS if with_ids else [{"response": text} for text in TEXTS]
    run = score(jsonl([*rows[:4], "", bad, *rows[5:]]), dataset)
    assert run.table["kind"].tolist() == [*KINDS[:4], "unparseable", *KINDS[5:]]
    assert (run.table["line"][4], run[4].raw) == (6, bad)
    assert "Line 6" in run.warnings[0]


def test_a_line_that_is_cut_short_keeps_its_instance(dataset):
    run = score(jsonl([*ROWS[:5], json.dumps(ROWS[5])[:-20], ""]), dataset)
    assert (run[5].kind, run[5].instance) == ("unparseable", TEST[5])


def test_failed_requests_are_named(dataset):
    failure = {"error": {"code": "rate", "message": "Too many requests."}}
    rows = [batch(key, text) for key, text in zip(IDS, TEXTS, strict=True)]
    rows[0] |= {"response": None, **failure}
    rows[2]["response"] = {"status_code": 429, "body": failure}
    run = score(jsonl(rows), dataset)
    assert run.kind_counts == {"unparseable": 2, "wrong_exit": 2}
    assert run[0].sentence == run[2].sentence == "This row is a failed request (Too many requests)."


def test_missing_repeated_and_unmatched_rows(dataset):
    stranger = {"instance_id": "exits-0", "file_name": "test-000001.png", "response": "B"}
    run = score([ROWS[0], stranger, ROWS[0], ROWS[2], {"response": "B"}], dataset)
    assert run.table["kind"].tolist() == ["ok", "unmatched", "ok", "ok", "unmatched"]
    assert run.counts == {"matched": 2, "missing": 4, "repeated": 1, "unmatched": 2}
    assert (run.success_rate, run.figures["success on matched rows"]) == (0.6, 1)
    assert "line 2" in run.warnings[0]
    assert "'exits-0'" in run[1].sentence
    assert run[1].picture is None
    file = io.BytesIO()
    write_jsonl(verdict_rows(run), file)
    assert [json.loads(line)["row"] for line in file.getvalue().splitlines()] == [0, None, 0, 2, None]


def test_runs_are_compared_by_instance(dataset):
    perfect = score([answer_to(instance) for instance in TEST], dataset)
    changes = compare(score(ROWS[::-1], dataset), perfect)["change"]
    assert changes.tolist() == ["still solved" if kind == "ok" else "fixed" for kind in KINDS]


def test_ids_choose_the_split(dataset):
    rows = [
        {"instance_id": each.instance_id, "response": each.answer} for each in dataset.splits["validation"]
    ]
    run = score(rows, dataset)
    assert run.successes == 3
    assert "validation rows" in run.notes[1]
    with pytest.raises(SettingsError, match="use validation"):
        score(rows, dataset, split="test")
    assert "belong to the validation split" in score([*rows, ROWS[0]], dataset, split="test").warnings[0]


def test_ids_from_another_dataset_are_refused_unless_overruled(dataset):
    rows = [{**row, "instance_id": row["instance_id"][:-2] + "00"} for row in ROWS]
    with pytest.raises(DataError, match=r"line 1: no value of 'instance_id' names an instance"):
        score(jsonl(rows), dataset)
    assert score(jsonl(rows), dataset, match="line").table["kind"].tolist() == KINDS


@pytest.mark.slow
def test_a_doubtful_match_by_line_is_reported(dataset):
    assert "fewer outputs than test rows" in score(TEXTS[:5], dataset).warnings[0]
    assert score([*TEXTS, "B"], dataset)[6].kind == "unmatched"
    settings = ExitSettings(num_test=40)
    truths = [instance_at(settings, "test", index).answer for index in range(40)]
    assert "does not prove" in score(truths, settings).warnings[0]
    assert "no better than chance" not in score(truths, settings).warnings[0]
    assert "no better than chance" in score(truths[1:] + truths[:1], settings).warnings[0]


def test_scaled_points_are_reported_and_rescaled_on_request(dataset):
    replies = [f"{each.answer} at ({each.point[0] / 1.2:.0f}, {each.point[1] / 0.9:.0f})" for each in TEST]
    as_written, rescaled = score(replies, dataset), score(replies, dataset, point_scale="0-1000")
    assert "set point_scale to 0-1000" in as_written.warnings[0]
    assert as_written.figures["mean annotation score"] < 0.5
    assert (rescaled.warnings, rescaled.kind_counts) == ((), {})


CONVENTIONS = {
    ("0-100", "xy"): lambda x, y: f'<point x="{x / 12:.1f}" y="{y / 9:.1f}">exit</point>',
    ("0-1000", "yx"): lambda x, y: f"point: [{y / 0.9:.0f}, {x / 1.2:.0f}]",
    ("0-1000", "xy"): lambda x, y: (
        f"<box>[[{x / 1.2 - 9:.0f}, {y / 0.9 - 9:.0f}, {x / 1.2 + 9:.0f}, {y / 0.9 + 9:.0f}]]</box>"
    ),
    ("pixels", "yx"): lambda x, y: f"<|det|>[[{y - 9}, {x - 9}, {y + 9}, {x + 9}]]<|/det|>",
    ("896x672", "xy"): lambda x, y: f"<|point_start|>({x * 896 / 1200:.0f},{y * 672 / 900:.0f})<|point_end|>",
    ("0-1", "xy"): lambda x, y: f"<point>{x / 1200:.3f} {y / 900:.3f}</point>",
}


@pytest.mark.slow
@pytest.mark.parametrize(("scale", "order"), CONVENTIONS)
def test_the_warning_names_the_options_that_put_the_points_on_their_markers(scale, order, dataset):
    replies = {
        each.instance_id: f"Answer: {each.answer}. {CONVENTIONS[scale, order](*each.point)}" for each in TEST
    }
    (remedy,) = (note.remedy.options for note in score(replies, dataset).remarks if note.is_warning)
    assert (remedy["point_scale"], remedy.get("point_order", "xy")) == (scale, order)
    run = score(replies, dataset, **remedy)
    assert run.warnings == ()
    assert np.array([case.point for case in run]) == pytest.approx(
        np.array([each.point for each in TEST]), abs=2
    )


def test_replies_to_the_other_prompt_are_not_marked_down_in_silence(dataset):
    replies = {each.instance_id: json.dumps({"answer": each.answer}) for each in TEST}
    assert "set prompt_variant to answer_only" in score(replies, dataset).warnings[0]
    run = score(replies, dataset, prompt_variant="answer_only")
    assert (run.warnings, run.figures["mean overall score"], run.figures["followed the format"]) == ((), 1, 1)
    assert "annotation" not in run[0].instance.prompt


def test_points_show_that_file_names_are_from_another_dataset():
    replies = {f"test-00000{n}.png": answer_to(each) for n, each in enumerate(TEST)}
    assert score(replies, SETTINGS).warnings == ()
    assert "does not prove" in score(replies, ExitSettings(tier="medium", num_test=6)).warnings[0]


def test_real_replies_and_those_that_are_cut_off(reference):
    sizes = {"num_train": 0, "num_validation": 0, "num_test": 20}
    settings = ExitSettings(construction="decoy", width=512, height=512, **sizes)
    runs = [
        score(file, replace(settings, prompt_variant="answer_only") if "-answer." in file.name else settings)
        for file in reference.glob("replies/*.jsonl")
    ]
    assert sorted(run.successes for run in runs) == [3, 4]
    assert sum(run.counts.get("cut_off", 0) for run in runs) == 5


def test_the_truth_is_not_taken_for_the_reply_in_silence(dataset):
    rows = [{"answer": instance.answer, "llava": text} for instance, text in zip(TEST, TEXTS, strict=True)]
    assert "llava" in score(rows, dataset).warnings[0]
    assert score(rows, dataset, field="LLaVA").table["kind"].tolist() == KINDS


@pytest.mark.parametrize(
    ("predictions", "options", "message"),
    [
        ([], {}, "holds no predictions"),
        (Upload("run.jsonl", b"\n"), {}, "holds no predictions"),
        (Upload("run.json", f"My run:\n{json.dumps(ROWS, indent=1)}".encode()), {}, "line 1: not valid JSON"),
        (7, {}, "predictions: use a file"),
        ([{"instance_id": IDS[0], "llava": "B", "qwen": "C"}], {}, "field: cannot tell.*llava, qwen"),
        (ROWS, {"field": "text"}, "field: .*name one of instance_id, response"),
        (ROWS, {"split": "dev"}, "split: use one of"),
        (ROWS, {"match": "name"}, "match: use one of"),
        (ROWS, {"point_scale": "0-10"}, "point_scale: use one of"),
        (TEXTS, {"match": "id"}, "match: .*have no id"),
    ],
)
def test_refusals_say_what_would_work(dataset, predictions, options, message):
    with pytest.raises(MazeExplorerError, match=message):
        score(predictions, dataset, **options)


def test_without_a_test_split_the_only_one_is_used():
    assert "train rows" in score(["A"], ExitSettings(num_validation=0, num_test=0)).notes[1]
    with pytest.raises(SettingsError, match="train or validation"):
        score(["A"], ExitSettings(num_test=0))


def test_a_long_run_reports_progress_and_samples_its_baselines(dataset, monkeypatch):
    monkeypatch.setattr(scoring, "BASELINE_SAMPLE", 4)
    reports = []
    run = score(ROWS * 100, dataset, progress=lambda *report: reports.append(report))
    assert reports == sorted(reports)
    assert len(set(reports)) > 4
    assert reports[-1] == (100, 100)
    assert "4 evenly spaced" in " ".join(run.notes)
    assert run.interval[1] - run.interval[0] > 0.3


@pytest.mark.parametrize("name", ["trace_dataset", "trace_export.jsonl"])
def test_traces_own_data(reference, name):
    trace = open_exits(reference / "exits" / name)
    replies = {
        each.file_name: {"annotation": each.point, "answer": each.answer}
        for each in trace.splits["train"][::-1]
    }
    run = score(replies, trace)
    assert (run.successes, run.figures["mean overall score"]) == (len(replies), 1)
    assert run.table["route_length"].notna().all() == (name == "trace_dataset")
    assert [run.success_by(variable)["rows"].sum() for variable in run.variables] == [len(replies)] * 11


KEYS = [
    "instance_id",
    "response",
    "answer",
    "error",
    "content",
    "role",
    "choices",
    "index",
    "id",
    "type",
    "7",
]
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from([*IDS, "B", ""]) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)


@pytest.mark.slow
@given(st.lists(values, min_size=1, max_size=4), st.booleans())
def test_any_rows_give_verdicts_or_a_message(dataset, rows, as_file):
    try:
        run = score(jsonl(map(json.dumps, rows)) if as_file else rows, dataset)
    except MazeExplorerError:
        return
    assert sum(run.counts[count] for count in ("matched", "repeated", "unmatched")) == len(run)
    assert [row["kind"] for row in verdict_rows(run)] == [run[index].kind for index in range(len(run))]


@pytest.mark.slow
@given(st.permutations(range(6)), values, st.integers(0, 6))
def test_order_and_a_stray_row_change_no_other_verdict(dataset, order, stray, position):
    rows = [ROWS[index] for index in order]
    rows.insert(position, {"response": stray})
    table = score(jsonl(rows), dataset).table
    strays = table["line"] == position + 1
    assert set(table["kind"][strays]) <= {"unmatched", "unparseable"}
    assert table["kind"][~strays].tolist() == [KINDS[index] for index in order]


@pytest.mark.parametrize("index", [range(6), IDS, pd.Index(IDS, name="instance_id")])
def test_a_saved_series_keeps_its_index_and_loses_its_header(index, dataset):
    run = score(Upload("run", pd.Series(TEXTS, index)[::-1].to_csv().encode()), dataset)
    assert (run.table["kind"].tolist(), run.warnings) == (KINDS[::-1], ())


@pytest.mark.parametrize(
    "text",
    [
        pd.DataFrame(ROWS).to_json(orient="split"),
        pd.DataFrame(ROWS).to_json(orient="table"),
        pd.Series(TEXTS, IDS).to_json(orient="split"),
        json.dumps({"model": "x", "eos": [3], "predictions": TEXTS}),
    ],
    ids=["split", "table", "series", "settings"],
)
def test_rows_within_one_object_are_found(text, dataset):
    assert score(Upload("run.json", text.encode()), dataset).table["kind"].tolist() == KINDS


def test_as_many_replies_as_another_split_has_are_doubted(dataset):
    numbered = [{"index": index, "response": text} for index, text in enumerate(TEXTS)]
    labels = [{**row, "response": fields["answer"]} for row, fields in zip(numbered, OBJECTS, strict=True)]
    assert "size of train and validation" in score(labels[:3], dataset).warnings[0]
    assert "size of" not in score(labels[:4], dataset).warnings[0]
    assert score(numbered[:3], dataset).warnings == score(ROWS[:3], dataset).warnings == ()


@pytest.mark.parametrize(("columns", "index"), [(["id", "a"], False), (["id", "a"], True), (["a"], True)])
def test_a_table_without_a_header_loses_no_row(columns, index, dataset):
    frame = pd.DataFrame({"id": IDS, "a": [each["answer"] for each in OBJECTS]})[columns]
    run = score(Upload("run.csv", frame.to_csv(header=False, index=index).encode()), dataset)
    assert run.table["success"].tolist() == [kind == "ok" for kind in KINDS]


def test_the_text_report_tells_a_bad_point_from_a_failure(dataset):
    lines = report_text(score([each["answer"] for each in OBJECTS], dataset)).splitlines()
    faults = [line.split() for line in lines if line.startswith(("  point_", "  wrong_"))]
    assert sorted(faults) == [["point_missing", "(solved)", "4", "66.7%"], ["wrong_exit", "2", "33.3%"]]
