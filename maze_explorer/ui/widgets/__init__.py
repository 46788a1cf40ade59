"""Controls and small blocks, as trees of plain elements."""
