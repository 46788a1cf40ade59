from maze_explorer.cli import main

main(prog_name="maze-explorer")
