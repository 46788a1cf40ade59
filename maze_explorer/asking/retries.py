"""Whether and when to send a request again."""

import random
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from maze_explorer.asking.completion import error_in, json_object

RETRIES = 10
"""With the back-off these last about a minute, which is the span of most rate limits."""
_FIRST_WAIT, _LONGEST_BACK_OFF, _LONGEST_WAIT = 0.5, 8, 120


def may_pass(status: int) -> bool:
    return status in (408, 409, 429) or 500 <= status < 600


async def restore_status(response: Any) -> None:
    """Runs on each response. OpenRouter sends 200 at once, and a later error's status in the body."""
    if response.status_code == 200 and isinstance(
        error := error_in(json_object(await response.aread())), dict
    ):
        with suppress(ValueError):
            if may_pass(status := int(str(error.get("code")))):
                response.status_code = status


def wait_before_retry(retries_made: int, headers: Mapping[str, str]) -> float | None:
    """In seconds. None means to give up."""
    asked = _retry_after(headers)
    if retries_made >= RETRIES or asked > _LONGEST_WAIT:
        return None
    # Requests that were refused together must not come back together.
    back_off = min(_FIRST_WAIT * 2**retries_made, _LONGEST_BACK_OFF) * random.uniform(0.75, 1)
    return asked if asked > 0 else back_off


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0
