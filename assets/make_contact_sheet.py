"""Remake the contact sheets: a row for each tier, a column for each variant, and every theme."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.settings import FONTS, MARKER_SHAPES, VARIANTS, ExitSettings

ROWS = (
    ("easy", "perfect", ("light", "sand", "ocean")),
    ("medium", "imperfect", ("plum", "ocean", "sand")),
    ("hard", "braided", ("mint", "light", "dark")),
)
WIDTH, HEIGHT, GAP, CAPTION = 600, 450, 20, 30


def main() -> None:
    draw_sheet("exits-contact-sheet.png", [{}] * 3)
    kinds = [{"construction": "decoy"}, {"question": "nearest"}, {"construction": "sealed"}]
    draw_sheet("exits-other-kinds.png", kinds)


def draw_sheet(name: str, kinds: list[dict[str, str]]) -> None:
    """`kinds` has further settings for each column."""
    step_x, step_y = WIDTH + GAP, HEIGHT + CAPTION + GAP
    sheet = Image.new("RGB", (GAP + len(VARIANTS) * step_x, GAP + len(ROWS) * step_y), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(17)
    for row, (tier, family, themes) in enumerate(ROWS):
        for column, (variant, theme) in enumerate(zip(VARIANTS, themes, strict=True)):
            settings = ExitSettings(
                tier=tier,
                family=family,
                variant=variant,
                theme=theme,
                font=FONTS[(row + column) % 3],
                marker_shape=MARKER_SHAPES[(column - row) % 3],
                **kinds[column],
            )
            picture = instance_at(settings, "train", 3 * row + column).picture
            x, y = GAP + column * step_x, GAP + row * step_y
            sheet.paste(picture.resize((WIDTH, HEIGHT), Image.Resampling.BOX), (x, y))
            caption = ", ".join([f"{variant}, {theme}; {tier}", family, *kinds[column].values()])
            pen.text((x, y + HEIGHT + 8), caption, "#39424e", font)
    sheet.save(Path(__file__).with_name(name), optimize=True)


if __name__ == "__main__":
    main()
