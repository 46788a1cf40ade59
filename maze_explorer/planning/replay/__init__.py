"""How a model decoded a walk, frame by frame."""
