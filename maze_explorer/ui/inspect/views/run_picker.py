"""The loaded runs, and what the one on show was scored on."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from maze_explorer.drawing.charts import line_swatch
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.errors import MazeExplorerError
from maze_explorer.planning.demo import DESCRIPTION, TRAINING_DESCRIPTION
from maze_explorer.plurals import counted
from maze_explorer.reports.charts import model_colour
from maze_explorer.runs.logs.names import run_name
from maze_explorer.runs.logs.search import order
from maze_explorer.runs.run import Run
from maze_explorer.runs.series import Series, by_model, leading
from maze_explorer.ui.framework import blocks, controls, icons
from maze_explorer.ui.framework.parameters import changed_settings, label_of, to_text
from maze_explorer.ui.inspect.loading.follower import Follower
from maze_explorer.ui.inspect.runs.loaded_run import DEMO_LINKS, TRAINING_DEMO, LoadedRun
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.workspace import Workspace

_MOST_PROBLEMS = 3


def run_picker(state: InspectState) -> Node:
    """A model with many checkpoints has one line, for the checkpoint that is in use or else its last."""
    shown, baseline, every = state.run, state.chosen_baseline, state.series
    has_curve = any(len(series.runs) > 1 for series in every)

    def entry(run: Run, series: Series, model: Sequence[Series]) -> Node:
        key, is_grouped = state.holder_of(run).key, state.is_grouped(series)
        name = series.model if len(model) > 1 and is_grouped else series.title if is_grouped else run.name
        runs = [(own, each) for own in model for each in own.runs] if is_grouped else [(series, run)]
        compare = blocks.chip(
            "compare", run is baseline, ["baseline", key], aria_label=f"Compare with {name}"
        )
        count = sum(note.is_warning for own, each in runs for note in own.caveats(each))
        warned = f"{name} has {counted(count, 'warning')}"
        which = run_name("", run.step, *((run.seed, run.split) if len(model) > 1 else ()))
        step = tag("span.muted.small", which) if is_grouped and which else None
        return tag(
            "div.run.row.selected" if run is shown else "div.run.row",
            line_swatch(model_colour(series, every)) if has_curve and run.step is not None else None,
            tag("button.grow", name, step, action=["select", key], aria_pressed=run is shown, title=run.name),
            compare if run is not shown and run.task == shown.task else None,
            tag("span.warned", icons.WARNING, role="img", aria_label=warned, title=warned) if count else None,
            tag("span.muted.small", _share_answered(run), title=run.shortfall) if run.shortfall else None,
            tag("b", f"{run.success_rate:.0%}"),
            tag("button.close", "×", action=["remove", key], aria_label=f"Remove {name}"),
        )

    def lines_of(model: Sequence[Series]) -> list[tuple[Run, Series]]:
        runs = {run: series for series in model for run in series.runs}
        if not all(map(state.is_grouped, model)):
            return list(runs.items())
        in_use = [run for run in (shown, baseline) if run and run in runs]
        # One line for each series in use or, without one, for that which is most like the run on show.
        alike = max(
            [*leading(model), *model], key=lambda each: (each.split == shown.split, each.seed == shown.seed)
        )
        return [
            (run, own) for own, run in {runs[run]: run for run in in_use[::-1] or alike.runs[-1:]}.items()
        ]

    lines = [(*line, model) for model in by_model(every) for line in lines_of(model)]
    # Single runs stay in the order in which they came.
    lines.sort(key=lambda line: -1 if state.is_grouped(line[1]) else state.runs.index(line[0]))
    add = tag("button.quiet", icons.ZOOM_IN, "Add", action=["add_run"], title="Load another run")
    report = controls.download("Report", ["report"], title="All runs as one HTML file")
    return tag(
        "div",
        tag("div.row.titled", blocks.heading("Runs"), add, report),
        *(entry(*line) for line in lines),
        _seeds_and_splits(state),
    )


def _seeds_and_splits(state: InspectState) -> Node:
    """Each leads to the model's run that differs least from the one on show."""
    shown = state.run
    runs = [run for series in state.model_with(shown) for run in series.runs]

    def choice(name: str, other: str) -> Node:
        def gap(run: Run) -> tuple[bool, int]:
            return getattr(run, other) != getattr(shown, other), abs((run.step or 0) - (shown.step or 0))

        nearest = {getattr(run, name): run for run in sorted(runs, key=gap)[::-1]}
        values = sorted(nearest, key=lambda value: order(str(value), 0))
        options = {
            str(state.holder_of(nearest[each]).key): "none" if each is None else str(each) for each in values
        }
        chosen = str(state.holder_of(nearest[getattr(shown, name)]).key)
        return (
            controls.dropdown(name.capitalize(), options, chosen, ["checkpoint"])
            if len(options) > 1
            else None
        )

    choices = choice("seed", "split"), choice("split", "seed")
    return tag("div.after", controls.line(*choices)) if any(choices) else None


def _share_answered(run: Run) -> str:
    answered = run.counts["matched"]
    return f"{answered:,}/{answered + run.counts['missing']:,}"


def following(follower: Follower, hide: Callable[[str], str]) -> Node:
    """`hide` shortens the paths in a message."""
    problems = follower.problems
    status: Node = None
    if follower.paused:
        status = tag(
            "p.small.after", "New logs are not being loaded. ", controls.link("Go on", ["pause", False])
        )
    elif follower.progress:
        done, total = follower.progress
        status = blocks.progress(
            f"Scoring log {done + 1:,} of {total:,}", done, total, cancel=["pause", True]
        )
    texts = [f"Not scored: {hide(text)}" for text in problems[:_MOST_PROBLEMS]]
    texts += [f"Nor could {len(problems) - _MOST_PROBLEMS:,} more be scored."] * (
        len(problems) > _MOST_PROBLEMS
    )
    banners = (blocks.banner(text, "error", close=["dismiss_problems"]) for text in texts)
    return tag("div", status, tag("div.after", *banners) if texts else None)


def scored_on(workspace: Workspace) -> Node:
    """A run keeps its score when the dataset or the settings change, until the user asks."""
    loaded = workspace.inspect.shown
    if (reference := loaded.reference) is None:
        return None
    task, offer = reference.task, None
    settings = [] if reference.is_dataset else changed_settings(reference.source)
    given = [(name, value) for name, value in settings if name not in ("family", "tier", "seed", "own_maze")]
    # A log's path may name another split than the option does.
    split = loaded.run.split
    options = (
        {**loaded.options, "split": split}
        if "split" in loaded.options or split not in ("test", None)
        else loaded.options
    )
    more = "".join(
        f", {label_of(name).lower()} {to_text(value)}" for name, value in (*given, *options.items())
    )
    with suppress(MazeExplorerError):
        now = workspace.tasks[task].place.reference
        if now.source not in (reference.source, reference.passed_over):
            has = "other settings" if now.name == reference.name and not now.is_dataset else now.name
            again = controls.link("Score it again", ["rescore", loaded.key])
            offer = tag("span", f" The {task.capitalize()} tab now has {has}. ", again)
    back = controls.link("Undo", ["undo_rescore", loaded.key])
    undo = tag("span", f" Before, it was {loaded.earlier.name}. ", back) if loaded.earlier else None
    scored = f"Scored on {reference.kind} ", tag("b", reference.name), f"{more}."
    return tag("p.small.muted", *scored, undo, offer)


def naming(state: InspectState) -> list[Node]:
    run, key = state.run, state.shown.key
    name = controls.text_field("Name", run.name, ["rename", key])
    if run.step is None:
        return [name, tag("p.small.muted", "To make it a model's checkpoint, end its name like “step 500”.")]
    own = state.series_with(run)
    choices = {f"={each.model}": each.model for each in (own, *state.models_for(run))}
    choices |= {"": "a new model"} if len(own.runs) > 1 else {}
    return [
        name,
        controls.dropdown("Checkpoint of", choices, f"={own.model}", ["move_to", key]),
        controls.text_field("Model's name", own.model, ["rename_model", key]),
    ]


def how_it_was_read(loaded: LoadedRun) -> list[Node]:
    about = {**dict.fromkeys(DEMO_LINKS, DESCRIPTION), TRAINING_DEMO: TRAINING_DESCRIPTION}.get(loaded.link)
    notes = [f"From {loaded.origin.name}.", *loaded.run.notes] if loaded.origin else loaded.run.notes
    items = (tag("li", *blocks.with_whole_flags(note)) for note in notes)
    return [tag("p.small", about) if about else None, tag("ul.notes.small", *items)]
