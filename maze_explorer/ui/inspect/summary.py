"""A run in figures. Each bar and cell filters the rows when clicked."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from maze_explorer.analysis.comparison import CHANGES, NOT_IN_BOTH
from maze_explorer.analysis.run import Run
from maze_explorer.exits.verdict import RIGHT_KINDS
from maze_explorer.planning.demo import DESCRIPTION
from maze_explorer.ui.inspect.state import DEMO, InspectState
from maze_explorer.ui.parts import blocks
from maze_explorer.ui.parts.components import Node, tag

_CHANGE_COLOURS = {"fixed": "good", "broken": "bad", "still failing": "warn"}


def words(name: object) -> str:
    return str(name).replace("_", " ")


def run_list(state: InspectState) -> list[Node]:
    shown, baseline = state.run, state._baseline_run()

    def entry(place: int, run: Run) -> Node:
        comparable = run is not shown and run.task == shown.task
        return tag(
            "div.run.row.selected" if run is shown else "div.run.row",
            tag("button.grow", run.name, action=["select", place], aria_pressed=run is shown, title=run.name),
            blocks.chip(
                "compare", run is baseline, ["baseline", place], aria_label=f"Compare with {run.name}"
            )
            if comparable
            else None,
            tag("b", f"{run.success_rate:.0%}"),
            tag("button.close", "×", action=["remove", place], aria_label=f"Remove {run.name}"),
        )

    return [blocks.heading("Runs"), *(entry(place, run) for place, run in enumerate(state.runs))]


def overview(state: InspectState) -> list[Node]:
    run = state.run
    low, high = run.interval
    counts = run.kind_counts
    kinds = [
        _bar(
            words(kind),
            count / max(counts.values()),
            "warn" if kind in RIGHT_KINDS else "bad",
            f"{count:,}",
            kind == state.kind,
            ["kind", kind],
        )
        for kind, count in counts.items()
    ]
    # A right label with a bad point is a fault, but no failure.
    title = "Faults by kind" if run.task == "exits" else "Failures by kind"
    return [
        *(blocks.banner(warning) for warning in run.warnings),
        tag(
            "div.row",
            tag("span.score", f"{run.success_rate:.1%}"),
            tag(
                "div",
                tag("b", f"{run.successes:,} of {len(run):,} solved"),
                tag("div.muted.small", f"95% interval {low:.0%} to {high:.0%}"),
            ),
        ),
        *([blocks.heading(title), tag("div.bars.named", *kinds)] if kinds else []),
        *_comparison(state),
        blocks.heading("Success by"),
    ]


def _comparison(state: InspectState) -> list[Node]:
    changes, before = state._changes(), state._baseline_run()
    if changes is None or before is None:
        return []
    counts = changes["change"].value_counts()
    bars = [
        _bar(
            change,
            counts[change] / counts.max(),
            _CHANGE_COLOURS.get(change, "wall"),
            f"{counts[change]:,}",
            change == state.change,
            ["change", change],
        )
        for change in (*CHANGES, NOT_IN_BOTH)
        if counts[change] or change in CHANGES
    ]
    return [blocks.heading(f"Since {before.name}"), tag("div.bars.named", *bars)]


def slices(state: InspectState) -> list[Node]:
    run, variables = state.run, state._variables()
    table = run.success_by(*variables)
    if len(variables) == 2:
        chart = _cross(table, variables, state, rates=True)
    else:
        bars = [
            _bar(
                label,
                rate,
                "accent",
                f"{rate:.0%} of {rows:,}",
                state.slice == [label],
                ["slice", variables, [label]],
            )
            for label, rows, rate in table[[*variables, "rows", "rate"]].itertuples(index=False)
        ]
        chart = tag("div.bars", *bars)
    confusion = ["true_label", "answer"]
    shares = {name[:1].upper() + name[1:]: f"{share:.1%}" for name, share in run.figures.items()}
    return [
        chart,
        *(
            [
                blocks.heading("Answer against true label"),
                _cross(run.success_by(*confusion), confusion, state, rates=False),
            ]
            if run.task == "exits"
            else []
        ),
        *([blocks.heading("Scores and baselines"), blocks.facts(shares)] if shares else []),
        blocks.heading("How it was read"),
        tag("p.small", DESCRIPTION) if state._shown().link == DEMO else None,
        tag("p.small.muted", " ".join(run.notes)),
    ]


def _bar(label: str, share: float, colour: str, figure: str, pressed: bool, action: Sequence[Any]) -> Node:
    track = tag("span.track", tag("i", style=f"width: {share:.1%}; background: var(--mx-{colour})"))
    return tag(
        "button.bar",
        tag("span", label),
        track,
        tag("span", figure),
        action=action,
        aria_pressed=pressed,
        aria_label=f"{label}: {figure}",
    )


def _cross(table: pd.DataFrame, variables: list[str], state: InspectState, *, rates: bool) -> Node:
    """The first variable runs down and the second across."""
    down, across = (table[name].cat.remove_unused_categories().cat.categories for name in variables)
    cells = {
        (a, b): (rows, rate)
        for a, b, rows, rate in table[[*variables, "rows", "rate"]].itertuples(index=False)
    }

    def cell(labels: tuple[str, str]) -> Node:
        if labels not in cells:
            return tag("td")
        rows, rate = cells[labels]
        colour, share = ("accent", rate) if rates else ("good" if rate else "bad", rows / table["rows"].max())
        return tag(
            "td",
            tag(
                "button",
                *([f"{rate:.0%}", tag("small", f"of {rows:,}")] if rates else [f"{rows:,}"]),
                action=["slice", variables, labels],
                aria_pressed=state._variables() == variables and state.slice == list(labels),
                aria_label=f"{labels[0]} and {labels[1]}: {rate:.0%} of {rows:,}",
                style=f"background: color-mix(in srgb, var(--mx-{colour}) {6 + 44 * share:.0f}%, #0000)",
            ),
        )

    titles = [state.run.variables[name] for name in variables]
    head = tag("thead", tag("tr", tag("th"), *(tag("th", label) for label in across)))
    body = tag("tbody", *(tag("tr", tag("th", a), *(cell((a, b)) for b in across)) for a in down))
    key = tag("p.muted.small", f"Down: {titles[0].lower()}. Across: {titles[1].lower()}.")
    return tag("div", tag("div.scroll", tag("table.cross", head, body)), key)
