"""What the pixels show, read without the package's drawing or checking code."""

from importlib import resources
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from scipy import ndimage

from maze_explorer.errors import SettingsError
from maze_explorer.exits.generation import instance_at, make_instance
from maze_explorer.exits.settings import FONTS, MARKER_SHAPES, THEMES, VARIANTS, ExitSettings
from maze_explorer.maze import FAMILIES, TIERS
from tests.exits.mazes import room_graph


def pixels_of(instance):
    return np.asarray(instance.picture).astype(np.int16)


def luminance(colours):
    channels = np.asarray(colours) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ (0.2126, 0.7152, 0.0722)


def contrast(a, b):
    a, b = luminance(a) + 0.05, luminance(b) + 0.05
    return np.maximum(a / b, b / a)


def room_centre(instance, x, y):
    places = instance.record["render_map"]
    (left, top), (across, down) = places["grid_origin_px"], places["cell_size_px"]
    return int(left + (x + 0.5) * across), int(top + (y + 0.5) * down)


def floor_colour(instance, pixels):
    rooms = room_graph(instance.record["execution_trace"])
    return np.median([pixels[room_centre(instance, *room)[::-1]] for room in rooms], axis=0)


def assert_walls_match(instance, pixels):
    """A wall has 3:1 contrast with the floor somewhere on the way from one room's edge to the next."""
    trace, floor = instance.record["execution_trace"], floor_colour(instance, pixels)
    rows, columns = trace["maze_rows"], trace["maze_cols"]
    outward = {"top": (0, -1), "right": (1, 0), "bottom": (0, 1), "left": (-1, 0)}
    expected = {frozenset(map(tuple, edge)) for edge in trace["open_edges"]}
    for entry in trace["exits"]:
        (x, y), (dx, dy) = entry["cell"], outward[entry["side"]]
        expected.add(frozenset({(x, y), (x + dx, y + dy)}))
    seen = set()
    for x, y, (dx, dy) in product(range(columns), range(rows), outward.values()):
        px, py = room_centre(instance, x + dx / 2, y + dy / 2)
        crossing = [pixels[py + step * abs(dy), px + step * abs(dx)] for step in (-1, 0, 1)]
        if contrast(crossing, floor).max() < 3:
            seen.add(frozenset({(x, y), (x + dx, y + dy)}))
    assert seen == expected


def assert_markers_match(instance, pixels):
    """Each marker is a patch of one colour, whole, apart from the others and centred on its point."""
    x0, y0, _, y1 = next(iter(instance.exit_boxes.values()))
    coloured = abs(pixels - pixels[(y0 + y1) // 2, x0 + 2]).max(axis=2) < 20
    patches = ndimage.find_objects(ndimage.label(coloured)[0])
    size = y1 - y0
    found = sorted(
        ((xs.start + xs.stop) / 2, (ys.start + ys.stop) / 2)
        for ys, xs in patches
        if abs(xs.stop - xs.start - size) <= 2 and abs(ys.stop - ys.start - size) <= 2
    )
    assert len(found) == len(instance.exit_points)
    for point in instance.exit_points.values():
        assert np.linalg.norm(np.subtract(found, point), axis=1).min() <= 1
    for a, b in combinations(instance.exit_boxes.values(), 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]
    x0, y0, x1, y1 = instance.record["render_map"]["scene_bbox_px"]
    assert min(x0, y0, instance.size[0] - x1, instance.size[1] - y1) >= 4


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "tier"), list(product(VARIANTS, TIERS)))
def test_walls_and_markers_can_be_read_back(variant, tier):
    for index, shape in enumerate(MARKER_SHAPES):
        settings = ExitSettings(variant=variant, tier=tier, family=FAMILIES[index], marker_shape=shape)
        instance = instance_at(settings, "train", index)
        pixels = pixels_of(instance)
        assert pixels.shape == (900, 1200, 3)
        assert_walls_match(instance, pixels)
        assert_markers_match(instance, pixels)


@pytest.mark.slow
@given(
    seed=st.integers(0, 10**6),
    width=st.integers(256, 640),
    height=st.integers(256, 640),
    wall_width=st.none() | st.integers(2, 14),
    scale=st.none() | st.floats(0.7, 1),
)
def test_any_look_that_is_accepted_can_be_read_back(seed, width, height, wall_width, scale):
    try:
        settings = ExitSettings(
            width=width, height=height, wall_width=wall_width, scale=scale, max_rows=6, max_columns=7
        )
    except SettingsError:
        reject()
    instance = make_instance(seed, settings)
    pixels = pixels_of(instance)
    assert_walls_match(instance, pixels)
    assert_markers_match(instance, pixels)


@pytest.mark.slow
@pytest.mark.parametrize(("theme", "variant"), list(product(THEMES, VARIANTS)))
def test_letters_have_contrast_at_the_smallest_size(theme, variant):
    largest = {"tier": "hard", "min_rows": 18, "min_columns": 22}
    font = FONTS[(THEMES.index(theme) + VARIANTS.index(variant)) % 3]
    instance = make_instance(1, ExitSettings(**largest, theme=theme, variant=variant, font=font, noise=True))
    pixels = pixels_of(instance)
    assert_walls_match(instance, pixels)
    spots = [(instance.record["render_map"]["start_point_px"], 14, 10)]
    for (x, y), across, down in spots + [(point, 12, 12) for point in instance.exit_points.values()]:
        patch = pixels[y - down : y + down, x - across : x + across]
        fill = np.median(patch[0], axis=0)
        assert (contrast(patch, fill) >= 4.5).sum() >= 30


@pytest.mark.slow
@pytest.mark.parametrize("theme", THEMES)
def test_the_variants_differ_plainly(theme):
    pictures = [pixels_of(make_instance(2, ExitSettings(theme=theme, variant=each))) for each in VARIANTS]
    for a, b in combinations(pictures, 2):
        assert (abs(a - b).sum(axis=2) > 24).mean() > 0.25


@pytest.mark.slow
@pytest.mark.parametrize("tier", TIERS)
def test_the_maze_fills_the_canvas(tier):
    boxes = [
        make_instance(seed, ExitSettings(tier=tier)).record["render_map"]["scene_bbox_px"]
        for seed in range(40)
    ]
    assert np.median([(x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in boxes]) / (1200 * 900) > 0.65


def test_each_font_ships_with_its_licence():
    names = {file.name for file in (resources.files("maze_explorer.exits.pictures") / "fonts").iterdir()}
    families = {name.split("-")[0] for name in names if name.endswith("tf")}
    assert len(families) == len(FONTS)
    assert {f"{family}-LICENSE.txt" for family in families} <= names
