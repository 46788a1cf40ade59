"""The Inspect tab's left column. The curve and the findings come first, and the rest opens on demand."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.inspect.views import run_picker, run_summary, training
from maze_explorer.ui.inspect.views.comparison import comparison_nodes
from maze_explorer.ui.workspace import Workspace

KINDS, SLICES, COMPARISON, NOTES = "Failure kinds", "Slices", "Comparison", "How it was read"
NAMING = "Name and model"
_OPENED_BY = {"kind": KINDS, "slice_by": SLICES, "then_by": SLICES, "slice": SLICES, "change": COMPARISON}


class SummaryColumn:
    def __init__(self, workspace: Workspace, form: Form) -> None:
        self._workspace, self._state, self._form = workspace, workspace.inspect, form
        # Stepping from row to row changes none of these.
        self._overview = lru_cache(maxsize=1)(run_summary.overview)
        self._slices = lru_cache(maxsize=1)(run_summary.slices)
        self._curve = lru_cache(maxsize=1)(
            lambda run, own, every, showing: training.curve(run, own, every, showing, self._state.run_keys)
        )
        self._comparison = lru_cache(maxsize=1)(
            lambda selection, _, *rest: comparison_nodes(selection, self._state.run_keys, *rest)
        )
        self._state.param.watch(
            lambda *events: self._unfold([each.name for each in events]), list(_OPENED_BY)
        )
        self._unfold(list(_OPENED_BY))

    def _unfold(self, names: Sequence[str]) -> None:
        """A filter that a link or Python sets shows its chart."""
        for name in names:
            if getattr(self._state, name) and not (
                _OPENED_BY[name] == SLICES and self._form.is_open(COMPARISON)
            ):
                self._form.set_open(_OPENED_BY[name], True)

    def nodes(self, status: Node, load_form: Node) -> list[Node]:
        state, form = self._state, self._form
        selection, every = state.selection, tuple(state.series)
        unset = "the checkpoint before" if state.is_grouped(selection.series) else "nothing"
        folds: dict[str, Callable[[], Sequence[Node]]] = {
            KINDS: lambda: [run_summary.kinds(selection)],
            SLICES: lambda: [tag("div", *self._slices(selection))],
            COMPARISON: lambda: self._comparison(selection, every, unset, state.chosen_baseline),
            NOTES: lambda: run_picker.how_it_was_read(state.shown),
            NAMING: lambda: run_picker.naming(state),
        }
        absent = {KINDS: not selection.run.kind_counts, COMPARISON: len(state.loaded) < 2}
        return [
            tag("div", run_picker.run_picker(state), status),
            tag("div", self._curve(selection.run, selection.series, every, state.curve)),
            tag("div", *self._overview(selection), run_picker.scored_on(self._workspace)),
            tag(
                "div",
                *(None if absent.get(title) else form.fold(title, build) for title, build in folds.items()),
                load_form,
            ),
        ]
