"""Writing one file so that an earlier one stays whole until the new one is complete."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from maze_explorer.datasets.folder import is_dataset_file
from maze_explorer.errors import DataError, SettingsError


@dataclass(frozen=True)
class OutputFile:
    """A file that the user named under `setting`. A name that would cost them data is refused at once."""

    setting: str
    path: Path
    suffixes: Collection[str]
    inputs: Collection[Path] = ()

    def __post_init__(self) -> None:
        with writing(self.path):
            if _is_stream(self.path):
                return
            target = Path(os.path.realpath(self.path))
            is_input = target.exists() and any(
                each.exists() and target.samefile(each) for each in self.inputs
            )
            if is_input or is_dataset_file(target):
                what = "one of the inputs" if is_input else "part of a dataset"
                raise SettingsError(self.setting, f"{self.path} is {what}; use another name")
            for each in (self.path, target):
                if each.suffix.lower() not in self.suffixes:
                    endings = " or ".join(self.suffixes)
                    raise SettingsError(self.setting, f"use a name that ends in {endings}, not {each.name!r}")

    def replacing(self) -> AbstractContextManager[IO[bytes]]:
        with writing(self.path.parent):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        return replacing(self.path)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Any failure of the file system becomes a DataError that names `path`."""
    try:
        yield
    except OSError as error:
        raise DataError(path, f"cannot be written: {error.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """For a path of our own choosing. The new file has the earlier one's mode before it has any content."""
    with writing(path):
        if _is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        partial = target.with_name(f".maze-explorer-{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which cannot be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()
