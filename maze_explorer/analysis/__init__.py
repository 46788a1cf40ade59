"""What both tasks share once a run is scored: slices, intervals and comparison."""
