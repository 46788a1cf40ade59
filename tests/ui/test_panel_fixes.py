"""One test for each private name of Panel that we use, and each behaviour that we work round."""

import ast
import asyncio
import logging
import threading
from pathlib import Path
from types import SimpleNamespace

import panel as pn
import pytest
from bokeh.document import Document
from bokeh.document.events import MessageSentEvent
from bokeh.model import Model
from bokeh.server.views.ws import WSHandler
from panel.custom import JSComponent
from panel.io.state import set_curdoc
from tornado.websocket import WebSocketClosedError

from maze_explorer.ui.display import Display
from maze_explorer.ui.framework import panel_fixes
from maze_explorer.ui.framework.static_files import SCRIPT, STYLE
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.workspace import Workspace

NAMED_TUPLES = ("_fields", "_replace")


class Application:
    io_loop = None


def served_document():
    document, application = Document(), Application()
    context = SimpleNamespace(
        request=SimpleNamespace(arguments={}),
        server_context=SimpleNamespace(application_context=application),
    )
    document._session_context = lambda: context
    return document, application


def test_the_surface_carries_our_script_and_style():
    model = panel_fixes.Surface().get_root()
    assert model.esm.split() == SCRIPT.split()
    assert STYLE in model.stylesheets


def test_a_frame_goes_to_the_browser_and_never_comes_back():
    surface = panel_fixes.Surface(frame="first")
    model = surface.get_root()
    surface.frame = "second"
    assert model.data.frame == "second"
    model.data.frame = "first"
    assert surface.frame == "second"


def test_a_frame_does_not_make_panel_search_the_plots(monkeypatch):
    surface = panel_fixes.Surface(plots=[pn.Column()])
    model = surface.get_root()
    assert hasattr(JSComponent, "_patch_datamodel_ref")
    monkeypatch.setattr(Model, "select", lambda *_: pytest.fail("searched"))
    surface.frame = "next"
    assert model.data.frame == "next"


def test_a_message_is_sent_on_the_document():
    surface, document, events = panel_fixes.Surface(), Document(), []
    document.add_root(surface.get_root(document))
    document.on_change(lambda event: events.append(event))
    surface.send({"content": b"1"})
    assert [each.msg_data.data for each in events if isinstance(each, MessageSentEvent)] == [
        {"content": b"1"}
    ]


def test_the_notebook_extension_is_loaded_only_if_the_user_has_not(monkeypatch):
    calls = []
    monkeypatch.setattr(pn.extension, "__call__", lambda _, **options: calls.append(options))
    for loaded in (True, False):
        monkeypatch.setattr(pn.extension, "_loaded", loaded)
        panel_fixes.load_notebook_extension()
    assert calls == [{"inline": True}]


def test_each_document_gets_a_view_of_its_own_until_it_closes():
    made = []
    shared = pn.Column(panel_fixes.PerDocument(lambda: made.append(pn.Row()) or made[-1]))
    first, second = (shared.get_root(Document()) for _ in range(2))
    made[0].append("only for the first")
    assert [len(root.children[0].children) for root in (first, second)] == [1, 0]
    shared._cleanup(first)
    assert [len(view._models) for view in made] == [0, 1]


def test_a_served_page_gets_no_second_frame_before_it_has_drawn_the_first(tmp_path):
    workspace, (document, _) = Workspace(Access(tmp_path)), served_document()
    with set_curdoc(document):
        display = Display(workspace, None)
        first = display.surface.frame
        workspace.dark = True
        assert display.surface.frame == first
        display._receive({"id": None, "actions": []})
        assert display.surface.frame != first


def test_a_plain_process_is_no_jupyter_preview():
    assert not panel_fixes.is_jupyter_preview()


def test_a_threads_callback_is_scheduled_on_the_servers_loop():
    async def schedule():
        document, application = served_document()
        application.io_loop, threads = asyncio.get_running_loop(), []
        document.on_change(lambda _: threads.append(threading.current_thread()))
        await asyncio.to_thread(panel_fixes.poster(document), lambda: None)
        return threads

    assert asyncio.run(schedule()) == [threading.current_thread()]


@pytest.mark.parametrize(
    ("origin", "accepted"),
    [
        ("http://localhost:8080", True),
        ("http://127.0.0.1:8080", True),
        ("http://127.0.1.1", True),
        ("http://[::1]:8080", True),
        ("http://127.0.0.1.example.com:8080", False),
        ("http://localhost.example.com", False),
        ("http://192.0.2.7:5006", False),
        ("null", False),
    ],
)
def test_only_our_application_takes_any_loopback_origin(origin, accepted):
    document, ours = served_document()
    panel_fixes.accept_loopback_origins(document)
    server = SimpleNamespace(websocket_origins={"localhost:5006"})
    for application, expected in ((ours, accepted), (Application(), False)):
        handler = SimpleNamespace(application_context=application, application=server)
        assert WSHandler.check_origin(handler, origin) is expected


def test_only_a_closed_pages_failed_write_is_kept_out_of_the_log(caplog):
    panel_fixes.quieten_closed_pages()
    for error in (WebSocketClosedError(), OSError()):
        logging.getLogger("asyncio").error("never retrieved", exc_info=error)
    assert [record.exc_info[0] for record in caplog.records] == [OSError]


def test_no_other_file_reaches_into_a_private_name():
    """That holds for Panel's, and for those of the states that the views read."""
    found = []
    for file in Path(panel_fixes.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            is_private = isinstance(node, ast.Attribute) and node.attr[0] == "_" and node.attr[-1] != "_"
            if (
                is_private
                and node.attr not in NAMED_TUPLES
                and ast.unparse(node.value) not in ("self", "cls")
            ):
                found.append(file.name)
    assert set(found) == {"panel_fixes.py"}
