"""The baselines of `benchmarks.page`, as an app: the shell with one empty figure, or with `?echo` the
real page with a field that the server only echoes."""

import panel as pn
from bokeh.models import ColumnDataSource
from bokeh.plotting import figure
from maze_explorer.ui.parts.controls import text_input

from maze_explorer import Explorer
from maze_explorer.ui.page import empty_page, page

if pn.state.session_args.pop("echo", None):
    served = page(Explorer())
    echo = ColumnDataSource({"text": [""]}, name="echo")
    field = text_input("Echo", width=100, sizing_mode="fixed")
    field.param.watch(lambda event: echo.data.update(text=[event.new]), "value")
    served.header = [*served.header, field]
    pn.state.curdoc.add_root(echo)
    served.servable(location=False)
else:
    empty = figure(name="empty-canvas", sizing_mode="stretch_both")
    empty.scatter([], [])
    empty_page(main=[pn.pane.Bokeh(empty, sizing_mode="stretch_both")]).servable(location=False)
