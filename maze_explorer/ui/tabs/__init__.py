"""The three tabs. Each draws its state as a tree, and names the actions that change it."""
