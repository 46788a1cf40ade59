"""A run in figures. Each finding, bar and cell filters the rows when clicked."""

import pandas as pd

from maze_explorer.drawing.charts import bar_element
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.exits.judge.pairs import BOTH_RIGHT
from maze_explorer.outputs.note import Note
from maze_explorer.reports.charts import kind_bars, slice_bars
from maze_explorer.reports.text import baselines_text, figure_text, further_rates
from maze_explorer.runs.findings.summary import lack_of_pattern
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.blocks import words
from maze_explorer.ui.inspect.selection import Selection


def overview(selection: Selection) -> list[Node]:
    run, findings = selection.run, selection.findings
    low, high = run.interval
    sentences = [
        tag(
            "button.finding",
            each.sentence,
            action=["finding", each.key],
            aria_pressed=each is selection.finding,
        )
        for each in findings
    ]
    samples = " · ".join(f"pass@{k}\N{NO-BREAK SPACE}{rate:.1%}" for k, rate in run.pass_at_k.items())
    return [
        tag("div", *map(_warning, selection.series.caveats(run))),
        tag(
            "div.row",
            tag("span.score", f"{run.success_rate:.1%}"),
            tag(
                "div",
                tag("b", f"{run.successes:,} of {len(run):,} solved"),
                tag("div.muted.small", f"95% interval {low:.0%} to {high:.0%}"),
            ),
        ),
        tag(
            "div.small",
            tag("b", run.shortfall) if run.shortfall else None,
            *(tag("div", f"{rate.title.capitalize()}: {rate}") for rate in run.side_rates),
        ),
        tag("div.muted.small", baselines_text(run), "" if run.is_complete else ", …"),
        tag("p.small", samples) if samples else None,
        tag("p.small", f"{BOTH_RIGHT.capitalize()}: {figure_text(run, BOTH_RIGHT)}")
        if BOTH_RIGHT in run.figures
        else None,
        tag(
            "div.findings",
            *sentences,
            tag("p.muted", lack) if (lack := lack_of_pattern(run, findings)) else None,
            role="group",
            aria_label="Findings",
        ),
    ]


def kinds(selection: Selection) -> Node:
    bars = (
        bar_element(bar, ["kind", bar.value], bar.value == selection.kind) for bar in kind_bars(selection.run)
    )
    return tag("div.bars.named", *bars)


def _warning(note: Note) -> Node:
    if note.remedy is None:
        return blocks.banner(note.text, "warning" if note.is_warning else "info")
    options = dict(note.remedy.options)
    label = "set " + " and ".join(f"{words(name)} to {value}" for name, value in options.items())
    return blocks.banner(
        f"{note.text} {note.remedy.purpose},", "warning", controls.link(label, ["read_with", options])
    )


def slices(selection: Selection) -> list[Node]:
    run, variables = selection.run, list(selection.variables)
    if len(variables) == 2:
        chart = _cross(run.success_by(*variables), variables, selection, rates=True)
    else:
        bars = [
            bar_element(bar, ["slice", variables, [bar.value]], selection.slice == (bar.value,))
            for bar in slice_bars(run, variables[0])
        ]
        chart = tag("div.bars", *bars)
    confusion = ["true_label", "answer"]
    shares = further_rates(run)
    titles = dict(run.variables)
    first, second, *_ = *variables, ""
    return [
        controls.line(
            controls.dropdown("Variable", titles, first, ["set", "slice_by"]),
            controls.dropdown("And by", {"": "nothing", **titles}, second, ["set", "then_by"]),
        ),
        tag("div.after", chart),
        *(
            [
                blocks.heading("Answer against true label"),
                _cross(run.success_by(*confusion), confusion, selection, rates=False),
            ]
            if set(confusion) <= set(run.variables) - set(run.own_fields)
            else []
        ),
        *([blocks.heading("Scores and baselines"), blocks.facts(shares)] if shares else []),
    ]


def _cross(table: pd.DataFrame, variables: list[str], selection: Selection, *, rates: bool) -> Node:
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
                aria_pressed=(list(selection.variables), selection.slice) == (variables, labels),
                aria_label=f"{labels[0]} and {labels[1]}: {rate:.0%} of {rows:,}",
                style=f"background: color-mix(in srgb, var(--mx-{colour}) {6 + 44 * share:.0f}%, #0000)",
            ),
        )

    titles = [selection.run.variables[name] for name in variables]
    head = tag("thead", tag("tr", tag("th"), *(tag("th", label) for label in across)))
    body = tag("tbody", *(tag("tr", tag("th", a), *(cell((a, b)) for b in across)) for a in down))
    key = tag("p.muted.small", f"Down: {titles[0].lower()}. Across: {titles[1].lower()}.")
    return tag("div", tag("div.scroll", tag("table.cross", head, body)), key)
