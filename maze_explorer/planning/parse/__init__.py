"""From a reply to a walk."""
