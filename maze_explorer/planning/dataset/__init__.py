"""Writing, opening and checking a planning dataset."""
