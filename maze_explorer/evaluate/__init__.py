"""From a model's outputs to verdicts and runs, for whichever task."""
