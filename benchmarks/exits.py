"""An easy exit instance against Pillow's save of its picture, other kinds against decoy, and exports."""

import io
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace

import orjson

from benchmarks.figures import Figure
from benchmarks.processes import Cost, cost_of
from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.settings import TIER_CONFIGS, ExitSettings
from maze_explorer.maze import FAMILIES

_INSTANCES = 300
_EXPORTED = 1_200
_COMPARED = 60
_KINDS = {"distant": {"construction": "distant"}, "nearest": {"question": "nearest"}}


def measure() -> Iterator[Figure]:
    ours, pillow = _milliseconds(ExitSettings())
    yield Figure("An easy exit instance, PNG and record", ours, "Pillow's RGB save", pillow, 0.75, "ms")
    yield from against_decoy()
    usual, tenfold = _export_cost(_EXPORTED), _export_cost(10 * _EXPORTED)
    work = f"{_EXPORTED:,} easy instances exported, {_EXPORTED / usual.seconds:,.0f} a second"
    yield Figure(work, usual.seconds, "100 a second on two cores", _EXPORTED / 100, 1)
    work, base = f"{10 * _EXPORTED:,} easy instances", f"{_EXPORTED:,} instances"
    yield Figure(work, tenfold.seconds, base, usual.seconds, 10.5)
    yield Figure(f"{work}, memory with workers", tenfold.megabytes, base, usual.megabytes, 1.25, "MB")


def against_decoy() -> Iterator[Figure]:
    """Of each tier, the family in which a kind does worst."""
    for tier in TIER_CONFIGS:
        figures: dict[str, list[Figure]] = {kind: [] for kind in _KINDS}
        for family in FAMILIES:
            decoy = ExitSettings(tier=tier, family=family, construction="decoy")
            base, *others = _in_turns([decoy, *(replace(decoy, **each) for each in _KINDS.values())])
            for kind, cost in zip(_KINDS, others, strict=True):
                figures[kind].append(
                    Figure(f"A {kind} instance, {tier}, {family}", cost, "decoy", base, 2, "ms")
                )
        yield from (max(each, key=lambda figure: figure.ratio) for each in figures.values())


def _in_turns(kinds: list[ExitSettings]) -> list[float]:
    """Mean CPU milliseconds for an instance with its picture. The first of each only warms the caches."""
    seconds = [0.0] * len(kinds)
    for index in range(_COMPARED + 1):
        for at, settings in enumerate(kinds):
            started = time.process_time()
            io.BytesIO(instance_at(settings, "train", index).png)
            seconds[at] += (time.process_time() - started) * bool(index)
    return [1000 * each / _COMPARED for each in seconds]


def _milliseconds(settings: ExitSettings) -> tuple[float, float]:
    """Mean CPU time of each side. They take turns, so that a busy machine slows both alike."""
    ours = pillow = 0.0
    for index in range(_INSTANCES):
        started = time.process_time()
        instance = instance_at(settings, "train", index)
        io.BytesIO().writelines([instance.png, orjson.dumps(instance.record)])
        ours += time.process_time() - started
        picture = instance.picture
        started = time.process_time()
        picture.save(io.BytesIO(), "PNG")
        pillow += time.process_time() - started
    return 1000 * ours / _INSTANCES, 1000 * pillow / _INSTANCES


def _export_cost(instances: int) -> Cost:
    sizes = f"--num-train {instances} --num-validation 0 --num-test 0".split()
    with tempfile.TemporaryDirectory() as folder:
        return cost_of(["-m", "maze_explorer", "exits", *sizes, "--output-dir", folder])
