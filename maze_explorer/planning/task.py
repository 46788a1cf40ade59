"""Subgoal planning, as shared code sees it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from maze_explorer.datasets.check_report import CheckReport
from maze_explorer.datasets.store import Store
from maze_explorer.outputs.reading import CELLS, GRID, Reading
from maze_explorer.planning.example import Example
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import Progress
from maze_explorer.prompting.options import PLAIN, PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.prompting.template import Template
from maze_explorer.task_interface import Illustration, Task

if TYPE_CHECKING:
    from maze_explorer.drawing.palette import Palette
    from maze_explorer.drawing.scene import Scene
    from maze_explorer.outputs.answers import AnswerShape, Reply
    from maze_explorer.planning.dataset.opening import PlanningDataset
    from maze_explorer.planning.prediction import Prediction
    from maze_explorer.runs.scorer import Scorer


class Planning(Task[Example, "Prediction"]):
    name, settings_type, command = "planning", PlanningSettings, "generate"
    outputs_title = "planning outputs"
    signs = (
        re.compile(r"subgoals|\[[BE]OS\]|<PATH_END>|#[# .oSG]{0,40}o[# .oSG]{0,40}#"),
        re.compile(r"(?<![\w.])(?:\d{1,6}+[^\w.:/]{1,6}+){5}\d|(?:\b(?:up|down|left|right)\W{1,6}+){6}"),
    )

    picture_key = (
        "The blue line is the prediction, on the pale band of the target. A dashed arc is a jump, and a "
        "ring the first bad step. A subgoal is a circle if reached, a diamond if out of order, and a "
        "square if missed. In a drawing, a red dot is a stray mark, "
        "a red square a marked wall, and a ring a gap."
    )
    table_columns: ClassVar[Mapping[str, str]] = {
        "subgoal_count": "Subgoals",
        "length": "Length",
        "optimal_length": "Optimal",
    }
    plain_reading: ClassVar[Mapping[str, str]] = {
        "shown_as": GRID,
        "answer_form": CELLS,
        "values": CELLS,
        "pairs": CELLS,
    }

    def examples(self, settings: PlanningSettings, split: str) -> Iterator[Example]:
        from maze_explorer.planning.sampling import iter_examples

        return iter_examples(settings, split)

    def export(self, settings: PlanningSettings, folder: Path, **options: Any) -> None:
        from maze_explorer.planning.dataset.export import export_planning

        export_planning(settings, folder, **options)

    def has_row(self, row: object) -> bool:
        return isinstance(row, Example)

    def describe(self, source: "PlanningDataset | PlanningSettings") -> str:
        settings = source if isinstance(source, PlanningSettings) else source.settings
        probe = None if isinstance(source, PlanningSettings) else source.probe
        origin = None if isinstance(source, PlanningSettings) else source.manifest.get("converted_from")
        made = (
            f": {settings.kind}, {settings.tier}, seed {settings.seed}"
            if settings
            else f" in {origin}" * bool(origin)
        )
        made += ", many mazes" * source.has_many_mazes
        return f"subgoal planning{made}" + (f", {probe} probe" if probe else "")

    def claims(self, path: Path) -> bool:
        """A maze's file can have any name, so whatever no other task claims is tried."""
        return True

    def open(self, path: Path, store: Store | None = None) -> "PlanningDataset":
        from maze_explorer.planning.dataset.opening import open_planning

        return open_planning(path, store)

    def check(self, path: Path, progress: Progress) -> CheckReport:
        from maze_explorer.planning.dataset.check import check_planning

        return check_planning(path, progress)

    def answer_shape(self, source: "PlanningDataset | PlanningSettings | Example") -> "AnswerShape":
        from maze_explorer.planning.parse.shape import walk_shape

        return walk_shape(source.board)

    def scorer(
        self, dataset: "PlanningDataset | PlanningSettings", count: int, is_one_of_many: bool
    ) -> "Scorer":
        from maze_explorer.planning.scorer import PlanningScorer

        return PlanningScorer(dataset, count, is_one_of_many)

    def judge(self, reply: "Reply", row: Example, reading: Reading) -> "Prediction":
        from maze_explorer.planning.prediction import predicted

        return predicted(reply, row, reading)

    def reward(self, case: "Prediction") -> float:
        return float(case.verdict.success)

    def figure(self, subject: object, palette: "Palette") -> "tuple[Scene, str] | None":
        from maze_explorer.planning.judge.scene import verdict_scene
        from maze_explorer.planning.judge.verdict import Verdict
        from maze_explorer.planning.scenes import example_scene, row_facts

        if isinstance(subject, Example):
            return example_scene(
                row_facts(subject, None), ("path", "subgoals", "route", "detours"), 1, palette
            ), ""
        if not isinstance(verdict := getattr(subject, "verdict", subject), Verdict):
            return None
        target = (
            Example(verdict.maze, tuple(verdict.target), verdict.subgoals, ()) if verdict.target else None
        )
        return verdict_scene(verdict, target, palette), verdict.kind.replace("_", " ")

    def illustrate(self, case: "Prediction", palette: "Palette") -> Illustration:
        from maze_explorer.planning.judge.scene import verdict_scene

        scene = verdict_scene(case.verdict, case.target, palette)
        return Illustration(
            case.verdict.sentence,
            case.raw,
            scene,
            replay=lambda: case.animation(palette) if case.replay else None,
        )

    def template(self, options: PromptOptions) -> Template:
        from maze_explorer.planning.prompts import built_in_template

        return built_in_template(options)

    def chat_prompt(
        self, row: Example, options: PromptOptions = PLAIN, index: int | None = None
    ) -> ChatPrompt:
        from maze_explorer.planning.prompts import chat_prompt

        return chat_prompt(row, options, index)

    def read_ground_truth(self, fields: Mapping[str, Any]) -> Example:
        from maze_explorer.planning.chat import read_ground_truth

        return read_ground_truth(fields)
