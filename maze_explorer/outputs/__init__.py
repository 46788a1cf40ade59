"""Reading a model's outputs, up to the point where the task matters."""
