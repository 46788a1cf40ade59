"""`panel serve apps/explorer.py --address 127.0.0.1`"""

from maze_explorer import Explorer
from maze_explorer.ui.page import page

# The page reads its own address. Panel's reader fails on some values, such as ?seed=².
page(Explorer()).servable(location=False)
