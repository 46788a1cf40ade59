"""A training run's files, and what their names say."""
