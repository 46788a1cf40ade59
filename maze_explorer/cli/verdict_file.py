"""The file that `score --verdicts` writes."""

import os
from pathlib import Path

from tqdm import tqdm

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import CARD, MANIFESTS, own_files
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.runs.export import verdict_rows, write_csv, write_jsonl
from maze_explorer.runs.run import Run


def check_output(path: Path, inputs: list[Path], folder: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".parquet", ".gz"):
        raise SettingsError("verdicts", f"use a name that ends in .jsonl or .csv, not {path.suffix}")
    try:
        if not path.parent.is_dir():
            raise SettingsError("verdicts", f"there is no folder {path.parent}")
        reserved = [*MANIFESTS, CARD, *(f"{split}.jsonl{end}" for split in SPLITS for end in ("", ".gz"))]
        taken = [*inputs, *(folder / name for name in (*reserved, *own_files(folder)))]
        in_the_way = path.parent.samefile(folder) and path.name in reserved
        if in_the_way or (path.exists() and any(other.exists() and path.samefile(other) for other in taken)):
            raise SettingsError(
                "verdicts", f"{path} is the predictions or part of the dataset; use another name"
            )
        if path.is_file() and not _is_replaceable(path):
            raise SettingsError("verdicts", f"{path} exists and holds no verdicts; use another name")
    except OSError as error:
        raise DataError(path, f"cannot be written: {error.strerror}") from None


def _is_replaceable(path: Path) -> bool:
    """Empty, or earlier verdicts. Anything else may be another run's outputs."""
    with path.open("rb") as file:
        first = file.readline(2**16)
    return not first or all(column in first for column in (b"line", b"success", b"kind"))


def write_verdicts(run: Run, path: Path) -> None:
    """An existing file stays whole until the new one is complete."""
    try:
        if path.exists() and not path.is_file():
            return _write(run, path, path.suffix)  # A pipe or a device cannot be replaced.
        target = path.resolve()
        partial = target.with_name(f".verdicts-{os.getpid()}.partial")
        try:
            _write(run, partial, path.suffix)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(path, f"cannot be written: {error.strerror}") from None


def _write(run: Run, path: Path, suffix: str) -> None:
    with tqdm(verdict_rows(run), "Writing verdicts", len(run), unit=" rows", delay=1, mininterval=1) as rows:
        if suffix.lower() == ".csv":
            with path.open("w", encoding="utf-8", newline="") as text:
                write_csv(rows, text)
        else:
            with path.open("wb") as file:
                write_jsonl(rows, file)
