"""What a user's actions should lead to, written from the manual and apart from the explorer's state."""

from dataclasses import dataclass, field

from tests.browser.test_inspect import EARLY, LATE

RUNS = EARLY, LATE
COUNTS = {
    "subgoals": {"easy": (2, 4), "medium": (3, 8), "hard": (4, 12)},
    "exits": {"easy": (4, 4), "medium": (4, 6), "hard": (6, 8)},
}


@dataclass
class TaskModel:
    counted: str
    tier: str
    layers: set
    family: str = "perfect"
    seed: int = 2025
    counts: tuple = (None, None)
    split: str = "train"
    index: int = 0
    own: list = field(default_factory=list)
    answer: str | None = None

    def change(self, **values):
        """Another example drops what the user put on the last one."""
        if any(getattr(self, name) != value for name, value in values.items()):
            self.own, self.answer = [], None
        vars(self).update(values)

    def choose(self, name, value):
        if value != getattr(self, name):
            self.change(
                **{name: value}, **{"tier": {"counts": (None, None)}, "split": {"index": 0}}.get(name, {})
            )

    def move(self, direction):
        self.change(index=max(0, self.index + direction))

    @property
    def range(self):
        return COUNTS[self.counted][self.tier] if self.counts[0] is None else self.counts

    def slide_upper_thumb(self, count):
        low, high = self.range
        self.change(counts=(count, count) if low == high else tuple(sorted((low, count))))

    def pin(self):
        low, high = self.range
        top = max(high, 3)
        self.change(
            counts=(high, high) if low < high else (min(COUNTS[self.counted][self.tier][0], top - 1), top)
        )

    @property
    def settings(self):
        counts = dict(zip((f"min_{self.counted}", f"max_{self.counted}"), self.counts, strict=True))
        return {"family": self.family, "tier": self.tier, "seed": self.seed, **counts}


@dataclass
class InspectModel:
    selected: int = 1
    outcome: str = "all"
    sort: str = "line"
    position: int | None = None
    edit: str | None = None

    def choose(self, name, value):
        if value != getattr(self, name):
            vars(self).update({name: value}, position=None, edit=None)

    def rows(self):
        """Each row that passes the filter, as its position and whether it is solved."""
        table = RUNS[self.selected].table
        keys, sign = table[self.sort.lstrip("-")].tolist(), -1 if self.sort.startswith("-") else 1
        rows = sorted(enumerate(table["success"]), key=lambda row: sign * keys[row[0]])
        return [row for row in rows if self.outcome in ("all", "solved" if row[1] else "failed")]

    def stops(self):
        rows = self.rows()
        return [position for position, solved in rows if not solved] or [position for position, _ in rows]

    @property
    def shown(self):
        return self.stops()[0] if self.position is None else self.position

    def move(self, direction):
        stops = self.stops()
        if 0 <= (place := stops.index(self.shown) + direction) < len(stops):
            self.position, self.edit = stops[place], None
