"""Opening an address that holds a secret."""

import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path

from maze_explorer.processes.signals import terminations_raised


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """Every account can read a browser's command line, so it gets a private file that leads to `address`."""
    # A browser from a snap, as Ubuntu's is, sees neither /tmp nor hidden folders.
    snaps = Path("~/snap").expanduser()
    place = snaps.parent if snaps.is_dir() else None
    with terminations_raised(), tempfile.TemporaryDirectory(prefix="maze-explorer-", dir=place) as folder:
        file, link = Path(folder, "open.html"), escape(address)
        file.touch(0o600)
        file.write_text(
            f'<!doctype html><meta http-equiv="refresh" content="0;url={link}">'
            f'<title>Maze Explorer</title><a href="{link}">Open Maze Explorer</a>'
        )
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()
        yield
