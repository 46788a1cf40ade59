"""Runs as text, tables, charts, verdict files and HTML."""
