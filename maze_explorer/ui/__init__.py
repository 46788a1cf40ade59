"""The explorer page. Nothing outside this package imports Panel, Bokeh or param."""
