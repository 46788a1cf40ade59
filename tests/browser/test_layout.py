"""From 700 px up, the maze is the largest thing on every tab, and text is readable."""

import json

import pytest

import maze_explorer as mx
from maze_explorer.drawing.palette import LIGHT

# Text that is cut off, or so squeezed that a word breaks or items touch, and the largest picture's area.
SURVEY = """(root) => {
  const faults = [], range = document.createRange(), bounds = root.getBoundingClientRect()
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  while (walker.nextNode()) {
    const node = walker.currentNode
    if (node.parentNode.closest("pre, .tokens, .scroll, .run, option")) continue
    for (const word of node.data.matchAll(/[\\p{L}\\d][\\p{L}\\d.%]+/gu)) {
      range.setStart(node, word.index)
      range.setEnd(node, word.index + word[0].length)
      const boxes = range.getClientRects()
      if (boxes.length > 1 || boxes[0]?.right > bounds.right) faults.push(word[0])
    }
  }
  for (const column of root.querySelectorAll("aside, .middle")) {
    if (column.scrollWidth > column.clientWidth + 1) faults.push(column.className)
  }
  for (const row of root.querySelectorAll(".row:not(.tools *, .titled)")) {
    if (getComputedStyle(row).columnGap === "0px") faults.push(`no gap in ${row.className}`)
  }
  const areas = [...root.querySelectorAll("img")].map((image) => {
    const scale = Math.min(image.width / image.naturalWidth, image.height / image.naturalHeight)
    return scale ** 2 * image.naturalWidth * image.naturalHeight
  })
  return [faults, Math.max(0, ...areas)]
}"""
CROWDED = "tab=exits&tier=hard&min_exits=8&answer=A"


def see_a_large_maze(tab, canvas, least):
    tab.settle()
    columns, rows = (tab.column(f"{canvas}-cells", key)[0] for key in ("dw", "dh"))
    (left, top), (right, bottom) = tab.point(canvas, 0, 0), tab.point(canvas, columns, rows)
    faults, largest_picture = tab.page.locator(".explorer").last.evaluate(SURVEY)
    assert faults == []
    assert right - left >= least
    assert (right - left) * (bottom - top) > largest_picture


@pytest.mark.parametrize(("width", "least"), [(700, 380), (900, 480), (1100, 440), (1920, 700)])
def test_the_maze_is_the_largest_thing(tab, served, width, least):
    settings = mx.ExitSettings(tier="hard", min_exits=8)
    reply = {"instance_id": next(mx.examples(settings, "test")).instance_id, "response": "A"}
    (served.root / "crowded.jsonl").write_text(json.dumps(reply))
    tab.page.set_viewport_size({"width": width, "height": 1080 if width > 1400 else 768})
    for query, canvas, share in [
        ("", "planning", 1),
        (CROWDED, "exits", 1),
        ("tab=inspect&run=demo", "inspect", 1),
        ("tab=inspect&run=demo:training&change=broken&frame=3", "inspect", 0.9),
        ("tab=inspect&against=exits&exits.tier=hard&exits.min_exits=8&run=crowded.jsonl", "inspect", 0.6),
    ]:
        see_a_large_maze(tab.open(f"?{query}", canvas), canvas, share * least)


def test_a_canvas_comes_back_after_another_tab_was_first_shown(tab):
    tab.open("?tab=inspect&run=demo", "inspect")
    for name in ("planning", "inspect", "exits", "planning", "inspect"):
        tab.click(name.capitalize(), "tab")
        tab.settle()
        tab.wait_for_canvas(name)
        tab.see_colour(name, 0, 0, LIGHT.wall)
