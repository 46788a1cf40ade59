"""The run on show against another, on the rows that both answer."""

from collections.abc import Mapping

from maze_explorer.drawing.charts import bar_element
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.reports.charts import change_bars
from maze_explorer.runs.comparison import difference_sentence, differences_by, paired_difference, short_names
from maze_explorer.runs.finding import points
from maze_explorer.runs.run import Run
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.inspect.selection import Comparison, Selection


def comparison_nodes(
    selection: Selection, keys: Mapping[Run, int], unset: str, chosen: Run | None
) -> list[Node]:
    """`unset` says what the run is compared with while the user has `chosen` none."""
    run, comparison = selection.run, selection.comparison
    others = {str(key): each.name for each, key in keys.items() if each is not run and each.task == run.task}
    key = str(keys[chosen]) if chosen is not None and str(keys[chosen]) in others else ""
    choice = controls.dropdown("Compare with", {"": unset, **others}, key, ["compare_with"])
    if comparison is None:
        return [choice]
    other = comparison.baseline
    if (difference := paired_difference(other, run)) is None:
        return [
            choice,
            tag("p", f"{run.name} and {other.name} have no row in common, so they cannot be compared."),
        ]
    chart = change_bars(comparison.changes["change"], comparison.names)
    bars = [bar_element(bar, ["change", bar.value], bar.value == selection.change) for bar in chart]
    return [
        choice,
        tag(
            "div",
            blocks.heading(f"{'Against' if comparison.names else 'Since'} {other.name}"),
            tag("p", difference_sentence(difference)),
            tag("div.bars.named", *bars),
            tag("p.muted.small", "These count samples, paired in their order.") if run.pass_at_k else None,
        ),
        *_by_slice(selection, comparison),
    ]


def _by_slice(selection: Selection, comparison: Comparison) -> list[Node]:
    run, variable = selection.run, selection.variables[0]
    rows = (
        tag(
            "tr.selected" if selection.slice == (label,) else "tr",
            tag("td.text", tag("button", label)),
            *(tag("td", f"{count:,}") for count in (each.rows, each.after, each.before)),
            tag(
                "td",
                tag(
                    "b.good" if each.interval[0] > 0 else "b.bad" if each.interval[1] < 0 else "span",
                    points(each.value),
                ),
                tag("small.muted", " to ".join(map(points, each.interval))),
            ),
            action=["slice", [variable], [label]],
        )
        for label, each in differences_by(comparison.baseline, run, variable).items()
    )
    names = (
        tag("th.name", name, title=f"Solved by {name}") for name in short_names(run, comparison.baseline)
    )
    hint = "The difference in percentage points, with its 95% interval"
    head = tag("tr", tag("th"), tag("th", "Rows"), *names, tag("th", "Points", title=hint))
    return [
        controls.dropdown("Solved by", run.variables, variable, ["set", "slice_by"]),
        tag("div.scroll", tag("table.differences", tag("thead", head), tag("tbody", *rows))),
    ]
