"""Success split by the values of one or two variables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

UNKNOWN = "unknown"
_MOST_VALUES = 10
_MOST_TEXTS = 30
OTHERS = "all others"
_BINS = 6


def slice_labels(values: pd.Series) -> pd.Series:
    """Each row's slice, as ordered text. A number with many values falls into ranges of similar size."""
    codes, distinct = pd.factorize(values, sort=True)
    if pd.api.types.is_bool_dtype(values):
        names = ["yes" if value else "no" for value in distinct]
    elif not pd.api.types.is_numeric_dtype(values):
        names = [str(value) for value in distinct]
        if len(names) > _MOST_TEXTS:
            names, codes = _most_frequent(names, codes)
    elif len(distinct) <= _MOST_VALUES:
        names = [_span(value, value) for value in distinct]
    else:
        tops = np.unique(np.quantile(codes[codes >= 0], np.arange(1, _BINS + 1) / _BINS, method="lower"))
        bottoms = [0, *(tops[:-1] + 1)]
        names = [_span(distinct[bottom], distinct[top]) for bottom, top in zip(bottoms, tops, strict=True)]
        codes = np.where(codes < 0, codes, np.searchsorted(tops, codes))
    if (codes < 0).any():
        names += [] if UNKNOWN in names else [UNKNOWN]
        codes = np.where(codes < 0, names.index(UNKNOWN), codes)
    labels = pd.Categorical.from_codes(codes, pd.Index(names), ordered=True)
    return pd.Series(labels, values.index, name=values.name)


def _most_frequent(names: list[str], codes: np.ndarray) -> tuple[list[str], np.ndarray]:
    by_count = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable").tolist()
    kept = sorted([code for code in by_count[:_MOST_TEXTS] if names[code] != OTHERS][: _MOST_TEXTS - 1])
    recoded = np.full(len(names) + 1, len(kept))
    recoded[kept], recoded[-1] = np.arange(len(kept)), -1
    return [*(names[code] for code in kept), OTHERS], recoded[codes]


def _span(low: float, high: float) -> str:
    return "–".join(dict.fromkeys(str(end).removesuffix(".0") for end in (low, high)))


def success_by(success: pd.Series, labels: Sequence[pd.Series]) -> pd.DataFrame:
    groups = success.groupby(list(labels), observed=True)
    table = pd.DataFrame({"rows": groups.size(), "successes": groups.sum().astype(int)})
    return table.assign(rate=table["successes"] / table["rows"]).reset_index()
