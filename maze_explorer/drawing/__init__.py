"""Scenes as plain shapes, and the PNG and SVG files of them."""
