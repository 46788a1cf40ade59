import os
import signal
import time
from itertools import count, islice
from multiprocessing import current_process

import psutil
import pytest

from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.processes.workers import AssistedPool, WorkerPool


@pytest.mark.slow
def test_results_come_in_task_order_and_workers_end_with_the_block():
    def earlier_is_slower(task):
        time.sleep((5 - task) / 50)
        return task, os.getpid()

    with WorkerPool(2) as pool:
        tasks, pids = zip(*pool.map(earlier_is_slower, range(6)), strict=True)
    assert tasks == tuple(range(6))
    assert not any(map(psutil.pid_exists, pids))


def test_an_assistant_shares_the_tasks_and_keeps_their_order():
    def slow(task):
        time.sleep(0.01)
        return task, os.getpid()

    pids = set()
    with AssistedPool() as pool:
        for expected, (task, pid) in enumerate(pool.map(slow, range(6000))):
            assert task == expected
            pids.add(pid)
            if len(pids) == 2 and task % 50 == 49:
                break
    assert os.getpid() in pids
    assert [psutil.pid_exists(pid) for pid in pids - {os.getpid()}] == [False]


@pytest.mark.parametrize("isolate", [False, True])
def test_one_worker_is_a_process_only_if_isolated_and_reads_few_tasks_ahead(isolate):
    endless = count()
    with WorkerPool(1, isolate=isolate) as pool:
        pids = set(islice(pool.map(lambda _: os.getpid(), endless), 10))
    assert (pids == {os.getpid()}) != isolate
    assert next(endless) <= 13


def test_a_workers_error_arrives_whole_and_its_death_as_a_message():
    def refuse(_):
        raise SettingsError("seed", "too large")

    with WorkerPool(1, isolate=True) as pool:
        with pytest.raises(SettingsError) as refusal:
            list(pool.map(refuse, [0]))
        assert (refusal.value.setting, refusal.value.problem) == ("seed", "too large")
        with pytest.raises(MazeExplorerError, match="fewer workers"):
            list(pool.map(lambda _: os.kill(os.getpid(), signal.SIGTERM), [0]))


@pytest.mark.parametrize("workers", [0, 257, 1.5, True])
def test_a_bad_number_of_workers_is_refused(workers):
    with pytest.raises(SettingsError, match="workers: use a whole number from 1 to 256"):
        WorkerPool(workers)


def test_a_worker_of_the_users_own_pool_starts_no_process(monkeypatch):
    monkeypatch.setattr(current_process(), "daemon", True)
    with WorkerPool() as pool:
        assert list(pool.map(lambda _: os.getpid(), [0])) == [os.getpid()]
