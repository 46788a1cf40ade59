"""The nine default planning datasets, as whole processes, against the rules written plainly."""

import json
import tempfile
import time
from collections.abc import Iterator
from itertools import product

from benchmarks.figures import Figure
from benchmarks.plain_sampler import PlainSampler
from benchmarks.processes import export_cost
from maze_explorer.maze import FAMILIES, TIERS
from maze_explorer.planning.settings import PlanningSettings

_PLAIN_SECONDS = 5
_PLAIN = "plain Python, scaled"


def measure() -> Iterator[Figure]:
    times = []
    for family, tier in product(FAMILIES, TIERS):
        ours = export_cost(f"--family {family} --tier {tier}").seconds
        plain = _plain_seconds(PlanningSettings(family=family, tier=tier))
        times.append((ours, plain))
        # The targets are for the sum. Start-up is much of an easy dataset's time, so each has a low bar.
        yield Figure(f"{family}-{tier}, 60,000 rows", ours, _PLAIN, plain, 1 / 10)
    ours, plain = map(sum, zip(*times, strict=True))
    yield Figure("all nine datasets", ours, _PLAIN, plain, 1 / 100)
    yield Figure("all nine datasets", ours, "limit on two quiet cores", 25, 1)
    twelve = export_cost("--family perfect --min-subgoals 12").seconds
    yield Figure("perfect-hard with exactly 12 subgoals", twelve, "limit", 5, 1)


def _plain_seconds(settings: PlanningSettings) -> float:
    """Scaled from the first rows. Later ones would be slower, as more of them are duplicates."""
    rows, written = PlainSampler(settings).rows(), 0
    with tempfile.TemporaryFile("w") as file:
        started = time.process_time()
        while (spent := time.process_time() - started) < _PLAIN_SECONDS:
            print(json.dumps(next(rows)), file=file)
            written += 1
    return spent / written * sum(settings.split_sizes.values())
