"""From a model's outputs to verdicts on their walks."""
