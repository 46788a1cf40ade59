"""What `ask` and `convert` share: the options that say what a prompt shows and asks for."""

from pathlib import Path

import click

from maze_explorer.cli.options import together
from maze_explorer.exits.point_conventions import POINT_ORDERS, POINT_SCALES
from maze_explorer.exits.settings import PROMPT_VARIANTS
from maze_explorer.outputs.reading import ANSWER_FORMS, SHOWN_AS

form_options = together(
    click.option(
        "--show",
        type=click.Choice(SHOWN_AS),
        help="The form of the maze.  [default: grid for planning, picture for exits]",
    ),
    click.option(
        "--answer",
        type=click.Choice(ANSWER_FORMS),
        help="Planning: the form of answer to ask for. grid needs rows with two subgoals.  [default: cells]",
    ),
)
prompt_options = together(
    form_options,
    click.option("--system", metavar="TEXT", help="A system message."),
    click.option(
        "--template",
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        help="Your own prompt, in jinja2. The command template prints one to start from.",
    ),
    click.option("--shots", type=int, default=0, metavar="N", help="Solved training rows, as earlier turns."),
    click.option(
        "--prompt-variant",
        type=click.Choice(PROMPT_VARIANTS),
        help="Exits: the prompt to use.  [default: the dataset's]",
    ),
    click.option(
        "--point-scale",
        metavar=f"[{'|'.join(POINT_SCALES)}|WxH]",
        help="Exits: the unit to ask for points in, such as 0-1000 for Qwen3-VL.  [default: pixels]",
    ),
    click.option(
        "--point-order",
        type=click.Choice(POINT_ORDERS),
        help="Exits: which axis to ask for first.  [default: xy]",
    ),
)
