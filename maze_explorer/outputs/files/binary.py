"""Parquet, NumPy and PyTorch files. No code in them is run."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import IO, Any

import numpy as np

from maze_explorer.datasets.text import MAX_FILE_BYTES, Source, open_binary, too_large
from maze_explorer.errors import DataError, MazeExplorerError, require_extra
from maze_explorer.outputs.files.memory import held_record
from maze_explorer.outputs.record import LABEL, Record, Records

_BATCH_ROWS = 256


@contextmanager
def _read_as(source: Source, kind: str) -> Iterator[None]:
    """Each library fails in ways of its own."""
    try:
        yield
    except MazeExplorerError:
        raise
    except Exception as error:
        if "pickle" in f"{error!r}".lower():
            problem = (
                "holds Python objects, and unpickling them could run code. Save a padded matrix, or JSONL"
            )
            raise DataError(str(source), problem) from None
        raise DataError(str(source), f"this is no {kind} file, or it is damaged or cut short") from None


@contextmanager
def opened_archive(source: Source, kind: str) -> Iterator[IO[bytes]]:
    """For a file that is read whole, and may be a zip."""
    with open_binary(source) as file:
        content = io.BytesIO(file.read(MAX_FILE_BYTES + 1))
    with _read_as(source, kind):
        members = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else ()
        if max(len(content.getbuffer()), sum(each.file_size for each in members)) > MAX_FILE_BYTES:
            raise too_large(source, MAX_FILE_BYTES)
        content.seek(0)
        yield content


def parquet_records(source: Source) -> Records:
    parquet = require_extra("pyarrow.parquet", "parquet", "Reading Parquet")

    def rows() -> Iterator[Record]:
        with open_binary(source) as file, _read_as(source, "Parquet"):
            table = parquet.ParquetFile(file)
            labels = _range_index(table.schema_arrow.pandas_metadata)
            values = (row for batch in table.iter_batches(_BATCH_ROWS) for row in batch.to_pylist())
            for line, row in enumerate(values, 1):
                yield held_record(line, {LABEL: next(labels), **row} if labels else row)

    with open_binary(source) as file, _read_as(source, "Parquet"):
        size = parquet.read_metadata(file).num_rows
    return Records.of(str(source), "parquet", rows(), size)


def _range_index(metadata: Any) -> Iterator[int] | None:
    """pandas stores the index of a slice as its start and step, not as a column."""
    index = next(iter((metadata or {}).get("index_columns", ())), None)
    if not isinstance(index, dict) or (index["start"], index["step"]) == (0, 1):
        return None
    return count(index["start"], index["step"])


def _arrays(source: Source) -> Any:
    with opened_archive(source, "NumPy") as file:
        loaded = np.load(file, allow_pickle=False)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        return arrays if len(arrays) > 1 else arrays.popitem()[1]


def _tensors(source: Source) -> Any:
    try:
        import torch
    except ImportError:
        raise DataError(
            str(source), "reading it needs torch. Install that, or save the outputs as .npy"
        ) from None
    with opened_archive(source, "PyTorch") as file:
        return torch.load(file, map_location="cpu", weights_only=True)


LOADERS = {"npy": _arrays, "npz": _arrays, "pt": _tensors}
