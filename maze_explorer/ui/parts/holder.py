"""A column for parts that are built late."""

from typing import Any

import panel as pn
from panel.models import esm
from panel_material_ui.base import MaterialComponent

_PANEL_SHARES_SCRIPTS = hasattr(esm, "ESMBundle")
"""True from Panel 1.11 on."""


class Holder(pn.Column):
    """In an offline notebook, every Material widget would bring its own 1.6 MB copy of one script.

    That takes seconds, and breaks the kernel's connection when a tab opens. The browser runs only the first
    copy, which comes with the tab bar, so the widgets in here go without.
    """

    def _get_objects(self, model: Any, old_objects: Any, doc: Any, root: Any, comm: Any = None) -> Any:
        if comm is not None and pn.config.inline and not _PANEL_SHARES_SCRIPTS:
            for widget in self.select(MaterialComponent):
                vars(widget)["_render_esm"] = lambda *_, **__: ""
        return super()._get_objects(model, old_objects, doc, root, comm)
