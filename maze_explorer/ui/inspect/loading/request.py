"""A request for a run, and how it is met: which task, which rows and which reading options."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from maze_explorer import api
from maze_explorer.datasets.folder import datasets_in
from maze_explorer.datasets.text import Source, Upload
from maze_explorer.errors import DataError, MazeExplorerError
from maze_explorer.evaluate.many_runs import search
from maze_explorer.evaluate.one_run import score_outputs
from maze_explorer.evaluate.task_guess import guess_task
from maze_explorer.outputs.files import first_rows
from maze_explorer.outputs.note import OTHER_DATASET
from maze_explorer.outputs.reading import PARTS, Reading
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.runs.logs.names import UNNAMED_MODEL
from maze_explorer.task_interface import Task
from maze_explorer.tasks import TASKS
from maze_explorer.ui.inspect.runs.awaited import Awaited
from maze_explorer.ui.inspect.runs.loaded_run import READING, LoadedRun
from maze_explorer.ui.inspect.runs.log_folder import LogFolder, by_interest
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.shared.reference import Place, Reference
from maze_explorer.ui.workspace import Workspace
from maze_explorer.validation import is_folder

_MOST_LEVELS = 8
"""xlm-core writes a log this deep: logs/JOB/runs/TIME/predictions/test/prediction."""


class TaskUnclearError(MazeExplorerError):
    """The user has to say which task a file answers."""


@dataclass(frozen=True)
class Against:
    """What new runs are scored against, at one moment."""

    places: Mapping[str, Place]
    task: str
    is_chosen: bool
    access: Access

    @classmethod
    def of(cls, workspace: Workspace) -> "Against":
        places = {task: state.place for task, state in workspace.tasks.items()}
        task = workspace.inspect.against
        return cls(
            places,
            task,
            workspace.inspect.task_is_chosen or places[task].opened is not None,
            workspace.access,
        )

    def references_for(self, source: Any, *, may_ask: bool = True) -> list[Reference]:
        """The likeliest first: the open dataset, else one that lies with the logs and then the settings."""
        if not isinstance(source, PathLike | Upload):
            return [self.places[self.task].reference]
        file, found = self._first_log(source if isinstance(source, Upload) else Path(source))
        if isinstance(source, PathLike) and (nearby := self._dataset_near(Path(source))):
            wanted = found.name if found else self.task if self.is_chosen and file == source else None
            if wanted in (None, nearby.task) and self.places[nearby.task].opened is None:
                return [self.in_place_of_tab(nearby), *self._of_tab(nearby.task)]
        chosen = TASKS[self.task]
        if file is None or (self.is_chosen and not may_ask):
            return [self.places[self.task].reference]
        # A file's content decides the task, but never overrules the user's choice.
        if self.is_chosen and found and found is not chosen:
            raise TaskUnclearError(
                f"{file.name} seems to hold {found.outputs_title}, not {chosen.outputs_title}."
            )
        if found is None and may_ask and not self.is_chosen:
            raise TaskUnclearError(f"{file.name} does not show which task it answers.")
        return [self.places[(found or chosen).name].reference]

    def in_place_of_tab(self, reference: Reference) -> Reference:
        return replace(
            reference, passed_over=next((each.source for each in self._of_tab(reference.task)), None)
        )

    def _of_tab(self, task: str) -> list[Reference]:
        """Empty if the tab's settings contradict each other."""
        with suppress(MazeExplorerError):
            return [self.places[task].reference]
        return []

    def _first_log(self, source: Source) -> tuple[Source | None, Task | None]:
        """The first that can be read, with the task that its content shows."""
        files = [source]
        if isinstance(source, Path) and is_folder(source):
            files = [log.path for log in by_interest(search([source], self.access.root).logs)]
        for file in files:
            with suppress(DataError):
                return file, guess_task(first_rows(file))
        return None, None

    def _dataset_near(self, path: Path) -> Reference | None:
        """In the closest folder that has any. The search never leaves the root."""
        path, root = path.resolve(), self.access.root
        for folder in [path, *path.parents][: _MOST_LEVELS + 1]:
            if inner := [each for each in datasets_in(folder) if each.resolve().is_relative_to(folder)]:
                link = self.access.link_to(inner[0])
                try:
                    return Reference(api.open_dataset(inner[0]), link, link) if len(inner) == 1 else None
                except DataError:
                    if folder == path:
                        raise
            if inner or folder == root:
                break
        return None


def best_fit(references: Sequence[Reference], score: Callable[[Reference], LoadedRun]) -> LoadedRun:
    """On the first that leaves no doubt that the outputs belong to it, else on the first that scores them."""
    doubted, errors = [], []
    for reference in references:
        try:
            loaded = score(reference)
        except MazeExplorerError as error:
            error.add_note(f"It was tried on {reference.kind} {reference.name}.")
            errors.append(error)
            continue
        if not any(note.code in OTHER_DATASET for note in loaded.run.remarks):
            return loaded
        doubted.append(loaded)
    if doubted:
        return doubted[0]
    raise errors[0]


@dataclass(frozen=True)
class Request:
    """Its functions run in a thread, since they may read files."""

    source: Callable[[], Any]
    references: Callable[[Any], Sequence[Reference]]
    """Gets the source."""
    options: Mapping[str, str] = field(default_factory=dict)
    link: str = ""
    name: str | None = None
    replaces: LoadedRun | None = None
    within: Path | None = None
    """For a folder, as are the next two. See LogFolder."""
    log: str | None = None
    without: frozenset[str] = frozenset()
    upload: str = ""
    """Names the upload that the file came in. A file's name alone does not show which model wrote it."""

    def __call__(self, progress: Progress = no_progress) -> LoadedRun | Awaited:
        source = self.source()
        # What has been scored before is missed, and not waited for.
        if isinstance(source, Path) and not (self.replaces or self.log):
            folder = Awaited(source, self.link, self.options, self.within)
            if folder.is_empty:
                return folder
        return best_fit(self.references(source), partial(self._score, source, progress))

    def _score(self, source: Any, progress: Progress, reference: Reference) -> LoadedRun:
        task = reference.task
        options = {
            name: value for name, value in self.options.items() if PARTS[READING[name]].task in (None, task)
        }
        # The user's function has no field in the page, and stays with its run.
        parse = self.replaces.run.reading.parse if self.replaces else None
        given = Reading.of({READING[name]: value for name, value in options.items()}, parse=parse)
        if isinstance(source, Path) and is_folder(source):
            folder = LogFolder(source, reference, given, self.within, self.without)
            return LoadedRun.of_log(*folder.first(self.log, progress), self.link)
        run = score_outputs(source, reference.source, given, self.name, progress)
        if self.upload:
            model = self.upload if run.model == UNNAMED_MODEL else run.model
            run = replace(run, model=model, series=(*run.series, self.upload))
        return LoadedRun(run, source, self.link, reference, options)
