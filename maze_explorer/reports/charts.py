"""A run's figures as charts."""

import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import chain, cycle

import pandas as pd

from maze_explorer.drawing.charts import SERIES_COLOURS, Bar, Curve, Point, series_colour
from maze_explorer.runs.comparison import CHANGES, NOT_IN_BOTH, change_name
from maze_explorer.runs.finding import percent
from maze_explorer.runs.run import COVERAGE, Run
from maze_explorer.runs.series import Progression, Series, by_model, dataset_key

_CHANGE_COLOURS = {"fixed": "good", "broken": "bad", "still failing": "warn"}
_LINES = ("thin", "dotted", "dashed")
_PART_COLOURS = (8, 5, 3, 7, 4, 10, 9, 11, 6, 2, 1, 0)


def harmless_kinds(run: Run) -> set[str]:
    """A right label with a bad point is a fault, but no failure."""
    return set(run.table["kind"][run.table["success"]].unique())


def kind_bars(run: Run) -> list[Bar]:
    counts, harmless = run.kind_counts, harmless_kinds(run)
    return [
        Bar(
            kind,
            _words(kind),
            count / max(counts.values()),
            "warn" if kind in harmless else "bad",
            f"{count:,}",
        )
        for kind, count in counts.items()
    ]


def kinds_title(run: Run) -> str:
    return "Faults by kind" if any(bar.colour == "warn" for bar in kind_bars(run)) else "Failures by kind"


def change_bars(changes: pd.Series, models: tuple[str, str] | None) -> list[Bar]:
    counts = changes.value_counts()
    return [
        Bar(
            change,
            change_name(change, models),
            counts[change] / counts.max(),
            _CHANGE_COLOURS.get(change, "muted"),
            f"{counts[change]:,}",
        )
        for change in (*CHANGES, NOT_IN_BOTH)
        if counts[change] or change in CHANGES
    ]


def slice_bars(run: Run, variable: str) -> list[Bar]:
    return [
        Bar(label, label, rate, "accent", f"{rate:.0%} of {rows:,}")
        for label, rows, _, rate in run.success_by(variable).itertuples(index=False)
    ]


def curve_groups(series: Sequence[Series]) -> list[list[Series]]:
    """The series of each dataset and split that has a curve."""
    groups: dict[object, list[Series]] = {}
    for each in series:
        if each.runs[0].step is not None:
            groups.setdefault((dataset_key(each.runs[0]), each.split), []).append(each)
    return [own for own in groups.values() if any(len(each.runs) > 1 for each in own)]


def model_colour(series: Series, among: Sequence[Series]) -> str:
    return series_colour(next(number for number, model in enumerate(by_model(among)) if series in model))


def success_curves(
    series: Sequence[Series], among: Sequence[Series], shown: Run | None = None
) -> list[Curve]:
    """One for each model, of the series of one split. A point stands for the run of `shown`'s seed."""

    def point(own: Series, run: Run) -> Point:
        solved = f"{run.name}: {run.successes:,} of {len(run):,} solved"
        sides = (f"{rate.title} {rate.share:.1%}" for rate in run.side_rates)
        title = ", ".join(filter(None, [solved, *sides, run.shortfall]))
        has_warning = bool(own.caveats(run)) or run.figures.get(COVERAGE, 1) < widest
        return Point(run, run.step or 0, run.success_rate, title, run.interval, has_warning)

    def curve(seeds: list[Series]) -> Curve:
        seeds.sort(key=lambda each: shown is None or each.seed != shown.seed)
        shortfalls = {run.shortfall for each in seeds for run in each.runs}
        lack = shortfalls.pop() if len(shortfalls) == 1 else "some checkpoints lack rows"
        remark = ", ".join(filter(None, [f"{len(seeds)} seeds" * (len(seeds) > 1), lack]))
        points = _mean([[point(each, run) for run in each.runs] for each in seeds], seeds[0].model)
        return Curve(seeds[0].model + f" ({remark})" * bool(remark), model_colour(seeds[0], among), points)

    widest = max((run.figures.get(COVERAGE, 1) for each in series for run in each.runs), default=1)
    return [*map(curve, by_model(series))]


def _mean(seeds: Sequence[Sequence[Point]], name: str) -> Sequence[Point]:
    """With a band of one standard deviation. At a step that some seeds lack, the point has a warning."""
    if len(seeds) == 1:
        return seeds[0]
    steps: dict[int, list[Point]] = {}
    for each in chain(*seeds):
        steps.setdefault(each.step, []).append(each)

    def mean(step: int, points: Sequence[Point]) -> Point:
        shares = [each.share for each in points]
        share, std = statistics.fmean(shares), statistics.stdev(shares) if len(shares) > 1 else 0
        spread, count = (
            f" ± {100 * std:.1f}" * (len(shares) > 1),
            f"{len(shares)} of " * (len(shares) != len(seeds)),
        )
        title = f"{name} step {step}: {share:.1%}{spread} over {count}{len(seeds)} seeds"
        has_warning = bool(count) or any(each.has_warning for each in points)
        band = max(0, share - std), min(1, share + std)
        return Point(
            points[0].value,
            step,
            share,
            points[0].title and title,
            band if points[0].band else None,
            has_warning,
        )

    return [mean(*each) for each in sorted(steps.items())]


def side_curves(series: Sequence[Series], among: Sequence[Series]) -> list[Curve]:
    def points(own: Series, name: str) -> list[Point]:
        return [Point(run, run.step or 0, run.figures[name], "") for run in own.runs if name in run.figures]

    curves = []
    for seeds in by_model(series):
        titles = {rate.name: rate.title for each in seeds for run in each.runs for rate in run.side_rates}
        for (name, title), line in zip(titles.items(), cycle(_LINES)):
            label, colour = f"{seeds[0].model}, {title}", model_colour(seeds[0], among)
            curves.append(Curve(label, colour, _mean([points(each, name) for each in seeds], label), line))
    return curves


def found_curves(series: Sequence[Series], among: Sequence[Series]) -> list[Curve]:
    """For models that lose solutions as they decode: the rows that were solved in some frame."""

    def lost(run: Run) -> int:
        return sum(int(each.rows.sum()) for each in run.task_findings if each.type == "decode")

    def point(run: Run) -> Point:
        found = run.successes + lost(run)
        title = f"{run.name}: {found:,} of {len(run):,} solved in some frame"
        return Point(run, run.step or 0, found / len(run), title)

    def curve(seeds: Sequence[Series]) -> Curve:
        label, points = (
            f"{seeds[0].model}, solved in some frame",
            [[*map(point, each.runs)] for each in seeds],
        )
        return Curve(label, model_colour(seeds[0], among), _mean(points, label), "dashed")

    return [
        curve(seeds) for seeds in by_model(series) if any(lost(run) for each in seeds for run in each.runs)
    ]


def _failures_by_kind(run: Run) -> Counter[str]:
    counts = run.table["kind"][~run.solved].value_counts()
    return Counter({str(kind): int(count) for kind, count in counts.items() if count})


def kind_curves(series: Series) -> list[Curve]:
    counts = {run: _failures_by_kind(run) for run in series.runs}
    totals = sum(counts.values(), Counter[str]())

    def point(run: Run, kind: str) -> Point:
        count = counts[run].get(kind, 0)
        return Point(
            run, run.step or 0, count / len(run), f"{run.name}, {_words(kind)}: {count:,} of {len(run):,}"
        )

    return [
        Curve(_words(kind), _part_colour(number), [point(run, kind) for run in series.runs])
        for number, (kind, _) in enumerate(totals.most_common())
    ]


def slice_curves(series: Series, run: Run, variable: str) -> list[Curve]:
    """For the slices of `run`, so that each curve follows the same rows."""
    progression, labels = Progression.of(run, series.runs), run.labels(variable)
    curves: list[Curve] = []
    for label in labels.cat.remove_unused_categories().cat.categories[:SERIES_COLOURS]:
        inside = (labels == label).to_numpy()
        rows, solved = (
            (progression.positions[:, inside] >= 0).sum(axis=1),
            progression.solved[:, inside].sum(axis=1),
        )
        points = [
            Point(each, each.step or 0, good / size, f"{each.name}, {label}: {good:,} of {size:,} solved")
            for each, size, good in zip(series.runs, rows.tolist(), solved.tolist(), strict=True)
            if size
        ]
        curves.append(Curve(label, _part_colour(len(curves)), points))
    return curves


def baseline_curves(series: Sequence[Series]) -> list[Curve]:
    """As level lines."""
    runs = [run for each in series for run in each.runs]
    run, steps = max(runs, key=lambda run: (len(run), len(run.baselines))), [each.step or 0 for each in runs]
    return [
        Curve(
            f"{_words(name)} {percent(run.figures[name])}",
            "muted",
            [Point(None, step, run.figures[name], "") for step in (min(steps), max(steps))],
            line,
        )
        for name, line in zip(run.baselines, cycle(_LINES[::-1]))
    ]


def _part_colour(number: int) -> str:
    """The first colours stand for models."""
    return series_colour(_PART_COLOURS[number % SERIES_COLOURS])


def _words(kind: str) -> str:
    return kind.replace("_", " ")
