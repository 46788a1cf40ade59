"""One line of the benchmark report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """The target holds when `value / baseline` is at most `most`. A fixed limit is its own baseline."""

    work: str
    value: float
    baseline_name: str
    baseline: float
    most: float
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.value / self.baseline

    @property
    def holds(self) -> bool:
        return self.ratio <= self.most

    def __str__(self) -> str:
        if self.most < 0.5:
            outcome = f"{1 / self.ratio:,.0f}x faster, target {1 / self.most:,.0f}x or more"
        else:
            outcome = f"{self.ratio:.2f}x, target {self.most:g}x or less"
        return (
            f"{'ok  ' if self.holds else 'MISS'} {self.work}: {self.value:,.4g} {self.unit}; "
            f"{self.baseline_name}: {self.baseline:,.4g} {self.unit}; {outcome}"
        )
