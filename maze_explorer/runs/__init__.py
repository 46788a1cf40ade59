"""A scored run of either task: slices, intervals and comparison."""
