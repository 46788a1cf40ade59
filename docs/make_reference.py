"""Write the parts of the reference that come from the code: `make docs`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import click

import maze_explorer as mx
from maze_explorer.cli import main

FOLDER = Path(__file__).parent / "reference"
_START, _END = "<!-- From the code: make docs -->\n", "<!-- End -->\n"


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|").replace("<", "&lt;")


def commands() -> Iterator[str]:
    """A flag that an earlier command has explained is only named."""
    root, explained = click.Context(main, **main.context_settings), dict[tuple[str, str], str]()
    for name in main.list_commands(root):
        command = main.get_command(root, name)
        assert command and command.help
        context = click.Context(command, root, name)
        usage = " ".join(["maze-explorer", name, *command.collect_usage_pieces(context)[1:]])
        yield f"\n## {name}\n\n`{usage}`\n\n{inspect.cleandoc(command.help)}\n"
        options = (each for each in command.params if isinstance(each, click.Option))
        rows, shared = [], dict[str, list[str]]()
        for flag, text in filter(None, (each.get_help_record(context) for each in options)):
            if (first := explained.setdefault((flag, text), name)) == name:
                rows.append(f"| `{_cell(flag)}` | {_cell(text)} |\n")
            else:
                shared.setdefault(first, []).append(f"`{flag.split()[0]}`")
        yield from ["\n| Flag | Meaning |\n|---|---|\n", *rows] if rows else ()
        yield from (f"\nAs for [{first}](#{first}): {', '.join(flags)}.\n" for first, flags in shared.items())
        if command.epilog:
            yield f"\n```text\n{inspect.cleandoc(command.epilog.replace(chr(8), '')).strip()}\n```\n"


def functions() -> Iterator[str]:
    yield "| Name | Does |\n|---|---|\n"
    for name in mx.__all__:
        if name not in ("Maze", "MazeExplorerError"):
            value = getattr(mx, name)
            given = inspect.signature(value.__init__ if name == "Explorer" else value).parameters.values()
            words = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
            plain = [
                each if each.kind != each.KEYWORD_ONLY else each.replace(default=each.empty) for each in words
            ]
            call = "(...)" if name.endswith(("Settings", "Reading")) else str(inspect.Signature(plain))
            yield f"| `{name}{call}` | {_cell(str(inspect.getdoc(value)).partition(chr(10))[0])} |\n"


def pages() -> dict[Path, str]:
    """As they should be."""
    made = {FOLDER / "commands.md": "".join(commands()), FOLDER / "python.md": "".join(functions())}
    return {
        path: re.sub(f"(?s)(?<={_START}).*?(?={_END})", lambda _, text=text: text, path.read_text())  # type: ignore[misc]
        for path, text in made.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
