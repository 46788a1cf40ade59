import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from maze_explorer.processes.signals import interrupts_deferred, terminations_raised


@pytest.fixture(autouse=True)
def _restored_handler():
    previous = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    yield
    signal.signal(signal.SIGTERM, previous)


def test_a_deferred_signal_acts_once_after_the_block():
    events = []
    signal.signal(signal.SIGTERM, lambda *_: events.append("signal"))
    with interrupts_deferred():
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
        events.append("block")
    assert events == ["block", "signal"]


def test_a_termination_is_raised_only_within_the_block():
    with pytest.raises(SystemExit, match="143"), terminations_raised():
        assert signal.getsignal(signal.SIGTERM) != signal.SIG_DFL
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def handler_within():
    with terminations_raised(), interrupts_deferred():
        return signal.getsignal(signal.SIGTERM)


def test_an_ignored_signal_stays_ignored():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    assert handler_within() == signal.SIG_IGN


def test_other_threads_leave_the_handlers_alone():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(handler_within).result() == signal.SIG_DFL
