"""The loaded runs, and what the one on show was scored on."""

from contextlib import suppress

from maze_explorer.errors import MazeExplorerError
from maze_explorer.planning.demo import DESCRIPTION
from maze_explorer.ui.state.inspect import InspectState
from maze_explorer.ui.state.loaded_run import DEMO_LINKS, LoadedRun
from maze_explorer.ui.state.parameters import changed_settings, label_of, to_text
from maze_explorer.ui.state.workspace import Workspace
from maze_explorer.ui.widgets import blocks, controls, icons
from maze_explorer.ui.widgets.elements import Node, tag


def run_list(state: InspectState) -> Node:
    shown, comparison = state.run, state.selection.comparison

    def entry(loaded: LoadedRun) -> Node:
        run, key = loaded.run, loaded.key
        is_baseline = comparison is not None and run is comparison.baseline
        compare = blocks.chip(
            "compare", is_baseline, ["baseline", key], aria_label=f"Compare with {run.name}"
        )
        warned = f"{run.name} has {blocks.plural(len(run.warnings), 'warning')}"
        return tag(
            "div.run.row.selected" if run is shown else "div.run.row",
            tag("button.grow", run.name, action=["select", key], aria_pressed=run is shown, title=run.name),
            compare if run is not shown and run.task == shown.task else None,
            tag("span.warned", icons.WARNING, role="img", aria_label=warned, title=warned)
            if run.warnings
            else None,
            tag("b", f"{run.success_rate:.0%}"),
            tag("button.close", "×", action=["remove", key], aria_label=f"Remove {run.name}"),
        )

    return tag("div", blocks.heading("Runs"), *map(entry, state.loaded))


def scored_on(workspace: Workspace) -> Node:
    """A run keeps its score when the dataset or the settings change, until the user asks."""
    loaded = workspace.inspect.shown
    if (reference := loaded.reference) is None:
        return None
    task, offer = reference.task, None
    settings = [] if reference.is_dataset else changed_settings(reference.source)
    given = [(name, value) for name, value in settings if name not in ("family", "tier", "seed")]
    more = "".join(
        f", {label_of(name).lower()} {to_text(value)}" for name, value in (*given, *loaded.options.items())
    )
    with suppress(MazeExplorerError):
        now = workspace.tasks[task].place.reference
        if now.source != reference.source:
            has = "other settings" if now.name == reference.name and not now.is_dataset else now.name
            again = controls.link("Score it again", ["rescore", loaded.key])
            offer = tag("span", f" The {task.capitalize()} tab now has {has}. ", again)
    return tag("p.small.muted", f"Scored on {reference.kind} ", tag("b", reference.name), f"{more}.", offer)


def how_it_was_read(loaded: LoadedRun) -> Node:
    return tag(
        "div",
        blocks.heading("How it was read"),
        tag("p.small", DESCRIPTION) if loaded.link in DEMO_LINKS else None,
        tag("p.small.muted", " ".join(loaded.run.notes)),
    )
