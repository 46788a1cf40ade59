"""Long jobs: progress reports, and an ordered map over worker processes."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import current_process
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any, Self, TypeVar

from maze_explorer.errors import MazeExplorerError
from maze_explorer.processes.signals import interrupts_deferred
from maze_explorer.validation import whole_number

Progress = Callable[[int, int], None]
"""Called with (done, total). It cancels the job by raising."""

MAX_WORKERS = 256

Task = TypeVar("Task")
Result = TypeVar("Result")


def no_progress(done: int, total: int) -> None:
    """The default `Progress`, for callers that want no reports."""


def stage(progress: Progress, start: int, end: int) -> Progress:
    """For a part of a job, which takes it from `start` to `end` per cent and never back."""
    reached = start

    def report(done: int, total: int) -> None:
        nonlocal reached
        reached = max(reached, start + (end - start) * min(done, total) // max(total, 1))
        progress(reached, 100)

    return report


@dataclass(frozen=True)
class _Saved:
    """A worker's result, in a file."""

    path: Path

    def take(self) -> Any:
        result = pickle.loads(self.path.read_bytes())
        self.path.unlink()
        return result


def _run_and_save(function: Callable[[Any], Any], task: Any, folder: str) -> _Saved:
    result = function(task)
    with NamedTemporaryFile(dir=folder, delete=False) as file:
        pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
    return _Saved(Path(file.name))


class WorkerPool:
    """Worker processes that end with the `with` block, or with their parent if it is killed.

    loky is used because the standard pool either forks a threaded server or re-runs the user's script.
    `workers=None` uses every core. One worker means no process at all, unless `isolate` asks for one
    to keep the caller's interpreter free. Keep tasks under a second: leaving `waits` for those under way.

    Results travel as files in a temporary folder within `scratch`. They would fill loky's pipe, and
    if a worker is killed halfway through a message, loky waits for the rest for ever.
    """

    def __init__(
        self,
        workers: int | None = None,
        *,
        isolate: bool = False,
        scratch: Path | None = None,
        waits: bool = True,
    ) -> None:
        self._waits = waits
        self.size = usable_cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
        self._executor: Any = None
        self._unclaimed: set[Future[Any]] = set()
        if self.size > 1 or isolate:
            import loky

            self._results = TemporaryDirectory(dir=scratch and scratch.absolute(), ignore_cleanup_errors=True)
            one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
            with _interrupts_masked():
                self._executor = loky.ProcessPoolExecutor(
                    self.size, initializer=_follow_parent, initargs=(os.getpid(),), env=one_thread
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor is not None:
            with interrupts_deferred():
                for future in list(self._unclaimed):
                    future.cancel()
                self._executor.shutdown(wait=True, kill_workers=not self._waits)
                self._results.cleanup()

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results in task order. Only a few tasks run ahead, so `tasks` may be endless."""
        if self._executor is None:
            yield from map(function, tasks)
            return
        pending: deque[Future[Result | _Saved]] = deque()
        with self._watching(pending):
            for task in tasks:
                pending.append(self._submit(function, task))
                if len(pending) > 2 * self.size:
                    yield self._claim(pending.popleft())
            while pending:
                yield self._claim(pending.popleft())

    def _submit(self, function: Callable[[Any], Any], task: Any) -> Future[Any]:
        with interrupts_deferred(), _interrupts_masked():
            future: Future[Any] = self._executor.submit(_run_and_save, function, task, self._results.name)
            self._unclaimed.add(future)
        return future

    @contextmanager
    def _watching(self, pending: Iterable[Future[Any]]) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor as error:
            raise MazeExplorerError(
                "A worker process was stopped, perhaps for lack of memory. Try again with fewer workers."
            ) from error
        finally:
            for future in pending:
                future.cancel()
            self._unclaimed.difference_update(pending)

    def _claim(self, future: Future[Result | _Saved]) -> Result:
        self._unclaimed.discard(future)
        result = future.result()
        return result.take() if isinstance(result, _Saved) else result


class AssistedPool(WorkerPool):
    """This process works too, with one worker that joins in once it has started.

    That suits a job of a few seconds, much of which would else go on waiting for workers to start.
    Leaving does not wait for the worker.
    """

    def __init__(self, scratch: Path | None = None) -> None:
        super().__init__(1, isolate=True, scratch=scratch, waits=False)
        self._in_hand: list[Future[Any]] = []

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        here: Callable[[Task], Result] | None = None,
        stays: Callable[[Task], bool] = lambda _: False,
    ) -> Iterator[Result]:
        """`here` takes the function's place in this process. A task that `stays` is done before the next."""
        pending: deque[Future[Result | _Saved]] = deque()
        with self._watching(pending):
            for task in tasks:
                if not self._in_hand:
                    # Receiving the function makes the worker import all that it needs.
                    self._in_hand = [self._submit(callable, function)] * 2
                waiting = [future for future in self._in_hand if not future.done()]
                if len(waiting) < 2 and not stays(task):
                    pending.append(self._submit(function, task))
                    self._in_hand = [*waiting, pending[-1]]
                else:
                    pending.append(Future())
                    pending[-1].set_result((here or function)(task))
                while pending and (pending[0].done() or len(pending) > 4):
                    yield self._claim(pending.popleft())
            while pending:
                yield self._claim(pending.popleft())


def usable_cores() -> int:
    """The cores that this process may use, which in a container can be fewer than the machine's."""
    import loky

    # A worker of the user's own pool may start no process.
    return 1 if current_process().daemon else min(loky.cpu_count(), MAX_WORKERS)


@contextmanager
def _interrupts_masked() -> Iterator[None]:
    """New processes inherit the mask, so Ctrl-C or a closed terminal leaves the clean-up to this one."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    previous = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    try:
        # loky starts this helper along with the first worker, and starting it lifts the mask on SIGINT.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


def _follow_parent(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
