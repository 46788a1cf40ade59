"""The exits task, as shared code sees it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from maze_explorer.datasets.check_report import CheckReport
from maze_explorer.datasets.store import Store
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.outputs.reading import PICTURE, Reading
from maze_explorer.processes.workers import Progress
from maze_explorer.prompting.options import PLAIN, PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.prompting.template import Template
from maze_explorer.task_interface import Illustration, Task

if TYPE_CHECKING:
    from PIL.Image import Image

    from maze_explorer.drawing.palette import Palette
    from maze_explorer.drawing.scene import Scene
    from maze_explorer.exits.dataset.opening import ExitsDataset
    from maze_explorer.exits.instance import ExitInstance
    from maze_explorer.exits.judge.verdict import ReplyVerdict
    from maze_explorer.outputs.answers import AnswerShape, Reply
    from maze_explorer.runs.scorer import Scorer


class Exits(Task["ExitInstance", "ReplyVerdict"]):
    name, settings_type, command = "exits", ExitSettings, "exits"
    outputs_title = "exit replies"
    signs = (
        re.compile(r"""exits-[0-9a-f]{16}|\d\.png|annotation\\?["']"""),
        re.compile(r"""(?:(?i:answer|exit)\W{1,9}|\bis |\*\*|boxed\{|^|["',\t])[A-Z](?![\w'-]| [a-z])"""),
    )

    picture_key = (
        "On the model's picture, a ring is the true point and a cross the predicted one. On the maze, the "
        "true exit is green and the chosen one orange, and × is the door that closes a region. "
        "A number is the length of a route."
    )
    table_columns: ClassVar[Mapping[str, str]] = {"true_label": "True", "answer": "Said", "overall": "Score"}
    plain_reading: ClassVar[Mapping[str, str]] = {"shown_as": PICTURE}

    def examples(self, settings: ExitSettings, split: str) -> "Iterator[ExitInstance]":
        from maze_explorer.exits.generation import instance_at

        return (instance_at(settings, split, index) for index in range(settings.split_sizes[split]))

    def export(self, settings: ExitSettings, folder: Path, **options: Any) -> None:
        from maze_explorer.exits.dataset.export import export_exits

        export_exits(settings, folder, **options)

    def has_row(self, row: object) -> bool:
        from maze_explorer.exits.instance import ExitInstance

        return isinstance(row, ExitInstance)

    def describe(self, source: "ExitsDataset | ExitSettings") -> str:
        from maze_explorer.exits.questions import question_for

        settings = source if isinstance(source, ExitSettings) else source.settings
        if settings is None:
            return self.name
        question = question_for(settings)
        return f"{question.title.lower()}: {question.describe(settings)}, seed {settings.seed}"

    def claims(self, path: Path) -> bool:
        from maze_explorer.exits.dataset.opening import is_exits_dataset

        return is_exits_dataset(path)

    def open(self, path: Path, store: Store | None = None) -> "ExitsDataset":
        from maze_explorer.exits.dataset.opening import open_exits

        return open_exits(path, store)

    def check(self, path: Path, progress: Progress) -> CheckReport:
        from maze_explorer.exits.dataset.check import check_exits

        return check_exits(path, progress)

    def answer_shape(self, source: object) -> "AnswerShape":
        from maze_explorer.exits.parse.shape import REPLY_SHAPE

        return REPLY_SHAPE

    def scorer(self, dataset: "ExitsDataset | ExitSettings", count: int, is_one_of_many: bool) -> "Scorer":
        from maze_explorer.exits.scorer import ExitsScorer

        return ExitsScorer(dataset)

    def judge(self, reply: "Reply", row: "ExitInstance", reading: Reading) -> "ReplyVerdict":
        from maze_explorer.exits.judge.verdict import judge
        from maze_explorer.exits.parse.shape import said_in

        return judge(said_in(reply, {}, reading), row, reading)

    def reward(self, case: "ReplyVerdict") -> float:
        return case.overall

    def figure(self, subject: object, palette: "Palette") -> "tuple[Scene | Image, str] | None":
        from maze_explorer.exits.instance import ExitInstance
        from maze_explorer.exits.judge.verdict import ReplyVerdict
        from maze_explorer.exits.scenes import exits_scene

        if isinstance(subject, ExitInstance):
            return exits_scene(subject, ("start", "routes"), palette) or subject.picture, ""
        if not (isinstance(subject, ReplyVerdict) and (instance := subject.instance)):
            return None
        drawn = self.illustrate(subject, palette)
        # In grey, the two exits look alike.
        title = f"said {subject.choice.label or 'none'}, true {instance.answer}"
        return drawn.scene or drawn.picture or instance.picture, title

    def illustrate(self, case: "ReplyVerdict", palette: "Palette") -> Illustration:
        from maze_explorer.exits.scenes import exits_scene

        scene = exits_scene(case.instance, (), palette, case.choice.label or "") if case.instance else None
        return Illustration(case.sentence, case.raw, scene, case.picture)

    def template(self, options: PromptOptions) -> Template:
        from maze_explorer.exits.showing import built_in_template

        return built_in_template(options)

    def chat_prompt(
        self, row: "ExitInstance", options: PromptOptions = PLAIN, index: int | None = None
    ) -> ChatPrompt:
        from maze_explorer.exits.showing import chat_prompt

        return chat_prompt(row, options)

    def read_ground_truth(self, fields: Mapping[str, Any]) -> "ExitInstance":
        from maze_explorer.exits.chat import read_ground_truth

        return read_ground_truth(fields)
