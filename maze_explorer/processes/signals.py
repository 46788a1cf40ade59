"""Stopping cleanly on Ctrl-C, `kill` or a closed terminal."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def terminations_raised() -> Iterator[None]:
    """Turn a signal that would end the process on the spot into SystemExit, so that clean-up runs."""
    fatal = [number for number in _TERMINATIONS if signal.getsignal(number) == signal.SIG_DFL]
    with _handled(fatal, lambda number, _: sys.exit(128 + number)):
        yield


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Let the block finish before a signal to stop takes effect, however often it comes."""
    # One that is ignored, as under nohup, stays so: workers started in the block inherit that.
    live = [n for n in (signal.SIGINT, *_TERMINATIONS) if signal.getsignal(n) not in (None, signal.SIG_IGN)]
    received: list[int] = []
    with _handled(live, lambda number, _: received.append(number)):
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def _handled(numbers: Iterable[int], handler: Callable[[int, Any], object]) -> Iterator[None]:
    with ExitStack() as stack:
        # Only the main thread is ever interrupted, and only it may set a handler.
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
