"""The --push and --private flags that both generators share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click


def hub_options(command: Callable[..., Any]) -> Callable[..., Any]:
    private = click.option("--private", is_flag=True, help="With --push, make the repository private.")
    push = click.option(
        "--push", metavar="NAMESPACE/NAME", help="Upload the dataset to the Hugging Face Hub."
    )
    return push(private(command))


@contextmanager
def published(folder: Path, repo_id: str | None, private: bool) -> Iterator[None]:
    """Check the login before the block writes `folder`, and upload the folder after it."""
    if repo_id is None:
        if private:
            raise click.UsageError("--private needs --push NAMESPACE/NAME.")
        yield
        return
    from maze_explorer.datasets import hub

    hub.check_login(repo_id, private=private)
    yield
    click.echo(f"Uploaded to {hub.push(folder, repo_id, private=private)}")
