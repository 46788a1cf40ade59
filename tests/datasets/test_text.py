import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.datasets import text
from maze_explorer.datasets.text import Upload, count_lines, iter_lines, read_json
from maze_explorer.errors import DataError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@given(
    lines=st.lists(st.text("ab é迷🙂", max_size=9), max_size=9),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(ENCODINGS),
    zipped=st.booleans(),
    chunk=st.integers(4, 12),
)
def test_lines_do_not_depend_on_how_the_file_was_saved(lines, end, encoding, zipped, chunk):
    lines = ["first", *lines, "last"]
    content = end.join(lines).encode(encoding)
    source = Upload("x", gzip.compress(content) if zipped else content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_CHUNK", chunk)
        assert list(iter_lines(source)) == [
            (n, x.strip().encode()) for n, x in enumerate(lines, 1) if x.strip()
        ]
        assert count_lines(source) == len(lines)


@pytest.mark.parametrize("rest", [b"", b"\n", b"\nmore"])
def test_a_line_beyond_the_limit_is_refused_with_its_number(rest):
    with pytest.raises(DataError, match=r"line 2: longer than the limit of 16 MiB"):
        list(iter_lines(Upload("x", b"short\n" + b"1" * (text.MAX_LINE_BYTES + 1) + rest)))


def test_limits_hold_after_gunzip(monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 2**22)
    with pytest.raises(DataError, match="larger than the limit of 4 MiB"):
        count_lines(Upload("x", gzip.compress(b" " * 2**23)))
    monkeypatch.setattr(text, "MAX_LINES", 1000)
    with pytest.raises(DataError, match="limit of 1,000 lines"):
        count_lines(Upload("x", gzip.compress(b"\n" * 2000)))


def test_what_cannot_be_read_is_named(tmp_path):
    cut = Upload("x.gz", gzip.compress(b"1 2 3\n" * 999)[:-9])
    for source, message in [
        (tmp_path / "none", "no such file"),
        (tmp_path, "not a file"),
        (cut, "cut short"),
    ]:
        with pytest.raises(DataError, match=message):
            list(iter_lines(source))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_json_document_reads_in_any_encoding(encoding):
    assert read_json(Upload("x", '{"a": "é"}'.encode(encoding))) == {"a": "é"}


def test_broken_json_gives_its_line():
    with pytest.raises(DataError, match="line 2: not valid JSON"):
        read_json(Upload("x", b'{"a":\n oops}'))
