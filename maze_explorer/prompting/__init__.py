"""What a chat model is sent, for any task."""
