"""Scoring files and folders in the background."""
