import os
import pty
import subprocess
import sys
import termios

import pytest


@pytest.mark.slow
@pytest.mark.parametrize("command", ["generate --family perfect", "exits"])
def test_a_terminal_gets_a_bar(command, tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    flags = f"{command} --num-train 4 --num-validation 0 --num-test 0 --workers 1 --output-dir".split()
    subprocess.run([sys.executable, "-m", "maze_explorer", *flags, tmp_path], stderr=terminal, check=True)
    os.set_blocking(screen, False)
    shown = os.read(screen, 2**16)
    os.close(screen)
    os.close(terminal)
    assert b"4/4" in shown
