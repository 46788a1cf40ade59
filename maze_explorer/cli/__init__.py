"""The `maze-explorer` command. A command imports its work when it runs, which keeps --help quick."""

import importlib
from typing import Any

import click

from maze_explorer.cli.messages import in_flags
from maze_explorer.errors import MazeExplorerError

_COMMANDS = (
    "serve",
    "generate",
    "exits",
    "probe",
    "convert",
    "check",
    "ask",
    "template",
    "score",
    "report",
    "xlm-configs",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return getattr(importlib.import_module(f"maze_explorer.cli.{name}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MazeExplorerError as error:
            command = self.get_command(ctx, ctx.invoked_subcommand or "")
            raise click.ClickException(in_flags(error, command or self)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped.", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="maze-explorer")
def main() -> None:
    """See, export and score maze tasks for sequence and vision-language models."""
