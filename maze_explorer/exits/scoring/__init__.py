"""From a model's replies to verdicts on their labels and points."""
