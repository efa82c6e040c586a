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

_REFERENCE = re.compile(rb"\((?:[^()\\]|\\.)*\)|(\d+) 0 R\b|/StructParents? (\d+)", re.DOTALL)
CATALOG, PAGES, STRUCTURE, DOCUMENT, PARENTS, METADATA = range(1, 7)


def bind(sheets: Iterable[Path], target: Path) -> None:
    with target.open("wb") as stream:
        binder = _Binder(stream)
        for sheet in sheets:
            with pikepdf.open(sheet) as pdf:
                binder.add(pdf)
        binder.close()


def _references(numbers: Iterable[int]) -> bytes:
    return b"[" + b" ".join(b"%d 0 R" % number for number in numbers) + b"]"


class _Binder:
    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream
        self.offsets = array("Q", [0] * (METADATA + 1))
        self.pages: list[int] = []
        self.sections: list[int] = []
        self.parents: list[int] = []
        self.language = b"(en)"
        stream.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")

    def reserve(self) -> int:
        self.offsets.append(0)
        return len(self.offsets) - 1

    def write(self, number: int, body: bytes, data: bytes | None = None) -> int:
        self.offsets[number] = self.stream.tell()
        self.stream.write(b"%d 0 obj\n%s\n" % (number, body))
        self.stream.write(b"endobj\n" if data is None else b"stream\n%s\nendstream\nendobj\n" % data)
        return number

    def add(self, pdf: pikepdf.Pdf) -> None:
        root, first_parent = pdf.Root, len(self.parents)
        if not self.pages:
            self.language, xmp = root.Lang.unparse(), root.Metadata.read_bytes()
            self.write(METADATA, b"<</Type/Metadata/Subtype/XML/Length %d>>" % len(xmp), xmp)
        section = root.StructTreeRoot.K[0]
        section.S = pikepdf.Name.Sect
        numbers = {root.Pages.objgen[0]: PAGES, root.StructTreeRoot.objgen[0]: DOCUMENT}
        waiting: list[int] = []

        def renumbered(old: int) -> int:
            if old not in numbers:
                numbers[old] = self.reserve()
                waiting.append(old)
            return numbers[old]

        def translate(match: re.Match[bytes]) -> bytes:
            if match[2]:
                return b"%s %d" % (match[0].split()[0], first_parent + int(match[2]))
            return b"%d 0 R" % renumbered(int(match[1])) if match[1] else match[0]

        for page in pdf.pages:
            # Links within a sheet are of no use on paper, and their targets would clash.
            page.obj.Annots = pikepdf.Array([_without_target(link) for link in page.obj.get("/Annots", [])])
            self.pages.append(renumbered(page.obj.objgen[0]))
        self.sections.append(renumbered(section.objgen[0]))
        for entry in list(root.StructTreeRoot.ParentTree.Nums)[1::2]:
            self.parents.append(
                renumbered(entry.objgen[0])
                if entry.is_indirect
                else self.write(self.reserve(), _REFERENCE.sub(translate, entry.unparse()))
            )
        while waiting:
            old = waiting.pop()
            item = pdf.get_object(old, 0)
            if isinstance(item, pikepdf.Stream):
                self.write(
                    numbers[old], _REFERENCE.sub(translate, item.stream_dict.unparse()), item.read_raw_bytes()
                )
            else:
                self.write(numbers[old], _REFERENCE.sub(translate, item.unparse(resolved=True)))
        # A blank back keeps the next student's sheet on its own paper.
        if len(self.pages) % 2:
            size = pdf.pages[-1].obj.MediaBox.unparse()
            self.pages.append(
                self.write(
                    self.reserve(), b"<</Type/Page/Parent %d 0 R/MediaBox %s/Resources<<>>>>" % (PAGES, size)
                )
            )

    def close(self) -> None:
        parents = b" ".join(b"%d %d 0 R" % pair for pair in enumerate(self.parents))
        self.write(PARENTS, b"<</Nums[%s]>>" % parents)
        self.write(
            DOCUMENT,
            b"<</Type/StructElem/S/Document/P %d 0 R/K%s>>" % (STRUCTURE, _references(self.sections)),
        )
        self.write(STRUCTURE, b"<</Type/StructTreeRoot/K[%d 0 R]/ParentTree %d 0 R>>" % (DOCUMENT, PARENTS))
        self.write(PAGES, b"<</Type/Pages/Count %d/Kids%s>>" % (len(self.pages), _references(self.pages)))
        self.write(
            CATALOG,
            b"<</Type/Catalog/Pages %d 0 R/StructTreeRoot %d 0 R/Metadata %d 0 "
            b"R/Lang%s/MarkInfo<</Marked true>>"
            b"/ViewerPreferences<</DisplayDocTitle true/Duplex/DuplexFlipLongEdge>>>>"
            % (PAGES, STRUCTURE, METADATA, self.language),
        )
        start = self.stream.tell()
        self.stream.write(b"xref\n0 %d\n0000000000 65535 f \n" % len(self.offsets))
        self.stream.writelines(b"%010d 00000 n \n" % offset for offset in self.offsets[1:])
        self.stream.write(
            b"trailer\n<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n"
            % (len(self.offsets), CATALOG, start)
        )


def _without_target(link: pikepdf.Object) -> pikepdf.Object:
    if "/Dest" in link:
        del link["/Dest"]
    return link
