"""Which model to ask, where, and how."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import orjson

from maze_explorer.asking.credentials import URL_VARIABLE, base_path, key_for
from maze_explorer.errors import SettingsError
from maze_explorer.validation import real_number, whole_number

EXAMPLE_URL = "http://127.0.0.1:8000/v1"
DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 8, 1000
DEFAULT_TIMEOUT = 600.0
MAX_SAMPLES = 1024
_NOT_EXTRA = {
    "model": "has an option of its own",
    "temperature": "has an option of its own",
    "max_tokens": "has an option of its own",
    "messages": "comes from the dataset",
    "stream": "would change the form of the reply",
    "n": "would be wasted, since each sample is a request of its own",
}


@dataclass(frozen=True, kw_only=True)
class ChatSettings:
    """A sampling setting left at None is not sent, so the server's own applies. The key is no part."""

    model: str
    base_url: str = field(repr=False)
    temperature: float | None = None
    max_tokens: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    api_key_env: str | None = None

    @classmethod
    def checked(
        cls,
        model: object,
        base_url: object = None,
        temperature: object = None,
        max_tokens: object = None,
        timeout: object = DEFAULT_TIMEOUT,
        extra_body: object = None,
        api_key_env: str | None = None,
    ) -> "ChatSettings":
        if not isinstance(model, str) or not model.strip():
            raise SettingsError("model", "give the model's name, as the server knows it")
        url = _checked_url(base_url or os.environ.get(URL_VARIABLE))
        key_for(url, api_key_env)
        return cls(
            model=model.strip(),
            base_url=url,
            temperature=None if temperature is None else real_number("temperature", temperature, 0, 100),
            max_tokens=None if max_tokens is None else whole_number("max_tokens", max_tokens, 1, 10**8),
            timeout=real_number("timeout", timeout, 0.01, 86_400),
            extra_body=_checked_extras(extra_body or {}),
            api_key_env=api_key_env,
        )

    @property
    def address(self) -> str:
        return shown_address(self.base_url)

    @property
    def sampling(self) -> dict[str, Any]:
        """What a reply depends on, beside the model and the prompt."""
        return {"temperature": self.temperature, "max_tokens": self.max_tokens, "extra_body": self.extra_body}

    def request_fields(self, sample: int) -> dict[str, Any]:
        own = {"model": self.model, "temperature": self.temperature, "max_tokens": self.max_tokens}
        fields = {name: value for name, value in own.items() if value is not None} | dict(self.extra_body)
        # One seed would make all samples the same. To llama.cpp, a negative one means a random one.
        if type(seed := fields.get("seed")) is int and seed >= 0:
            fields["seed"] = seed + sample
        return fields


def shown_address(url: str) -> str:
    """For messages: without a password or a query, either of which may be a secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _checked_url(url: object) -> str:
    if not url:
        raise SettingsError(
            "base_url", f"give the server's address, such as {EXAMPLE_URL}, or set {URL_VARIABLE}"
        )
    try:
        parts = urlsplit(str(url).strip())
        is_usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or not str(url).strip().isprintable():
        raise SettingsError("base_url", f"use an address such as {EXAMPLE_URL}")
    return parts._replace(path=base_path(parts.geturl()), fragment="").geturl()


def _checked_extras(extras: object) -> dict[str, Any]:
    """As they read after a round trip through the replies' file."""
    try:
        given = json.loads(extras) if isinstance(extras, str) else extras
        plain = orjson.loads(orjson.dumps(given, option=orjson.OPT_NON_STR_KEYS))
    except (TypeError, ValueError):
        plain = None
    if not isinstance(plain, dict):
        raise SettingsError("extra_body", 'use a JSON object, such as {"seed": 1}')
    for name in plain.keys() & _NOT_EXTRA.keys():
        raise SettingsError("extra_body", f'"{name}" {_NOT_EXTRA[name]}; leave it out here')
    return plain
