"""Datasets that travel through the browser, as a zip or as loose files."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import HRM_INDEX, MANIFESTS, TRACE_INDEX, own_files
from maze_explorer.errors import DataError, MazeExplorerError
from maze_explorer.processes.workers import Progress

MAX_UNPACKED_BYTES = 2**31
MAX_UNPACKED_FILES = 200_000
_LOOSE = (".json", ".jsonl", ".zanj", ".txt", ".csv")


def unpack_dataset(files: Sequence[tuple[str, bytes]], folder: Path) -> Path:
    """Write the files to the empty `folder`, and return the path that opens them."""
    if not any(content for _, content in files):
        raise MazeExplorerError(f"{files[0][0]} is empty.")
    for name, content in files:
        try:
            if content.startswith(b"PK") and not name.lower().endswith(".zanj"):
                _unzip(name, content, folder)
            else:
                (folder / PureWindowsPath(name).name).write_bytes(content)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise DataError(name, "the zip is damaged or locked with a password") from None
        except (OSError, ValueError) as error:
            raise error if isinstance(error, DataError) else DataError(name, "cannot be stored") from None
    found = [path.parent for name in (*MANIFESTS, TRACE_INDEX, HRM_INDEX) for path in folder.rglob(name)]
    if len(set(found)) > 1:
        raise DataError(files[0][0], "holds several datasets. Upload one at a time")
    loose = [path for path in folder.rglob("[!.]*") if path.suffix.lower() in _LOOSE]
    if (
        not found
        and len(loose) > 1
        and all(path.stem in SPLITS and path.suffix != ".jsonl" for path in loose)
    ):
        return loose[0].parent
    if not found and len(loose) != 1:
        raise DataError(files[0][0], f"the upload holds no {' or '.join(MANIFESTS)}")
    return found[0] if found else loose[0]


def _unzip(name: str, content: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        if len(members) > MAX_UNPACKED_FILES or sum(m.file_size for m in members) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES >> 30} GiB or {MAX_UNPACKED_FILES:,} files"
            raise DataError(name, f"unpacks to more than {limit}. Open it by its path instead")
        archive.extractall(folder)


def zipped(folder: Path, name: str, progress: Progress) -> bytes:
    """The dataset's own files, in a folder called `name`."""
    buffer, files = io.BytesIO(), own_files(folder)
    if not files:
        raise DataError(folder, "no longer holds a dataset. Export it again")
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for done, file in enumerate(files):
            progress(done, len(files))
            archive.write(folder / file, f"{name}/{file}")
    return buffer.getvalue()
