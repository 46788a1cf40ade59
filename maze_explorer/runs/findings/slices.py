"""The slices in which a run fails more often than chance explains.

Every variable that is known before the model answers is cut in two in a few ways. A cut counts only if its
test passes after Bonferroni's correction for all the cuts. A further variable must also pass among rows
that agree on the stronger ones, which leaves out those that only mirror them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from maze_explorer.runs.finding import Finding, percent
from maze_explorer.runs.outcomes import Outcomes
from maze_explorer.runs.statistics.intervals import cluster_codes
from maze_explorer.runs.statistics.significance import Flags, GroupTest
from maze_explorer.runs.statistics.slices import OTHERS, UNKNOWN

_LEVEL = 0.05
_FEWEST_ROWS = 5
_MOST_FINDINGS = 3
_MOST_SETTINGS = 10
_SAME_AS_SUCCESS = 0.95
_SETTING = re.compile(
    r"^(?:sampling_)?(?:temp(?:erature)?|top_?[pk]|min_p|seed|model(?:_name|_id)?|(?:n_|num_)?(?:shots|beams)"
    r"|max_(?:new_|completion_|output_)?tokens|reasoning_effort|cot|prompt_(?:variant|style|template|id)"
    r"|difficulty|level|shard|rank|gpu|fold|group|guidance(?:_scale)?|\w+_penalty)$"
)
_OUTCOME = re.compile(
    r"score|reward|acc|correct|success|solved|match|metric|valid|pass|fail|error|grade|judge|verdict|result"
    r"|time|latency|duration|elapsed|second|created|token|usage|cost|len|count|chars|words|steps|frames"
    r"|loss|prob|confiden|entropy|perplex|ppl|finish|stop|trunc|status|format|answer|pred|output|response"
    r"|rating|extract|pars|reason|retr|attempt|bleu|rouge|advantage|(?<![a-z])(?:ok|em|f1|ms|n|num)(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class _Cut:
    """`inside` flags one side among the `known` rows. `sides` describe that one and the other."""

    variable: str
    known: Flags
    inside: Flags
    sides: tuple[str, str]


def slice_findings(run: Outcomes) -> list[Finding]:
    cuts = [cut for variable, phrase in _phrases(run).items() for cut in _cuts(run, variable, phrase)]
    cuts = [cut for cut in cuts if _FEWEST_ROWS <= cut.inside.sum() <= len(cut.inside) - _FEWEST_ROWS]
    clusters, strata = cluster_codes(run.clusters, len(run)), np.zeros(len(run), np.int64)
    tests: dict[tuple[str, int], GroupTest] = {}
    chosen: list[_Cut] = []

    def passes(cut: _Cut, beside: int) -> bool:
        if (cut.variable, beside) not in tests:
            within = strata[cut.known] if beside else None
            tests[cut.variable, beside] = GroupTest(run.solved[cut.known], clusters[cut.known], within)
        return tests[cut.variable, beside].p_value(cut.inside) * len(cuts) < _LEVEL

    for cut in sorted(cuts, key=lambda cut: -_explained(run, cut)):
        is_new = len(chosen) < _MOST_FINDINGS and all(cut.variable != each.variable for each in chosen)
        if is_new and passes(cut, 0) and passes(cut, len(chosen)):
            chosen.append(cut)
            slices = run.labels(cut.variable).cat
            strata = pd.factorize(strata * len(slices.categories) + slices.codes.to_numpy())[0]
    findings = [_finding(run, cut) for cut in chosen]
    # The one that explains most stays first, also where a later one covers more rows.
    limits = np.minimum.accumulate([each.strength for each in findings]).tolist()
    return [
        Finding(**{**vars(each), "strength": limit}) for each, limit in zip(findings, limits, strict=True)
    ]


def _phrases(run: Outcomes) -> dict[str, str]:
    own = (name for name in run.own_fields if _is_setting(run, name))
    return {**run.conditions, **{name: f"whose {name.replace('{}', '')} is {{}}" for name in own}}


def _is_setting(run: Outcomes, name: str) -> bool:
    """Whether a field of the user's was chosen before the model answered. In doubt, it was not."""
    if _SETTING.match(name):
        return True
    column = run.table[name]
    if _OUTCOME.search(name) or pd.api.types.is_numeric_dtype(column) or column.nunique() > _MOST_SETTINGS:
        return False
    # A field that all but tells the outcome is likely another judge's verdict.
    slices = run.success_by(name)
    agreeing = np.maximum(slices["successes"], slices["rows"] - slices["successes"]).sum()
    return len(run) - agreeing > (1 - _SAME_AS_SUCCESS) * min(run.successes, len(run) - run.successes)


def _cuts(run: Outcomes, variable: str, phrase: str) -> Iterator[_Cut]:
    column = run.table[variable]
    known = column.notna().to_numpy()
    labels = run.labels(variable)[known]
    names = list(labels.cat.remove_unused_categories().cat.categories)
    if "{}" not in phrase:
        yield _Cut(variable, known, column[known].to_numpy(bool), (f"with {phrase}", f"without {phrase}"))
    elif pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        values, codes = column[known].to_numpy(float), labels.cat.codes.to_numpy()
        for code in np.unique(codes)[:-1].tolist():
            inside = codes <= code
            low, high = values[inside], values[~inside]
            sides = _span("at most", low.max(), low.min()), _span("at least", high.min(), high.max())
            yield _Cut(
                variable, known, inside, (phrase.replace("{}", sides[0]), phrase.replace("{}", sides[1]))
            )
    else:
        for name in names[:1] if len(names) == 2 else names:
            if name not in (OTHERS, UNKNOWN):
                other = names[1] if len(names) == 2 else f"not {name}"
                sides = phrase.replace("{}", name), phrase.replace("{}", other)
                yield _Cut(variable, known, (labels == name).to_numpy(), sides)


def _span(bound: str, edge: float, far_end: float) -> str:
    return f"{edge:.10g}" if edge == far_end else f"{bound} {edge:.10g}"


def _explained(run: Outcomes, cut: _Cut) -> float:
    """The part of the outcome's sum of squares that lies between the two sides."""
    solved, inside = run.solved[cut.known], cut.inside
    return float((solved[inside].mean() - solved[~inside].mean()) ** 2 * inside.sum() * (~inside).mean())


def _finding(run: Outcomes, cut: _Cut) -> Finding:
    solved = run.solved[cut.known]
    sides = zip((cut.inside, ~cut.inside), cut.sides, strict=True)
    (worse, worse_title), (better, better_title) = sorted(sides, key=lambda side: solved[side[0]].mean())
    high, low = solved[better].mean(), solved[worse].mean()
    has_two_forms = cut.sides[1].startswith("without ")
    rest = f"{worse.sum():,} {worse_title.split()[0]} one" if has_two_forms else f"other {worse.sum():,}"
    lead = f"Solves {percent(high)} of the {better.sum():,} rows {better_title}"
    sentence = f"{lead}, and {percent(low)} of the {rest}."
    rows = cut.known.copy()
    rows[cut.known] = worse
    strength = float((high - low) * worse.sum() / len(run))
    return Finding("slice", (cut.variable,), sentence, rows, f"rows {worse_title}", strength)
