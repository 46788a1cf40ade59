"""`maze-explorer template`."""

import click

from maze_explorer.cli.prompt_options import form_options
from maze_explorer.prompting.options import PromptOptions


@click.command()
@click.argument("task", type=click.Choice(["planning", "exits"]))
@form_options
def template(task: str, show: str | None, answer: str | None) -> None:
    """Print a built-in prompt, to start your own from.

    Give the edited file to ask or convert as --template, with the same --show and --answer.
    """
    from maze_explorer.tasks import TASKS

    click.echo(TASKS[task].template(PromptOptions(show=show, answer=answer)).text)
