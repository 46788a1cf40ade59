import gzip

import pytest

from maze_explorer.datasets.jsonl import JsonlFile, has_rows
from maze_explorer.errors import DataError

TEXT = '{"a": "é"}\n\n  \n[2]\n3'
ROWS = [(1, {"a": "é"}), (4, [2]), (5, 3)]
FORMS = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "mixed": TEXT.replace("]\n", "]\r").encode(),
    "utf-16": TEXT.encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows.jsonl"


@pytest.mark.parametrize("form", FORMS)
def test_rows_and_line_numbers_are_the_same_by_index_and_in_order(form, path):
    path.write_bytes(FORMS[form])
    file = JsonlFile(path)
    assert list(file) == [file[index] for index in range(len(file))] == ROWS


def test_a_bad_line_is_named_and_spoils_no_other(path):
    path.write_text("1\n\n{oops\n4\n")
    file = JsonlFile(path)
    with pytest.raises(DataError, match=r"rows\.jsonl, line 3: not valid JSON"):
        file[1]
    assert file[-1] == (4, 4)


def test_a_file_that_changes_is_refused(path):
    path.write_text("1\n")
    file = JsonlFile(path)
    assert file[0] == (1, 1)
    path.write_text("22\n")
    for read in (lambda: file[0], lambda: list(file)):
        with pytest.raises(DataError, match="has changed since it was opened"):
            read()


@pytest.mark.parametrize(("text", "expected"), [("", False), ("\ufeff\r\n \n", False), ("\n0", True)])
def test_blank_lines_are_not_rows(text, expected, path):
    path.write_text(text, "utf-8")
    assert has_rows(path) == expected
