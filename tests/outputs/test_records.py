import csv
import gzip
import io
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze_explorer.datasets.text import Upload
from maze_explorer.errors import DataError, MazeExplorerError
from maze_explorer.exits.parse.shape import REPLY_SHAPE
from maze_explorer.outputs.files import lines as files
from maze_explorer.outputs.files import open_records
from maze_explorer.outputs.reading import FORMS, Reading


def read(text, name="outputs", **options):
    content = text if isinstance(text, bytes) else text.encode()
    return open_records(Upload(name, content), Reading(**{"field": "path"} | options), REPLY_SHAPE)


def values(text, **options):
    return [record.value for record in read(text, **options)]


def table(rows, **options):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]), **{"lineterminator": "\n", **options})
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


WRITERS = {
    "jsonl": lambda rows: "\n".join(map(json.dumps, rows)),
    "spaced jsonl": lambda rows: "\n" + "\n\n".join(map(json.dumps, rows)) + "\n \n",
    "printed dicts": lambda rows: "\n".join(map(repr, rows)),
    "array": json.dumps,
    "indented array": lambda rows: json.dumps(rows, indent=2),
    "array with a row to a line": lambda rows: "[" + ",\n".join(map(json.dumps, rows)) + "]",
    "wrapped array": lambda rows: json.dumps({"model": "m", "predictions": rows, "seed": 1}, indent=1),
    "indented objects": lambda rows: "\n".join(json.dumps(row, indent=2) for row in rows),
    "csv": table,
    "quoted csv": lambda rows: table(rows, quoting=csv.QUOTE_ALL),
    "titled csv": lambda rows: "Run of 3 May\n\n" + table(rows),
    "csv from Excel": lambda rows: "sep=;\n" + table(rows, delimiter=";") + ";\n",
    "tsv": lambda rows: table(rows, delimiter="\t"),
    "pipes": lambda rows: table(rows, delimiter="|"),
}
REPLIES = st.lists(st.text('aé1 ,;|\t"\n[]{}\\', max_size=12).map(str.strip), min_size=1, max_size=5)


@pytest.mark.slow
@pytest.mark.parametrize("writer", WRITERS)
@given(
    replies=REPLIES,
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    end=st.sampled_from(["\n", "\r\n"]),
    zipped=st.booleans(),
)
def test_every_form_gives_the_rows_that_were_written(writer, replies, encoding, end, zipped):
    text = WRITERS[writer]([{"ID": f"r{n}", "Response ": reply} for n, reply in enumerate(replies)])
    content = text.replace("\n", end).encode(encoding)
    expected = [{"id": f"r{n}", "response": reply} for n, reply in enumerate(replies)]
    assert values(gzip.compress(content) if zipped else content) == expected


@pytest.mark.parametrize(
    ("text", "form", "lines"),
    [
        ("[1, 2]\n\n[3]", "jsonl", [1, 3]),
        ("[1, 2]", "jsonl", [1]),
        ("[[1, 2], [3]]", "json", [1, 2]),
        ("[\n\n [1],\n [2]\n]", "json", [1, 2]),
        ("[[1]]\n[[2]]", "jsonl", [1, 2]),
        ('id,response\n1,"a\nb"\n2,c', "csv", [2, 4]),
        ("id\tresponse\n1\ta", "tsv", [2]),
        ("path\n[1, 2]\n[3, 4]", "csv", [2, 3]),
        ('"path"\n"1 2"\n"3 4"', "csv", [2, 3]),
        ("111,112\n113,114", "text", [1, 2]),
        ("[PAD] 1 [BOS] 2\n[PAD] 3 [BOS] 4", "text", [1, 2]),
        ("B\nC\nA", "text", [1, 2, 3]),
        ("Sure, it is B\nWell, maybe C\nOkay, A", "text", [1, 2, 3]),
    ],
)
def test_the_form_and_lines_are_reported(text, form, lines):
    assert (read(text).form, [record.line for record in read(text)]) == (form, lines)


def test_a_trailing_comma_is_dropped_outside_text_only():
    assert values('{"a": [1, ], "b": "x,}", "error": null,}') == [{"a": [1], "b": "x,}", "error": None}]


def cut_short(writer, victim):
    rows = [{"id": str(n), "response": f"reply{n}"} for n in range(4)]
    return rows, "\n".join(line.partition(f"ply{victim}")[0] for line in WRITERS[writer](rows).split("\n"))


@pytest.mark.parametrize("victim", range(3))
def test_a_line_that_is_cut_short_spoils_only_itself(victim):
    rows, text = cut_short("jsonl", victim)
    found = list(read(text))
    assert [record.value for record in found] == [None if n == victim else rows[n] for n in range(4)]
    assert found[victim].problem
    assert '"re' in found[victim].raw


@pytest.mark.parametrize("writer", ["indented array", "array with a row to a line", "quoted csv"])
@pytest.mark.parametrize("victim", range(3))
def test_a_cut_that_could_swallow_other_rows_is_refused_with_its_line(writer, victim):
    with pytest.raises(DataError, match=r"line \d+: (not valid JSON|a quote)"):
        values(cut_short(writer, victim)[1], name="run.csv" if "csv" in writer else "run.json")


def test_what_python_writes_beyond_json_is_read():
    first, second = values('{"loss": Infinity}\n{"text": "\\ud83d!"}')
    assert (first, second) == ({"loss": float("inf")}, {"text": "?!"})


def test_windows_1252_is_read():
    assert values("id,response\n1,café".encode("cp1252")) == [{"id": "1", "response": "café"}]


def test_joined_tables_lose_their_second_header():
    assert values("\ufeffid,path\n1,2\n" * 2) == [{"id": "1", "path": "2"}] * 2


def test_unquoted_separators_are_not_guessed_at():
    assert "missing its quotes" in next(iter(read("id,path\n1,22,23,24"))).problem


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(DataError, match="line 1: two columns are called 'path'"):
        values("path,Path\n1,2")


def test_the_form_can_be_overridden():
    assert values("mine\nB", form="csv") == values("mine\nB", field="mine") == [{"mine": "B"}]
    assert values("path\n1", form="text") == ["path", "1"]


@pytest.mark.parametrize("depth", [2000, 100_000])
def test_deep_nesting_spoils_only_its_line(depth):
    deep = "[" * depth + "]" * depth
    found = list(read(f"[1]\n{deep}\n[2]"))
    assert [record.value for record in found] == [[1], None, [2]]
    assert "depth" in found[1].problem
    with pytest.raises(DataError, match="nested too deeply"):
        read(f"[[1], {deep}, [2]]")


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr("maze_explorer.outputs.record.MAX_ROWS", 3)
    with pytest.raises(DataError, match=r"limit of .* rows"):
        values("[1]\n" * 4)


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("run.pkl", pickle.dumps([1]), "a pickle"),
        ("run.eval", b"PK\x03\x04", "inspect log convert --to json"),
        ("run.jsonl", pickle.dumps([1]), "not text"),
        ("run", b"\x7fELF\2\1\1\0\0\0", "not text"),
        ("run.xlsx", b"id,response\n", "no Excel file"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, content, what):
    with pytest.raises(DataError, match=what):
        read(content, name)


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.binary(max_size=40) | st.text('[]{}",:;\t\n\r 1ap\\', max_size=40).map(str.encode),
    st.sampled_from([b"", b"id,path\n", b"[\n", b'{"a":', b"\x1f\x8b", b"\xff\xfe"]),
    st.sampled_from(FORMS),
)
def test_any_bytes_give_rows_or_a_message(content, start, form):
    try:
        found = list(read(start + content, form=form))
    except MazeExplorerError as error:
        assert "outputs" in str(error)
    else:
        assert [record.line for record in found] == sorted(record.line for record in found)
        assert all(record.value is None for record in found if record.problem)


@pytest.mark.parametrize("writer", ["jsonl", "array", "indented array", "csv"])
@pytest.mark.parametrize("frame", ["```json\n{}\n```\n", "// run 3\n{}", "# run 3\n\n{}"])
def test_fences_and_opening_comments_are_not_rows(writer, frame):
    rows = [{"id": str(n), "response": "B"} for n in range(3)]
    assert values(frame.format(WRITERS[writer](rows))) == rows


@pytest.mark.parametrize(
    "item", ["x" * 20_000, list(range(9000)), [True] * 9000], ids=["text", "numbers", "words"]
)
def test_long_rows_of_an_array_stay_whole(item):
    assert values(json.dumps([{"a": item}] * 3)) == [{"a": item}] * 3


def test_limits_hold_after_gunzip(monkeypatch):
    monkeypatch.setattr(files, "MAX_LOG_BYTES", 2**22)
    with pytest.raises(DataError, match="larger than the limit of 4 MiB"):
        read(gzip.compress(b"[1]\n[2]" + b" " * 2**23))
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 2**20)
    with pytest.raises(DataError, match="line 2: longer than the limit"):
        read(gzip.compress(b"[1]\n" + b" " * 2**22))


def test_a_form_that_is_given_decides_the_separator():
    both = "id,b\tnote\tresponse\n1,2\t3\tB"
    assert values(both, form="tsv") == [{"id,b": "1,2", "note": "3", "response": "B"}]
