"""From a reply to the label and the point that it gives."""
