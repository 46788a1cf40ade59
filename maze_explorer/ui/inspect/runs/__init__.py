"""The loaded runs, with what each was scored from."""
