"""One panel in the house style, and its SVG."""

import io
import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from fitsheet import formatting as fmt
from fitsheet.resources import FONTS

# Workers set this so that the import above scans no system fonts. Left set, it would hide ours too.
os.environ.pop("MPL_IGNORE_SYSTEM_FONTS", None)

# Okabe and Ito's palette, which stays distinct under every common colour blindness.
BLUE, ORANGE, GREEN, PURPLE, YELLOW, SKY = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)
INK, GREY = "#22262b", "#7a828c"
DASHES = ("solid", (0, (5, 2)), (0, (1.5, 1.5)), (0, (5, 1.5, 1.5, 1.5)), (0, (8, 2)), (0, (3, 3)))
# Width and height in points, and the size of the text.
SIZES = {"wide": (374, 196, 9), "half": (226, 146, 8.5), "quarter": (113, 92, 7.5)}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.color": INK,
    "axes.xmargin": 0.04,
    "lines.linewidth": 1.3,
    "svg.hashsalt": "fitsheet",
}
_PATH_DIGITS_PAST_HUNDREDTHS = re.compile(r"(?<=\d\.\d\d)\d+(?= [-\d. ]*\n)")


@dataclass(frozen=True)
class Panel:
    figure: Figure
    size: str
    # Says what is drawn and nothing of what it shows, since students read it too.
    description: str
    # What an answer key may add: the name of a verdict, or "finding".
    topic: str = ""

    def svg(self) -> str:
        stream = io.StringIO()
        FigureCanvasSVG(self.figure).print_svg(
            stream, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
        svg = stream.getvalue()
        svg = re.sub(r"(?s)<!--.*?-->", "", svg[svg.index("<svg") :])
        # A hundredth of a point is finer than any printer, and halves the size.
        return " ".join(_PATH_DIGITS_PAST_HUNDREDTHS.sub("", svg).split())

    def png(self) -> bytes:
        stream = io.BytesIO()
        self.figure.set_frameon(True)
        self.figure.savefig(stream, format="png", dpi=200, metadata={"Software": None})
        return stream.getvalue()


@cache
def _family(font: Path) -> str:
    fontManager.addfont(font)
    return FontProperties(fname=font).get_name()


@contextmanager
def house_style(extra_fonts: Sequence[Path] = ()) -> Iterator[None]:
    families = [_family(FONTS / "Sans-Regular.ttf"), "DejaVu Sans", *map(_family, extra_fonts)]
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        matplotlib.rcParams["font.family"] = families
        yield


class Canvas:
    """Sets its own margins and ticks, which saves matplotlib's slow layout passes."""

    def __init__(
        self, size: str, x_label: str = "", y_label: str = "", title: str = "", height: float = 0
    ) -> None:
        self.size = size
        self.width, usual_height, self.font_size = SIZES[size]
        self.height = height or usual_height
        self.figure = Figure((self.width / 72, self.height / 72), dpi=72, frameon=False)
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.x_label, self.y_label, self.title = x_label, y_label, title
        self.x_ticks: list[tuple[float, str]] | None = None
        self.y_ticks: list[tuple[float, str]] | None = None
        self.keys: list[tuple[str, dict[str, Any]]] = []

    def dots(self, x: Any, y: Any, colour: str = BLUE, size: float | None = None) -> None:
        """Points as one path of round-ended strokes, which prints far faster than a marker each."""
        n = len(x)
        size = size or (4.2 if n <= 40 else 3.2 if n <= 200 else 2.0)
        gaps = np.full(n, np.nan)
        xs, ys = np.column_stack([x, x, gaps]).ravel(), np.column_stack([y, y, gaps]).ravel()
        [line] = self.axes.plot(
            xs, ys, color=colour, lw=size, solid_capstyle="round", alpha=0.8, snap=False, zorder=2
        )
        line.get_path().should_simplify = False

    def line(self, x: Any, y: Any, key: str = "", **style: Any) -> None:
        self.axes.plot(x, np.array(y, dtype=float), zorder=3, **style)
        if key:
            self.keys.append((key, style))

    def ribbon(self, x: Any, lower: Any, upper: Any, colour: str, alpha: float, key: str = "") -> None:
        ends = np.array([lower, upper], dtype=float)
        self.axes.fill_between(x, ends[0], ends[1], color=colour, alpha=alpha, lw=0, zorder=2.5)
        if key:
            self.keys.append((key, {"color": colour, "alpha": alpha, "lw": 6, "solid_capstyle": "butt"}))

    def finish(self, description: str, topic: str = "") -> Panel:
        step = 1.2 * self.font_size
        x_limits, y_limits = self.axes.get_xlim(), self.axes.get_ylim()
        y_ticks = _ticks(*y_limits, self.height / 30) if self.y_ticks is None else self.y_ticks
        y_lines = self._wrap(self.y_label, self.height - 3 * step)
        left = (
            9
            + step * len(y_lines)
            + (3 if y_lines else 0)
            + max((self._length(text) for _, text in y_ticks), default=0)
        )
        if self.size == "half":
            left = max(left, 46)  # so that the axes of stacked panels line up
        plot_width = self.width - left - 10
        x_ticks = self._x_ticks(*x_limits, plot_width)
        x_lines = self._wrap(self.x_label, plot_width + 16)
        title = self._wrap(self.title, self.width - 8)
        bottom = 8 + step * (max((text.count("\n") + 1 for _, text in x_ticks), default=0) + len(x_lines)) + 2
        key_rows = self._key_rows(plot_width)
        top = self.height - 5 - step * (len(title) + len(key_rows)) - (2 if title or key_rows else 0)
        self.axes.set_position(
            (left / self.width, bottom / self.height, plot_width / self.width, (top - bottom) / self.height)
        )

        frame = [(left, top), (left, bottom), (left + plot_width, bottom)]
        for value, text in x_ticks:
            x = left + plot_width * (value - x_limits[0]) / (x_limits[1] - x_limits[0])
            frame += [(np.nan, np.nan), (x, bottom), (x, bottom - 2.5)]
            half = self._length(text) / 2
            self._text(min(x, self.width - half), bottom - 3 - self.font_size, text.split("\n"))
        for value, text in y_ticks:
            y = bottom + (top - bottom) * (value - y_limits[0]) / (y_limits[1] - y_limits[0])
            frame += [(np.nan, np.nan), (left, y), (left - 2.5, y)]
            lines = text.split("\n")
            self._text(left - 4.5, y - 0.33 * self.font_size + step * (len(lines) - 1) / 2, lines, ha="right")
        self._rule(*zip(*frame, strict=True), color=GREY, lw=0.6)
        self._text(left + plot_width / 2, 5 + step * (len(x_lines) - 1), x_lines)
        for index, text in enumerate(y_lines):
            self._text(
                1 + self.font_size + step * index,
                (top + bottom) / 2,
                [text],
                rotation=90,
                rotation_mode="anchor",
            )
        self._text(self.width / 2 + min(left - 10, 12) / 2, self.height - step, title)
        for index, row in enumerate(key_rows):
            x, y = left, self.height - step * (len(title) + index + 1)
            for text, style in row:
                self._rule([x, x + 14], [y + 0.3 * self.font_size] * 2, **style)
                self._text(x + 18, y, [text], ha="left")
                x += 28 + self._length(text)
        return Panel(self.figure, self.size, description, topic)

    def _x_ticks(self, low: float, high: float, room: float) -> list[tuple[float, str]]:
        if self.x_ticks is not None:
            return self.x_ticks
        options = (_ticks(low, high, most) for most in range(round(room / 32) + 1, 0, -1))
        return next(
            (ticks for ticks in options if sum(self._length(text) + 6 for _, text in ticks) < 0.9 * room), []
        )

    def _length(self, text: str) -> float:
        return (
            0.5
            * self.font_size
            * max(sum(1 + (character > "\u2e7f") for character in line) for line in text.split("\n"))
        )

    def _wrap(self, text: str, room: float) -> list[str]:
        return textwrap.wrap(text, int(room / (0.48 * self.font_size)), max_lines=3, placeholder="…")

    def _key_rows(self, room: float) -> list[list[tuple[str, dict[str, Any]]]]:
        rows: list[list[tuple[str, dict[str, Any]]]] = []
        for text, style in self.keys:
            lines = self._wrap(text, room - 20)
            text = f"{lines[0]}…" if len(lines) > 1 else lines[0]
            if (
                not rows
                or sum(28 + self._length(other) for other, _ in rows[-1]) + 18 + self._length(text) > room + 8
            ):
                rows.append([])
            rows[-1].append((text, style))
        return rows

    def _text(self, x: float, y: float, lines: Sequence[str], ha: str = "center", **style: Any) -> None:
        for index, text in enumerate(lines):
            down = index * 1.2 * self.font_size
            self.figure.text(
                x / self.width,
                (y - down) / self.height,
                text,
                size=self.font_size,
                ha=ha,
                va="baseline",
                **style,
            )

    def _rule(self, x: Sequence[float], y: Sequence[float], **style: Any) -> None:
        self.figure.add_artist(Line2D(np.divide(x, self.width), np.divide(y, self.height), **style))


def _ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    values = MaxNLocator(max(2, round(most)), steps=[1, 2, 5, 10]).tick_values(low, high)
    step, slack = values[1] - values[0], 1e-9 * (high - low)
    values = [value for value in values if low - slack <= value <= high + slack]
    size, suffix = next(
        ((10**power, name) for power, name in ((9, "bn"), (6, "m")) if 10**power <= 10 * step < 1e13), (1, "")
    )
    if suffix or not 1e-7 < step < 1e12:
        return [
            (value, fmt.exact(value / size, 3 if size == 1 else 10) + suffix if abs(value) > slack else "0")
            for value in values
        ]
    texts = [fmt.number(value, fmt.decimals_for(step, 1)) for value in values]
    could_be_years = low >= 1000 and high <= 2500
    return [
        (value, text.replace(",", "") if could_be_years else text)
        for value, text in zip(values, texts, strict=True)
    ]
