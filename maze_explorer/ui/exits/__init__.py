"""The Exits tab."""
