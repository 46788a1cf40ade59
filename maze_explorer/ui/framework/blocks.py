"""Headings, facts, legends and small charts."""

import base64
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from maze_explorer.drawing.elements import Action, Node, tag
from maze_explorer.plurals import counted

_LONGEST_TEXT, _LONGEST_PROMPT = 20_000, 100_000
_MOST_BINS = 24


class Layer(NamedTuple):
    """A legend entry. `swatch` is a CSS class, and `paint` its background."""

    name: str
    title: str
    swatch: str
    paint: str
    hint: str = ""


def heading(text: str) -> Node:
    return tag("h2", text)


def facts(pairs: Mapping[str, object]) -> Node:
    return tag(
        "dl", *(part for name, value in pairs.items() for part in (tag("dt", name), tag("dd", str(value))))
    )


def code(text: str) -> Node:
    """Goes under a heading, beside which its Copy button stands."""
    return _copyable(_shortened(text, _LONGEST_TEXT))


def prompt(text: str) -> Node:
    """As `code`, but a maze's rows scroll, and never break."""
    parts = re.split(r"((?:^Row .*\n)+)", _shortened(text, _LONGEST_PROMPT), flags=re.MULTILINE)
    lines = (tag("span.rows", part) if index % 2 else part for index, part in enumerate(parts))
    return tag("div.prompt", _copyable(*lines))


def _shortened(text: str, most: int) -> str:
    return f"{text[:most]} … and {len(text) - most:,} more characters" if len(text) > most else text


def command(text: str) -> Node:
    """As `code`, but a line never breaks within a flag."""
    return _copyable(*with_whole_flags(text))


def with_whole_flags(text: str) -> list[Node]:
    parts = re.split(r"(--[\w-]+)", text)
    return [tag("span.flag", part) if index % 2 else part for index, part in enumerate(parts)]


def _copyable(*content: Node) -> Node:
    return tag("div.code", tag("button.copy.link", "Copy"), tag("pre", *content, tabindex=0))


def banner(text: str, tone: str = "warning", *remedies: Node, close: Action = ()) -> Node:
    button = tag("button.close", "×", action=close, aria_label="Dismiss") if close else None
    return tag(
        f"div.banner.is-{tone}",
        tag("span.grow", text, *remedies),
        button,
        role="alert" if tone == "error" else "status",
    )


def progress(what: str, done: int, total: int, *, cancel: Action = ()) -> Node:
    share = f" {done / total:.0%}" if total else ""
    return tag(
        "div",
        tag(
            "div.row",
            tag("span.grow", f"{what}…{share}"),
            tag("button.link", "Cancel", action=cancel) if cancel else None,
        ),
        tag("progress", max=total or None, value=done if total else None, aria_label=what),
    )


def chip(text: str, pressed: bool, action: Action, **attributes: object) -> Node:
    return tag("button.chip", text, action=action, aria_pressed=pressed, **attributes)


def swatch(shape: str, paint: str) -> Node:
    return tag(f"span.swatch.{shape}", style=f"background: {paint}")


def stripes(colours: Sequence[str]) -> str:
    share = 100 / len(colours)
    bands = (
        f"{colour} {index * share:.0f}% {(index + 1) * share:.0f}%" for index, colour in enumerate(colours)
    )
    return f"linear-gradient(90deg, {', '.join(bands)})"


def gradient(colours: Sequence[str]) -> str:
    return f"linear-gradient(90deg, {', '.join(colours)})"


def ramp(colours: Sequence[str], low: str, high: str) -> Node:
    return tag("div.row.small.muted", low, tag("span.ramp", style=f"background: {gradient(colours)}"), high)


def layer_switches(
    layers: Iterable[Layer], shown: Collection[str], absent: Collection[str] = ()
) -> list[Node]:
    """The legend, whose entries switch their layers. Layers in `absent` have nothing to show."""
    return [
        tag(
            "button.layer",
            tag("span.tick"),
            swatch(layer.swatch, layer.paint),
            tag("span.muted" if layer.name in absent else "span", layer.title),
            tag("span.muted.small", "none") if layer.name in absent else None,
            action=["layer", layer.name],
            role="switch",
            aria_checked=layer.name in shown,
            aria_label=layer.title,
            title=layer.hint or None,
        )
        for layer in layers
    ]


def histogram(counts: Mapping[int, int], title: str) -> Node:
    low, high = min(counts), max(counts)
    width = next(w for w in _round_widths() if high // w - low // w < _MOST_BINS)
    starts = range(low // width * width, high + 1, width)
    rows = [sum(counts.get(value, 0) for value in range(start, start + width)) for start in starts]
    spans = [str(start) if width == 1 else f"{start}–{start + width - 1}" for start in starts]
    bars = [
        tag(
            "div",
            tag("i", style=f"height: {count / max(rows):.1%}"),
            title=f"{span}: {counted(count, 'row')}",
        )
        for span, count in zip(spans, rows, strict=True)
    ]
    every = math.ceil(len(starts) / (12 if high < 100 else 6))
    ticks = [tag("span", "" if index % every else str(start)) for index, start in enumerate(starts)]
    mean = sum(value * count for value, count in counts.items()) / sum(rows)
    return tag(
        "div",
        heading(title),
        tag("p.muted.small", f"Mean {mean:,.1f} · tallest bar {counted(max(rows), 'row')}"),
        tag("div.histogram", *bars, role="img", aria_label=f"{title}, from {low} to {high}"),
        tag("div.axis", *ticks),
    )


def _round_widths() -> Iterable[int]:
    return (digit * 10**power for power in range(9) for digit in (1, 2, 5))


def picture(name: str, content: bytes, description: str) -> Node:
    return tag(name, src=f"data:image/png;base64,{base64.b64encode(content).decode()}", alt=description)


def file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 999_500 else f"{max(1, round(size / 1e3))} kB"


def words(name: object) -> str:
    return str(name).replace("_", " ")
