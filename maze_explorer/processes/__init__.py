"""Worker processes, progress reports and signals."""
