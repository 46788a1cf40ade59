"""One sentence on what a run's failures share."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Finding:
    """`type` is slice, size, change, decode, exact or baseline."""

    type: str
    variables: tuple[str, ...]
    sentence: str
    rows: NDArray[np.bool_] = field(repr=False)
    """The rows to look at, as a mask over the run's table."""
    rows_title: str = field(repr=False)
    strength: float = field(repr=False)
    """The share of the run's rows whose outcome it accounts for."""

    @property
    def key(self) -> str:
        """Its name in a link."""
        return ":".join([self.type, *self.variables]) if self.type == "slice" else self.type


def percent(share: float) -> str:
    """It rounds to 0% or 100% only if that is exact."""
    text = f"{share:.0%}"
    return text if share in (0, 1) else {"0%": "under 1%", "100%": "over 99%"}.get(text, text)


def points(difference: float) -> str:
    """A difference of two rates, in percentage points."""
    text = f"{100 * difference:+.1f}".replace("-", "−")
    return "0.0" if text[1:] == "0.0" else text
