"""Figures and tables that a notebook displays, and that a script can save or print."""

import base64
import io
import re
import textwrap
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from os import PathLike
from pathlib import Path

import pandas as pd

from fitsheet import files
from fitsheet.describe.tables import ResultTable
from fitsheet.errors import InputError
from fitsheet.results.plots import DrawnPanel

# In points: panels stand side by side within this width, as they do on a page.
PAGE_WIDTH = 460
POINTS_PER_INCH = 72
PNG_DOTS_PER_INCH = 300
LINE_LENGTH = 100
_SVG = re.compile(r'<svg [^>]*viewBox="0 0 (?P<width>[\d.]+) (?P<height>[\d.]+)"[^>]*>(?P<body>.*)</svg>')


@dataclass(frozen=True)
class Figure:
    """One of a report's figures."""

    caption: str
    # Its alternative text.
    description: str = field(repr=False)
    svg: str = field(repr=False)

    @classmethod
    def of(cls, panels: Sequence[DrawnPanel], caption: str) -> "Figure":
        """Set some panels in rows, as one picture."""
        groups = []
        left = top = right = bottom = 0.0
        for panel in panels:
            parts = _SVG.fullmatch(panel.svg)
            assert parts
            if left + float(parts["width"]) > PAGE_WIDTH:
                left = 0
                top = bottom
            groups.append(f'<g transform="translate({left:g} {top:g})">{parts["body"]}</g>')
            left += float(parts["width"])
            right = max(right, left)
            bottom = max(bottom, top + float(parts["height"]))
        description = " ".join(panel.description for panel in panels)
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{right:g}pt" height="{bottom:g}pt" viewBox="0 0 {right:g} {bottom:g}">'
            f"<title>{escape(description)}</title>"
            # Its lettering is dark, and a notebook's page may be too.
            f'<rect width="{right:g}" height="{bottom:g}" fill="white"/>{"".join(groups)}</svg>'
        )
        return cls(caption, description, svg)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the figure as SVG, PDF or PNG, by the ending of the file's name. Return its path."""
        file = Path(path)
        writers = {".svg": self.svg.encode, ".pdf": self._pdf, ".png": self._png}
        if file.suffix.lower() not in writers:
            raise InputError(
                f"A figure cannot be saved as '{file.name}'. End the name in .svg, .pdf or .png."
            )
        files.write(file, writers[file.suffix.lower()]())
        return file

    def _pdf(self) -> bytes:
        # Most figures are only looked at, and these are slow to load.
        import pydyf

        from fitsheet.writers.vector import to_form

        form = to_form(self.svg)
        _, _, width, height = form.view_box
        # An SVG's y axis points down.
        content = pydyf.Stream([f"1 0 0 -1 0 {height:g} cm", zlib.decompress(form.content)], compress=True)
        states = {
            name: pydyf.Dictionary({"ca": fill, "CA": stroke})
            for name, (fill, stroke) in form.opacities.items()
        }
        pdf = pydyf.PDF()
        pdf.add_object(content)
        page = {
            "Type": "/Page",
            "Parent": pdf.pages.reference,
            "MediaBox": pydyf.Array([0, 0, width, height]),
            "Contents": content.reference,
            "Resources": pydyf.Dictionary({"ExtGState": pydyf.Dictionary(states)}),
        }
        pdf.add_page(pydyf.Dictionary(page))
        output = io.BytesIO()
        pdf.write(output)
        return output.getvalue()

    def _png(self) -> bytes:
        import pypdfium2

        output = io.BytesIO()
        with pypdfium2.PdfDocument(self._pdf()) as pdf:
            picture = pdf[0].render(PNG_DOTS_PER_INCH / POINTS_PER_INCH).to_pil()
            picture.save(output, "PNG", dpi=(PNG_DOTS_PER_INCH, PNG_DOTS_PER_INCH))
        return output.getvalue()

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        source = f"data:image/svg+xml;base64,{base64.b64encode(self.svg.encode()).decode()}"
        return without_maths(
            f'<img src="{source}" alt="{escape(self.description)}">{paragraphs(self.caption)}'
        )


class Table:
    """A table of results, as it is printed."""

    def __init__(self, table: ResultTable) -> None:
        self.caption = table.caption
        self.note = f"{table.legend} {table.note}".strip()
        self._table = table

    def to_frame(self) -> pd.DataFrame:
        """The cells, as text."""
        table = self._table
        cells = [[cell if isinstance(cell, str) else cell.text for cell in row] for row in table.rows]
        header = (
            pd.MultiIndex.from_arrays([table.groups, table.header]) if table.groups else list(table.header)
        )
        return pd.DataFrame(cells, columns=header)

    def __repr__(self) -> str:
        cells = self.to_frame().to_string(index=False)
        return "\n\n".join([wrapped(self.caption), cells, wrapped(self.note)])

    def _repr_html_(self) -> str:
        cells = self.to_frame().to_html(index=False)
        return without_maths(paragraphs(self.caption) + cells + paragraphs(self.note))


def wrapped(text: str) -> str:
    """Break a paragraph into lines for a terminal."""
    return textwrap.fill(text, LINE_LENGTH, break_on_hyphens=False)


def paragraphs(*texts: str) -> str:
    """Return some plain texts as HTML."""
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def without_maths(html: str) -> str:
    """Keep a notebook from reading two dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
