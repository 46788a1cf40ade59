"""Building a maze whose answer no shortcut gives away."""
