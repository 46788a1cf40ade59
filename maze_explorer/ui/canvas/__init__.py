"""The maze canvas: a scene of plain shapes, and the Bokeh plot, SVG and PNG that show it."""
