"""A maze in which every exit can be reached, and a chosen one is nearest to START by a margin.

1. Each exit gets a short stem, whose walls never change, so that the answer's surroundings look like the
   others'. One depth-first tree is carved through the other rooms.
2. While the chosen exit does not lead, a passage is moved: on its route to shorten that, or on its nearest
   rival's to lengthen that one. The maze stays a tree.
3. The family adds its loops, but for those that would cut the lead below the margin.
"""

from collections.abc import Iterator
from functools import partial
from random import Random

from maze_explorer.exits.floor_plan.frame import Frame
from maze_explorer.exits.floor_plan.regions import Regions, one_tree
from maze_explorer.maze.search import UNREACHABLE, search

_MOVES_PER_EXIT = 6
_TREES_PER_LENGTH = 40
_STEM_STEPS = 3
_ROOMS_PER_STEM_STEP = 3
"""For each exit. In a more crowded maze the stems are shorter."""


def races(frame: Frame, chosen: int, margin: int, rng: Random) -> Iterator["Race"]:
    """New trees on one frame. The stems start long, and get shorter if no tree has served."""
    longest = min(_STEM_STEPS, frame.rows * frame.columns // (_ROOMS_PER_STEM_STEP * len(frame.openings)))
    for steps in range(longest, -1, -1):
        for _ in range(_TREES_PER_LENGTH):
            if tree := one_tree(frame, steps, rng):
                yield Race(frame, *tree, chosen, margin)


class Race:
    """The rooms with their steps from START. It is a `maze.loops.Rooms`."""

    def __init__(
        self, frame: Frame, regions: Regions, stems: list[list[int]], chosen: int, margin: int
    ) -> None:
        self._start, self._margin = frame.start, margin
        fixed = {room for stem in stems for room in stem[:-1]}
        self._around = {
            room: [] if room in fixed else [other for other in others if other not in fixed]
            for room, others in regions.around.items()
        }
        """The neighbours with which a room's wall may change."""
        self._joined = {room: regions.joined(room) for room in regions.around}
        self._rivals = [opening.cell for opening in frame.openings]
        self._chosen = self._rivals.pop(chosen)
        self._search = partial(search, self._joined, regions.size)
        self._steps = self._search(frame.start).steps

    @property
    def passages(self) -> set[int]:
        return {(room + other) // 2 for room, others in self._joined.items() for other in others}

    @property
    def shortfall(self) -> int:
        """By how many steps the lead is too small."""
        return self._steps[self._chosen] + self._margin - min(self._steps[room] for room in self._rivals)

    def gain_the_lead(self, rng: Random) -> bool:
        for _ in range(_MOVES_PER_EXIT * (len(self._rivals) + 1)):
            if self.shortfall <= 0:
                break
            rival = min(self._rivals, key=self._steps.__getitem__)
            own, theirs = self._route(self._chosen), self._route(rival)
            # A passage on both routes would change both alike.
            rooms = [
                room
                for room, before in (own | theirs).items()
                if before in self._around[room] and (room in own) != (room in theirs)
            ]
            if not rooms:
                break
            room = rng.choice(rooms)
            if room in own:
                self._move(room, own[room], self._chosen, -1, rng)
            else:
                self._move(room, theirs[room], rival, 1, rng)
        return self.shortfall <= 0

    def _move(self, room: int, before: int, cell: int, way: int, rng: Random) -> None:
        """Close a passage, and open the one that best shortens (-1) or lengthens (1) the way to `cell`."""
        steps, needed = self._steps, self.shortfall
        self._close(room, before)
        cut_off, rest = self._search(cell)
        gains = {
            (inner, outer): min(needed, way * (steps[outer] + 1 + rest[inner] - steps[cell]))
            for inner in cut_off
            for outer in self._around[inner]
            if rest[outer] == UNREACHABLE
        }
        most = max(gains.values())
        inner, outer = rng.choice([wall for wall, gain in gains.items() if gain == most])
        beyond = self._search(inner).steps
        for each in cut_off:
            steps[each] = steps[outer] + 1 + beyond[each]
        self._open(inner, outer)

    def _route(self, room: int) -> dict[int, int]:
        """Each room on the way from START, with the one before it."""
        route = {}
        while room != self._start:
            route[room] = min(self._joined[room], key=self._steps.__getitem__)
            room = route[room]
        return route

    def _open(self, room: int, other: int) -> None:
        self._joined[room].append(other)
        self._joined[other].append(room)

    def _close(self, room: int, other: int) -> None:
        self._joined[room].remove(other)
        self._joined[other].remove(room)

    def __iter__(self) -> Iterator[int]:
        return iter(self._around)

    def is_dead_end(self, room: int) -> bool:
        return len(self._joined[room]) == 1

    def walled_off(self, room: int) -> list[int]:
        return [other for other in self._around[room] if other not in self._joined[room]]

    def try_opening(self, room: int, other: int) -> bool:
        steps = self._steps
        near, far = sorted((room, other), key=steps.__getitem__)
        # Only the rooms that the opening brings nearer are visited.
        earlier, queue = {far: steps[far]}, [far]
        steps[far] = min(steps[far], steps[near] + 1)
        for each in queue:
            for beyond in self._joined[each]:
                if steps[beyond] > steps[each] + 1:
                    earlier[beyond], steps[beyond] = steps[beyond], steps[each] + 1
                    queue.append(beyond)
        if self.shortfall > 0:
            for each, count in earlier.items():
                steps[each] = count
            return False
        self._open(room, other)
        return True
