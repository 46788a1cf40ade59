"""Whether success differs between two groups of rows, where rows of one cluster tend to share their fate."""

import math

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Codes = NDArray[np.integer]
Reals = NDArray[np.floating]


class GroupTest:
    """Two-sided. With `strata`, groups are compared only within each stratum."""

    def __init__(self, success: Flags, clusters: Codes, strata: Codes | None = None) -> None:
        self._success, self._clusters, self._strata = success, clusters, strata
        self._residuals = self._centred(success)
        self._variance = float(np.mean(self._residuals**2))
        sizes = np.bincount(clusters)
        pairs = float(sizes @ (sizes - 1))
        together = self._by_cluster(self._residuals) - self._variance * len(success)
        self._correlation = (
            min(1.0, max(0.0, together / pairs / self._variance)) if pairs and self._variance else 0
        )

    def p_value(self, group: Flags) -> float:
        """The largest of three tests, each of which holds where another is too bold."""
        centred = self._centred(group)
        scores, spread = centred * self._residuals, float(centred @ centred)
        if not spread or not self._variance:
            return 1.0
        design_effect = max(1.0, 1 + self._correlation * (self._by_cluster(centred) / spread - 1))
        variance = max(self._by_cluster(scores), design_effect * self._variance * spread)
        normal = math.erfc(abs(scores.sum()) / math.sqrt(2 * variance))
        if self._strata is not None:
            return normal
        # The normal curve misjudges rare outcomes. Counts shrink to what the clusters leave of them.
        cells = np.bincount(2 * group + self._success, minlength=4) / design_effect
        return max(normal, fisher_p(*np.rint(cells).astype(int).tolist()))

    def _centred(self, flags: Flags) -> Reals:
        if self._strata is None:
            return flags - flags.mean()
        return (
            flags
            - (np.bincount(self._strata, flags) / np.maximum(1, np.bincount(self._strata)))[self._strata]
        )

    def _by_cluster(self, values: Reals) -> float:
        totals = np.bincount(self._clusters, values)
        return float(totals @ totals)


def fisher_p(a: int, b: int, c: int, d: int) -> float:
    """Twice the smaller tail of Fisher's exact test. Importing SciPy's would take longer than scoring."""
    first, column, total = a + b, a + c, a + b + c + d
    counts = np.arange(max(0, first + column - total), min(first, column))
    ratios = (first - counts) / (counts + 1) * (column - counts) / (total - first - column + counts + 1)
    logs = np.append(0, np.cumsum(np.log(ratios)))
    weights = np.exp(logs - logs.max())
    place = a - max(0, first + column - total)
    return min(1.0, 2 * float(min(weights[: place + 1].sum(), weights[place:].sum()) / weights.sum()))
