"""How many requests a server gets at once, and how long each may take."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_QUICK = 0.25
"""A reply within this share of the timeout shows that the server has room for another request."""


class Traffic:
    def __init__(self, concurrency: int, timeout: float) -> None:
        self.limit = self._most = concurrency
        self._timeout = timeout
        self._ahead: dict[asyncio.Timeout, int] = {}
        """For each request under way, the most replies that it can still be queued behind."""

    @asynccontextmanager
    async def timed(self) -> AsyncIterator[None]:
        """Raises TimeoutError.

        A server may answer one request at a time. The wait behind our own requests is no fault of its, so
        each of their replies restarts the clock.
        """
        loop = asyncio.get_running_loop()
        started = loop.time()
        try:
            async with asyncio.timeout(self._timeout) as clock:
                self._ahead[clock] = self.limit - 1
                yield
        except TimeoutError:
            self.limit = max(1, self.limit // 2)
            raise
        finally:
            del self._ahead[clock]
        for other, ahead in self._ahead.items():
            if ahead and not other.expired():
                self._ahead[other] -= 1
                other.reschedule(loop.time() + self._timeout)
        # Without this, a few replies that never end would slow down the whole rest of a run.
        if loop.time() - started < _QUICK * self._timeout:
            self.limit = min(self._most, self.limit + 1)
