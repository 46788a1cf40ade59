"""The Exits tab."""

from collections.abc import Callable, Sequence
from functools import partial

from maze_explorer.drawing.elements import Node
from maze_explorer.drawing.palette import Palette
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.scenes import exit_near, exits_scene
from maze_explorer.exits.settings import CHOICES, DOOR_DISTANCES, TIER_CONFIGS
from maze_explorer.exits.twins import twin_index
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.ui.exits.state import instance_in, twin_in
from maze_explorer.ui.exits.views import details
from maze_explorer.ui.exits.views.case import exits_case
from maze_explorer.ui.framework import controls
from maze_explorer.ui.framework.parameters import label_of
from maze_explorer.ui.shared.reference import Place
from maze_explorer.ui.shared.views.session import Session
from maze_explorer.ui.shared.views.tab import Shown, TaskTab, picture_name


class ExitsTab(TaskTab):
    def __init__(self, session: Session) -> None:
        state = self._state = session.workspace.exits
        super().__init__(session, state, exits_case)
        self.actions |= {"tap": self._tap, "answer": state.toggle_answer, "choose": state.choose}
        # A field that is switched off cannot be put right.
        state.param.watch(
            lambda *_: self._form.forget(*filter(self._is_off, state.SETTINGS)), ["question", "construction"]
        )

    def _shown(self) -> Shown:
        state, palette = self._state, self._session.workspace.palette
        return self.latest.update(
            _view, state.place, palette, tuple(state.layers), state.answer, state.prompt_options
        )

    def _maze_key(self, shown: Shown) -> object:
        return shown.example.instance_id

    def _example_maker(self) -> Callable[[], ExitInstance]:
        return partial(instance_in, self._state.place)

    def _settings(self) -> list[Node]:
        dropdown = self._form.dropdown
        variants = {each: (each or "any").split("_")[0] for each in self._state.param["variant"].objects}
        return [
            self._choice("question"),
            *self._of_the_question(),
            controls.line(dropdown("variant", texts=variants), dropdown("theme")),
        ]

    def _of_the_question(self) -> list[Node]:
        form, is_off = self._form, self._is_off
        doors = (
            None if is_off("target") else form.dropdown("target"),
            None if is_off("construction") else self._choice("construction"),
        )
        return [
            controls.line(*doors) if any(doors) else None,
            None if is_off("margin") else form.field("margin", "Margin, in moves"),
            None if is_off("twins") else form.checkbox("twins", "Twins: pairs that differ in two doors"),
        ]

    def _choice(self, name: str) -> Node:
        options = {each: each for each in CHOICES[name]}
        return controls.dropdown(label_of(name), options, self._state.stored(name), ["choose", name])

    def _is_off(self, name: str) -> bool:
        """A value that came with a link stays within reach, so that it can be put right."""
        return not self._state.has_use(name) and self._state.is_default(name)

    def _advanced(self) -> list[Node]:
        form, tier = self._form, self._state.stored("tier")
        doors = {
            "door_depth": f"{TIER_CONFIGS[tier].door_depth} (tier)",
            "door_distance": f"up to {DOOR_DISTANCES[tier]}",
        }

        def fields(*names: str) -> Node:
            return self._source.fields(*names, unset="any")

        return [
            form.dropdown("prompt_variant"),
            fields("min_exits", "max_exits"),
            fields("min_rows", "max_rows"),
            fields("min_columns", "max_columns"),
            controls.line(
                *(form.field(name, "", unset, disabled=self._is_off(name)) for name, unset in doors.items())
            ),
            fields("door_fraction", "braid_fraction"),
            controls.line(form.dropdown("font"), form.dropdown("marker_shape")),
            fields("width", "height"),
            fields("wall_width", "scale"),
            form.checkbox("noise", "Light noise"),
        ]

    def _tap(self, instance_id: str, x: float, y: float) -> None:
        """A click on a maze that has since given way to another answers nothing."""
        place, instance, scene, *_ = self.latest.value
        if not (instance and instance.layout and scene):
            return
        is_current = place == self._state.place and instance.instance_id == instance_id
        if is_current and (chosen := exit_near(scene, instance.layout, x, y)):
            self._state.toggle_answer(chosen.label)


def _view(
    place: Place, palette: Palette, layers: Sequence[str], answer: str | None, options: PromptOptions
) -> Shown:
    instance = instance_in(place)
    layout = instance.layout
    answer = answer if layout and answer in [each.label for each in layout.exits] else None
    twin = twin_in(place, instance) if "twin" in layers else None
    scene = exits_scene(instance, layers, palette, answer, twin)
    title = place.title + (f", twin of {twin_index(place.index)}" if instance.pair_id else "")
    return Shown(
        place,
        instance,
        scene,
        picture=None if scene else instance.png,
        name=f"exits-{picture_name(place, place.index)}",
        headline=details.question(instance, title),
        feedback=details.feedback(instance, answer),
        details=details.instance_details(instance, layers, bool(answer), palette, options),
    )
