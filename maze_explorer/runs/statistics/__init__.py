"""Intervals, tests and slices, on plain columns."""
