"""95% intervals for a success rate, and for a difference of two."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_Z = 1.959963984540054
_RESAMPLES = 2000
_FEWEST_CLUSTERS = 10


def wilson_interval(successes: float, rows: int) -> tuple[float, float]:
    """For independent rows. SciPy has it too, but is a large dependency for one formula."""
    if not rows:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    spread = _Z * math.sqrt(successes * (rows - successes) / rows + _Z**2 / 4)
    return max(0.0, (centre - spread) / (rows + _Z**2)), min(1.0, (centre + spread) / (rows + _Z**2))


def cluster_codes(clusters: pd.Series | None, rows: int) -> NDArray[np.intp]:
    """Numbers from 0 without a gap. Rows without a cluster stand alone."""
    codes = np.full(rows, -1) if clusters is None else pd.factorize(clusters)[0]
    alone = codes < 0
    codes[alone] = codes.max(initial=-1) + 1 + np.arange(alone.sum())
    return codes


def clustered_interval(success: pd.Series, clusters: pd.Series) -> tuple[float, float]:
    codes = cluster_codes(clusters, len(clusters))
    count = int(codes.max(initial=-1)) + 1
    return _resampled(success.to_numpy(float), codes) or wilson_interval(float(success.mean()) * count, count)


def difference_interval(values: NDArray[np.integer], clusters: NDArray[np.intp]) -> tuple[float, float]:
    """For the mean of each row's -1, 0 or 1."""
    count = int(clusters.max()) + 1
    # Percentiles of few clusters are too narrow, so they widen as Student's t does.
    widened = (_Z + (_Z**3 + _Z) / (4 * max(count - 1, 1))) * math.sqrt(count / max(count - 1, 1))
    changed = len(np.unique(clusters[values != 0]))
    if changed >= _FEWEST_CLUSTERS and (
        interval := _resampled(values, clusters, math.erfc(widened / 2**0.5) / 2)
    ):
        return interval
    # The shares of gains and of losses each have an interval, and these combine as in Newcombe's method.
    gain, loss = float((values > 0).mean()), float((values < 0).mean())
    (gain_low, gain_high), (loss_low, loss_high) = (
        wilson_interval(each * count, count) for each in (gain, loss)
    )
    below, above = (
        math.hypot(gain - gain_low, loss_high - loss),
        math.hypot(gain_high - gain, loss - loss_low),
    )
    return max(-1.0, gain - loss - below), min(1.0, gain - loss + above)


def _resampled(
    values: np.ndarray, clusters: NDArray[np.intp], tail: float = 0.025
) -> tuple[float, float] | None:
    """A percentile bootstrap over whole clusters.

    None if they are few or all alike, where it would be far too narrow. Each then counts as one row.
    """
    rows, totals = np.bincount(clusters), np.bincount(clusters, values)
    if len(rows) < _FEWEST_CLUSTERS or np.ptp(totals / rows) == 0:
        return None
    # Clusters with equal counts are interchangeable, so the cost does not grow with the rows.
    kinds, frequency = np.unique(np.column_stack([totals, rows]), axis=0, return_counts=True)
    sums = np.random.default_rng(0).multinomial(len(rows), frequency / len(rows), _RESAMPLES) @ kinds
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [tail, 1 - tail])
    return float(low), float(high)
