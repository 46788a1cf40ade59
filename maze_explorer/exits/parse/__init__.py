"""Reading a model's reply: the label that it gives, its point, and whether it kept to the format."""

from maze_explorer.exits.parse.reply import Reading, read_reply

__all__ = ["Reading", "read_reply"]
