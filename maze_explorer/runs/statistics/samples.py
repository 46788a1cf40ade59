"""pass@k, for runs with several samples of a row."""

import math
from collections import Counter

import pandas as pd


def pass_at_k(success: pd.Series, questions: pd.Series) -> dict[int, float]:
    """By the unbiased estimator, for k = 1, 2, 4... and the usual number of samples. Empty if that is 1.

    A row with fewer than k samples passes if one of them does, which can only understate the rate.
    """
    if not questions.dropna().duplicated().any():
        return {}
    groups = success.groupby(questions, sort=False)
    rows = Counter(zip(groups.size().tolist(), groups.sum().tolist(), strict=True))
    usual = int(groups.size().mode().max())
    ks = dict.fromkeys([*(2**power for power in range(usual.bit_length())), usual]) if usual > 1 else {}
    return {k: sum(count * _chance(*row, k) for row, count in rows.items()) / rows.total() for k in ks}


def _chance(samples: int, solved: int, k: int) -> float:
    k = min(k, samples)
    return 1 - math.comb(samples - solved, k) / math.comb(samples, k)
