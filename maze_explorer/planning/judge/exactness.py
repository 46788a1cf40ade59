"""The figures that papers give for drawn answers, and how they mislead."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from maze_explorer.plurals import counted
from maze_explorer.runs.finding import Finding
from maze_explorer.runs.run import Rate


def drawn_rates(table: pd.DataFrame, copy_accuracy: float) -> tuple[Rate, Rate]:
    """An output that cannot be read has no cell right."""
    accuracy = table["cell_accuracy"].mask(table["kind"] == "unparseable", 0)
    beside = f"copying the question gives {copy_accuracy:.1%}"
    return (
        Rate("exact", "exact", int(table["exact"].sum()), len(table)),
        Rate("cell_accuracy", "cell accuracy", float(accuracy.sum()), int(accuracy.count()), beside),
    )


def exact_findings(table: pd.DataFrame) -> Iterator[Finding]:
    rejected = (table["optimal"] & ~table["exact"]).to_numpy(bool)
    if count := int(rejected.sum()):
        sentence = (
            f"{count:,} of the {counted(int((~table['exact']).sum()), 'output')} that exact rejects "
            f"{'is a shortest path' if count == 1 else 'are shortest paths'}."
        )
        yield Finding("exact", (), sentence, rejected, "shortest, but not exact", float(np.mean(rejected)))
