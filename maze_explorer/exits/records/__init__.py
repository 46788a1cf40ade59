"""An instance as JSON, in Trace's terms."""
