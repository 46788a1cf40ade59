"""The explorer's script, style and pictures, in forms that need no request."""

import base64
import json
from pathlib import Path

from maze_explorer.drawing import charts

_FOLDER = Path(__file__).with_name("static")
MAX_UPLOAD_BYTES = 2**29
MOST_TOKENS = 8
"""That a browser remembers, and may try."""
_REGULAR, _BOLD = "fonts/Roboto-Regular.woff2", "fonts/Roboto-Bold.woff2"


def _encoded(name: str) -> str:
    return base64.b64encode((_FOLDER / name).read_bytes()).decode()


def _joined(*names: str) -> str:
    return "\n".join((_FOLDER / name).read_text("utf-8") for name in names)


LOGO = f"data:image/svg+xml;base64,{_encoded('logo.svg')}"
# A browser decodes the icon at each change of the address, which for an SVG takes 15 ms.
ICON = f"data:image/png;base64,{_encoded('icon.png')}"
STYLE = "\n".join(
    [_joined("layout.css", "controls.css"), charts.STYLE.read_text("utf-8"), _joined("blocks.css")]
)
# A component has one module, and a notebook could not fetch another, so the files share one scope.
_TOKEN_SCRIPT = f"const MOST_TOKENS = {MOST_TOKENS}\n{_joined('token.js')}"
GATE_SCRIPT = "\n".join([_TOKEN_SCRIPT, _joined("gate.js")])
SCRIPT = "\n".join(
    [
        _TOKEN_SCRIPT,
        f"const MAX_UPLOAD_BYTES = {MAX_UPLOAD_BYTES}",
        f"const FONTS = {json.dumps({400: _encoded(_REGULAR), 700: _encoded(_BOLD)})}",
        _joined("patch.js", "actions.js", "controls.js", "canvas.js", "replay.js", "stepper.js"),
        _joined("files.js", "host.js", "main.js"),
    ]
)
