"""The `plot` of rows and verdicts."""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Plottable:
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw it as the page does, with matplotlib."""
        # By name, since scenes are made of rows and verdicts, and not the other way round.
        return pkgutil.resolve_name("maze_explorer.reports.figures:plot_case")(self, ax)
