"""What a run's replies cost, from the counts that were saved with them."""

from dataclasses import dataclass

import pandas as pd

from maze_explorer.outputs.answers import REQUEST_FAILED

_KINDS = ("prompt", "completion", "reasoning", "cached")


@dataclass(frozen=True)
class Tokens:
    """A total is None unless every reply has its count: a part would pass for the whole.

    `cached` is a part of `prompt`, and `reasoning` of `completion`.
    """

    prompt: int | None
    completion: int | None
    reasoning: int | None
    cached: int | None
    per_solved: float | None
    """Prompt and completion tokens, those of the failures too, for each solved row."""
    incomplete: tuple[str, ...] = ()
    """The counts that only some replies have."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Tokens | None":
        """None if no reply has a count."""
        names = {kind: f"{kind}_tokens" for kind in _KINDS if f"{kind}_tokens" in table}
        if not names:
            return None
        is_reply = table["status"] != REQUEST_FAILED
        totals: dict[str, int] = {}
        for kind, name in names.items():
            counts = pd.to_numeric(table[name], errors="coerce").astype(float)
            if counts[is_reply].between(0, 2**53).all():
                totals[kind] = int(counts[is_reply].sum())
        prompt, completion, reasoning, cached = map(totals.get, _KINDS)
        solved = int(table["success"].sum())
        per_solved = (
            None if prompt is None or completion is None or not solved else (prompt + completion) / solved
        )
        incomplete = tuple(kind for kind in names if kind not in totals)
        return cls(prompt, completion, reasoning, cached, per_solved, incomplete)

    def __str__(self) -> str:
        totals = [f"{total:,} {kind}" for kind in _KINDS if (total := getattr(self, kind)) is not None]
        text = f"Tokens: {', '.join(totals) or 'unknown'}"
        text += "." if self.per_solved is None else f"; {self.per_solved:,.0f} per solved row."
        return text + f" Some replies lack the count of {' and '.join(self.incomplete)} tokens." * bool(
            self.incomplete
        )
