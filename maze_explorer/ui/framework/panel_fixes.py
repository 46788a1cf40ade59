"""Every use of a private name of Panel, and every way round its behaviour.

Seen to work from Panel 1.9.6 to 1.11.2, and pyproject.toml allows nothing newer. Before raising that bound,
run tests/ui and the browser tests. static/main.js uses one private name of BokehJS.
"""

import ipaddress
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar
from urllib.parse import urlsplit
from weakref import WeakSet

import panel as pn
import param
from bokeh.document import Document
from bokeh.model import Model
from bokeh.server.views.ws import WSHandler
from panel.custom import Children, JSComponent
from panel.io import document as panel_document
from panel.io.resources import LOCAL_DIST
from panel.io.state import set_curdoc
from panel.viewable import Viewable
from tornado.websocket import WebSocketClosedError

from maze_explorer.ui.framework.static_files import GATE_SCRIPT, SCRIPT, STYLE


class Surface(JSComponent):
    """The explorer's one browser component. `frame` goes to the browser, and only messages come back."""

    frame = param.String("")
    plots = Children()

    _esm = SCRIPT
    _stylesheets: ClassVar = [STYLE]

    @property
    def _linked_properties(self) -> tuple[str, ...]:
        # Panel would copy a frame that it has sent late back over a newer one.
        return ()

    def _patch_datamodel_ref(self, *_: Any, **__: Any) -> None:  # type: ignore[override]
        """Panel 1.9 would search every plot for data models at each frame, which takes 15 ms."""

    def send(self, message: Any) -> None:
        self._send_msg(message)


class TokenSender(JSComponent):
    _esm = GATE_SCRIPT


class PerDocument(Viewable):
    """Shows what `make` returns, anew for each document. Panel's layouts share their content."""

    def __init__(self, make: Callable[[], Viewable], **params: Any) -> None:
        super().__init__(**params)
        self._make = make
        self._shown: dict[str, Viewable] = {}

    def _get_model(
        self, doc: Document, root: Model | None = None, parent: Model | None = None, comm: Any = None
    ) -> Model:
        with set_curdoc(doc):
            _keep_styles_local()
            view = self._make()
        model = view._get_model(doc, root, parent, comm)
        ref = (root or model).ref["id"]
        self._shown[ref], self._models[ref] = view, (model, parent)
        return model

    def _cleanup(self, root: Model | None = None) -> None:
        super()._cleanup(root)
        if root is not None and self._models.pop(root.ref["id"], None):
            self._shown.pop(root.ref["id"])._cleanup(root)


def _keep_styles_local() -> None:
    """Panel falls back to its CDN in a session that it wrote no HTML for, which a slow page gets."""
    if (document := served_document()) is not None and not is_jupyter_preview():
        address = f"{pn.state.rel_path}/{LOCAL_DIST}" if pn.state.rel_path else LOCAL_DIST
        document.template_variables.setdefault("dist_url", address)


def load_notebook_extension() -> None:
    """Inline resources make a notebook work with no network and no set-up."""
    if not pn.extension._loaded:
        pn.extension(inline=True)


def served_document() -> Document | None:
    """None in a notebook or a script."""
    document = pn.state.curdoc
    return document if document is not None and document.session_context is not None else None


def is_jupyter_preview() -> bool:
    """Panel's preview in JupyterLab has a session, as a served page does, but lies behind Jupyter's login."""
    return pn.state._jupyter_kernel_context is not None


def served_address(document: Document) -> str:
    """By the socket that took the request. Its Host header would let a visitor choose where a link leads."""
    context: Any = document.session_context
    try:
        host, port = context.request.connection.stream.socket.getsockname()[:2]
    except (AttributeError, OSError):  # A closed connection, or another server than Tornado.
        return ""
    return f"{context.request.protocol}://{f'[{host}]' if ':' in host else host}:{port}{context.request.path}"


def poster(document: Document) -> Callable[[Callable[[], None]], None]:
    """A way for any thread to have a function run where a served document may be changed."""
    context: Any = document.session_context
    loop = getattr(getattr(context.server_context, "application_context", None), "io_loop", None)

    def post(function: Callable[[], None]) -> None:
        def run() -> None:
            with set_curdoc(document):
                function()

        def schedule() -> None:
            if document.session_context is not None:
                document.add_next_tick_callback(run)

        # Scheduled from another thread, it can be lost while Panel releases the events that it held.
        with suppress(RuntimeError):  # The server has stopped.
            getattr(loop, "asyncio_loop", loop).call_soon_threadsafe(schedule) if loop else schedule()

    return post


_dispatch_messages = panel_document._dispatch_msgs


async def _dispatch_all_messages(doc: Document) -> None:
    """Before Panel 1.11, a writer that ends clears the flag which the next one needs.

    A frame that was queued between the two then stays unsent, and the page waits for it for ever.
    """
    panel_document._WRITE_BLOCK[doc] = True
    await _dispatch_messages(doc)


panel_document._dispatch_msgs = _dispatch_all_messages


def _is_news(record: logging.LogRecord) -> bool:
    """When a page closes in the middle of a message, Panel leaves the failed write for asyncio to report."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def quieten_closed_pages() -> None:
    logging.getLogger("asyncio").addFilter(_is_news)


_OUR_APPLICATIONS: WeakSet[Any] = WeakSet()
_check_origin = WSHandler.check_origin


def accept_loopback_origins(document: Document) -> None:
    """A forwarded port has another number, and Bokeh's list of origins cannot say "any port of this machine".

    Other applications on the same server keep their list.
    """
    context: Any = document.session_context
    if (application := getattr(context.server_context, "application_context", None)) is not None:
        _OUR_APPLICATIONS.add(application)
        WSHandler.check_origin = _check_loopback_origin  # type: ignore[method-assign]


def _check_loopback_origin(self: WSHandler, origin: str) -> bool:
    ours = self.application_context in _OUR_APPLICATIONS
    return (ours and is_loopback_origin(origin)) or _check_origin(self, origin)


def is_loopback_origin(origin: str) -> bool:
    try:
        host = urlsplit(origin).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
