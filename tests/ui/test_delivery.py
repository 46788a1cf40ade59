"""Frames on their way through a real server's socket."""

import asyncio
import json
import re

import panel as pn
import pytest
from bokeh.util.token import generate_jwt_token
from panel.io.state import set_curdoc
from tornado.websocket import websocket_connect

from maze_explorer.ui.framework import panel_fixes

READY = {
    "kind": "MessageSent",
    "msg_type": "bokeh_event",
    "msg_data": {"type": "event", "name": "document_ready", "values": {"type": "map", "entries": []}},
}


async def frames_received(turns):
    """The first frame finds the socket in use, and the second comes `turns` of the event loop later."""
    surface = panel_fixes.Surface()

    async def read_until(text):
        received = ""
        while text not in received:
            received += await asyncio.wait_for(client.read_message(), 60)
        return received

    def draw(frame):
        with set_curdoc(session.document), pn.io.hold(session.document):
            surface.frame = frame

    server = pn.serve(surface, address="127.0.0.1", location=False, start=False, show=False, verbose=False)
    server.start()
    client = await websocket_connect(
        f"ws://127.0.0.1:{server.port}/ws", subprotocols=["bokeh", generate_jwt_token("one")]
    )
    try:
        await read_until('"ACK"')
        for part in ({"msgid": "1", "msgtype": "PATCH-DOC"}, {}, {"events": [READY]}):
            await client.write_message(json.dumps(part))
        await read_until('"OK"')
        [session] = server.get_sessions()
        [connection] = session._subscribed_connections
        with await connection._socket.write_lock.acquire():
            draw("frame 1")
        for _ in range(turns):
            await asyncio.sleep(0)
        draw("frame 2")
        return re.findall(r"frame \d", await read_until("frame 2"))
    finally:
        client.close()
        server.stop()


@pytest.mark.parametrize("turns", range(8))
def test_the_last_frame_arrives_whenever_it_is_drawn(turns):
    assert asyncio.run(frames_received(turns)) == ["frame 1", "frame 2"]
