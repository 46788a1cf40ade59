"""Drawing the picture that a model gets."""
