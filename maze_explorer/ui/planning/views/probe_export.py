"""Writing a probe of the opened planning dataset."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from maze_explorer import api
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.errors import MazeExplorerError
from maze_explorer.planning.probes import KINDS
from maze_explorer.plurals import counted
from maze_explorer.processes.workers import Progress
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.shared.archives import zipped
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.shared.views.export import FolderWriter
from maze_explorer.ui.shared.views.session import Session


@dataclass(frozen=True)
class _Written:
    probe: Reference
    command: str
    archive: bytes | None
    """For a visitor, who cannot reach the folder."""


class ProbeExport(FolderWriter):
    def __init__(self, session: Session, form: Form) -> None:
        super().__init__(session, form, "probe")
        self._state = session.workspace.planning
        self.actions["open_probe"] = self._open
        self._state.param.watch(self._forget, "dataset")

    def nodes(self) -> list[Node]:
        form, written = self._form, self._written
        return [
            blocks.heading("Another test set on this maze"),
            form.dropdown("probe"),
            tag("p.muted.small", KINDS[self._state.probe]),
            controls.line(form.field("probe_rows", "Rows"), form.field("probe_seed", "Probe seed")),
            self._place() if self._access.local else None,
            controls.button("Write the probe", ["probe"], "filled", disabled=self._job.running),
            self._status("Drawing"),
            self._result(written) if written else None,
            tag("p.muted.small", "To export a dataset from the settings, close this one first."),
        ]

    def _result(self, written: _Written) -> Node:
        rows = counted(written.probe.count("test"), "row")
        return controls.stack(
            blocks.banner(
                f"Wrote {rows} to {written.probe.name}", "done", controls.link("Open it", ["open_probe"])
            ),
            tag("div", blocks.heading("That probe as a command"), blocks.command(written.command)),
        )

    def _open(self) -> None:
        if self._written:
            self._session.workspace.show_dataset(self._written.probe)
            self._state.view = "example"

    def _forget(self, _: object) -> None:
        self._folder = self._written = self._message = None

    def _suggested(self) -> str:
        opened = self._state.opened
        return f"maze_data/{Path(opened.name).name if opened else 'probe'}-{self._state.probe}"

    def _prepare(self) -> Callable[[Progress], _Written]:
        state, access, opened = self._state, self._access, self._state.opened
        if opened is None:
            raise MazeExplorerError("A probe needs an opened dataset.")
        kind, rows, seed, overwrite = state.probe, state.probe_rows, state.probe_seed, self._overwrite
        folder = (
            access.path(self._destination()) if access.local else self._session.workspace.scratch_folder()
        )
        link = access.relative(folder) if access.local else ""
        name = link or self._suggested()
        flags = ["--kind", kind, "--num-rows", str(rows), "--seed", str(seed), "--output-dir", name]
        command = shlex.join(
            ["maze-explorer", "probe", opened.link or opened.name, *flags, *["--overwrite"] * overwrite]
        )

        def work(progress: Progress) -> _Written:
            probe = api.probe(
                opened.source, kind, folder, num_rows=rows, seed=seed, overwrite=overwrite, progress=progress
            )
            archive = None if access.local else zipped(folder, Path(name).name, progress)
            return _Written(Reference(probe, name, link), command, archive)

        return work

    def _done(self, written: _Written) -> None:
        self._written = written
        if written.archive:
            self._session.send_file(f"{Path(written.probe.name).name}.zip", written.archive)
