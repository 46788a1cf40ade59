"""Doing the slow part of each loaded run in the background, once its verdicts are on show."""

from maze_explorer.processes.workers import Progress
from maze_explorer.runs.run import Run
from maze_explorer.ui.framework.background import Cancelled, Job, Scheduler, explain
from maze_explorer.ui.inspect.runs.run_list import RunListState


class Completer:
    def __init__(self, state: RunListState, scheduler: Scheduler) -> None:
        self._state = state
        self.job = Job(scheduler)
        state.param.watch(self._start, "loaded")
        self._start()

    def _start(self, *_: object) -> None:
        due = [run for run in self._state.runs if not run.is_complete]
        if due and not self.job.running:

            def work(progress: Progress) -> dict[Run, Run]:
                return {run: run.completed(progress) for run in due}

            self.job.start(work, self._state.complete, self._failed)

    def _failed(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self._state.notices = [explain(error)]
