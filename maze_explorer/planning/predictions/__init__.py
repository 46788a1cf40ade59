"""From a model's outputs to scored rows: read, decide between cells and ids, match to rows, judge."""
