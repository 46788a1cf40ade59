"""One reply's score from its ground truth alone, as `score` gives it amid ordinary replies."""

from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.judge.verdict import judge_reply
from maze_explorer.exits.point_conventions import Convention
from maze_explorer.exits.scoring.answers import ReplyReader, text_of
from maze_explorer.task_interface import Grader


def grader(instance: ExitInstance, convention: Convention) -> Grader:
    return Grader(
        ReplyReader(), lambda reply: judge_reply(instance, text_of(reply.whole), convention).overall
    )
