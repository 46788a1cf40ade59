"""The flags for the Hub that both generators share."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.options import together

_OVERWRITE = "Replace a dataset in the folder, and with --push in the repository. Other files are kept."


hub_options = together(
    click.option("--overwrite", is_flag=True, help=_OVERWRITE),
    click.option("--push", metavar="NAMESPACE/NAME", help="Upload the dataset to the Hugging Face Hub."),
    click.option("--public", is_flag=True, help="With --push, let anyone see the dataset."),
    click.option("--private", is_flag=True, help="With --push, keep it private. That is the default."),
)


@contextmanager
def published(
    folder: Path,
    manifest: Callable[[], Mapping[str, Any]],
    repo_id: str | None,
    *,
    public: bool,
    private: bool,
    overwrite: bool,
) -> Iterator[None]:
    """Check the repository before the block writes `folder`, and upload the folder after it."""
    if public and private:
        raise click.UsageError("Give --public or --private, not both.")
    if repo_id is None:
        if public or private:
            raise click.UsageError(f"--{'public' if public else 'private'} needs --push NAMESPACE/NAME.")
        yield
        return
    from maze_explorer.datasets import hub

    target = hub.Target(repo_id, not public, overwrite)
    try:
        hub.check_push(target, manifest())
        yield
        click.echo(hub.push(folder, target))
    except hub.PublicError as error:
        raise click.ClickException(error.sentence("use --public")) from None
