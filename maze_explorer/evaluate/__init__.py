"""From a model's outputs to runs, for whichever task."""
