"""Serving the explorer and driving it in Chromium, for the tests, the benchmarks and the screenshots."""

import io
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from PIL import Image
from playwright.sync_api import expect, sync_playwright

REPOSITORY = Path(__file__).resolve().parents[2]
# The shell opens a page with half the work, since it builds no toolbar for each window.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, PROGRAMS)), None)
PATIENCE = int(os.environ.get("BROWSER_PATIENCE", 60)) * 1000
TOKEN = "for-the-tests"
expect.set_options(timeout=PATIENCE)

HELPERS = """
window.named = (name, nth = -1) =>
  (window.Bokeh?.documents ?? []).map((doc) => doc.get_model_by_name(name)).filter(Boolean).at(nth)
window.viewOf = (name, nth) => named(name, nth) && Bokeh.index.find_one(named(name, nth))
window.column = (name, key, nth) => [...(named(name, nth)?.data[key] ?? [])]
window.painted = (name, nth) => {
  const view = viewOf(name, nth)
  return Boolean(ready() && view?.has_finished() && view.frame.bbox.width > 0)
}
window.ready = () =>
  Boolean(window.Bokeh?.documents?.length) && !document.querySelector("#loader")?.checkVisibility()
"""
# Each message from the server arrives late, and in order, as over a long line.
LATENCY = """
const Socket = WebSocket
window.WebSocket = class extends Socket {
  set onmessage(handle) { super.onmessage = (event) => setTimeout(handle, MILLISECONDS, event) }
}
"""
REMEMBER = """if (location.protocol == "http:") localStorage["maze-explorer-tokens"] ??= '["TOKEN"]'"""
DROP = """(node, [name, text]) => {
  const dataTransfer = new DataTransfer()
  dataTransfer.items.add(new File([text], name))
  node.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}))
}"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def explorer_command(port, *arguments):
    return [
        sys.executable,
        "-m",
        "maze_explorer",
        "serve",
        "--no-browser",
        "--port",
        str(port),
        *map(str, arguments),
    ]


def panel_command(port, *apps):
    address = ["--address", "127.0.0.1", "--port", str(port), "--allow-websocket-origin", f"127.0.0.1:{port}"]
    return [sys.executable, "-m", "panel", "serve", *map(str, apps), *address]


@contextmanager
def running(command, port, folder, log=None, **environment):
    """A server process that is listening on `port`. With MAZE_EXPLORER_TOKEN="" it draws its own token."""
    environment = {"MAZE_EXPLORER_TOKEN": TOKEN} | environment
    with Path(log or os.devnull).open("wb") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=output, stderr=output
        )
    try:
        wait_until(lambda: process.poll() is not None or _listening(port))
        assert process.poll() is None, log and Path(log).read_text()
        yield process
    finally:
        process.terminate()
        process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


class Tab:
    """One page. `faults` gathers script errors and requests that would leave the machine.

    Its browser remembers `token`. With None, it starts as a visitor.
    """

    def __init__(self, context, address, token=TOKEN):
        self.address, self.faults = address, []
        self.page = context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.add_init_script(HELPERS)
        if token:
            self.page.add_init_script(REMEMBER.replace("TOKEN", token))
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", self._note_request)

    def _note_request(self, request):
        if not request.url.startswith(("http://127.0.0.1:", "http://localhost:", "data:", "blob:")):
            self.faults.append(f"requested {request.url}")

    def open(self, query="", canvas="planning"):
        self.page.goto(self.address + query)
        self.page.locator(".explorer").first.wait_for()
        self.page.wait_for_function("ready()")
        if canvas:
            self.wait_for_canvas(canvas)
        return self

    def open_slowly(self, query="", canvas="planning", latency=200):
        """With a processor four times slower, and a server that answers late."""
        self.page.add_init_script(LATENCY.replace("MILLISECONDS", str(latency)))
        self.open(query, canvas)
        self.page.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
        return self

    def settle(self):
        """Waits until every action is answered and all work is done."""
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def query(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query, keep_blank_values=True))

    def reload(self, canvas=None):
        self.settle()
        return self.open(self.page.evaluate("location.search"), canvas)

    def wait_for_canvas(self, canvas):
        self.page.wait_for_function(f"painted('{canvas}-canvas') && column('{canvas}-cells', 'dw')[0] > 1")

    def role(self, role, name):
        return self.page.get_by_role(role, name=name, exact=isinstance(name, str) or None).filter(
            visible=True
        )

    def click(self, name, role="button"):
        self.role(role, name).click()
        if role == "tab":  # Tabs have controls of the same name, and the next click is for the new one's.
            expect(self.role(role, name)).to_have_attribute("aria-selected", "true")

    def unfold(self, *titles):
        for title in titles:
            self.settle()
            if self.role("button", title).get_attribute("aria-expanded") != "true":
                self.click(title)

    def enter(self, label, text):
        box = self.role("textbox", label)
        box.fill(str(text))
        box.press("Enter")

    def choose(self, label, option):
        self.role("combobox", label).select_option(label=option)

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def column(self, source, key):
        return self.page.evaluate("([name, key]) => column(name, key)", [source, key])

    def see_walk(self, cells, canvas="planning"):
        same = "([name, cells]) => String(column(name, 'cell')) == String(cells)"
        self.page.wait_for_function(same, arg=[f"{canvas}-stops", list(cells)])

    def marks(self, canvas, layer):
        """Each mark of a layer as (text, x, y)."""
        columns = (self.column(f"{canvas}-marks", key) for key in ("layer", "text", "x", "y"))
        return [tuple(mark) for name, *mark in zip(*columns, strict=True) if name == layer]

    def point(self, canvas, x, y, nth=-1):
        """Where a place on the canvas is in the window, once the canvas has settled."""
        script = """async ([name, x, y, nth]) => {
          await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))
          const view = viewOf(name, nth), box = view.canvas_view.el.getBoundingClientRect()
          return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)]
        }"""
        return self.page.evaluate(script, [f"{canvas}-canvas", x, y, nth])

    def tap(self, canvas, x, y, nth=-1):
        self.page.mouse.click(*self.point(canvas, x, y, nth))

    def colour_at(self, canvas, x, y):
        """The colour on the screen, as #rrggbb."""
        left, top = self.point(canvas, x, y)
        picture = Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")
        return "#" + bytes(picture.getpixel((int(left), int(top)))).hex()

    def see_colour(self, canvas, x, y, colour):
        wait_until(lambda: self.colour_at(canvas, x, y) == colour, 30)

    def see_query(self, text):
        self.page.wait_for_function("(text) => location.search.includes(text)", arg=text)

    def press(self, key):
        """A key that goes to the page, and not to a field."""
        self.page.evaluate("document.activeElement.blur()")
        self.page.keyboard.press(key)

    def play_walk(self, steps):
        """Plays so many steps and holds the walk there, however long the test then takes."""
        self.page.evaluate("() => { window.setInterval = (step) => { window.playStep = step } }")
        self.click("Play the walk")
        self.page.evaluate("(steps) => { while (steps--) playStep() }", steps)

    def named_download(self, name):
        with self.page.expect_download() as caught:
            self.click(name)
        return caught.value.suggested_filename, Path(caught.value.path()).read_bytes()

    def download(self, name):
        return self.named_download(name)[1]

    def drop(self, onto, name, text):
        self.page.get_by_text(onto).evaluate(DROP, [name, text])

    def upload(self, *paths, nth=-1):
        self.page.locator("input[type=file]").nth(nth).set_input_files(paths)
