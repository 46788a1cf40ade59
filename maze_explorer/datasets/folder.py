"""Which files in a folder are a dataset's own, and which paths a dataset may name."""

import difflib
import glob
import hashlib
import re
from itertools import product
from pathlib import Path
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.layout import LAYOUTS, PLANNING_MANIFEST
from maze_explorer.datasets.text import read_json
from maze_explorer.errors import DataError

MANIFESTS = tuple(layout.manifest for layout in LAYOUTS)
CARD = "README.md"
TRACE_INDEX = "train_instances.jsonl"
HRM_INDEX = "identifiers.json"
INCOMPLETE_MARKER = ".maze-explorer-incomplete"
PENDING_DOWNLOADS = ".maze-explorer-download/.sources.json"
"""It is there while a Hub dataset's folder lacks some of its files."""

PICTURE_NAME = re.compile(rb'"file_name":\s*"([\w-]+\.png)"')


def sha256_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise DataError(path, f"cannot be read: {error.strerror or error}") from error


def recorded_digests(manifest: Any) -> dict[str, str]:
    """A manifest's `sha256` table: each file's digest by its path relative to the folder."""
    digests = manifest.get("sha256") if isinstance(manifest, dict) else None
    return digests if isinstance(digests, dict) else {}


def inside(folder: Path, name: str) -> Path:
    """The path that a dataset calls `name`. One that leaves the folder, also by a link, is refused."""
    try:
        path = (folder / name).resolve()
    except (OSError, RuntimeError, ValueError):
        raise DataError(folder, f"{name!r} is not a usable path") from None
    if not path.is_relative_to(folder.resolve()):
        raise DataError(folder, f"{name!r} points outside the dataset's folder")
    return path


def refuse_incomplete(folder: Path) -> None:
    if (folder / INCOMPLETE_MARKER).exists():
        raise DataError(
            folder, "the dataset is incomplete: an export was killed while moving it in. Export it again"
        )


def refuse_partial_download(folder: Path) -> None:
    if (folder / PENDING_DOWNLOADS).exists():
        raise DataError(
            folder, "holds only the parts of a Hub dataset that were used so far. Give its Hub id"
        )


def refuse_near_miss(path: Path) -> None:
    """A split's file, or a folder of datasets, where one dataset is wanted."""
    if path.name.partition(".")[0] in SPLITS and (path.parent / PLANNING_MANIFEST).is_file():
        raise DataError(path, f"is only one split. Give the dataset's folder, {path.parent}")
    if path.name.startswith("all__"):
        raise DataError(path, f"is only a part of one split. Give the dataset's folder, {path.parent.parent}")
    if path.is_dir() and (inner := datasets_in(path)) and inner != [path]:
        raise DataError(path, f"is not a dataset itself. Give one in it: {', '.join(map(str, inner[:9]))}")


def own_files(folder: Path) -> list[str]:
    """The files of the dataset in `folder`, as relative paths. A user's other files are left out."""
    names = []
    for layout in LAYOUTS:
        if (folder / layout.manifest).is_file():
            names += layout.files
            for split in SPLITS if layout.has_pictures else ():
                names += _pictures(folder / layout.rows(split), split)
    # The card and a preview are the dataset's own only while they are as the export wrote them.
    for name, digest in _digests_in(folder).items():
        path = folder / name
        if path.name == name and name not in names and path.is_file() and sha256_of(path) == digest:
            names.append(name)
    return [name for name in names if (folder / name).is_file()]


def is_dataset_file(path: Path) -> bool:
    """Whether a dataset that it lies in has this file, or would take it for its own."""
    if path.name in (*MANIFESTS, TRACE_INDEX, HRM_INDEX):
        return True
    if path.name.startswith(("all__", "dataset.json")) and (path.parent.parent / HRM_INDEX).is_file():
        return True
    for layout, folder in product(LAYOUTS, path.parents[:2]):
        if (folder / layout.manifest).is_file():
            name = path.relative_to(folder).as_posix()
            if name.removesuffix(".gz") in layout.files or (
                path.suffix == ".png" and name in own_files(folder)
            ):
                return True
    return False


def datasets_in(folder: Path) -> list[Path]:
    """The folder itself if it is one, or else those directly in it."""
    if any((folder / name).exists() for name in (*MANIFESTS, HRM_INDEX, INCOMPLETE_MARKER)):
        return [folder]
    return sorted(found.parent for name in (*MANIFESTS, HRM_INDEX) for found in folder.glob(f"[!.]*/{name}"))


def _pictures(metadata: Path, split: str) -> list[str]:
    if not metadata.is_file():
        return []
    with metadata.open("rb") as lines:
        return [f"{split}/{found[1].decode()}" for line in lines if (found := PICTURE_NAME.search(line))]


def _digests_in(folder: Path) -> dict[str, str]:
    digests: dict[str, str] = {}
    for name in MANIFESTS:
        try:
            digests |= recorded_digests(read_json(folder / name))
        except DataError:
            continue
    return digests


def no_such_path(path: Path) -> str:
    siblings = glob.glob("*", root_dir=path.parent)  # noqa: PTH207 - quiet on folders that cannot be listed
    close = difflib.get_close_matches(path.name, siblings, n=1, cutoff=0.8)
    return "no such folder or file" + (f" (did you mean {path.parent / close[0]}?)" if close else "")
