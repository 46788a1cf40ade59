"""The form that loads runs by path or upload."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, starmap

from maze_explorer.drawing.elements import Actions, Node, tag
from maze_explorer.errors import MazeExplorerError
from maze_explorer.outputs.reading import PARTS
from maze_explorer.tasks import TASKS
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import explain
from maze_explorer.ui.framework.blocks import words
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.framework.parameters import label_of
from maze_explorer.ui.inspect.loading.loader import Loader, Refusal
from maze_explorer.ui.inspect.runs.loaded_run import READING
from maze_explorer.ui.shared.views import dataset_form
from maze_explorer.ui.shared.views.session import Session

_TITLE, _OPTIONS, _RARE = "Load a run", "Reading options", "Rarely needed"
_USUAL = (("split", "values", "point_order"), ("field",), ("match",), ("point_scale",), ("asked_variant",))
"""The options that show first, line by line."""
_WIDE = "prompt_opens_reasoning"
_RARE_NAMES = [*(name for name in READING if name not in chain([_WIDE], *_USUAL)), _WIDE]
_LABELS = {
    "field": "Field: the key or column",
    "match": "Match: a field, id, subgoals or line",
    "point_scale": "Point scale: pixels, 0-1000, WxH…",
    _WIDE: "Prompt opens <think>",
    "pad_id": "[PAD] id",
    "bos_id": "[BOS] id",
    "eos_id": "[EOS] id",
}
_CHOICE_TEXTS = {None: "auto", "true": "yes", "false": "no"}


class LoadForm:
    def __init__(self, session: Session, form: Form) -> None:
        self._session, self._workspace, self._form = session, session.workspace, form
        state = self._state = session.workspace.inspect
        self._path = ""
        loader = self.loader = Loader(session.workspace, session.scheduler, self._settled)
        self.opener = dataset_form.DatasetForm(session, session.workspace.open_dataset)
        later = session.once_opened
        self.actions: Actions = {
            **self.opener.actions,
            "against": state.choose_task,
            "add_run": partial(form.set_open, _TITLE, True),
            "run_path": partial(setattr, self, "_path"),
            "load": lambda text=None: later(partial(loader.load_path, text or self._path.strip())),
            "upload_runs": lambda listed: later(partial(loader.load_uploads, session.take_files(listed))),
            "read_again": self._read_again,
            "read_with": loader.read_with,
            "accept_offer": loader.accept_offer,
            "stop_waiting": state.stop_waiting,
            "score_as": loader.score_as,
            "cancel_scoring": loader.job.cancel,
            "dismiss_refusals": lambda: loader.refusals.clear(),
        }
        form.set_open(_TITLE, not state.loaded)
        state.param.watch(self._follow_runs, "loaded")
        state.param.watch(self._unfold_rare, _RARE_NAMES)
        # A field that is hidden cannot be put right.
        state.param.watch(lambda _: form.forget(*READING), "against")
        self._unfold_rare()

    def node(self) -> Node:
        return self._form.fold(_TITLE, self._fields)

    def status(self) -> Node:
        job = self.loader.job
        return tag(
            "div",
            blocks.progress("Scoring", *job.progress, cancel=["cancel_scoring"]) if job.running else None,
            tag("div", *starmap(_refusal, enumerate(self.loader.refusals))),
            *(
                blocks.banner(each.sentence, "info", close=["stop_waiting", each.link])
                for each in self._state.awaited
            ),
        )

    def _read_again(self) -> None:
        self._form.check()
        self._session.once_opened(self.loader.read_again)

    def _follow_runs(self, _: object) -> None:
        if not self._state.is_receiving:
            self._form.set_open(_TITLE, not self._state.loaded or bool(self.loader.refusals))

    def _unfold_rare(self, *_: object) -> None:
        """An option that is set is never out of sight."""
        if not self._state.options.keys().isdisjoint(_RARE_NAMES):
            self._form.set_open(_RARE, True)

    def _settled(self) -> None:
        if any(each.needs_option and not each.fitting for each in self.loader.refusals):
            self._form.set_open(_TITLE, True)
            self._form.set_open(_OPTIONS, True)
        if any(each.needs_option in _RARE_NAMES for each in self.loader.refusals):
            self._form.set_open(_RARE, True)

    def _fields(self) -> list[Node]:
        form, upload = self._form, controls.upload(["upload_runs"])
        path = controls.text_field(
            "Predictions file",
            self._path,
            ["run_path"],
            placeholder="a file, or a folder of logs",
            enter=["load"],
        )
        by_path = [path, controls.line(controls.button("Load", ["load"]), upload)]
        return [
            tag("div", form.segments("against", "Score against", action="against"), self._target()),
            *(by_path if self._workspace.access.local else [upload]),
            tag("div", form.fold(dataset_form.TITLE, self.opener.nodes), form.fold(_OPTIONS, self._options)),
        ]

    def _target(self) -> Node:
        state = self._state
        try:
            reference = self._workspace.tasks[state.against].place.reference
        except MazeExplorerError as error:
            return tag(
                "p.small.after.bad", f"The {state.against.capitalize()} tab has a problem. {explain(error)}"
            )
        options = "".join(f", {label_of(name).lower()} {value}" for name, value in state.new_options.items())
        if reference.is_dataset:
            return tag("p.small.after", "The opened dataset ", tag("b", reference.name, options))
        return tag(
            "p.small.after",
            f"The {state.against.capitalize()} tab's settings: ",
            tag("b", reference.name, options),
            ". For other rows, open their dataset below.",
        )

    def _options(self) -> list[Node]:
        usual = (self._boxes(line) for line in _USUAL)
        return [
            *(controls.line(*boxes) for boxes in usual if boxes),
            self._form.fold(_RARE, lambda: [tag("div.options", *self._boxes(_RARE_NAMES))]),
            controls.button("Read again", ["read_again"]),
        ]

    def _boxes(self, names: Sequence[str]) -> list[Node]:
        """For those of these options that the task has."""
        form = self._form
        boxes: list[Node] = []
        for name in names:
            part, label = PARTS[READING[name]], _LABELS.get(name, "")
            if part.task in (None, self._state.against):
                texts = {each: _CHOICE_TEXTS.get(each, words(each)) for each in (None, *part.choices)}
                box = (
                    form.dropdown(name, label, texts=texts)
                    if part.choices
                    else form.field(name, label, "auto")
                )
                boxes.append(tag("div", box, title=part.help, data_key=name))
        return boxes


def _refusal(place: int, refusal: Refusal) -> Node:
    text = refusal.message
    if refusal.fitting:
        offer = controls.link(f"Score on {refusal.fitting}", ["accept_offer", place])
        return blocks.banner(text, "error", offer, close=["dismiss_refusals"])
    if refusal.needs_option:
        text = f"{text} Choose under {_OPTIONS}, then Read again."
    answers = [
        controls.link(f"Score as {task.outputs_title}", ["score_as", name]) for name, task in TASKS.items()
    ]
    return blocks.banner(text, "error", *(answers if refusal.needs_task else []), close=["dismiss_refusals"])
