"""The owner and visitors, on servers that draw their own tokens."""

import io
import json
import re
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import maze_explorer as mx
from tests.browser.driver import (
    REPOSITORY,
    Tab,
    explorer_command,
    free_port,
    panel_command,
    running,
    wait_until,
)
from tests.browser.test_connection import forwarded
from tests.browser.test_planning import row
from tests.mock_chat import serving
from tests.mock_hub import files_in

SMALL = "tier=easy&num_train=30&num_validation=3&num_test=3&view=export"
DATASET, RUN, MODEL, KEY = "unpublished-rows", "unpublished-run.jsonl", "unpublished-model", "unpublished-key"
OWNERS_LINK = f"?tab=inspect&dataset={DATASET}&run={RUN}"
# Sends actions that the page has no control for, in place of the next one.
INSTEAD = """(actions) => {
  const stringify = JSON.stringify
  JSON.stringify = (value, ...rest) => stringify(value?.actions ? {...value, actions} : value, ...rest)
}"""


@dataclass
class Server:
    address: str
    port: int
    root: Path
    log: Path

    @property
    def token(self):
        def printed():
            return re.search(rf"{re.escape(self.address)}\?token=(\S+)\n", self.log.read_text())

        wait_until(printed)
        return printed()[1]


@pytest.fixture(scope="module", params=["maze-explorer", "panel"])
def server(request, browser, tmp_path_factory):
    root, log = tmp_path_factory.mktemp("unpublished-root"), tmp_path_factory.mktemp("log") / "log"
    settings = mx.PlanningSettings(tier="easy", seed=77, num_train=2, num_validation=0, num_test=3)
    rows = mx.export(settings, root / DATASET).splits["test"]
    (root / RUN).write_text("\n".join(json.dumps(each.path) for each in rows))
    port = free_port()
    with serving() as chat:
        command, path = explorer_command(port, DATASET, RUN, "--base-url", chat.url, "--model", MODEL), ""
        if request.param == "panel":
            app = REPOSITORY / "apps" / "explorer.py"
            command, path = [*panel_command(port, app), "--log-level", "debug"], "explorer"
        with running(command, port, root, log, MAZE_EXPLORER_TOKEN="", OPENAI_API_KEY=KEY):
            started = Server(f"http://127.0.0.1:{port}/{path}", port, root, log)
            # `panel serve` runs the app at the first request.
            with browser.new_context() as first:
                first.request.get(started.address)
            yield started
        assert chat.rows == []
    assert not re.search("Traceback|Warning", log.read_text())


def see_unlocked(tab):
    tab.click("Planning", "tab")
    tab.click("Open a dataset")
    tab.see("Dataset folder or Hub id")
    expect(tab.role("button", "Unlock")).to_have_count(0)


def test_the_printed_address_unlocks_the_browser_and_leaves_no_trace(server, new_tab):
    token = server.token
    tab = new_tab(server.address, token=None).open(f"{OWNERS_LINK}&token={token}", "inspect")
    tab.see("3 of 3 solved")
    expect(tab.page.get_by_text("Part of the link")).to_have_count(0)
    context = tab.page.context
    history = context.new_cdp_session(tab.page).send("Page.getNavigationHistory")["entries"]
    assert token not in tab.page.url + "".join(entry["url"] for entry in history)
    assert token.encode() not in tab.download("Report")
    # A cookie would go to every other server on this host.
    assert context.cookies() == []
    new_tab(tab.page.url, token=None).open(canvas=None).see("You are a visitor")

    tab.reload("inspect").see("3 of 3 solved")
    see_unlocked(Tab(context, server.address, None).open("?token=from-an-earlier-start", None))
    assert context.request.get(f"{server.address}mistyped?token={token}").status == 404
    wait_until(lambda: "mistyped" in server.log.read_text())
    assert server.log.read_text().count(token) == 1


@pytest.mark.parametrize(("token", "told"), [(None, "You are a visitor"), ("stale", "wrong or out of date")])
def test_a_visitor_gets_nothing_of_the_owners(token, told, server, new_tab):
    tab, received, before = new_tab(server.address, token=token), [], files_in(server.root)
    tab.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda data: received.append(str(data)))
    )
    tab.open().see(told)
    tab.see_walk(row().path)
    for name in ("Exits", "Inspect"):
        tab.click(name, "tab")
    tab.click("Open the demo")
    tab.see("164 of 300 solved")
    tab.settle()
    seen = tab.page.content() + "".join(received) + tab.download("Report").decode()
    assert "164 of 300" in "".join(received)
    assert [each for each in ("unpublished", server.token, str(REPOSITORY)) if each in seen] == []

    tab.open(OWNERS_LINK, None).see("need the token")
    tab.settle()
    expect(tab.page.get_by_text("3 of 3")).to_have_count(0)
    for actions, answer in [
        ([["inspect", "load", RUN]], "need the token"),
        ([["planning", "dataset_path", DATASET], ["planning", "open_dataset"]], "need the token"),
        ([["planning", "ask"]], "no model to ask"),
        (
            [
                ["planning", "export_folder", DATASET],
                ["planning", "export_overwrite", "true"],
                ["planning", "repo", "ada/mazes"],
                ["planning", "export"],
            ],
            "Exported 36 rows",
        ),
    ]:
        tab.open(f"?{SMALL}" if actions[0][0] == "planning" else "?tab=inspect", None)
        tab.unfold("Open a dataset")
        tab.settle()
        tab.page.evaluate(INSTEAD, actions)
        tab.click("Toggle theme")
        tab.see(answer)
    assert files_in(server.root) == before


def test_a_visitor_exports_as_a_download_and_uploads(server, new_tab, tmp_path):
    tab = new_tab(server.address, token=None).open(f"?{SMALL}")
    content = tab.download("Export JSONL")
    lines = zipfile.ZipFile(io.BytesIO(content)).read("perfect-easy/train.jsonl").splitlines()
    assert (len(lines), json.loads(lines[0])["path"]) == (30, list(row(tier="easy").path))
    assert not (server.root / "maze_data").exists()
    tab.enter("Train", 200_000)
    tab.click("Export JSONL")
    tab.see("at most 200,000 rows")

    (tmp_path / "rows.zip").write_bytes(content)
    tab.click("Hard")
    tab.click("Open a dataset")
    tab.see("Upload a zip")
    tab.upload(tmp_path / "rows.zip")
    tab.see("Opened dataset")
    tab.see_walk(row(tier="easy").path)


def test_pasting_the_token_unlocks_the_link_through_a_tunnel(server, new_tab):
    with forwarded(server.port) as port:
        tab = new_tab(server.address.replace(str(server.port), str(port)), token=None).open(OWNERS_LINK, None)
        for pasted, answer in [
            ("guess", "wrong or out"),
            (f"{server.address}?token={server.token}", "3 of 3"),
        ]:
            tab.enter("Token", pasted)
            tab.see(answer)
        tab.page.close()


def test_a_session_that_a_link_names_is_never_the_one_unlocked(server, new_tab):
    tab = new_tab(server.address, token=server.token)
    see_unlocked(tab.open("?bokeh-session-id=known-to-its-author", None))
    assert "bokeh" not in tab.page.evaluate("performance.getEntriesByType('navigation')[0].name")


def test_two_servers_keep_their_own_tokens(server, new_tab, tmp_path):
    port, chosen = free_port(), "a+b/c=&é"
    with running(explorer_command(port), port, tmp_path, tmp_path / "log", MAZE_EXPLORER_TOKEN=chosen):
        other = Server(f"http://127.0.0.1:{port}/", port, tmp_path, tmp_path / "log")
        assert other.token == quote(chosen, safe="")
        first = new_tab(server.address, token=None).open(f"?token={server.token}", None)
        second = Tab(first.page.context, other.address, None).open()
        second.see("You are a visitor")
        second.open(f"?token={other.token}")
        for tab in (first, second):
            see_unlocked(tab.reload())


def test_serve_opens_an_unlocked_page_through_a_private_file(new_tab, tmp_path):
    """As `make run` does. The stand-in for a browser writes down its command line."""
    port, words = free_port(), tmp_path / "words"
    command = [sys.executable, "-m", "maze_explorer", "serve", "--port", str(port)]
    browser = f"sh -c 'echo $0 > {words}' %s"
    with running(command, port, tmp_path, MAZE_EXPLORER_TOKEN="", BROWSER=browser):
        wait_until(lambda: words.exists() and words.read_text())
        address = words.read_text().strip()
        file = Path(address.removeprefix("file://"))
        assert file.stat().st_mode & 0o077 == 0
        tab = new_tab(address, token=None).open()
        tab.faults.remove(f"requested {address}")
        assert tab.page.url == f"http://127.0.0.1:{port}/"
        tab.click("Export")
        tab.enter("Train", 5)
        tab.click("Export JSONL")
        tab.see("Exported 10,005 rows")
        assert (tmp_path / "maze_data" / "perfect-hard" / "train.jsonl").exists()
    assert not file.parent.exists()
