"""The sections that a tab is made of."""
