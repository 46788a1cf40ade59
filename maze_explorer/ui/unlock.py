"""What a browser without the token is told."""

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.ui.framework import icons


def unlock_bar(*, was_refused: bool) -> Node:
    """The form sends no action. The browser keeps the token, and loads the page again."""
    state = "The token is wrong or out of date." if was_refused else "You are a visitor."
    text = tag(
        "span.grow",
        tag("b", state),
        " You can generate, upload and download.",
        " To use the server's files and logins, paste the token from its terminal.",
    )
    field = tag(
        "input",
        type="text",
        aria_label="Token",
        placeholder="Token",
        required="",
        autocomplete="off",
        spellcheck=False,
    )
    return tag(
        "div.locked.refused" if was_refused else "div.locked",
        icons.LOCK,
        text,
        tag("form.field", field, tag("button.button.outlined", "Unlock")),
        role="region",
        aria_label="Unlock",
    )
