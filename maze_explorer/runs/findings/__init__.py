"""What stands out in a run, as sentences."""
