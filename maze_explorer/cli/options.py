"""Options that commands share, as one decorator."""

from collections.abc import Callable
from functools import reduce
from typing import Any

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)
