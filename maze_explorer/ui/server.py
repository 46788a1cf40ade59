"""A server for the explorer, on loopback only."""

import errno
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import panel as pn
from panel.io.server import get_server

from maze_explorer import api
from maze_explorer.errors import SettingsError
from maze_explorer.runs.run import Run
from maze_explorer.ui.explorer import Explorer
from maze_explorer.ui.page import page
from maze_explorer.ui.state.access import Access
from maze_explorer.ui.state.loaded_run import LoadedRun
from maze_explorer.ui.state.reference import Reference
from maze_explorer.ui.tabs.shell import TITLE

ADDRESS = "127.0.0.1"
_USUAL_PORT = 5006


def start_server(
    dataset: "api.Dataset | None",
    name: str,
    runs: Sequence[tuple[Run, Path]],
    *,
    split: str | None,
    port: int | None,
    root: Path | None,
) -> Any:
    """Every page starts with the dataset and the runs. The caller starts the server's `io_loop`."""
    access = Access.for_request(root, None)
    opened = None if dataset is None else Reference(dataset, name, access.link_to(name))
    options = {"split": split} if split else {}

    def new_page() -> pn.viewable.Viewable:
        explorer = Explorer(root=access.root)
        if opened:
            explorer.workspace.show_dataset(opened)
        if runs:
            explorer.inspect.add(
                [LoadedRun(run, path, access.link_to(path), opened, options) for run, path in runs]
            )
            explorer.tab = "inspect"
        return page(explorer)

    port = _free(port)
    server = get_server(
        new_page,
        port=port,
        address=ADDRESS,
        title=TITLE,
        location=False,  # for the reason in apps/explorer.py
    )
    server.start()
    return server


def _free(port: int | None) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((ADDRESS, _USUAL_PORT if port is None else port))
        except OSError as error:
            if port is not None:
                cause = (
                    "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
                )
                raise SettingsError("port", f"{port} {cause}; choose another, or leave it out") from None
            probe.bind((ADDRESS, 0))
        return int(probe.getsockname()[1])
