"""Writing a dataset so that its folder is never a silent mix of two.

New files go to a hidden folder inside the target, under a lock. Once all are on disk, a marker is set, the
files are swapped by renames, and the marker is removed. Only a kill between those renames leaves the marker,
and readers then refuse the folder. The next export clears whatever a killed one left.
"""

import errno
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from pathlib import Path

from maze_explorer.datasets.folder import CARD, INCOMPLETE_MARKER, MANIFESTS, inside, own_files
from maze_explorer.datasets.locks import locked
from maze_explorer.errors import DataError, OverwriteError
from maze_explorer.processes.signals import interrupts_deferred, terminations_raised

STAGING = ".maze-explorer-staging"
LOCK = ".maze-explorer-lock"


def staged_dataset(
    folder: Path, *, overwrite: bool, names: Collection[str] = ()
) -> AbstractContextManager[Path]:
    """Yield an empty folder whose files replace the dataset in `folder` when the block ends without error.

    `names` are files that will be written, so that a clash is refused before the work starts.
    """
    return _staged(folder, overwrite, [*MANIFESTS, CARD, *names], own_files)


def staged_files(folder: Path, *, overwrite: bool, names: Collection[str]) -> AbstractContextManager[Path]:
    """The same for files that belong together. All of `names` are replaced or removed, and nothing else."""
    return _staged(folder, overwrite, names, lambda _: names)


@contextmanager
def _staged(
    folder: Path, overwrite: bool, names: Collection[str], old_files: Callable[[Path], Collection[str]]
) -> Iterator[Path]:
    try:
        with terminations_raised(), _created(folder), _locked(folder):
            staging = folder / STAGING
            _remove(staging)
            _refuse_clash(folder, names, overwrite)
            try:
                staging.mkdir(mode=0o700)  # The files get their modes only as they move in.
                (staging / "new").mkdir()
                yield staging / "new"
                new = _synced_files(staging / "new")
                _refuse_clash(folder, new, overwrite)
                with interrupts_deferred():
                    _swap(folder, staging, old_files(folder), new)
            finally:
                with interrupts_deferred():
                    _remove(staging)
    except OSError as error:
        raise DataError(folder, f"cannot write here: {_cause(error)}") from error


def _cause(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full. Free some space or choose another folder"
    if error.errno in (errno.EEXIST, errno.ENOTDIR):
        return "a file is in the way of the folder. Choose another folder"
    return f"{(error.strerror or str(error)).lower()}. Choose another folder"


@contextmanager
def _created(folder: Path) -> Iterator[None]:
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for path in made:
            with suppress(OSError):
                path.rmdir()
        raise


def _locked(folder: Path) -> AbstractContextManager[None]:
    return locked(
        folder / LOCK, DataError(folder, "another export is writing here. Wait, or choose another folder")
    )


def _remove(staging: Path) -> None:
    if staging.is_symlink():
        staging.unlink()
    shutil.rmtree(staging, ignore_errors=True)


def _interrupted_files(folder: Path) -> list[str]:
    """The files of both datasets in a swap that was killed."""
    marker = folder / INCOMPLETE_MARKER
    return marker.read_text("utf-8", "replace").splitlines() if marker.is_file() else []


def _refuse_clash(folder: Path, names: Collection[str], overwrite: bool) -> None:
    for parent in {os.path.dirname(name) for name in names}:  # noqa: PTH120 - pathlib is slow on a million names
        inside(folder, parent)
    replaceable = set(_interrupted_files(folder))
    for name in names:
        path = folder / name
        if path.is_dir() and not path.is_symlink():
            raise DataError(folder, f"{name} is a folder, and the dataset needs that name for a file")
        if not overwrite and name not in replaceable and os.path.lexists(path):
            what = "a dataset" if name in MANIFESTS else name
            raise OverwriteError(folder, f"already holds {what}. Choose another folder")


def _synced_files(new: Path) -> list[str]:
    names = []
    for path in new.rglob("*"):
        if path.is_file():
            names.append(path.relative_to(new).as_posix())
            # Network disks report "full" only here. Pictures are spared: they are many, and have digests.
            if path.suffix != ".png":
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
    return sorted(names, key=lambda name: (name in MANIFESTS, name))


def _swap(folder: Path, staging: Path, old: Collection[str], new: list[str]) -> None:
    interrupted = _interrupted_files(folder)
    owned = {*old, *interrupted}
    leaving = {*owned, *new}
    (staging / "marker").write_text("\n".join(sorted(leaving)), "utf-8")
    moves = []
    # A README that the user wrote or edited is theirs. It steps aside before the marker claims its name.
    if CARD in new and CARD not in owned and os.path.lexists(folder / CARD):
        moves.append((folder / CARD, _spare_card_name(folder)))
        leaving.remove(CARD)
    moves.append((staging / "marker", folder / INCOMPLETE_MARKER))
    # Manifests leave first and arrive last, so a reader that knows nothing of the marker finds no dataset.
    for number, name in enumerate(sorted(leaving, key=lambda name: (name not in MANIFESTS, name))):
        path = inside(folder, os.path.dirname(name)) / os.path.basename(name)  # noqa: PTH119, PTH120
        if path.is_file() or path.is_symlink():
            moves.append((path, staging / f"old-{number}"))
    for name in new:
        if (folder / name).is_file():
            shutil.copymode(folder / name, staging / "new" / name)
    moves += [(staging / "new" / name, folder / name) for name in new]
    _move_all(moves, lasting=folder / INCOMPLETE_MARKER if interrupted else None)
    (folder / INCOMPLETE_MARKER).unlink()
    for parent in {(folder / name).parent for name in owned} - {folder}:
        with suppress(OSError):
            parent.rmdir()


def _move_all(moves: list[tuple[Path, Path]], lasting: Path | None) -> None:
    """Make every move, or undo those made, except the one to `lasting`."""
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except OSError:
        for source, target in reversed(done):
            if target != lasting:
                target.replace(source)
        raise


def _spare_card_name(folder: Path) -> Path:
    names = (folder / f"README.kept-{number}.md" for number in count(1))
    return next(path for path in names if not path.exists())
