"""The report's content, and its file."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import jinja2
from markupsafe import Markup

from maze_explorer.datasets.whole_file import OutputFile, writing
from maze_explorer.drawing import charts
from maze_explorer.drawing.elements import Node, tag, to_html
from maze_explorer.drawing.palette import DARK, LIGHT
from maze_explorer.errors import SettingsError, require_extra
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.reports import charts as run_charts
from maze_explorer.reports.html.gallery import Gallery
from maze_explorer.reports.html.provenance import Provenance, without_paths
from maze_explorer.reports.run_set import RunSet
from maze_explorer.reports.tables import dataset_titles, side_titles
from maze_explorer.reports.text import (
    baselines_text,
    finding_sentences,
    further_rates,
    grouped_caveats,
    shown_results,
    telling_variables,
)
from maze_explorer.runs.comparison import (
    compare,
    difference_sentence,
    differences_by,
    fixed_and_broken,
    paired_difference,
    short_names,
)
from maze_explorer.runs.finding import points
from maze_explorer.runs.forms import forms_of
from maze_explorer.runs.results import SUCCESS
from maze_explorer.runs.run import Run
from maze_explorer.runs.series import Series, by_model, dataset_key, leading
from maze_explorer.validation import user_path

MOST_MODELS = 8
"""Those with a section of their own. The others are in the table and the curve."""
_MARK = '<meta name="generator" content="Maze Explorer'
_FOLDER = Path(__file__).parent


def check_output(path: Path) -> OutputFile:
    """A report replaces only an earlier report."""
    output = OutputFile("output", path, (".html", ".htm"))
    with writing(path):
        if path.exists():
            with path.open("rb") as file:
                if (start := file.read(1000)) and _MARK.encode() not in start:
                    raise SettingsError("output", f"{path} exists and is no report; use another name")
    return output


def checked_figures(folder: object) -> Path | None:
    """Before anything is scored."""
    if folder is not None:
        require_extra("matplotlib", "plots", "A figure")
    return None if folder is None else user_path("figures", folder)


def write_report(
    runs: RunSet,
    sources: Sequence[Path],
    path: Path,
    figures: Path | None = None,
    metric: str = SUCCESS,
    select: str | None = None,
) -> list[Path]:
    """Returns what it wrote into the folder `figures`."""
    text = report_html(runs, sources, path=path, figures=figures, metric=metric, select=select)
    with check_output(path).replacing() as file:
        file.write(text)
    if figures is None:
        return []
    from maze_explorer.reports.figures import write_figures

    return write_figures(runs, runs.result_table(metric, select), figures)


def report_html(
    runs: RunSet,
    sources: Sequence[Path],
    progress: Progress = no_progress,
    path: Path = Path("report.html"),
    figures: Path | None = None,
    metric: str = SUCCESS,
    select: str | None = None,
) -> bytes:
    """`sources` are the files and folders that gave the runs, if those are known."""
    models = [leading(each) for each in by_model(runs.series)]
    ranked = sorted(models, key=lambda seeds: -fmean(each.runs[-1].success_rate for each in seeds))
    best, results = [seeds[0] for seeds in ranked[:MOST_MODELS]], shown_results(runs, metric, select)
    gallery, sections = Gallery(), []
    for done, series in enumerate(best):
        progress(done, len(best))
        sections.append(_section(series, run_charts.model_colour(series, runs.series), gallery))
    titles = dataset_titles(runs)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        finalize=lambda value: without_paths(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": "{:.1%}".format,
        "count": "{:,}".format,
        "points": points,
        "html": _html,
    }
    text = environment.get_template("report.html").render(
        version=version("maze-explorer"),
        light=Markup(LIGHT.css_variables + gallery.css_variables(dark=False)),
        dark=Markup(DARK.css_variables + gallery.css_variables(dark=True)),
        chart_style=Markup(charts.STYLE.read_text("utf-8")),
        runs=runs,
        models=[seeds[0].model for seeds in models],
        results=results,
        datasets=list(dict.fromkeys(titles)),
        rates=[_rates(run, title) for run, title in zip(runs, titles, strict=True)],
        sides=side_titles(runs),
        warnings=grouped_caveats(runs),
        curves=_success_curves(runs),
        comparisons=_comparisons([series.runs[-1] for series in best]),
        sections=sections,
        provenance=Provenance(
            runs,
            sources,
            {
                "metric": None if metric == SUCCESS else metric,
                "select": select,
                "figures": figures,
                "output": path,
            },
        ),
        file_name=path.name,
    )
    return text.encode(errors="replace")


def _html(node: Node) -> Markup:
    def scrubbed(node: Node) -> Node:
        if not isinstance(node, list):
            return node and without_paths(node)
        name, attributes, *children = node
        return [
            name,
            {key: without_paths(text) for key, text in attributes.items()},
            *map(scrubbed, children),
        ]

    return Markup(to_html(scrubbed(node)))


def _rates(run: Run, dataset: str) -> dict[str, Any]:
    changes = fixed_and_broken(run, run.previous)
    change = changes and "{:,} / {:,}".format(*changes)
    return {"run": run, "dataset": dataset, "change": change}


def _chart(curves: Sequence[charts.Curve], title: str) -> Node:
    return tag("figure", tag("h3", title), charts.curve_element(curves, title), charts.curve_key(curves))


def _success_curves(runs: RunSet) -> list[Node]:
    """One chart for each dataset and split."""
    titles, drawn = dict(zip(runs, dataset_titles(runs), strict=True)), []
    for own in run_charts.curve_groups(runs.series):
        where = f" on {titles[own[0].runs[0]]}" * (len(set(titles.values())) > 1)
        has_seeds = len(by_model(own)) < len(own)
        band = "a band of one standard deviation over seeds" if has_seeds else "its 95% band"
        curves = run_charts.success_curves(own, runs.series)
        if not has_seeds:
            curves += run_charts.side_curves(own, runs.series)
        curves += [*run_charts.found_curves(own, runs.series), *run_charts.baseline_curves(own)]
        drawn.append(_chart(curves, f"Success by step{where}, with {band}"))
    return drawn


def _comparisons(lasts: Sequence[Run]) -> list[dict[str, Any]]:
    """The best on each dataset and split against each other, or a model against itself in another form."""
    found = []
    for place, other in enumerate(lasts):
        run = next(
            (
                each
                for each in sorted(lasts[:place], key=lambda each: not forms_of(each, other))
                if (dataset_key(each), each.split) == (dataset_key(other), other.split)
            ),
            None,
        )
        if run is None:
            continue
        difference, variable = paired_difference(other, run), next(iter(telling_variables(run)), None)
        bars = run_charts.change_bars(compare(other, run)["change"], short_names(run, other))
        found.append(
            {
                "run": run,
                "other": other,
                "names": short_names(run, other),
                "sentence": difference and difference_sentence(difference),
                "bars": tag("div.bars.named", *map(charts.bar_element, bars)),
                "variable": variable and run.variables[variable],
                "slices": differences_by(other, run, variable) if variable else {},
            }
        )
    return found


def _uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


def _section(series: Series, colour: str, gallery: Gallery) -> dict[str, Any]:
    run = series.runs[-1]
    variables = telling_variables(run)
    bars = {run_charts.kinds_title(run): run_charts.kind_bars(run)}
    bars |= {
        f"Success by {run.variables[name].lower()}": run_charts.slice_bars(run, name) for name in variables
    }
    curves: dict[str, Sequence[charts.Curve]] = {}
    if len(series.runs) > 1:
        curves["Failure kinds by step"] = run_charts.kind_curves(series)
        for name in variables[:1]:
            curves[f"Success by {run.variables[name].lower()} and step"] = run_charts.slice_curves(
                series, run, name
            )
    earlier = [
        (each, finding)
        for each in series.runs[:-1]
        for finding in each.task_findings
        if finding.type == "decode"
    ]
    own = max((each.strength for each in run.findings if each.type == "decode"), default=0)
    strongest = max(
        (each for each in earlier if each[1].strength > own),
        key=lambda found: found[1].strength,
        default=None,
    )
    return {
        "run": run,
        "swatch": charts.line_swatch(colour),
        "findings": finding_sentences(run),
        "earlier": strongest and f"At step {strongest[0].step} it {_uncapitalised(strongest[1].sentence)}",
        "baselines": baselines_text(run),
        "rates": further_rates(run),
        "curves": [_chart(each, title) for title, each in curves.items() if each],
        "bars": [
            tag("figure", tag("h3", title), tag("div.bars.named", *map(charts.bar_element, each)))
            for title, each in bars.items()
            if each
        ],
        "failures": gallery.failures(run),
        "replays": gallery.replays(run),
        "key": gallery.key(run),
    }
