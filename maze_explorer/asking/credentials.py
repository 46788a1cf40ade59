"""Which key a server gets. What the environment holds for OpenAI goes to no other server."""

import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from maze_explorer.errors import SettingsError

URL_VARIABLE, KEY_VARIABLE = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_OPENAI_HOST = "api.openai.com"
_PORTS = {"http": 80, "https": 443}
_PLAIN_HEADERS = ("host", "user-agent", "accept", "accept-encoding", "content-type", "content-length")


@dataclass(frozen=True)
class Key:
    variable: str | None
    """None if no variable is meant for this server."""
    value: str = field(repr=False)


def key_for(url: str, api_key_env: object) -> Key:
    variable = api_key_env if api_key_env is not None else KEY_VARIABLE if is_openais(url) else None
    if variable is None:
        return Key(None, "")
    value = os.environ.get(variable, "").strip() if isinstance(variable, str) else ""
    if api_key_env is not None and not value:
        # Not quoted, since it may be the key itself.
        raise SettingsError("api_key_env", "no such variable is set; give the variable's name, not the key")
    if not (value.isascii() and value.isprintable()):
        raise SettingsError(str(variable), "holds a character that no key has; copy the key again")
    return Key(str(variable), value)


def is_openais(url: str) -> bool:
    """Whether the environment's OPENAI_ variables are meant for this address."""
    scheme, host, port = origin(url)
    if (scheme, port) == ("https", 443) and f".{host}".endswith(f".{_OPENAI_HOST}"):
        return True
    named = os.environ.get(URL_VARIABLE, "").strip()
    try:
        # A gateway can serve different owners under different paths.
        return origin(named) == origin(url) and f"{base_path(url)}/".startswith(f"{base_path(named)}/")
    except ValueError:
        return False


def origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _PORTS.get(parts.scheme)


def base_path(url: str) -> str:
    return urlsplit(url).path.rstrip("/").removesuffix("/chat/completions")


async def strip_openai_headers(request: Any) -> None:
    """Runs before each request, also a redirected one.

    It lists what stays, since the `openai` library makes headers of ever more variables. Authorization is
    set by the client, and httpx drops it on a redirect to another server.
    """
    if not is_openais(str(request.url)):
        for name in set(request.headers) - {*_PLAIN_HEADERS, "authorization"}:
            del request.headers[name]
