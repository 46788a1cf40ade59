import asyncio
import threading
from contextlib import closing, contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.browser.driver import REPOSITORY, explorer_command, free_port, panel_command, running
from tests.browser.test_planning import row


@contextmanager
def forwarded(port):
    """Another port of this machine that leads to `port`, as `ssh -L` makes one.

    For localhost it also rewrites the Host header, as some forwarders do. Newer releases of Tornado check
    the origin only then.
    """

    async def carry(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                writer.write(data.replace(b"Host: localhost:%d" % other, b"Host: localhost:%d" % port))
        writer.close()

    async def connect(near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(carry(near_reader, far_writer), carry(far_reader, near_writer))
        near_writer.close()
        far_writer.close()

    async def serve():
        # From Python 3.12, `async with` would wait for the browser's idle connections to end.
        with closing(await asyncio.start_server(connect, "127.0.0.1", other)):
            listening.set()
            await asyncio.to_thread(ended.wait)

    other, listening, ended = free_port(), threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    listening.wait()
    try:
        yield other
    finally:
        ended.set()
        thread.join()


@pytest.mark.parametrize("command", ["maze-explorer", "panel"])
def test_a_forwarded_port_with_another_number_works(new_tab, tmp_path, command):
    port, app = free_port(), REPOSITORY / "apps" / "explorer.py"
    words, path = (
        (panel_command(port, app), "explorer") if command == "panel" else (explorer_command(port), "")
    )
    with forwarded(port) as other, running(words, port, tmp_path):
        for host in ("127.0.0.1", "localhost"):
            tab = new_tab(f"http://{host}:{other}/{path}").open("?tier=easy")
            tab.click("Next example")
            tab.see_walk(row(1, tier="easy").path)


def test_a_stopped_server_is_announced_and_a_reload_keeps_the_view(new_tab, tmp_path):
    port = free_port()
    with running(explorer_command(port), port, tmp_path):
        tab = new_tab(f"http://127.0.0.1:{port}/").open("?tier=easy")
        tab.enter("Example", 7)
        tab.see_query("example=7")
    expect(tab.page.get_by_role("alert")).to_contain_text("The connection to the server is lost")
    tab.click("Reload")
    tab.see("The server does not answer yet")
    with running(explorer_command(port), port, tmp_path):
        with tab.page.expect_navigation():
            tab.click("Reload")
        tab.click("Next example")
        tab.see_walk(row(8, tier="easy").path)
