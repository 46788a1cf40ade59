"""Python 3.11.0 to 3.11.4 loses its place when a round of a possessive group fails (CPython issue 106052).

An atomic group puts it back, so such a pattern is written `(?>...)*+`, and never `(?:...)*+`.
"""

import json
import os
import site
import subprocess
import sys
from pathlib import Path
from re import _parser

import pytest

import maze_explorer as mx
from maze_explorer.tasks import TASKS

REPOSITORY = Path(__file__).parents[1]
SYSTEM_PYTHON = Path("/usr/bin/python3.11")

LIST_PATTERNS = """
import importlib, json, pkgutil, re, sys
compile_pattern, found = re._compile, []
def note(pattern, flags):
    if isinstance(pattern, str) and "maze_explorer" in sys._getframe(2).f_globals["__name__"]:
        found.append((pattern, int(flags)))
    return compile_pattern(pattern, flags)
re._compile = note
import maze_explorer
for module in pkgutil.walk_packages(maze_explorer.__path__, "maze_explorer."):
    if not re.search("__main__|xlm|[.]ui", module.name):
        importlib.import_module(module.name)
print(json.dumps(found))
"""
REWARDS = """
import json, sys
from maze_explorer.integrations.rewards import verl_reward
print(json.dumps([verl_reward("", *pair) for pair in json.load(sys.stdin)]))
"""


def output_of(python, script, given=""):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(REPOSITORY), *site.getsitepackages()])}
    command = [python, "-c", script]
    return json.loads(subprocess.check_output(command, input=given, env=environment, text=True))


def is_unsafe(part):
    if isinstance(part, tuple) and part[:1] == (_parser.POSSESSIVE_REPEAT,):
        (kind, _), *more = part[1][2]
        if more or str(kind) not in ("ATOMIC_GROUP", "IN", "LITERAL", "NOT_LITERAL", "ANY"):
            return True
    return isinstance(part, list | tuple | _parser.SubPattern) and any(map(is_unsafe, part))


@pytest.mark.slow
def test_no_pattern_meets_the_bug():
    assert is_unsafe(_parser.parse("x(?:ab?c)*+"))
    patterns = output_of(sys.executable, LIST_PATTERNS)
    assert len(patterns) > 50
    assert [pattern for pattern, flags in patterns if is_unsafe(_parser.parse(pattern, flags))] == []


@pytest.mark.slow
@pytest.mark.skipif(
    sys.version_info[:2] != (3, 11) or not SYSTEM_PYTHON.exists(), reason="needs the system's Python 3.11"
)
def test_right_replies_earn_their_reward_on_the_systems_python():
    """Debian 12 has 3.11.2."""
    rows = [next(mx.examples(each)) for each in (mx.PlanningSettings(tier="easy"), mx.ExitSettings())]
    prompts = [TASKS[task].chat_prompt(row) for task, row in zip(("planning", "exits"), rows, strict=True)]
    forms = ("{}", "<answer>{}</answer>", "<think>Let me see.</think> {}", "Sure.\n{}\nHope that helps!")
    pairs = [(form.format(each.right_reply()), each.ground_truth) for each in prompts for form in forms]
    assert output_of(SYSTEM_PYTHON, REWARDS, json.dumps(pairs)) == [1] * len(pairs)
