"""A button that takes files from the browser, with progress."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from maze_explorer.ui.parts import blocks
from maze_explorer.ui.parts.components import Markup
from maze_explorer.ui.parts.controls import WIDE
from maze_explorer.ui.uploads import MAX_UPLOAD_BYTES

_CHUNK_BYTES = 500_000
"""Larger chunks break the connection in Jupyter."""
_CHUNKS_PER_REPORT = 8


def upload_button(receive: Callable[[list[tuple[str, bytes]]], None], status: Markup) -> pmui.FileInput:
    widget = pmui.FileInput(
        label="Upload",
        uploaded_label="Upload",
        multiple=True,
        chunk_size=_CHUNK_BYTES,
        max_total_file_size=MAX_UPLOAD_BYTES,
        variant="outlined",
        **WIDE,
    )
    chunks: dict[object, dict[int, bytes]] = {}
    store = widget._process_chunk

    def gather(message: dict[str, Any]) -> None:
        """The widget itself would join the chunks in quadratic time, and stall the server."""
        name, total = message["name"], message["total_chunks"]
        file = message.get("index"), name
        arrived = chunks.setdefault(file, {})
        arrived[message["chunk"]] = bytes(message["data"])
        if len(arrived) >= total:
            content = b"".join(chunk for _, chunk in sorted(chunks.pop(file).items()))
            store(message | {"data": content, "chunk": 1, "total_chunks": 1})
        elif len(arrived) % _CHUNKS_PER_REPORT == 1:
            status.show_nodes(blocks.progress(f"Uploading {name}", len(arrived), total, cancel=False))

    def received(_: object) -> None:
        if widget.value:
            files = list(zip(widget.filename, widget.value, strict=True))
            widget.param.update(value=None)
            receive(files)

    vars(widget)["_process_chunk"] = gather
    widget.param.watch(received, "value")
    return widget
