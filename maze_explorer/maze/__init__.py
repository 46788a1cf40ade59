"""The grid that both tasks share: carving, search and plain pictures."""

FAMILIES = ("perfect", "imperfect", "braided")
TIERS = ("easy", "medium", "hard")
