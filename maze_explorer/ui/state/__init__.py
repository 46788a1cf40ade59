"""What an explorer knows, with no widget and no Panel."""
