"""The baselines of `benchmarks.page`, as an app: a stock Material page with one empty figure, and with
`?echo` also a field that the server only echoes."""

import panel as pn
import panel_material_ui as pmui
from bokeh.models import ColumnDataSource
from bokeh.plotting import figure
from panel.util import edit_readonly

empty = figure(name="empty-canvas", sizing_mode="stretch_both")
empty.scatter([], [])
page = pmui.Page(main=[pn.pane.Bokeh(empty, sizing_mode="stretch_both")], busy_indicator=None)
# Following the server's busy flag would slow the baseline by two messages an update.
with edit_readonly(page):
    page.busy = False
if pn.state.session_args.get("echo"):
    echo = ColumnDataSource({"text": [""]}, name="echo")
    field = pmui.TextInput(label="Echo", width=100)
    field.param.watch(lambda event: echo.data.update(text=[event.new]), "value")
    page.header = [field]
    pn.state.curdoc.add_root(echo)
page.servable(location=False)
