"""What a model wrote, apart from the record that holds it."""

from maze_explorer.outputs.answers import AnswerShape
from maze_explorer.outputs.files.lines import parse_line
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import as_text
from maze_explorer.outputs.replies import replies_for, unstacked


def written_in(raw: str, sample: int, reading: Reading, shape: AnswerShape) -> str:
    """From a record's text, since a run does not hold every reply."""
    records = unstacked([parse_line(0, raw)], reading.field or "")
    replies = [reply for record in records for reply in replies_for(record, reading, shape)]
    if sample >= len(replies) or (replies[sample].whole is None and replies[sample].problem):
        return raw
    return as_text(replies[sample].whole or "")
