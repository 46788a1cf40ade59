"""A model through training: its curve, and one row at every checkpoint."""

from collections.abc import Mapping, Sequence

from maze_explorer.drawing.charts import Curve, curve_element, curve_key, short
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.reports.charts import (
    baseline_curves,
    found_curves,
    kind_curves,
    model_colour,
    side_curves,
    slice_curves,
    success_curves,
)
from maze_explorer.runs.run import Run
from maze_explorer.runs.series import COURSES, Series, by_model, dataset_key
from maze_explorer.ui.framework import controls
from maze_explorer.ui.inspect.selection import Selection

_BY_KIND = "kind"
_MOST_LABELLED = 10


def curve(
    run: Run, own: Series, every: Sequence[Series], showing: str | None, keys: Mapping[Run, int]
) -> Node:
    """Other models' curves show if they are on the same split. `keys` name the runs in actions."""
    beside = [
        each
        for each in every
        if each.runs[0].step is not None
        and (dataset_key(each.runs[0]), each.split) == (dataset_key(run), run.split)
    ]
    if not any(len(each.runs) > 1 for each in beside):
        return None
    titles = {"": "Success", _BY_KIND: "Failure kinds"}
    titles |= {
        name: f"Success by {run.variables[name].lower()}" for name in (*run.conditions, *run.own_fields)
    }
    showing = showing if showing in titles and len(own.runs) > 1 else ""
    curves: Sequence[Curve] = success_curves(beside, every, run)
    shown = next((seeds for seeds in by_model(beside) if own in seeds), [])
    keyed: Sequence[Curve] = [
        *side_curves(shown, every),
        *found_curves(shown, every),
        *baseline_curves(beside),
    ]
    if len(shown) > 1:
        label = f"{own.model}: mean of {len(shown)} seeds ± standard deviation"
        keyed = [Curve(label, model_colour(own, every), ()), *keyed]
    curves = [*(each for each in keyed if each.points), *curves]
    if showing:
        keyed = curves = kind_curves(own) if showing == _BY_KIND else slice_curves(own, run, showing)
    chart = curves and curve_element(
        curves, f"{titles[showing or '']} by step", run, lambda each: ["checkpoint", keys[each]]
    )
    steps = {str(keys[each]): f"step {each.step}" for each in own.runs if each.step is not None}
    choices = controls.line(
        controls.dropdown("Curve", titles, showing or "", ["set", "curve"]),
        tag("div.narrow", controls.dropdown("Checkpoint", steps, str(keys[run]), ["checkpoint"])),
    )
    return tag(
        "div.after",
        choices if len(own.runs) > 1 else None,
        chart or tag("p.muted.empty", "No checkpoint has a failure."),
        curve_key(keyed) if keyed else None,
    )


def row_strip(selection: Selection, position: int, keys: Mapping[Run, int]) -> Node:
    """A click shows that checkpoint's answer to the same row."""
    if (progression := selection.progression) is None:
        return None
    runs = selection.series.runs

    def cell(run: Run, at: int, solved: bool) -> Node:
        outcome = "absent" if at < 0 else "solved" if solved else "failed"
        title = f"Step {run.step}: {'no answer to this row' if at < 0 else outcome}"
        text = f"{short(run.step or 0)} {'' if at < 0 else '✓' if solved else '×'}"
        return tag(
            f"button.{outcome}",
            text if len(runs) <= _MOST_LABELLED else None,
            action=["follow_row", keys[run], at],
            disabled=at < 0 or None,
            tabindex=0 if run is selection.run else -1,
            aria_pressed=run is selection.run,
            aria_label=title,
            title=title,
        )

    cells = map(
        cell, runs, progression.positions[:, position].tolist(), progression.solved[:, position].tolist()
    )
    title = "This row through training"
    strip = tag(
        "div.checkpoints.few" if len(runs) <= _MOST_LABELLED else "div.checkpoints",
        *cells,
        role="group",
        aria_label=title,
        data_group="",
    )
    return tag("div.row.through", tag("span.muted.small", title), strip)


def course_filter(selection: Selection) -> Node:
    if (courses := selection.courses) is None:
        return None
    counts = courses.value_counts()
    options = {"": "through training", **{course: f"{course} ({counts[course]:,})" for course in COURSES}}
    return controls.chip_menu("Rows through training", options, selection.course or "", ["set", "course"])
