"""The Exits tab's state as a tree of elements, and the actions that change it."""
