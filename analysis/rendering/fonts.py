"""Fonts for the scripts that matplotlib's own lacks, such as Chinese or Thai."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontEntry, FontProperties
from matplotlib.patheffects import Normal
from matplotlib.text import Text

USUAL = "DejaVu Sans"
#: matplotlib's font of placeholder boxes, which claims every character.
PLACEHOLDERS = "Last Resort"


def give_fonts(canvas: Canvas) -> set[str]:
    """Give each text the installed fonts that it needs. Return the characters that none has."""
    lacking: set[str] = set()
    for text in canvas.findobj(Text):
        families, missing = families_for(frozenset(text.get_text()))
        lacking |= missing
        if families:
            text.set_fontfamily([USUAL, *families])
            # As outlines: a PDF with an embedded OpenType font is malformed, and most CJK ones are.
            text.set_path_effects([Normal()])
    return lacking


@cache
def families_for(characters: frozenset[str]) -> tuple[list[str], set[str]]:
    """Return the families that add these characters to the usual font, and those still missing."""
    missing = absent_from(USUAL, {c for c in characters if c.isprintable()})
    families = []
    for family in installed() if missing else ():
        if (left := absent_from(family, missing)) != missing:
            families.append(family)
            missing = left
        if not missing:
            break
    return families, missing


def absent_from(family: str, characters: set[str]) -> set[str]:
    font = font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))
    return {c for c in characters if not font.get_char_index(ord(c))}


@cache
def installed() -> list[str]:
    """List the families that have a regular face, the sans-serif ones first."""
    manager = font_manager.fontManager
    # matplotlib lists the fonts once, and would miss one that was installed on our advice.
    for path in set(font_manager.findSystemFonts()) - {entry.fname for entry in manager.ttflist}:
        with suppress(OSError, RuntimeError):
            manager.addfont(path)
    names = {entry.name for entry in manager.ttflist if is_regular(entry)}
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def is_regular(entry: FontEntry) -> bool:
    is_upright = entry.style == "normal" and entry.weight in (400, "normal", "regular")
    return is_upright and not entry.name.startswith(PLACEHOLDERS)
