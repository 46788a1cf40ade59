"""Reading text as people save it: gzipped or not, UTF-8 or UTF-16, with any line ends."""

import codecs
import gzip
import io
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import orjson

from maze_explorer.errors import DataError

MAX_FILE_BYTES = 2**30
"""For a file that is read whole, before and after gunzip. Dataset splits are streamed and have no limit."""
MAX_LINE_BYTES = 2**24
MAX_LINES = 50_000_000
MAX_JSON_BYTES = 2**26

_CHUNK = 2**20


@dataclass(frozen=True)
class Upload:
    """A file that is held in memory."""

    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name


Source = Path | Upload


@contextmanager
def open_binary(source: Source) -> Iterator[IO[bytes]]:
    """The source's bytes, gunzipped if need be. Any failure to read becomes a DataError."""
    try:
        if isinstance(source, Path) and source.exists() and not source.is_file():
            raise DataError(source, "this is not a file")
        with io.BytesIO(source.content) if isinstance(source, Upload) else source.open("rb") as file:
            zipped = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            yield io.BufferedReader(gzip.GzipFile(fileobj=file)) if zipped else file
    except FileNotFoundError:
        raise DataError(str(source), "no such file") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(str(source), "the gzip data is damaged or cut short") from None
    except OSError as error:
        raise DataError(str(source), f"cannot be read: {error.strerror or error}") from error


def encoding_of(head: bytes) -> str:
    """The encoding of a text that starts with `head`. Without a BOM, zero bytes give UTF-16 away."""
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if len(head) >= 4 and not any(head[1:4:2]) and all(head[0:4:2]):
        return "utf-16-le"
    if len(head) >= 4 and not any(head[0:4:2]) and all(head[1:4:2]):
        return "utf-16-be"
    return "utf-8"


def utf8_chunks(source: Source, limit: int | None = None) -> Generator[bytes, None, None]:
    """The text as UTF-8, in pieces. Invalid UTF-8 passes through, so that it spoils only its own line."""
    with open_binary(source) as file:
        if limit and isinstance(source, Path) and source.stat().st_size > limit:
            raise _too_large(source, limit)
        chunk = file.read(_CHUNK)
        encoding = encoding_of(chunk)
        decoder = None if encoding == "utf-8" else codecs.getincrementaldecoder(encoding)("replace")
        total = 0
        chunk = chunk.removeprefix(codecs.BOM_UTF8)
        while chunk:
            total += len(chunk)
            if limit and total > limit:
                raise _too_large(source, limit)
            yield decoder.decode(chunk).encode() if decoder else chunk
            chunk = file.read(_CHUNK)


def count_lines(source: Source) -> int:
    """Refuses a file beyond the limits before any of it is parsed, so a gzip bomb costs little."""
    feeds = returns = 0
    last = b"\n"
    for chunk in utf8_chunks(source, MAX_FILE_BYTES):
        feeds += chunk.count(b"\n")
        returns += 0 if feeds else chunk.count(b"\r")
        last = chunk[-1:] or last
        if max(feeds, returns) > MAX_LINES:
            raise DataError(
                str(source), f"has more than the limit of {MAX_LINES:,} lines. Split it into parts"
            )
    return (feeds or returns) + (last not in b"\r\n")


def all_lines(source: Source, limit: int | None = None) -> Iterator[bytes]:
    """Every line as UTF-8, with its line end."""
    number, rest = 0, b""
    for chunk in utf8_chunks(source, limit):
        lines = (rest + chunk).splitlines(keepends=True)
        # Only the first line can have begun in an earlier chunk, so only it can be too long.
        if lines and len(lines[0]) > MAX_LINE_BYTES:
            problem = f"longer than the limit of {MAX_LINE_BYTES >> 20} MiB for one line"
            raise DataError(str(source), problem, number + 1)
        # A last piece without LF waits for more: it may be half a line, or end in the CR of a CRLF.
        rest = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        number += len(lines)
        yield from lines
    if rest:
        yield rest


def iter_lines(source: Source, limit: int | None = None) -> Iterator[tuple[int, bytes]]:
    """(line number, stripped UTF-8 line) for each line that is not blank."""
    for number, line in enumerate(all_lines(source, limit), 1):
        if text := clean_line(line):
            yield number, text


def decode(text: bytes) -> str:
    """What is not UTF-8 is nearly always from Excel or Notepad, in Windows-1252."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def clean_line(line: bytes) -> bytes:
    # A BOM can start any line of files that were joined with `cat`, and DOS tools end a file with Ctrl-Z.
    return line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\f\v\x1a")


def read_json(source: Source) -> Any:
    text = b"".join(utf8_chunks(source, MAX_JSON_BYTES))
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise DataError(str(source), f"not valid JSON ({error.msg})", error.lineno) from None


def _too_large(source: Source, limit: int) -> DataError:
    return DataError(str(source), f"larger than the limit of {limit >> 20:,} MiB. Split it into parts")
