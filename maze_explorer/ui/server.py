"""A server for the explorer, on loopback only."""

import errno
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import panel as pn
from panel.io.server import get_server

from maze_explorer import api
from maze_explorer.asking.settings import ChatSettings
from maze_explorer.errors import SettingsError
from maze_explorer.evaluate.logs import score_log
from maze_explorer.evaluate.many_runs import search
from maze_explorer.evaluate.one_run import score_outputs
from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import Progress, no_progress, stage
from maze_explorer.ui import owner_token
from maze_explorer.ui.explorer import Explorer
from maze_explorer.ui.inspect.runs.awaited import Awaited
from maze_explorer.ui.inspect.runs.loaded_run import LoadedRun, named_options
from maze_explorer.ui.inspect.runs.log_folder import LogFolder
from maze_explorer.ui.page import page
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.shell import TITLE
from maze_explorer.validation import is_folder

ADDRESS = "127.0.0.1"
_USUAL_PORT = 5006


def start_server(
    dataset: "api.Dataset | None",
    name: str,
    paths: Sequence[Path],
    *,
    split: str | None,
    port: int | None,
    root: Path | None,
    model: ChatSettings | None = None,
    maze: Maze | None = None,
    progress: Progress = no_progress,
) -> Any:
    """An unlocked page starts with the dataset and the runs in `paths`. The caller starts its `io_loop`."""
    access = Access.under(root)
    opened = None if dataset is None else Reference(dataset, name, access.link_to(name))
    given = Reading(split=split)
    folders = (Awaited(path, access.link_to(path), named_options(given.options)) for path in paths)
    awaited = {each.path: each for each in folders if each.is_empty}
    paths = [path for path in paths if path not in awaited]
    runs = _first_runs(paths, opened, given, access, progress) if opened else []

    def new_page() -> pn.viewable.Viewable:
        explorer = Explorer(root=access.root)
        explorer.workspace.model = model
        explorer.planning.own_maze = maze
        if opened:
            explorer.workspace.show_dataset(opened)
        if runs:
            explorer.inspect.add(runs)
        if runs or awaited:
            explorer.inspect.awaited = list(awaited.values())
            explorer.tab = "inspect"
        return page(explorer)

    owner_token.keep_out_of_logs()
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


def _first_runs(
    paths: Sequence[Path], opened: Reference, options: Reading, access: Access, progress: Progress
) -> list[LoadedRun]:
    """Of a folder, only one log. The page shows it while the others are scored."""
    files = [path for path in paths if not is_folder(path)]
    found = search(files, None, opened.source, options).logs if len(files) > 1 else ()
    logs, runs = {path: log for log in found for path in log.shards}, []
    for number, path in enumerate(paths):
        link, own = (
            access.link_to(path),
            stage(progress, 100 * number // len(paths), 100 * (number + 1) // len(paths)),
        )
        if is_folder(path):
            runs.append(LoadedRun.of_log(*LogFolder(path, opened, options).first(None, own), link))
            continue
        if path in logs and logs[path].path != path:
            continue
        if path in logs:
            run = score_log(logs[path], opened.source, options, {}, own)
        else:
            run = score_outputs(path, opened.source, options, None, own)
        runs.append(LoadedRun(run, path, link, opened, named_options(run.options)))
    return runs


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
