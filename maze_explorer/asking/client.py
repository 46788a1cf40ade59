"""Chat completions through the `openai` library. Its errors become ours, or a failed reply."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from maze_explorer.asking.completion import Completion, error_in, error_text, json_object
from maze_explorer.asking.context import refuse_cut_prompt
from maze_explorer.asking.credentials import (
    KEY_VARIABLE,
    URL_VARIABLE,
    is_openais,
    key_for,
    origin,
    strip_openai_headers,
)
from maze_explorer.asking.retries import may_pass, restore_status, wait_before_retry
from maze_explorer.asking.settings import EXAMPLE_URL, ChatSettings, shown_address
from maze_explorer.asking.traffic import Traffic
from maze_explorer.errors import SettingsError, require_extra
from maze_explorer.prompting.prompt import ChatPrompt

_GREETING_SECONDS = 30
_NAMED_MODELS = 8
_LONGEST_ERROR = 300
_WRONG_MODEL_STATUSES = (400, 404, 422, 500)


class ChatClient:
    def __init__(self, settings: ChatSettings, concurrency: int = 1) -> None:
        self._openai = require_extra("openai", "ask", "Asking a model")
        self._settings, self._key = settings, key_for(settings.base_url, settings.api_key_env)
        self.traffic = Traffic(concurrency, settings.timeout)
        # The library would put a path after the query.
        url, mark, query = settings.base_url.partition("?")
        self._query, key = mark + query, self._key.value or "none"
        # OPENAI_CUSTOM_HEADERS may hold an Authorization, which the library prefers to `api_key`.
        is_all_theirs = is_openais(url) and settings.api_key_env is None
        self._client = self._openai.AsyncOpenAI(
            base_url=url,
            api_key=key,
            default_headers={} if is_all_theirs else {"Authorization": f"Bearer {key}"},
            http_client=self._openai.DefaultAsyncHttpxClient(
                event_hooks={"request": [strip_openai_headers], "response": [restore_status]}
            ),
            timeout=None,
            # Its own retries would repeat a timeout as often as any other failure.
            max_retries=0,
        )
        self._listed: list[str] = []
        self._has_answered = False
        """Until it has, an odd answer is taken for a wrong setting."""

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        """Asks for the server's models first, so that a wrong address is not retried for a minute."""
        async with self._client:
            try:
                options = {"timeout": _GREETING_SECONDS}
                listing = json_object(
                    await self._client.get(f"/models{self._query}", cast_to=bytes, options=options)
                )
                self._listed = [str(each["id"]) for each in listing["data"]]
            except self._openai.APIConnectionError:
                raise SettingsError(
                    "base_url",
                    f"no server answers at {self._settings.address}; start it, or give its address",
                ) from None
            except (self._openai.APIStatusError, KeyError, TypeError):
                pass  # Not every server lists its models, and not every key may see them.
            yield

    async def complete(self, prompt: ChatPrompt, sample: int = 0) -> Completion:
        """Raises a SettingsError for a fault that every other request would meet too."""
        request = self._settings.request_fields(sample)
        request["messages"] = prompt.messages()
        started = time.perf_counter()
        for retries_made in count():
            completion, headers = await self._try(request)
            if headers is None or (wait := wait_before_retry(retries_made, headers)) is None:
                break
            await asyncio.sleep(wait)
        refuse_cut_prompt(prompt, completion)
        return replace(completion, seconds=time.perf_counter() - started)

    async def _try(self, request: dict[str, Any]) -> tuple[Completion, Mapping[str, str] | None]:
        """With the response's headers, if it is worth another try."""
        try:
            async with self.traffic.timed():
                response = await self._client.post(
                    f"/chat/completions{self._query}", body=request, cast_to=bytes
                )
        except self._openai.APIStatusError as error:
            self._refuse(error)
            headers = error.response.headers if may_pass(error.status_code) else None
            return Completion(error=self._reason(error)), headers
        except self._openai.APIConnectionError:
            return Completion(error="the connection was lost"), {}
        except TimeoutError:
            return Completion(
                error=f"no reply within {self._settings.timeout:g} s; raise --timeout", timed_out=True
            ), None
        body = json_object(response)
        if not (self._has_answered or self._listed or body.keys() & {"choices", "error"}):
            raise self._wrong_address("its reply has no choices")
        self._has_answered = True
        completion = Completion.of(body)
        return replace(completion, error=completion.error and self._without_key(completion.error)), None

    def _refuse(self, error: Any) -> None:
        status = error.status_code
        if status == 401:
            # The server's own words may quote the key.
            raise self._wrong_key(error, "refuses this key") from None
        if self._has_answered:
            return
        if status == 403:
            raise self._wrong_key(error, f"denies access ({self._reason(error)})") from None
        # A server may take names that it does not list, or answer them with a 500 that is no use to retry.
        if status in _WRONG_MODEL_STATUSES and self._listed and self._settings.model not in self._listed:
            raise self._wrong_model(error) from None
        if status in (400, 404) and self._settings.model in self._reason(error) and not self._listed:
            raise self._wrong_model(error) from None
        if status in (404, 405, 501):
            raise (
                self._wrong_model(error) if self._listed else self._wrong_address(self._reason(error))
            ) from None

    def _wrong_key(self, error: Any, refusal: str) -> SettingsError:
        address, reached = self._settings.address, str(error.response.url)
        if origin(reached) != origin(address):
            problem = f"{address} redirects to {shown_address(reached)}, and a key is not passed on"
            return SettingsError("base_url", f"{problem}; give that address if you trust it")
        if self._key.variable and self._key.value:
            return SettingsError(self._key.variable, f"{address} {refusal}")
        needs = f"{address} {'needs a key' if error.status_code == 401 else refusal}"
        if self._key.variable:
            return SettingsError(self._key.variable, f"is not set, and {needs}")
        return SettingsError(
            "api_key_env",
            f"{needs}. Name the variable that holds its key, since {KEY_VARIABLE} goes only to OpenAI's own "
            f"address, or to the one in {URL_VARIABLE}",
        )

    def _wrong_model(self, error: Any) -> SettingsError:
        names = ", ".join(self._listed[:_NAMED_MODELS]) + " and more" * (len(self._listed) > _NAMED_MODELS)
        problem = (
            f"{self._settings.address} does not answer for {self._settings.model} ({self._reason(error)})"
        )
        return SettingsError("model", f"{problem}. It lists {names}" if names else problem)

    def _wrong_address(self, reason: str) -> SettingsError:
        problem = f"{self._settings.address} offers no chat completions ({reason})"
        return SettingsError("base_url", f"{problem}; most addresses end as {EXAMPLE_URL} does")

    def _reason(self, error: Any) -> str:
        body = json_object(error.response.content)
        said = error_in(body) or body.get("message") or body.get("detail") or error.response.reason_phrase
        wait = error.response.headers.get("retry-after")
        text = error_text(said).rstrip(".") + (f"; Retry-After: {error_text(wait)}" if wait else "")
        return f"status {error.status_code}: {self._without_key(text)}"

    def _without_key(self, text: str) -> str:
        # A local server's key is often one short word, which hides nothing.
        key = self._key.value
        return (text.replace(key, "…") if len(key) >= 8 else text)[:_LONGEST_ERROR].rstrip(".")
