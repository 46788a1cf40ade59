"""What `ask` and `convert` share: the options that say what a prompt asks for."""

import click

from maze_explorer.cli.options import together
from maze_explorer.exits.point_conventions import POINT_ORDERS, POINT_SCALES
from maze_explorer.exits.settings import PROMPT_VARIANTS

prompt_options = together(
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
