"""Join tagged PDFs into one for two-sided printing, keeping their tags.

PDF libraries hold every object of the joined file in memory. This renumbers one sheet at a time and writes it
straight out, so 2,000 sheets need no more memory than two.
"""

import re
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import pikepdf

# What must be renumbered: references to objects, and keys of the parent tree, which leads from a page's
# contents to their tags. Strings are matched in order to pass over them.
_NUMBERED = re.compile(
    rb"\((?:[^()\\]|\\.)*\)|(?P<object>\d+) 0 R\b|(?P<name>/StructParents?) (?P<key>\d+)", re.DOTALL
)
# The numbers of the objects that all sheets share.
CATALOG = 1
PAGES = 2
STRUCTURE = 3
DOCUMENT = 4
PARENT_TREE = 5
METADATA = 6


def bind(sheets: Iterable[Path], target: Path) -> None:
    """Write these PDFs as one, with each starting on a new sheet of paper."""
    with target.open("wb") as stream:
        binder = _Binder(stream)
        for sheet in sheets:
            with pikepdf.open(sheet) as pdf:
                binder.add(pdf)
        binder.close()


class _Output:
    """A PDF file that is written one object at a time."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        # Where each object starts, by its number.
        self.offsets = array("Q", [0] * (METADATA + 1))
        stream.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")

    def reserve(self) -> int:
        """Return the number for a new object."""
        self.offsets.append(0)
        return len(self.offsets) - 1

    def write(self, number: int, body: bytes, data: bytes | None = None) -> None:
        self.offsets[number] = self.stream.tell()
        self.stream.write(b"%d 0 obj\n%s\n" % (number, body))
        if data is not None:
            self.stream.write(b"stream\n%s\nendstream\n" % data)
        self.stream.write(b"endobj\n")

    def write_trailer(self) -> None:
        start = self.stream.tell()
        size = len(self.offsets)
        self.stream.write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
        self.stream.writelines(b"%010d 00000 n \n" % offset for offset in self.offsets[1:])
        self.stream.write(
            b"trailer\n<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (size, CATALOG, start)
        )


class _SheetCopier:
    """Copies the objects of one sheet under new numbers, with all that they refer to."""

    def __init__(self, pdf: pikepdf.Pdf, output: _Output, first_parent_key: int) -> None:
        self.pdf = pdf
        self.output = output
        self.first_parent_key = first_parent_key
        self.new_numbers = {pdf.Root.Pages.objgen[0]: PAGES, pdf.Root.StructTreeRoot.objgen[0]: DOCUMENT}
        # The old numbers of the objects that are still to be written.
        self.pending: list[int] = []

    def add(self, item: pikepdf.Object) -> int:
        """See that an object is copied, and return its new number."""
        if item.is_indirect:
            return self._new_number(item.objgen[0])
        number = self.output.reserve()
        self.output.write(number, self._renumbered(item.unparse()))
        return number

    def write_pending(self) -> None:
        while self.pending:
            old_number = self.pending.pop()
            number = self.new_numbers[old_number]
            item = self.pdf.get_object(old_number, 0)
            if isinstance(item, pikepdf.Stream):
                self.output.write(number, self._renumbered(item.stream_dict.unparse()), item.read_raw_bytes())
            else:
                self.output.write(number, self._renumbered(item.unparse(resolved=True)))

    def _new_number(self, old_number: int) -> int:
        if old_number not in self.new_numbers:
            self.new_numbers[old_number] = self.output.reserve()
            self.pending.append(old_number)
        return self.new_numbers[old_number]

    def _renumbered(self, body: bytes) -> bytes:
        return _NUMBERED.sub(self._renumber, body)

    def _renumber(self, match: re.Match[bytes]) -> bytes:
        old_number, name, key = match.groups()
        if old_number:
            return b"%d 0 R" % self._new_number(int(old_number))
        if key:
            return b"%s %d" % (name, self.first_parent_key + int(key))
        return match[0]


class _Binder:
    def __init__(self, stream: BinaryIO) -> None:
        self.output = _Output(stream)
        # The numbers of the objects for each page, each sheet's tags, and each entry of the parent tree.
        self.pages: list[int] = []
        self.sections: list[int] = []
        self.parents: list[int] = []
        self.language = b"(en)"

    def add(self, pdf: pikepdf.Pdf) -> None:
        root = pdf.Root
        if not self.pages:
            # The first sheet's language and metadata stand for all.
            self.language = root.Lang.unparse()
            xmp = root.Metadata.read_bytes()
            self.output.write(METADATA, b"<</Type/Metadata/Subtype/XML/Length %d>>" % len(xmp), xmp)
        # What was tagged as a whole document becomes a section.
        section = root.StructTreeRoot.K[0]
        section.S = pikepdf.Name.Sect

        copier = _SheetCopier(pdf, self.output, first_parent_key=len(self.parents))
        for page in pdf.pages:
            # Links within a sheet are of no use on paper, and their targets would clash.
            links = [link for link in page.obj.get("/Annots", []) if link.Subtype != "/Widget"]
            page.obj.Annots = pikepdf.Array(map(_without_target, links))
            self.pages.append(copier.add(page.obj))
        self.sections.append(copier.add(section))
        # The array has each key followed by its entry.
        for entry in list(root.StructTreeRoot.ParentTree.Nums)[1::2]:
            _untag_field(entry)
            self.parents.append(copier.add(entry))
        copier.write_pending()
        if len(self.pages) % 2:
            self._add_blank_back(pdf.pages[-1].obj.MediaBox.unparse())

    def _add_blank_back(self, size: bytes) -> None:
        number = self.output.reserve()
        self.output.write(number, b"<</Type/Page/Parent %d 0 R/MediaBox %s/Resources<<>>>>" % (PAGES, size))
        self.pages.append(number)

    def close(self) -> None:
        write = self.output.write
        parents = b" ".join(b"%d %d 0 R" % (key, number) for key, number in enumerate(self.parents))
        sections = _references(self.sections)
        write(PARENT_TREE, b"<</Nums[%s]>>" % parents)
        write(DOCUMENT, b"<</Type/StructElem/S/Document/P %d 0 R/K%s>>" % (STRUCTURE, sections))
        write(STRUCTURE, b"<</Type/StructTreeRoot/K[%d 0 R]/ParentTree %d 0 R>>" % (DOCUMENT, PARENT_TREE))
        write(PAGES, b"<</Type/Pages/Count %d/Kids%s>>" % (len(self.pages), _references(self.pages)))
        write(
            CATALOG,
            b"<</Type/Catalog/Pages %d 0 R/StructTreeRoot %d 0 R/Metadata %d 0 R"
            b"/Lang%s/MarkInfo<</Marked true>>"
            b"/ViewerPreferences<</DisplayDocTitle true/Duplex/DuplexFlipLongEdge>>>>"
            % (PAGES, STRUCTURE, METADATA, self.language),
        )
        self.output.write_trailer()


def _references(numbers: Iterable[int]) -> bytes:
    return b"[" + b" ".join(b"%d 0 R" % number for number in numbers) + b"]"


def _untag_field(entry: pikepdf.Object) -> None:
    """Every sheet's fields have the same names, so they are left out. The page itself draws their lines."""
    if isinstance(entry, pikepdf.Dictionary) and entry.S == "/Form":
        entry.S = pikepdf.Name.Span
        entry.K = pikepdf.Array()


def _without_target(link: pikepdf.Object) -> pikepdf.Object:
    if "/Dest" in link:
        del link["/Dest"]
    return link
