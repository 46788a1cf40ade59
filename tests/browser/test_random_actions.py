"""Hundreds of quick actions in a slow browser, against a plain model. ACTIONS_SEED picks another sequence."""

import json
import os
import random

import networkx as nx
from playwright.sync_api import expect

from tests.browser.driver import free_port, panel_command, running, wait_until
from tests.browser.plain_model import RUNS, InspectModel, TaskModel
from tests.browser.test_controls import EDITOR
from tests.browser.test_exits import instance, see_picture
from tests.browser.test_planning import row
from tests.oracles import grid_graph, solves

ROUNDS, ACTIONS_A_ROUND = 3, 100
LAYERS = {
    "planning": {"route": "BFS shortest route", "detours": "Detours, and what they replace"},
    "exits": {"start": "START's region", "routes": "BFS routes to reachable exits"},
}
# The app, and a thread that keeps writing down its Python state.
APP = """
import json, pathlib, threading, time
from maze_explorer import Explorer
from maze_explorer.ui.page import page

def write(explorer, dumps=json.dumps, sleep=time.sleep, file=pathlib.Path("state.tmp")):
    while True:
        states = {tab: getattr(explorer, tab) for tab in ("planning", "exits", "inspect")}
        values = {tab: {name: getattr(each, name) for name in each.LINKED} for tab, each in states.items()}
        file.write_text(dumps(values))
        file.replace("state.json")
        sleep(0.5)

explorer = Explorer()
threading.Thread(target=write, args=[explorer], daemon=True).start()
page(explorer).servable(location=False)
"""


class User:
    """Does each thing to the page and to the model, and never waits for the server unless it says so."""

    def __init__(self, tab, seed):
        self.tab, self.chance, self.on = tab, random.Random(seed), "inspect"
        self.models = {
            "planning": TaskModel("subgoals", "hard", {"path", "subgoals", "route", "detours"}),
            "exits": TaskModel("exits", "easy", set()),
            "inspect": InspectModel(),
        }

    @property
    def model(self):
        return self.models[self.on]

    def control(self, role, name):
        return self.tab.page.locator(f"main.{self.on}").get_by_role(role, name=name, exact=True)

    def act(self):
        of_tasks = [
            self.segment,
            self.segment,
            self.type_number,
            self.type_number,
            self.slide,
            self.pin,
            self.layer,
        ]
        own = {
            "planning": [*of_tasks, self.place_subgoal],
            "exits": [*of_tasks, self.answer],
            "inspect": [self.select_run, self.filter, self.sort, self.edit],
        }
        self.chance.choice([self.switch_tab, self.arrows, self.arrows, self.browse, *own[self.on]])()

    def switch_tab(self, to=None):
        self.on = to or self.chance.choice(list(self.models))
        self.tab.role("tab", self.on.capitalize()).click()

    def arrows(self):
        self.tab.page.evaluate("document.activeElement.blur()")
        for direction in self.chance.choices((1, 1, -1), k=self.chance.randint(1, 4)):
            self.tab.page.keyboard.press("ArrowRight" if direction > 0 else "ArrowLeft")
            self.model.move(direction)

    def browse(self):
        word, direction = self.chance.choice([("Next", 1), ("Previous", -1)])
        self.control("button", f"{word} {'failure' if self.on == 'inspect' else 'example'}").click()
        self.model.move(direction)

    def segment(self):
        name, values = self.chance.choice(
            [("family", "perfect imperfect braided"), ("tier", "easy medium hard"), ("split", "train test")]
        )
        value = self.chance.choice(values.split())
        self.control("button", value.capitalize()).click()
        self.model.choose(name, value)

    def type_number(self):
        (label, name), value = (
            self.chance.choice([("Seed", "seed"), ("Example", "index")]),
            self.chance.randrange(4),
        )
        self.control("textbox", label).fill(str(value))
        self.tab.page.keyboard.press(self.chance.choice(["Enter", "Tab"]))
        self.model.choose(name, value)

    def slide(self):
        count = self.chance.randint(3, 6)
        self.tab.page.locator(f"main.{self.on} .range input").last.fill(str(count))
        self.model.slide_upper_thumb(count)

    def pin(self):
        self.control("button", "Pin to one number").click()
        self.model.pin()

    def layer(self):
        name, title = self.chance.choice(list(LAYERS[self.on].items()))
        self.control("switch", title).click()
        self.model.layers ^= {name}

    def place_subgoal(self):
        """Where a cell is on the screen depends on the maze, so this waits for it."""
        self.tab.settle()
        x, y = (self.chance.choice((3, 7, 11)) for _ in "xy")
        self.tab.wait_for_canvas("planning")
        self.tab.tap("planning", x, y)
        cell, own = row(**self.model.settings).maze.cell(y, x), self.model.own
        own.remove(cell) if cell in own else own.append(cell)

    def answer(self):
        self.control("button", "Answer A").click()
        self.model.answer = None if self.model.answer else "A"

    def select_run(self):
        place = self.chance.randrange(2)
        self.control("button", RUNS[place].name).click()
        self.model.choose("selected", place)

    def filter(self):
        outcome = self.chance.choice(["all", "failed", "solved"])
        self.control("button", outcome).click()
        self.model.choose("outcome", outcome)

    def sort(self):
        self.tab.page.locator("th button", has_text="Length").click()
        self.model.choose("sort", "-length" if self.model.sort == "length" else "length")

    def edit(self):
        """Text belongs to the row that the user sees, so this waits for it."""
        self.tab.settle()
        self.model.edit = " ".join(
            map(str, RUNS[0][self.model.shown].target.path[: self.chance.randint(2, 9)])
        )
        self.control("textbox", EDITOR).fill(self.model.edit)


def see_task(user):
    tab, model = user.tab, user.model
    for value in (model.family, model.tier, model.split):
        expect(user.control("button", value.capitalize())).to_have_attribute("aria-pressed", "true")
    for label, value in (("Seed", model.seed), ("Example", model.index)):
        expect(user.control("textbox", label)).to_have_value(str(value))
    for name, title in LAYERS[user.on].items():
        expect(user.control("switch", title)).to_be_checked(checked=name in model.layers)
    low, high = model.range
    tab.see(f"{model.counted.capitalize()}: " + (f"exactly {high}" if low == high else f"{low} to {high}"))
    thumbs = tab.page.locator(".range input").evaluate_all("(all) => all.map((each) => each.valueAsNumber)")
    assert thumbs == sorted({low, high})
    if user.on == "exits":
        shown = instance(model.index, model.split, **model.settings)
        see_picture(tab, shown.png)
        assert tab.marks("exits", "start") == [
            ("S", *divmod(shown.layout.start, shown.layout.maze.width)[::-1])
        ]
        assert len(tab.marks("exits", "exits")) == len(shown.layout.exits)
        return model.settings | {"split": model.split, "index": model.index, "answer": model.answer}
    shown = row(model.index, model.split, **model.settings)
    walk, graph = [int(cell) for cell in tab.column("planning-stops", "cell")], grid_graph(shown.maze.grid)
    if model.own:
        assert solves(graph, walk, model.own)
        assert len(walk) == 1 + sum(map(nx.shortest_path_length, [graph] * 9, model.own, model.own[1:]))
    else:
        assert walk == list(shown.path)
    return model.settings | {"split": model.split, "index": model.index, "subgoals": model.own}


def see_inspect(user):
    tab, model = user.tab, user.model
    run = RUNS[model.selected]
    prediction = run[model.shown]
    text = model.edit or " ".join(map(str, prediction.verdict.cells))
    for name in (run.name, model.outcome):
        expect(user.control("button", name)).to_have_attribute("aria-pressed", "true")
    expect(user.control("textbox", EDITOR)).to_have_value(text)
    tab.see(f"Line {prediction.line}{', as edited' if model.edit else ''} · ")
    assert tab.column("inspect-stops", "cell") == [int(cell) for cell in text.split()]
    return dict(vars(model))


def as_in_a_link(values, defaults):
    texts = {
        name: ",".join(map(str, each)) if isinstance(each, list) else str(each)
        for name, each in values.items()
    }
    changed = {
        name: text for name, text in texts.items() if values[name] not in (None, [], defaults.get(name))
    }
    return {name.replace("index", "example"): text for name, text in changed.items()}


def test_quick_random_actions_end_as_a_plain_model_does(new_tab, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    port = free_port()
    with running(panel_command(port, "app.py"), port, tmp_path, tmp_path / "log"):
        tab = new_tab(f"http://127.0.0.1:{port}/app").open_slowly("?tab=inspect&run=demo", "inspect")
        user = User(tab, os.environ.get("ACTIONS_SEED", "0"))
        for _ in range(ROUNDS):
            for _ in range(ACTIONS_A_ROUND):
                user.act()
            for name in user.models:
                user.switch_tab(name)
                tab.settle()
                values = see_inspect(user) if name == "inspect" else see_task(user)
                see_in_address(tab, name, values)
                see_in_python(tmp_path / "state.json", name, values)
    assert "Traceback" not in (tmp_path / "log").read_text()


def see_in_address(tab, name, values):
    defaults = {"family": "perfect", "tier": "hard" if name == "planning" else "easy", "seed": 2025}
    defaults |= {"split": "train", "index": 0, "outcome": "all", "sort": "line"}
    keys = {key.replace("index", "example") for key in values}

    def in_address():
        return {key: text for key, text in tab.query().items() if key in keys}

    wait_until(lambda: in_address() == as_in_a_link(values, defaults), 15)
    assert tab.query().get("tab", "planning") == name


def see_in_python(file, name, values):
    wait_until(lambda: values.items() <= json.loads(file.read_text())[name].items(), 15)
