"""A model that answers from its last message alone. It shares no code with the package."""

import base64
import io
import json
import re
from importlib import resources
from itertools import pairwise, product

import networkx as nx
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

PAIR = r"\((\d+), (\d+)\)"
WORDS = {(-1, 0): "up", (1, 0): "down", (0, -1): "left", (0, 1): "right"}


def solve(messages):
    text, pixels = messages[-1]["content"], None
    if not isinstance(text, str):
        png = base64.b64decode(text[0]["image_url"]["url"].partition(",")[2])
        text, pixels = text[1]["text"], np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)
    return _plan(text, pixels) if "subgoals" in text else _choose_exit(text, pixels)


def _pairs(text):
    return [(int(row), int(column)) for row, column in re.findall(PAIR, text)]


def _graph_of(free):
    return nx.grid_2d_graph(len(free), len(free[0])).subgraph(map(tuple, np.argwhere(free).tolist()))


def _written_graph(text):
    if rows := re.findall(r"^Row +\d+: (.*)", text, re.MULTILINE):
        return _graph_of([[mark == "." for mark in row.split()] for row in rows])
    lines = map(_pairs, re.findall(r"^\(\d+, \d+\): .*", text, re.MULTILINE))
    return nx.Graph({cell: others for cell, *others in lines})


def _plan(text, pixels):
    height, width = map(int, re.search(r"(\d+) rows and (\d+) columns", text).groups())
    if pixels is None:
        graph, subgoals = _written_graph(text), _pairs("".join(re.findall(r"Subgoal \d+ is .*", text)))
    else:
        graph, subgoals = _seen_grid(pixels, height, width)
    walk = subgoals[:1]
    for start, end in pairwise(subgoals):
        walk += nx.shortest_path(graph, start, end)[1:]
    if "direction, direction" in text:
        steps = [WORDS[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(walk)]
        return f"From {walk[0]} to {walk[-1]}.\nFinal answer: {', '.join(steps)}"
    if "with the whole maze" in text:
        marks = dict.fromkeys(graph, ".") | dict.fromkeys(walk, "o") | {walk[0]: "S", walk[-1]: "G"}
        lines = ("".join(marks.get((row, column), "#") for column in range(width)) for row in range(height))
        # The remark holds a list, which must not take the drawing's place.
        return "Final answer:\n```\n{}\n```\nI tried up, up, up first.".format("\n".join(lines))
    return f"Final answer: {', '.join(map(str, walk))}"


def _seen_grid(pixels, height, width):
    """The grid is the largest thing that is not white. Subgoals are read from their discs, not the text."""
    things = ndimage.find_objects(ndimage.label(pixels.min(axis=2) < 250)[0])
    board = pixels[max(things, key=lambda box: pixels[box].size)]
    unit, free, discs = len(board) // height, np.zeros((height, width), bool), {}
    for row, column in product(range(height), range(width)):
        cell = board[row * unit + 1 : (row + 1) * unit, column * unit + 1 : (column + 1) * unit]
        free[row, column] = cell.mean() > 128
        if np.median(cell[..., 0] - cell[..., 2]) > 60:
            discs[row, column] = cell[..., 0] < 140
    fonts, numbers = [ImageFont.load_default(80)], [str(number + 1) for number in range(len(discs))]
    return _graph_of(free), sorted(discs, key=lambda cell: int(_read(discs[cell], numbers, fonts)))


def _read(ink, texts, fonts):
    """The text whose shape is most like the ink's."""

    def shape(image):
        values = np.asarray(image.crop(image.getbbox()).resize((20, 24), Image.Resampling.BOX), float)
        return values.ravel() - values.mean()

    def likeness(pair):
        image = Image.new("L", (200, 140))
        ImageDraw.Draw(image).text((20, 10), pair[0], 255, pair[1], stroke_width=1)
        return np.corrcoef(shape(image), seen)[0, 1]

    seen = shape(Image.fromarray(ink.astype(np.uint8) * 255))
    return max(product(texts, fonts), key=likeness)[0]


def _choose_exit(text, pixels):
    if pixels is None:
        graph, (start,) = _written_graph(text), _pairs(re.search("START is .*?\\)", text)[0])
        exits = {label: _pairs(cell)[0] for label, cell in re.findall(r"Exit (\w) is (.*)", text)}
        steps = nx.shortest_path_length(graph, start)
        far = {label: steps.get(cell, np.inf) for label, cell in exits.items()}
    else:
        far = _seen_exits(pixels)
    is_cut_off = re.search("cannot be reached|cut off|has no way", text)
    return json.dumps({"answer": (max if is_cut_off else min)(far, key=far.get)})


def _seen_exits(pixels):
    """0 for an exit that START's floor reaches, else 1. For the light theme, and square sans markers."""
    red, _, blue = pixels.transpose(2, 0, 1)
    (badge,), markers = (
        ndimage.find_objects(ndimage.label(ndimage.binary_fill_holes(hue > 90))[0])
        for hue in (red - blue, blue - red)
    )
    floor = pixels.min(axis=2) == 255
    for box in (badge, *markers):
        floor[box] = box is badge
    regions, places = ndimage.label(floor)[0], np.argwhere(floor)
    file = resources.files("maze_explorer.exits.pictures") / "fonts/Inter-Bold.otf"
    fonts, far = [ImageFont.truetype(io.BytesIO(file.read_bytes()), 80)], {}
    for box in markers:
        centre = [(side.start + side.stop) / 2 for side in box]
        gap = tuple(places[((places - centre) ** 2).sum(axis=1).argmin()])
        label = _read(red[box][4:-4, 4:-4] > 140, "ABCDEFGH", fonts)
        far[label] = int(regions[gap] != regions[badge][0, 0])
    return far
