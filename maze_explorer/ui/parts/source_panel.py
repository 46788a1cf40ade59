"""The left column of a task's tab: settings or an opened dataset, and the place in it."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any

import panel as pn

from maze_explorer.storage import SPLITS
from maze_explorer.ui.parts import blocks, controls, icons
from maze_explorer.ui.parts.components import Markup, tag
from maze_explorer.ui.parts.controls import Fold, follow, line, stack
from maze_explorer.ui.parts.dataset_form import dataset_form
from maze_explorer.ui.parts.frame import side_column
from maze_explorer.ui.workspace import Workspace

_RANDOM_SEEDS = 1_000_000
Widgets = Callable[[], Sequence[Any]]


def source_panel(workspace: Workspace, state: Any, settings: Widgets, advanced: Widgets) -> pn.Column:
    width = "clamp(250px, 20%, 320px)"
    return side_column(lambda: _parts(workspace, state, settings, advanced), edge="right", width=width)


def _parts(workspace: Workspace, state: Any, settings: Widgets, advanced: Widgets) -> list[Any]:
    def draw_seed() -> None:
        state.seed = secrets.randbelow(_RANDOM_SEEDS)

    generator = stack(
        controls.segments(state, "family", "Family"),
        controls.segments(state, "tier", "Tier", change=state._choose_tier),
        line(
            controls.field(state, "seed", "Seed"),
            controls.icon_button("Random seed", icons.DICE, draw_seed),
            margin=(6, 0, 0, 0),
        ),
        *settings(),
    )
    opened = Markup(actions={"close": state._close})
    split = controls.segments(state, "split", "Split")
    number = controls.field(state, "index", "Example")
    browse = line(
        controls.icon_button("Previous example", icons.LEFT, lambda: state._move(-1)),
        number,
        controls.icon_button("Next example", icons.RIGHT, lambda: state._move(1)),
        margin=(6, 0, 4, 0),
    )
    more = Fold("Advanced", advanced).layout
    folds = stack(
        more, Fold("Open a dataset", lambda: dataset_form(workspace, workspace.show_dataset)).layout, gap=0
    )

    def update() -> None:
        generator.visible = more.visible = state.dataset is None
        opened.visible = state.dataset is not None
        splits = getattr(state.dataset, "splits", None) or SPLITS
        split.param.update(
            options={name.capitalize(): name for name in SPLITS if name in splits or name == state.split},
            value=state.split,
        )
        if state.dataset is not None:
            opened.show_nodes(*_description(state))

    follow(state, ["dataset", "split"], update)
    follow(state, ["view"], lambda: setattr(browse, "visible", state.view != "dataset"))
    return [opened, generator, split, browse, folds]


def _description(state: Any) -> list[Any]:
    dataset, settings = state.dataset, state.dataset.settings
    about = {"Family": settings.family, "Tier": settings.tier, "Seed": settings.seed} if settings else {}
    sizes = {f"{split.capitalize()} rows": f"{len(rows):,}" for split, rows in dataset.splits.items()}
    return [
        blocks.heading("Opened dataset"),
        tag("p", tag("b", state._reference_name())),
        blocks.facts(about | sizes),
        *(tag("p.muted.small", note) for note in getattr(dataset, "notes", ())),
        tag(
            "p",
            tag("button.link", "Close it and return to the settings", action=["close"]),
            style="margin-top: 8px",
        ),
    ]
