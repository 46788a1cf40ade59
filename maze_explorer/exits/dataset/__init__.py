"""Writing, opening and checking an exits dataset."""
