"""`panel serve apps/explorer.py --address 127.0.0.1`"""

from maze_explorer import Explorer
from maze_explorer.ui.page import page

page(Explorer()).servable()
