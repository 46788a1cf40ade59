"""A chat-completions server on loopback, with a model that knows the right reply to each row."""

import base64
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "mock/solver"


def completion(content, finish_reason="stop", **more):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **more},
        "finish_reason": finish_reason,
    }
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}, {}


def failure(status, message="no", **headers):
    """By default, the client is told to retry at once."""
    return status, {"error": {"message": message}}, headers or {"retry-after-ms": "1"}


def question_in(body):
    """The picture's bytes, or the subgoals as a planning prompt writes them."""
    content = body["messages"][-1]["content"]
    if isinstance(content, str):
        return tuple(
            line.split(" is ")[1].rstrip(".") for line in content.splitlines() if line.startswith("Subgoal ")
        )
    return base64.b64decode(content[0]["image_url"]["url"].removeprefix("data:image/png;base64,"))


def right_replies(rows):
    """For each question, its row's number and the right reply."""
    known = {}
    for number, row in enumerate(rows):
        if hasattr(row, "png"):
            known[row.png] = number, json.dumps({"annotation": row.point, "answer": row.answer})
        else:
            subgoals, path = (
                [str(divmod(cell, row.maze.width)) for cell in each] for each in (row.subgoals, row.path)
            )
            known[tuple(subgoals)] = number, f"Final answer: {', '.join(path)}"
    return known


@dataclass
class MockChat:
    """`respond(row, right reply)` gives a status, a body and headers."""

    known: dict
    respond: object = lambda row, reply: completion(reply)
    models: tuple = (MODEL,)
    key: str | None = None
    url: str = ""
    bodies: list = field(default_factory=list)
    rows: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    queries: list = field(default_factory=list)

    def handle(self, path, headers, body):
        path, _, query = path.partition("?")
        self.headers.append(headers)
        self.queries.append(query)
        if self.key and headers["Authorization"] != f"Bearer {self.key}":
            return failure(401, f"Incorrect API key: {headers['Authorization']}")
        if path == "/v1/models" and self.models:
            return 200, {"data": [{"id": name} for name in self.models]}, {}
        if path != "/v1/chat/completions":
            return 404, {"detail": "Not Found"}, {}
        if body["model"] != MODEL:
            return failure(404, f"The model `{body['model']}` does not exist.")
        row, reply = self.known.get(question_in(body), (None, "I cannot tell."))
        self.bodies.append(body)
        self.rows.append(row)
        return self.respond(row, reply)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        """A client that is killed or gives up leaves a broken pipe."""


@contextmanager
def serving(rows=(), **options):
    mock = MockChat(right_replies(rows), **options)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, headers = mock.handle(self.path, self.headers, json.loads(sent or "null"))
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            with suppress(OSError):
                self.send_response(status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(content),
                    **headers,
                }.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        mock.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield mock
        finally:
            server.shutdown()
