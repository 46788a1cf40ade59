"""Exporting a dataset in the background, for either task."""

import shlex
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from maze_explorer import api
from maze_explorer.datasets import SPLITS, hub
from maze_explorer.datasets.folder import own_files
from maze_explorer.datasets.layout import PLANNING_MANIFEST
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.errors import MazeExplorerError, OverwriteError, SettingsError
from maze_explorer.exits.dataset import manifest as exits_manifest
from maze_explorer.planning.dataset import manifest as planning_manifest
from maze_explorer.plurals import counted
from maze_explorer.processes.workers import Progress
from maze_explorer.tasks import task_of
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import Cancelled, Job, explain
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.framework.parameters import changed_settings, to_text
from maze_explorer.ui.shared.archives import zipped
from maze_explorer.ui.shared.state import TaskState
from maze_explorer.ui.shared.views.session import Session

# A download passes through memory several times, so larger datasets stay on disk. Rows zip to about a tenth.
_LARGEST_DOWNLOAD = {"planning": 400 * 10**6, "exits": 80 * 10**6}
_MOST_VISITOR_ROWS = {"planning": 200_000, "exits": 2_000}
_MANIFESTS: dict[str, Callable[[Any, Mapping[str, str]], Mapping[str, Any]]] = {
    "planning": planning_manifest.build_manifest,
    "exits": exits_manifest.build_manifest,
}


def command_for(settings: api.Settings, folder: str, *extra: str) -> str:
    """The command line that writes the same dataset."""
    words = ["maze-explorer", task_of(settings).command]
    values = {name: getattr(settings, name) for name in ("family", "tier", "seed")} | dict(
        changed_settings(settings)
    )
    if values.pop("own_maze", None):
        del values["family"]
        values = {"maze": f"{folder}/{PLANNING_MANIFEST}", **values}
    for name, value in values.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [to_text(value)])]
    return shlex.join([*words, "--output-dir", folder, *extra])


@dataclass(frozen=True)
class _Exported:
    settings: api.Settings
    folder: Path
    name: str
    rows: int
    size: int
    seconds: float
    command: str
    uploaded: hub.Uploaded | None


class FolderWriter:
    """Writes a dataset in the background. Its folder follows the settings until the user names another."""

    def __init__(self, session: Session, form: Form, name: str) -> None:
        """Its actions are `name`, and those that start with it."""
        self._session, self._access, self._form, self._name = session, session.workspace.access, form, name
        self._folder: str | None = None
        self._overwrite = False
        self._written: Any = None
        self._message: Node = None
        self._job = Job(session.scheduler)
        self.actions: dict[str, Callable[..., object]] = {
            name: self._start,
            f"{name}_cancel": self._job.cancel,
            f"{name}_folder": lambda text: setattr(
                self, "_folder", None if text == self._suggested() else text
            ),
            f"{name}_overwrite": lambda text: setattr(self, "_overwrite", text == "true"),
        }

    def _suggested(self) -> str:
        raise NotImplementedError

    def _prepare(self) -> Callable[[Progress], Any]:
        """The work for a thread, with the values as they are now."""
        raise NotImplementedError

    def _done(self, written: Any) -> None:
        raise NotImplementedError

    def _destination(self) -> str:
        return self._suggested() if self._folder is None else self._folder

    def _place(self, *more: Node) -> Node:
        return controls.stack(
            controls.text_field("Folder", self._destination(), [f"{self._name}_folder"]),
            controls.checkbox(
                "Overwrite a dataset in that folder", self._overwrite, [f"{self._name}_overwrite"]
            ),
            *more,
        )

    def _status(self, doing: str) -> Node:
        cancel = [f"{self._name}_cancel"]
        if not self._job.running:
            return self._message
        return tag("div.exporting", blocks.progress(doing, *self._job.progress, cancel=cancel))

    def _start(self) -> None:
        if self._job.running:
            return
        self._written = self._message = None
        try:
            self._form.check()
            self._job.start(self._prepare(), self._done, self._failed)
        except MazeExplorerError as error:
            self._failed(error)

    def _failed(self, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self._message = blocks.banner("Cancelled. Nothing was changed.", "info")
        elif isinstance(error, hub.PublicError):
            self._message = blocks.banner(error.sentence("tick Public"), "error")
        else:
            text = error.sentence("tick Overwrite") if isinstance(error, OverwriteError) else explain(error)
            self._message = blocks.banner(text, "error")


class ExportPanel(FolderWriter):
    def __init__(self, session: Session, state: TaskState, form: Form) -> None:
        super().__init__(session, form, "export")
        self._state, self._doing = state, ""
        self._repo, self._public, self._overwrite_repo = "", False, False
        self.actions |= {
            "repo": partial(setattr, self, "_repo"),
            "public": lambda text: setattr(self, "_public", text == "true"),
            "overwrite_repo": lambda text: setattr(self, "_overwrite_repo", text == "true"),
            "download_export": self._download,
        }

    def nodes(self) -> list[Node]:
        browsing = self._state.dataset is not None
        sizes = (self._form.field(f"num_{split}", split.capitalize()) for split in SPLITS)
        wait = self._job.long_wait
        limit = f"It downloads as a zip, of up to {_MOST_VISITOR_ROWS[self._state.TASK]:,} rows in all."
        to_hub = self._form.fold("Upload to the Hugging Face Hub", self._hub_fields)
        return [
            blocks.banner("An export follows the settings. Close the opened dataset first.")
            if browsing
            else None,
            blocks.heading("Rows in each split"),
            controls.line(*sizes),
            self._place(to_hub) if self._access.local else tag("p.muted.small", limit),
            controls.button("Export JSONL", ["export"], "filled", disabled=browsing or self._job.running),
            self._status(self._doing),
            blocks.banner(f"This will take {wait} more.") if self._job.running and wait else None,
            self._result(self._written) if self._written else None,
        ]

    def _hub_fields(self) -> list[Node]:
        return [
            controls.text_field("Hub repository", self._repo, ["repo"], placeholder="namespace/name"),
            controls.checkbox("Public", self._public, ["public"]),
            controls.checkbox(
                "Overwrite the data in that repository", self._overwrite_repo, ["overwrite_repo"]
            ),
        ]

    def _result(self, exported: _Exported) -> Node:
        place = f" to {exported.folder}" if self._access.local else ""
        amount = f"{counted(exported.rows, 'row')} ({blocks.file_size(exported.size)})"
        small = exported.size <= _LARGEST_DOWNLOAD[self._state.TASK] or not self._access.local
        return controls.stack(
            blocks.banner(f"Exported {amount} in {exported.seconds:.1f} s{place}", "done"),
            tag("p.muted.small", "The settings have changed since this export.")
            if any(
                getattr(exported.settings, name) != value for name, value in self._state.place.values.items()
            )
            else None,
            blocks.banner(str(exported.uploaded), "done") if exported.uploaded else None,
            controls.button("Download as a zip", ["download_export"], disabled=self._job.running)
            if small
            else tag("p.muted.small", "It is too large to download through the page."),
            tag("div", blocks.heading("That export as a command"), blocks.command(exported.command)),
        )

    def _suggested(self) -> str:
        prefix = "exits-" if self._state.TASK == "exits" else ""
        return f"maze_data/{prefix}{self._state.maze_kind}-{self._state.stored('tier')}"

    def _prepare(self) -> Callable[[Progress], _Exported]:
        if self._state.dataset is not None:
            raise MazeExplorerError("Nothing was exported, since a dataset was open.")
        settings, access, task = self._state.settings, self._access, self._state.TASK
        self._doing = "Exporting"
        rows = sum(settings.split_sizes.values())
        if not rows:
            raise MazeExplorerError("Every split has 0 rows, so there is nothing to export.")
        target, flags = None, []
        if access.local:
            folder = access.path(self._destination())
            name, overwrite = access.relative(folder), self._overwrite
            if repo := self._repo.strip():
                target = hub.Target(repo, not self._public, self._overwrite_repo)
                flags = ["--push", repo, *["--public"] * self._public]
            if overwrite or (target and target.overwrite):
                flags.insert(0, "--overwrite")
        elif rows > (most := _MOST_VISITOR_ROWS[task]):
            raise SettingsError("num_train", f"a download holds at most {most:,} rows in all; use fewer")
        else:
            folder = self._session.workspace.scratch_folder(f"export-{task}")
            name, overwrite = self._suggested(), True

        def work(progress: Progress) -> _Exported:
            if target:
                hub.check_push(target, _MANIFESTS[task](settings, {}))
            started = time.monotonic()
            task_of(settings).export(settings, folder, overwrite=overwrite, progress=progress, isolate=True)
            seconds = time.monotonic() - started
            size = sum((folder / file).stat().st_size for file in own_files(folder))
            uploaded = hub.push(folder, target) if target else None
            return _Exported(
                settings, folder, name, rows, size, seconds, command_for(settings, name, *flags), uploaded
            )

        return work

    def _done(self, exported: _Exported) -> None:
        self._written = exported
        if not self._access.local:
            self._download()

    def _download(self) -> None:
        if (exported := self._written) and not self._job.running:
            name, self._doing, self._message = Path(exported.name).name or "dataset", "Zipping", None
            self._job.start(
                lambda progress: zipped(exported.folder, name, progress),
                lambda content: self._session.send_file(f"{name}.zip", content),
                self._failed,
            )
