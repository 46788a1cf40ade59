import subprocess
import sys


def test_help_imports_no_large_library():
    command = [sys.executable, "-X", "importtime", "-m", "maze_explorer", "--help"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert imported.isdisjoint({"numpy", "pandas", "PIL", "panel", "openai", "jinja2"})
