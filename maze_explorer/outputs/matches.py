"""How a run's outputs cover the rows of a split, in either task."""

import numpy as np
from numpy.typing import ArrayLike

NO_ROW = -1


def match_counts(rows: ArrayLike, size: int) -> dict[str, int]:
    """`rows` has each output's row, or NO_ROW, in a split of `size` rows."""
    rows = np.asarray(rows)
    found = rows[rows != NO_ROW]
    matched = len(np.unique(found))
    return {
        "matched": matched,
        "missing": size - matched,
        "repeated": len(found) - matched,
        "unmatched": len(rows) - len(found),
    }
