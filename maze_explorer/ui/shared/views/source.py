"""The left column of a task's tab: settings or an opened dataset, and the place in it."""

import secrets
from collections.abc import Callable, Sequence

from maze_explorer.datasets import SPLITS
from maze_explorer.drawing.elements import Actions, Node, tag
from maze_explorer.maze.loops import FAMILY_LOOPS
from maze_explorer.planning.settings import OBSTACLES
from maze_explorer.tasks import TASKS
from maze_explorer.ui.framework import blocks, controls, icons
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.shared.state import TaskState
from maze_explorer.ui.shared.views import dataset_form
from maze_explorer.ui.shared.views.session import Session

_RANDOM_SEEDS = 1_000_000
_ONLY_FOR = {loops.setting: name for name, loops in FAMILY_LOOPS.items() if loops} | {
    "wall_fraction": OBSTACLES
}


class SourcePanel:
    def __init__(self, session: Session, state: TaskState, form: Form) -> None:
        self._state, self._form = state, form
        self.opener = dataset_form.DatasetForm(session, session.workspace.show_dataset)
        self.actions: Actions = {
            **self.opener.actions,
            "tier": state.choose_tier,
            "random_seed": lambda: setattr(state, "seed", secrets.randbelow(_RANDOM_SEEDS)),
            "count": lambda end, count: state.choose_count(end, int(count)),
            "pin": state.toggle_pin,
            "close_dataset": state.close,
        }
        # A field that is switched off or hidden cannot be put right.
        state.param.watch(lambda _: form.forget(*_ONLY_FOR), "family")
        state.param.watch(lambda _: form.forget(*state.SETTINGS), "dataset")

    def nodes(
        self,
        family: Node,
        settings: Sequence[Node],
        folds: Sequence[Node],
        advanced: Callable[[], Sequence[Node]],
    ) -> list[Node]:
        """The arguments are the task's own controls."""
        state, form, opened = self._state, self._form, self._state.opened
        splits = (opened and opened.source.splits) or SPLITS
        browse = controls.line(
            controls.icon_button("Previous example", icons.LEFT, ["move", -1]),
            form.field("index", "Example"),
            controls.icon_button("Next example", icons.RIGHT, ["move", 1]),
        )
        return [
            _description(opened) if opened else self._generator(family, settings),
            form.segments(
                "split", "Split", among=[each for each in SPLITS if each in (*splits, state.split)]
            ),
            None if state.view == "dataset" else browse,
            tag(
                "div",
                *folds,
                None if opened else form.fold("Advanced", advanced),
                form.fold(dataset_form.TITLE, self.opener.nodes),
            ),
        ]

    def _generator(self, family: Node, settings: Sequence[Node]) -> Node:
        form = self._form
        return controls.stack(
            family,
            form.segments("tier", "Tier", action="tier"),
            controls.line(
                form.field("seed"), controls.icon_button("Random seed", icons.DICE, ["random_seed"])
            ),
            _count_range(self._state),
            *settings,
            data_key="settings",
        )

    def fields(self, *names: str, unset: str = "") -> Node:
        """A line of settings. Left empty, one shows the tier's value. It is off for another family."""
        state = self._state

        def field(name: str) -> Node:
            of_tier = getattr(state.TIERS[state.tier], name, None)
            placeholder = unset if of_tier is None else f"{of_tier} (tier)"
            return self._form.field(
                name, "", placeholder, disabled=_ONLY_FOR.get(name, state.maze_kind) != state.maze_kind
            )

        return controls.line(*map(field, names))


def _description(opened: Reference) -> Node:
    about = TASKS[opened.task].describe(opened.source)
    sizes = {f"{split.capitalize()} rows": f"{opened.count(split):,}" for split in opened.source.splits}
    return tag(
        "div",
        blocks.heading("Opened dataset"),
        tag("p", tag("b", opened.name)),
        tag("p.muted", about[:1].upper() + about[1:]),
        blocks.facts(sizes),
        *(tag("p.muted.small", note) for note in getattr(opened.source, "notes", ())),
        tag("p.after", controls.link("Close it and return to the settings", ["close_dataset"])),
        data_key="dataset",
    )


def _count_range(state: TaskState) -> Node:
    """The browser writes the numbers into the label, so that they follow a drag."""
    (low, high), limits, label = state.count_range, state.count_limits, state.COUNTED.capitalize()
    pinned = low == high
    thumbs = [
        None if pinned else controls.slider(f"{label}, fewest", low, limits, ["count", "low"]),
        controls.slider(label if pinned else f"{label}, most", high, limits, ["count", "high"]),
    ]
    slider = tag("div.count", tag("div.label", f"{label}: ", tag("span")), tag("div.range", *thumbs))
    return controls.line(
        slider, controls.icon_button("Pin to one number", icons.PIN, ["pin"], pressed=pinned)
    )
