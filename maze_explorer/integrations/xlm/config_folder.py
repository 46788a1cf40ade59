"""Writing configs into a user's folder. A comment with a digest tells an edited file from one of ours."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from maze_explorer.datasets.whole_file import OutputFile
from maze_explorer.errors import DataError, OverwriteError
from maze_explorer.integrations.xlm.experiments import GLOBAL


def write_configs(texts: Mapping[str, str], folder: Path, *, overwrite: bool = False) -> None:
    """If any file holds the user's own work, nothing is written without `overwrite`."""
    try:
        edited = [name for name in texts if _is_edited(folder / name)]
        if edited and not overwrite:
            names = ", ".join(edited[:3]) + (f" and {len(edited) - 3} more" if len(edited) > 3 else "")
            problem = f"nothing was written, to keep your edits in {names}. Choose another folder"
            raise OverwriteError(folder, problem)
        for name, text in texts.items():
            with OutputFile("folder", folder / name, [".yaml"]).replacing() as file:
                file.write(_stamped(text).encode())
    except OSError as error:
        raise DataError(error.filename or folder, f"cannot be written: {error.strerror}") from error


def _stamped(text: str) -> str:
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    head, rest = _split(text)
    stamp = f"# From `maze-explorer xlm-configs`, which keeps this file if you edit it. Digest {digest}\n"
    return f"{head}{stamp}{rest}"


def _split(text: str) -> tuple[str, str]:
    """Hydra sees a file's package only above every other comment."""
    return (GLOBAL if text.startswith(GLOBAL) else ""), text.removeprefix(GLOBAL)


def _is_edited(path: Path) -> bool:
    if not path.exists():
        return False
    text = path.read_text("utf-8-sig", "replace")
    head, rest = _split(text)
    return text != _stamped(head + rest.partition("\n")[2])
