"""The secret by which a browser shows that it belongs to whoever started the server."""

import logging
import os
import re
import secrets
from functools import cache
from urllib.parse import quote

TOKEN_VARIABLE = "MAZE_EXPLORER_TOKEN"
_RANDOM = secrets.token_hex(24)
_IN_AN_ADDRESS = re.compile(r"(?<=[?&]token=)[^&\s'\"]+")


def _token() -> bytes:
    return (os.environ.get(TOKEN_VARIABLE, "").strip() or _RANDOM).encode(errors="replace")


def fits(text: str) -> bool:
    return secrets.compare_digest(text.encode(errors="replace"), _token())


def with_token(address: str) -> str:
    return f"{address}?token={quote(_token(), safe='')}"


@cache
def announce(address: str) -> None:
    """Once for each address. It is printed, since a log may go where others can read it."""
    print(f"Maze Explorer is at {with_token(address)}", flush=True)


def keep_out_of_logs() -> None:
    for name in ("access", "application", "general"):
        logging.getLogger(f"tornado.{name}").addFilter(_without_token)


def _without_token(record: logging.LogRecord) -> bool:
    record.msg, record.args = _IN_AN_ADDRESS.sub("...", record.getMessage()), ()
    return True
