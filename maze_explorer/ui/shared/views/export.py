"""Exporting a dataset in the background, for either task."""

import shlex
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from maze_explorer import api
from maze_explorer.datasets import SPLITS, hub
from maze_explorer.datasets.folder import own_files
from maze_explorer.drawing.elements import Actions, Node, tag
from maze_explorer.errors import MazeExplorerError, OverwriteError, SettingsError
from maze_explorer.exits.dataset import manifest as exits_manifest
from maze_explorer.planning.dataset import manifest as planning_manifest
from maze_explorer.plurals import counted
from maze_explorer.processes.workers import Progress
from maze_explorer.tasks import task_of
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import Cancelled, Job, explain
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.shared.archives import zipped
from maze_explorer.ui.shared.state import TaskState
from maze_explorer.ui.shared.views.session import Session
from maze_explorer.validation import one_of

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
    for field in fields(settings):
        value = getattr(settings, field.name)
        if value != field.default or field.name in ("family", "tier", "seed"):
            words += [f"--{field.name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join([*words, "--output-dir", folder, *extra])


def failure_banner(error: BaseException) -> Node:
    if isinstance(error, Cancelled):
        return blocks.banner("Cancelled. Nothing was changed.", "info")
    if isinstance(error, hub.PublicError):
        return blocks.banner(error.sentence("tick Public"), "error")
    text = error.sentence("tick Overwrite") if isinstance(error, OverwriteError) else explain(error)
    return blocks.banner(text, "error")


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


class ExportPanel:
    def __init__(self, session: Session, state: TaskState, form: Form) -> None:
        self._session, self._access = session, session.workspace.access
        self._state, self._form = state, form
        self._choices: dict[str, Any] = {
            "folder": None,
            "overwrite": False,
            "repo": "",
            "public": False,
            "overwrite_repo": False,
        }
        self._exported: _Exported | None = None
        self._message: Node = None
        self._doing = ""
        self.job = Job(session.scheduler)
        self.actions: Actions = {
            "export_choice": self._choose,
            "export": self._start,
            "cancel_export": self.job.cancel,
            "download_export": self._download,
        }

    def nodes(self) -> list[Node]:
        browsing = self._state.dataset is not None
        sizes = (self._form.field(f"num_{split}", split.capitalize()) for split in SPLITS)
        wait = self.job.long_wait
        limit = f"It downloads as a zip, of up to {_MOST_VISITOR_ROWS[self._state.TASK]:,} rows in all."
        running = blocks.progress(self._doing, *self.job.progress, cancel=["cancel_export"])
        return [
            blocks.banner("An export follows the settings. Close the opened dataset first.")
            if browsing
            else None,
            blocks.heading("Rows in each split"),
            controls.line(*sizes),
            self._destination() if self._access.local else tag("p.muted.small", limit),
            controls.button("Export JSONL", ["export"], "filled", disabled=browsing or self.job.running),
            running if self.job.running else self._message,
            blocks.banner(f"This will take {wait} more.") if self.job.running and wait else None,
            self._result(self._exported) if self._exported else None,
        ]

    def _destination(self) -> Node:
        def tick(name: str, label: str) -> Node:
            return controls.checkbox(label, self._choices[name], ["export_choice", name])

        repo = controls.text_field(
            "Hub repository", self._choices["repo"], ["export_choice", "repo"], placeholder="namespace/name"
        )
        ticks = tick("public", "Public"), tick("overwrite_repo", "Overwrite the data in that repository")
        return controls.stack(
            controls.text_field("Folder", self._folder(), ["export_choice", "folder"]),
            tick("overwrite", "Overwrite a dataset in that folder"),
            self._form.fold("Upload to the Hugging Face Hub", lambda: [repo, *ticks]),
        )

    def _result(self, exported: _Exported) -> Node:
        place = f" to {exported.folder}" if self._access.local else ""
        amount = f"{counted(exported.rows, 'row')} ({blocks.file_size(exported.size)})"
        small = exported.size <= _LARGEST_DOWNLOAD[self._state.TASK] or not self._access.local
        return controls.stack(
            blocks.banner(f"Exported {amount} in {exported.seconds:.1f} s{place}", "done"),
            tag("p.muted.small", "The settings have changed since this export.")
            if asdict(exported.settings) != self._state.place.values
            else None,
            blocks.banner(str(exported.uploaded), "done") if exported.uploaded else None,
            controls.button("Download as a zip", ["download_export"], disabled=self.job.running)
            if small
            else tag("p.muted.small", "It is too large to download through the page."),
            tag("div", blocks.heading("That export as a command"), blocks.command(exported.command)),
        )

    def _choose(self, name: str, text: str) -> None:
        is_tick = isinstance(self._choices[one_of("choice", name, self._choices)], bool)
        self._choices[name] = text == "true" if is_tick else text
        if self._choices["folder"] == self._suggested():
            self._choices["folder"] = None

    def _suggested(self) -> str:
        """The folder follows the settings until the user names another."""
        prefix = "exits-" if self._state.TASK == "exits" else ""
        return f"maze_data/{prefix}{self._state.stored('family')}-{self._state.stored('tier')}"

    def _folder(self) -> str:
        return self._suggested() if self._choices["folder"] is None else str(self._choices["folder"])

    def _start(self) -> None:
        if self.job.running or self._state.dataset is not None:
            return
        self._exported = self._message = None
        self._doing = "Exporting"
        try:
            self.job.start(self._prepare(), self._done, self._failed)
        except MazeExplorerError as error:
            self._failed(error)

    def _prepare(self) -> Callable[[Progress], _Exported]:
        self._form.check()
        settings, access, choices, task = self._state.settings, self._access, self._choices, self._state.TASK
        rows = sum(settings.split_sizes.values())
        if not rows:
            raise MazeExplorerError("Every split has 0 rows, so there is nothing to export.")
        target, flags = None, []
        if access.local:
            folder = access.path(self._folder())
            name, overwrite = access.relative(folder), choices["overwrite"]
            if repo := choices["repo"].strip():
                target = hub.Target(repo, not choices["public"], choices["overwrite_repo"])
                flags = ["--push", repo, *["--public"] * choices["public"]]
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
        self._exported = exported
        if not self._access.local:
            self._download()

    def _failed(self, error: BaseException) -> None:
        self._message = failure_banner(error)

    def _download(self) -> None:
        if (exported := self._exported) and not self.job.running:
            name, self._doing, self._message = Path(exported.name).name or "dataset", "Zipping", None
            self.job.start(
                lambda progress: zipped(exported.folder, name, progress),
                lambda content: self._session.send_file(f"{name}.zip", content),
                self._failed,
            )
