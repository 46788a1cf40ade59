"""Colours for light and dark. The first hues are Okabe and Ito's, which stay apart under colour blindness."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Palette:
    page: str
    surface: str
    ink: str
    muted: str
    line: str
    accent: str
    good: str
    warn: str
    bad: str
    wall: str
    floor: str
    detour: str
    replaced: str
    opened: str
    legs: tuple[str, ...]
    regions: tuple[str, ...]
    """For decoys. Each stands apart from the walls, the floor and START's region."""
    ramp: tuple[str, ...]
    """From little to much."""
    wave: tuple[str, ...]
    """From near to far, and faint enough for the walk to show on it."""
    order: tuple[str, ...]
    """From early to late, and as faint."""

    @property
    def colours(self) -> dict[str, str]:
        """By the names that charts use."""
        colours = {field.name: getattr(self, field.name) for field in fields(self)}
        colours |= {f"series-{number}": colour for number, colour in enumerate(self.legs)}
        return {name: each for name, each in colours.items() if isinstance(each, str)}

    @property
    def css_variables(self) -> str:
        return "".join(f"--mx-{name}: {each}; " for name, each in self.colours.items())


LIGHT = Palette(
    page="#f3f5f8",
    surface="#ffffff",
    ink="#1b2431",
    muted="#586476",
    line="#dce1e9",
    accent="#0069ad",
    good="#007a59",
    warn="#e69f00",
    bad="#b94800",
    wall="#aab4c3",
    floor="#ffffff",
    detour="#fdf0b4",
    replaced="#d3e7fa",
    opened="#e6d3f8",
    legs=(
        *("#0072b2", "#d55e00", "#009e73", "#b8508c", "#3fa9e6", "#dd9600"),
        *("#332288", "#7aa300", "#9451f0", "#70420f", "#c1002f", "#005752"),
    ),
    regions=(
        *("#f9c09a", "#a2e3bd", "#f7b4dd", "#f7e57f", "#c9a8fa"),
        *("#bfe07a", "#f5908f", "#62d8d8", "#cfb070"),
    ),
    ramp=("#fffde8", "#c9ebb8", "#72c8bd", "#3a9ac4", "#2a5fa8"),
    wave=("#ffd66b", "#f3eb9d", "#bfe8c3", "#b9e2f2", "#f1ecfb"),
    order=("#fff3a8", "#ffc48a", "#f79bb4", "#b99af0"),
)
DARK = Palette(
    page="#0e131a",
    surface="#171e28",
    ink="#e7ecf3",
    muted="#9ba8ba",
    line="#2b3545",
    accent="#6cbcf0",
    good="#35cc9f",
    warn="#f0b429",
    bad="#ff8a4c",
    wall="#414d60",
    floor="#10161e",
    detour="#40391a",
    replaced="#0c2b4f",
    opened="#372350",
    legs=(
        *("#56b4e9", "#ff8040", "#2fc79a", "#e78fc0", "#b4b9ff", "#f0e442"),
        *("#e8e4dc", "#8fdc3c", "#b56bff", "#c9a063", "#ff4f6e", "#3ff0f0"),
    ),
    regions=(
        *("#b56a38", "#2f9670", "#ad5f96", "#a3962f", "#8262cf"),
        *("#659a3c", "#c2545c", "#2a9aa3", "#8f7a55"),
    ),
    ramp=("#161a30", "#2f3a78", "#22748e", "#36a97c", "#c8de52"),
    wave=("#7a5c0a", "#47601f", "#14544f", "#172f5c", "#170f26"),
    order=("#8f8414", "#a85a1e", "#9c2f63", "#5a37b0"),
)


def palette_for(dark: bool) -> Palette:
    return DARK if dark else LIGHT
