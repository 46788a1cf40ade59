"""A progress bar on standard error."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from maze_explorer.processes.workers import Progress


@contextmanager
def progress_bar(description: str, unit: str) -> Iterator[Progress]:
    """The bar appears at the first report, so a refusal is printed alone. A log gets fewer updates."""
    from tqdm import tqdm

    bar: Any = None
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                interval = 0.1 if sys.stderr.isatty() else 2
                bar = stack.enter_context(
                    tqdm(desc=description, total=total, unit=f" {unit}", mininterval=interval)
                )
            bar.total = total
            bar.update(done - bar.n)

        yield report
