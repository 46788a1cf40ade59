"""Which one exit can, or cannot, be reached from START?

Target: "reachable" or "unreachable", drawn for each instance unless the settings fix it.

Maze: each exit's region meets START's at one door. For "reachable" only the answer's door is open, and for
"unreachable" only that door is closed. A closed door is at least the door depth from its exit, or with the
sealed construction in the exit's own cell. With the distant one, both of its cells are also at least the door
distance from the exit's, along the rows or along the columns. They lie at most one cell nearer than that to
START, unless a given door distance leaves no room for it.

Answer: uniform among the exits. It and the target come from a random stream of their own once the plan is
settled, so nothing but the doors can hint at it. With the distant construction, that stream depends on the
maze's settings too, so that two datasets with one seed do not share their answers.

Twins: both have one plan and one target. The second's answer is uniform among the other exits.

Record: `construction`; in the trace `target_reachability`, each exit's `reachable`, the labels of either
kind, and the solver's `closed_doors`. A metadata row repeats `target_reachability`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, Self

from maze_explorer.exits.building.construction import draw_plans, finish
from maze_explorer.exits.questions.question import Puzzle, Question
from maze_explorer.exits.settings import TARGETS, ExitSettings
from maze_explorer.exits.solved_maze import Exit, Layout
from maze_explorer.exits.twins import shared_seed
from maze_explorer.plurals import counted
from maze_explorer.randomness import derive_seed

_TARGET_FIELD = "target_reachability"
_PHRASINGS = {
    "reachable": (
        "Exactly one exit can be reached from START. Which one?",
        "Exactly one of the exits is connected to START. What is its letter?",
        "From START there is a way to exactly one exit. Name that exit.",
    ),
    "unreachable": (
        "Exactly one exit cannot be reached from START. Which one?",
        "Exactly one of the exits is cut off from START. What is its letter?",
        "Exactly one exit has no way to it from START. Name that exit.",
    ),
}
_CONSTRUCTION_NOTES = {
    "decoy": "Every exit leads into corridors of its own, so the answer takes tracing.",
    "distant": "Every exit leads into corridors of its own, and its door lies at least {} away.",
    "sealed": "An unreachable exit's own cell is walled in, so a look at that cell gives the answer.",
}
_TWINS_NOTE = (
    "\nInstances come in pairs with one `pair_id`. Twins differ only in two doors, and so in their answer."
)


class Reachability(Question):
    title = "Exit reachability"
    task = "task_puzzles__maze__exit_reachability_label"
    task_key = "exit_reachability_label_query"
    query_key = "exit_reachability_label"
    named_settings = ("construction",)
    columns = (_TARGET_FIELD,)
    layers = (*Question.layers, "decoys")
    window_note = (
        "The construction 'distant' resists these, if the radius is at least 2 below its door distance. "
        "'decoy' and 'sealed' do not."
    )

    @classmethod
    def build(cls, instance_seed: int, settings: ExitSettings) -> Puzzle:
        seed = shared_seed(instance_seed, settings)
        plan = next(draw_plans(seed, settings))
        rng = Random(derive_seed(seed, _answer_stream(settings)))
        chosen = rng.randrange(len(plan.doors))
        target = settings.target or rng.choice(TARGETS)
        if seed != instance_seed:
            chosen = rng.choice([index for index in range(len(plan.doors)) if index != chosen])
        is_open = [(index == chosen) == (target == "reachable") for index in range(len(plan.doors))]
        layout = finish(plan, is_open)
        return Puzzle(layout, cls(target), layout.exits[chosen])

    @classmethod
    def from_trace(cls, trace: Mapping[str, Any]) -> Self:
        if trace[_TARGET_FIELD] not in TARGETS:
            raise ValueError(f"{_TARGET_FIELD} must be {' or '.join(TARGETS)}")
        return cls(trace[_TARGET_FIELD])

    @classmethod
    def from_row(cls, row: Mapping[str, Any], prompt: str) -> Self:
        # Trace's rows have the target only in the prompt's wording.
        worded = set(re.findall(r"\b(?:un)?reachable\b", prompt))
        target = row.get(_TARGET_FIELD) or (worded.pop() if len(worded) == 1 else None)
        return cls(target if target in TARGETS else None)

    @classmethod
    def describe(cls, settings: ExitSettings) -> str:
        return super().describe(settings) + ", twins" * settings.twins

    @classmethod
    def card_text(cls, settings: ExitSettings) -> str:
        away = counted(settings.fitted_door_distance or 0, "cell")
        return (
            "The prompt asks for the one exit that can be\nreached from START, or for the one that cannot. "
            + _CONSTRUCTION_NOTES[settings.construction].format(away)
            + _TWINS_NOTE * settings.twins
        )

    def answers(self, layout: Layout) -> list[Exit]:
        return [each for each in layout.exits if each.reachable == (self.target == "reachable")]

    def explain(self, layout: Layout, label: str) -> str:
        return layout.explain(label)

    @property
    def phrase(self) -> str:
        return f"the {self.target or 'right'} exit"

    @property
    def headline(self) -> str:
        if self.target is None:
            return "Which exit does the prompt ask for?"
        return f"Which exit is {self.target} from START (S)?"

    @property
    def phrasings(self) -> Sequence[str]:
        return _PHRASINGS[self.target] if self.target else ()

    @property
    def program(self) -> str:
        return f"select_label(maze.exit, {_TARGET_FIELD}={self.target}); scene=maze; scope={self.query_key}"

    @property
    def guesses_highest(self) -> bool:
        return self.target == "reachable"

    @property
    def parameters(self) -> dict[str, str | None]:
        return {_TARGET_FIELD: self.target}

    def exit_fields(self, each: Exit) -> dict[str, Any]:
        return {"reachable": each.reachable}

    def solution_fields(self, layout: Layout) -> dict[str, Any]:
        return {
            f"{target}_exit_labels": [each.label for each in Reachability(target).answers(layout)]
            for target in TARGETS
        }

    def solver_fields(self, layout: Layout) -> dict[str, Any]:
        doors = {
            each.item_id: [list(layout.room(cell)) for cell in layout.rooms_beside(each.door)]
            for each in layout.exits
            if each.door is not None
        }
        return {"closed_doors": doors}

    def faults(self, layout: Layout, settings: ExitSettings) -> Iterator[str]:
        least, far = settings.demands.door_depth, settings.demands.door_distance
        for each in Reachability("unreachable").answers(layout):
            beside = set() if each.door is None else set(layout.rooms_beside(each.door))
            if beside.isdisjoint(each.region) or beside.isdisjoint(layout.start_region):
                yield f"exit {each.label} has no closed door to START's region"
            elif (depth := layout.door_depth(each)) < least:
                yield f"the door of exit {each.label} is {depth} steps deep, not {least} or more"
            elif (distance := layout.door_distance(each) or 0) < far:
                yield f"the door of exit {each.label} is {distance} cells away, not {far} or more"


def _answer_stream(settings: ExitSettings) -> str:
    return f"exits/answer/{settings.maze_key}" if settings.construction == "distant" else "exits/answer"
