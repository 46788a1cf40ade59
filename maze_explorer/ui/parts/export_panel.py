"""Exporting a dataset in the background, for either task."""

import asyncio
import io
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import panel_material_ui as pmui

from maze_explorer import api
from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.storage import SPLITS, hub
from maze_explorer.storage.layout import own_files
from maze_explorer.ui.fields import setting_names
from maze_explorer.ui.parts import blocks, controls
from maze_explorer.ui.parts.background import Cancelled, Job, explain
from maze_explorer.ui.parts.components import Markup, tag
from maze_explorer.ui.uploads import zipped
from maze_explorer.ui.workspace import Workspace
from maze_explorer.workers import Progress

# A download passes through memory several times, so larger datasets stay on disk. Rows zip to about a tenth.
_LARGEST_DOWNLOAD = {"planning": 400 * 10**6, "exits": 80 * 10**6}
_MOST_REMOTE_ROWS = {"planning": 200_000, "exits": 2_000}
_COMMANDS = {"planning": "generate", "exits": "exits"}


def command_for(settings: api.Settings, folder: str, *extra: str) -> str:
    """The command line that writes the same dataset."""
    words = ["maze-explorer", _COMMANDS[api.task_of(settings)]]
    for field in fields(settings):
        value = getattr(settings, field.name)
        if value != field.default or field.name in ("family", "tier", "seed"):
            words += [f"--{field.name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join([*words, "--output-dir", folder, *extra])


@dataclass(frozen=True)
class _Exported:
    folder: Path
    name: str
    rows: int
    size: int
    seconds: float
    command: str
    address: str | None


class ExportPanel:
    def __init__(self, workspace: Workspace, state: Any, task: str) -> None:
        self._workspace, self._state, self._task = workspace, state, task
        self._exported: _Exported | None = None
        self._suggested = ""
        self._sizes = [controls.field(state, f"num_{split}", split.capitalize()) for split in SPLITS]
        self._folder = controls.text_input("Folder")
        self._overwrite = pmui.Checkbox(label="Overwrite a dataset in that folder", size="small", margin=0)
        self._repo = controls.text_input("Hub repository", placeholder="namespace/name")
        self._private = pmui.Checkbox(label="Private", size="small", margin=0)
        self._button = controls.button("Export JSONL", self._start, variant="contained", **controls.WIDE)
        self._status = Markup(actions={"cancel": lambda: self._job.cancel()})
        self._download = controls.download(
            "Download", "", self._zip, variant="outlined", visible=False, **controls.WIDE
        )
        self._command = Markup()
        self._job = Job(
            lambda done, total: self._status.show_nodes(blocks.progress("Exporting", done, total))
        )
        on_disk = [
            self._folder,
            self._overwrite,
            controls.Fold("Upload to the Hugging Face Hub", lambda: [self._repo, self._private]).layout,
        ]
        self._about = Markup()
        self.layout = controls.stack(
            self._about,
            controls.line(*self._sizes, margin=(0, 0, 6, 0)),
            *(on_disk if workspace.access.local else []),
            self._button,
            self._status,
            self._download,
            self._command,
            gap=8,
        )
        controls.follow(state, ["dataset", *setting_names(state._settings_type)], self._follow_settings)

    def _follow_settings(self) -> None:
        prefix = "exits-" if self._task == "exits" else ""
        suggested = f"maze_data/{prefix}{self._state.family}-{self._state.tier}"
        if self._folder.value_input == self._suggested:
            controls.set_text(self._folder, suggested)
        self._suggested = suggested
        browsing = self._state.dataset is not None
        self._button.disabled = browsing or self._job.running
        self._about.show_nodes(
            blocks.banner("An export follows the settings. Close the opened dataset first.")
            if browsing
            else None,
            blocks.heading("Rows in each split"),
        )

    def _start(self) -> None:
        self._download.visible = False
        self._command.show_nodes()
        try:
            work = self._prepare()
        except MazeExplorerError as error:
            self._failed(error)
            return
        self._button.disabled = True
        self._job.start(work, self._done, self._failed)

    def _prepare(self) -> Callable[[Progress], _Exported]:
        for split, size in zip(SPLITS, self._sizes, strict=True):
            if size.error_state:
                raise SettingsError(f"num_{split}", size.helper_text)
        settings, access = self._state.settings, self._workspace.access
        rows = sum(settings.split_sizes.values())
        if access.local:
            folder = access.path(controls.typed(self._folder))
            name, overwrite, repo = (
                access.relative(folder),
                self._overwrite.value,
                controls.typed(self._repo),
            )
        elif rows > (most := _MOST_REMOTE_ROWS[self._task]):
            raise SettingsError("num_train", f"a download holds at most {most:,} rows in all; use fewer")
        else:
            folder, name, overwrite, repo = (
                self._workspace.scratch_folder("export"),
                self._suggested,
                True,
                "",
            )
        private = bool(repo) and self._private.value
        flags = (
            ["--overwrite"] * (overwrite and access.local)
            + ["--push", repo] * bool(repo)
            + ["--private"] * private
        )

        def work(progress: Progress) -> _Exported:
            if repo:
                hub.check_login(repo, private=private)
            started = time.monotonic()
            api.write_dataset(settings, folder, overwrite=overwrite, progress=progress, isolate=True)
            seconds = time.monotonic() - started
            size = sum((folder / file).stat().st_size for file in own_files(folder))
            address = hub.push(folder, repo, private=private) if repo else None
            return _Exported(folder, name, rows, size, seconds, command_for(settings, name, *flags), address)

        return work

    def _done(self, exported: _Exported) -> None:
        self._exported = exported
        self._follow_settings()
        size = f"{exported.size / 1e6:,.1f} MB"
        place = f" to {exported.folder}" if self._workspace.access.local else ""
        small = exported.size <= _LARGEST_DOWNLOAD[self._task] or not self._workspace.access.local
        self._status.show_nodes(
            blocks.banner(
                f"Exported {exported.rows:,} rows ({size}) in {exported.seconds:.1f} s{place}", "done"
            ),
            blocks.banner(f"Uploaded to {exported.address}", "done") if exported.address else None,
            None if small else tag("p.muted.small", "It is too large to download through the page."),
        )
        filename = f"{Path(exported.name).name or 'dataset'}.zip"
        self._download.param.update(filename=filename, label="Download as a zip", visible=small)
        self._command.show_nodes(blocks.heading("That export as a command"), blocks.code(exported.command))

    def _failed(self, error: BaseException) -> None:
        self._follow_settings()
        if isinstance(error, Cancelled):
            self._status.show_nodes(blocks.banner("Cancelled. Nothing was changed.", "info"))
        else:
            self._status.show_nodes(
                blocks.banner(explain(error).replace("use overwrite", "tick Overwrite"), "error")
            )

    async def _zip(self) -> io.BytesIO:
        assert self._exported is not None
        return await asyncio.to_thread(
            zipped, self._exported.folder, Path(self._download.filename or "").stem
        )
