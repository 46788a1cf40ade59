"""Runs of one model that was shown the maze in different forms. They tell seeing from planning."""

from maze_explorer.outputs.reading import ADJACENCY
from maze_explorer.runs.outcomes import Outcomes

_TITLES = {ADJACENCY: "adjacency list"}
_OTHER_CHOICES = {
    "answer_form": "the form of answer",
    "system": "the system message",
    "template": "the template",
    "shots": "the shots",
    "temperature": "the temperature",
    "max_tokens": "the token limit",
    "extra_body": "the extra body",
}


def forms_of(one: Outcomes, other: Outcomes) -> tuple[str, str] | None:
    """None unless they are of one model, and differ in the form."""
    forms, models = (
        (one.asked.get("shown_as"), other.asked.get("shown_as")),
        {(run.asked.get("model") or run.model, run.task) for run in (one, other)},
    )
    return (
        (forms[0], forms[1]) if forms[0] and forms[1] and forms[0] != forms[1] and len(models) == 1 else None
    )


def forms_sentence(one: Outcomes, other: Outcomes, solved: tuple[int, int], both: int) -> str:
    """On the rows that both answer. Empty unless they differ in the form."""
    if not (forms := forms_of(one, other)):
        return ""
    counts = [
        (count, f"from the {_TITLES.get(form, form)}") for count, form in zip(solved, forms, strict=True)
    ]
    text = "Solves " + " and ".join(f"{count:,} {source}" for count, source in counts)
    only = [f"{count - both:,} only {source}" for count, source in counts if count > both]
    # With several samples a row, chance alone makes many differ.
    if only and not (one.pass_at_k or other.pass_at_k):
        text += f"; {' and '.join(only)}"
    also = [title for name, title in _OTHER_CHOICES.items() if one.asked.get(name) != other.asked.get(name)]
    return f"{text}." + f" The runs also differ in {' and '.join(also)}." * bool(also)
