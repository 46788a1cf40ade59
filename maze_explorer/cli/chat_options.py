"""What `ask` and `serve` share: the options that say which model to ask, and how."""

from typing import Any

import click

from maze_explorer.asking.credentials import KEY_VARIABLE, URL_VARIABLE
from maze_explorer.asking.settings import DEFAULT_TIMEOUT, EXAMPLE_URL
from maze_explorer.cli.options import Decorator, together


def chat_options(**model: Any) -> Decorator:
    """`model` goes to the option --model."""
    return together(
        click.option("--model", metavar="NAME", **model),
        click.option(
            "--base-url",
            metavar="URL",
            help=f"The model's server, such as {EXAMPLE_URL}.  [default: {URL_VARIABLE}]",
        ),
        click.option(
            "--api-key-env",
            metavar="NAME",
            help=f"The variable that holds the server's key.  [default: {KEY_VARIABLE}, but only for "
            f"OpenAI's own address or the one in {URL_VARIABLE}]",
        ),
        click.option("--temperature", type=float, help="[default: the server's]"),
        click.option("--max-tokens", type=int, help="The longest reply.  [default: the server's]"),
        click.option(
            "--timeout",
            type=float,
            default=DEFAULT_TIMEOUT,
            metavar="SECONDS",
            help="The longest wait for a reply.",
        ),
        click.option(
            "--extra-body",
            metavar="JSON",
            help="""The server's own fields, such as '{"top_k": 20, "seed": 1}'. """
            "A seed grows by 1 with each sample.",
        ),
    )
