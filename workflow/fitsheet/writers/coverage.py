"""Tell which characters a PDF can print."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont

from fitsheet.resources import FONTS
from fitsheet.writers.pdf import FALLBACK_FONT

# The style sheet names this many of a project's own fonts.
_MOST_PROJECT_FONTS = 3


def coverage(project_fonts: Sequence[str]) -> Callable[[str], bool]:
    """Return a function that says whether one of our fonts, or of the project's, has a character."""
    fonts = [FONTS / "Serif-Regular.ttf", FONTS / "Sans-Regular.ttf", FALLBACK_FONT]
    fonts += map(Path, project_fonts[:_MOST_PROJECT_FONTS])

    @cache
    def code_points() -> set[int]:
        return {code for path in fonts for code in TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ()}

    return lambda character: character.isascii() or ord(character) in code_points()
