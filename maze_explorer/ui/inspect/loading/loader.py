"""Scoring runs in the background, in the order in which they were asked for."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count

from maze_explorer import api
from maze_explorer.datasets.text import Upload
from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.outputs.reading import Reading
from maze_explorer.planning.demo import FOLDER, TRAINING
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.run import Run
from maze_explorer.ui.framework.background import Cancelled, Job, Scheduler, explain
from maze_explorer.ui.inspect.loading.follower import LOOK_EVERY
from maze_explorer.ui.inspect.loading.request import Against, Request, TaskUnclearError
from maze_explorer.ui.inspect.runs.awaited import Awaited
from maze_explorer.ui.inspect.runs.loaded_run import (
    DEMO,
    DEMO_LINKS,
    READING,
    TRAINING_DEMO,
    LoadedRun,
    named_options,
)
from maze_explorer.ui.inspect.runs.log_folder import LogFolder
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.workspace import Workspace

Load = Callable[[Progress], LoadedRun | Awaited]
Then = Callable[[Sequence[LoadedRun | None]], None]
"""Gets a run for each load, or None where it failed."""


@dataclass(frozen=True)
class Refusal:
    load: Load
    message: str
    needs_task: bool
    needs_option: str
    """The reading option that it asks for, if any."""
    fitting: str | None
    """The value of that option which the outputs fit."""


def demo_load(link: str) -> Load:
    return lambda _: LoadedRun(replace(_demo_runs()[DEMO_LINKS.index(link)]), link=link)


def training_demo_load(log: str | None = None, without: frozenset[str] = frozenset()) -> Load:
    def load(progress: Progress) -> LoadedRun:
        first = replace(_training_demo(), without=without).first(log, progress)
        return replace(LoadedRun.of_log(*first, TRAINING_DEMO), reference=None)

    return load


@cache
def _training_demo() -> LogFolder:
    return LogFolder(TRAINING, Reference(api.open_dataset(TRAINING), "the demo"), Reading())


@cache
def _demo_runs() -> list[Run]:
    stages = {"early": 296, "late": 1274}
    runs = (
        api.score(FOLDER / f"step-{step}.jsonl.gz", FOLDER, name=f"{stage} (step {step})")
        for stage, step in stages.items()
    )
    # By their names alone, they would be two models.
    return [replace(run, model=DEMO, series=(DEMO,)) for run in runs]


class Loader:
    """`settled` hears when a batch of loads has ended."""

    def __init__(self, workspace: Workspace, scheduler: Scheduler, settled: Callable[[], None]) -> None:
        self._workspace, self._state, self._settled = workspace, workspace.inspect, settled
        self._waiting: deque[tuple[Sequence[Load], Then | None]] = deque()
        self.job = Job(scheduler)
        self.refusals: list[Refusal] = []
        self._uploads = count(1)
        self._scheduler, self._is_watching = scheduler, False
        self._state.param.watch(self._start_watching, "awaited")
        self._start_watching()

    def _start_watching(self, *_: object) -> None:
        if self._state.awaited and self._scheduler.post and not self._is_watching:
            self._is_watching = True
            threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while not self._scheduler.closed.wait(LOOK_EVERY):
            for folder in self._state.awaited:
                if (logs := folder.logs()) != folder.refused:
                    self._scheduler.run(partial(self._load_awaited, folder, logs))

    def _load_awaited(self, folder: Awaited, logs: Sequence[object] | None) -> None:
        """Against the dataset that is open by now."""
        request = replace(
            self._request(lambda: folder.path, folder.link), options=folder.options, within=folder.within
        )

        def wait_again(_: object) -> None:
            if logs and any(each.load is request for each in self.refusals):
                self._state.wait_for(replace(folder, refused=logs))

        if folder in self._state.awaited:
            self._state.stop_waiting(folder.link)
            self.load([request], wait_again)

    def load_path(self, text: str) -> None:
        if text == DEMO:
            self.load([demo_load(link) for link in DEMO_LINKS])
        elif text == TRAINING_DEMO:
            self.load([training_demo_load()])
        else:
            self.load([self._request(partial(self._workspace.access.path, text), text)])

    def load_uploads(self, files: Sequence[Upload]) -> None:
        upload = f"upload {next(self._uploads)}"
        self.load([replace(self._request(partial(_filled, file), ""), upload=upload) for file in files])

    def _request(self, source: Callable[[], object], link: str) -> Request:
        references, root = Against.of(self._workspace).references_for, self._workspace.access.root
        return Request(source, references, self._state.new_options, link, within=root)

    def read_again(self) -> None:
        """With the reading options as they are now: what was refused, or else the run on show."""
        options, against = self._state.options, Against.of(self._workspace)
        shown = self._state.shown if self._state.loaded and self._state.shown.reference else None
        refused = [each.load for each in self.refusals if each.needs_option or not shown]
        if requests := [replace(each, options=options) for each in refused if isinstance(each, Request)]:
            self.load(
                [
                    each if each.replaces else replace(each, references=against.references_for)
                    for each in requests
                ]
            )
        elif shown and shown.reference:
            self._load_again(shown, shown.reference, options)
        else:
            raise MazeExplorerError("Load a file first. The reading options then apply to it.")

    def read_with(self, options: Mapping[str, str]) -> None:
        """The run on show again, with these options of `score` added to its own."""
        shown = self._state.shown
        if shown.reference is None:
            raise MazeExplorerError("This run came ready scored. Score it again with these options.")
        self._load_again(shown, shown.reference, {**shown.options, **named_options(options)})

    def accept_offer(self, place: int) -> None:
        """Load what was refused again, with the value that its refusal names."""
        for refusal in self.refusals[place : place + 1]:
            if isinstance(request := refusal.load, Request) and refusal.fitting:
                others = [each for each in self.refusals if each is not refusal]
                options = named_options({refusal.needs_option: refusal.fitting})
                self.load([replace(request, options={**request.options, **options})])
                self.refusals[:0] = [each for each in others if each not in self.refusals]

    def score_as(self, task: str) -> None:
        """The answer to the refusals that asked for the task."""
        against = replace(Against.of(self._workspace), task=task, is_chosen=True)
        references = partial(against.references_for, may_ask=False)
        asked = [each.load for each in self.refusals if each.needs_task and isinstance(each.load, Request)]
        others = [each for each in self.refusals if not each.needs_task]
        self.load([replace(request, references=references) for request in asked])
        self.refusals[:0] = others

    def rescore(self, loaded: LoadedRun) -> None:
        """Against the dataset or the settings that its task's tab has now."""
        self._load_again(loaded, self._workspace.tasks[loaded.run.task].place.reference, loaded.options)

    def undo_rescore(self, loaded: LoadedRun) -> None:
        if loaded.earlier:
            self._load_again(loaded, loaded.earlier, loaded.options)

    def _load_again(self, loaded: LoadedRun, reference: Reference, options: Mapping[str, str]) -> None:
        """A baseline from the same folder comes along, so that the comparison stays."""
        folder = loaded.origin and loaded.origin.folder
        listed = (
            each for each in self._state.listed if folder and each.origin and each.origin.folder == folder
        )
        self.load(
            [replace(_again(each, reference), options=options) for each in dict.fromkeys([*listed, loaded])]
        )

    def load(self, loads: Sequence[Load], then: Then | None = None) -> None:
        self._waiting.append((loads, then))
        if not self.job.running:
            self.refusals = []
            self._next()

    def _next(self) -> None:
        loads, then = self._waiting.popleft()

        def work(progress: Progress) -> list[LoadedRun | Awaited | Refusal]:
            return [self._outcome(load, progress) for load in loads]

        def done(outcomes: Sequence[LoadedRun | Awaited | Refusal | None]) -> None:
            for folder in outcomes:
                if isinstance(folder, Awaited):
                    self._state.wait_for(folder)
            self.refusals += [each for each in outcomes if isinstance(each, Refusal)]
            runs = [each if isinstance(each, LoadedRun) else None for each in outcomes]
            self._keep(loads, runs)
            if then:
                then(runs)
            for refusal in self.refusals:
                if refusal.needs_option and isinstance(refusal.load, Request):
                    self._state.show_options(refusal.load.options)
            self._next() if self._waiting else self._settled()

        def cancelled(_: BaseException) -> None:
            self._waiting.clear()
            done([None] * len(loads))

        self.job.start(work, done, cancelled)

    def _outcome(self, load: Load, progress: Progress) -> LoadedRun | Awaited | Refusal:
        try:
            return load(progress)
        except Cancelled:
            raise
        except Exception as error:
            setting = error.setting if isinstance(error, SettingsError) else ""
            needs_option = setting if setting in READING.values() else ""
            sentences = explain(error).rstrip(".") + ".", *getattr(error, "__notes__", ())
            message = self._workspace.without_scratch(" ".join(sentences))
            return Refusal(
                load,
                message,
                isinstance(error, TaskUnclearError),
                needs_option,
                getattr(error, "fitting", None),
            )

    def _keep(self, loads: Sequence[Load], runs: Sequence[LoadedRun | None]) -> None:
        new, again = [], []
        for load, loaded in zip(loads, runs, strict=True):
            if loaded and isinstance(load, Request) and load.replaces:
                again.append(loaded.succeeding(load.replaces))
            elif loaded:
                new.append(loaded)
        for loaded in new:
            self._state.stop_waiting(loaded.link)
        if again:
            self._state.swap(again)
        if new:
            self._state.add(new)


def _again(old: LoadedRun, reference: Reference) -> Request:
    request = Request(lambda: old.source, lambda _: [reference], old.options, old.link, old.run.name, old)
    if old.origin is None:
        return request
    return replace(
        request, within=old.origin.folder.within, log=old.origin.name, without=old.origin.folder.without
    )


def _filled(file: Upload) -> Upload:
    if not file.content:
        raise MazeExplorerError(f"{file.name} is empty.")
    return file
