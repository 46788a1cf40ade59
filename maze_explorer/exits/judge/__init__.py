"""From a label and a point to a verdict."""
