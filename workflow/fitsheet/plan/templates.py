"""Find everything that a document reads: templates, images, models and figures.

A document is later given only what is found here, so nothing that it uses can go unhashed.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from fitsheet import delimited, files
from fitsheet.config.loading import Project
from fitsheet.errors import InputError, suggestion
from fitsheet.resources import TEMPLATES

READY = "ready.md.j2"
MOST_BYTES = 50_000_000
SECTIONS = ("models", "comparisons", "simulations")
_COMMENT = re.compile(r"\{#\s.*?#\}|<!--.*?-->|\{%-?\s*raw\b.*?endraw\s*-?%\}", re.DOTALL)
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_INCLUDE = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s+["']([^"']+)["']""")
_SUBJECT = rf"""(?<![\w."'])({"|".join(SECTIONS)})\b(?:\.(\w+)\b(?!\()|\[\s*["']([^"']+)["']\s*\])?"""
_STRING = re.compile(r"""(?<!\[)("[^"\n]*"|'[^'\n]*')(?!\s*\])""")
_IMAGE = re.compile(r"""[("'<]([^()"'<>\n]+?\.(?:png|jpe?g|svg|gif|webp))[)"'>\s]""", re.IGNORECASE)
_ASKS = re.compile(
    r"\{%[-+]?\s*(?:answer|question|part)\b|\b(?:blank|numeric|interval|choice)\s*[(=]|\bif\s+(?:not\s+)?key\b"
)
Sources = dict[str, tuple[str, str]]
_TRIES_SCALES = re.compile(r"transformation|box_cox|alternatives|ready\.all\b")


@dataclass
class Reads:
    # A template's text, and what messages call it.
    sources: Sources = field(default_factory=dict)
    # An image's path and hash, by the name that the template uses.
    images: dict[str, tuple[str, str]] = field(default_factory=dict)
    # Such as "models.birds", each with the figures that can be drawn ahead of time.
    subjects: dict[str, set[str]] = field(default_factory=dict)
    has_key: bool = False
    tries_scales: bool = False


class Library:
    """A project's templates and images, then the built-in ones."""

    def __init__(self, project: Project) -> None:
        self.project, self.folder = project, project.root / "templates"
        self.hashes: dict[str, str] = {}
        self._texts: Sources = {}

    def own_file(self, path: Path, place: str | None) -> tuple[str, str] | None:
        """The path and hash of a file of the project, if it is there."""
        if not path.is_file():
            return None
        if not path.resolve().is_relative_to(self.project.root.resolve()):
            raise InputError(f"'{path.name}' lies outside the project. Copy it into templates/.", place)
        if path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"'{path.name}' is past the limit of {MOST_BYTES // 10**6} MB. Make it smaller.", place
            )
        name = path.resolve().relative_to(self.project.root.resolve()).as_posix()
        self.hashes[name] = files.file_sha256(path) or ""
        return name, self.hashes[name]

    def source(self, name: str, place: str | None = None) -> tuple[str, str]:
        if name not in self._texts:
            is_own, built_in = self.own_file(self.folder / name, place), TEMPLATES / name
            if not is_own and not (built_in.is_file() and built_in.resolve().is_relative_to(TEMPLATES)):
                known = {path.name for folder in (self.folder, TEMPLATES) for path in folder.glob("*.md.j2")}
                problem = f"There is no template '{name}' in templates/ or among the built-in ones."
                raise InputError(f"{problem} {suggestion(name, sorted(known))}", place)
            content = (self.folder / name if is_own else built_in).read_bytes()
            text = delimited.to_utf8(content, None, f"templates/{name}").decode().replace("\r\n", "\n")
            self._texts[name] = text, f"templates/{name}" if is_own else f"built-in {name}"
        return self._texts[name]

    def sources(self, *names: str) -> Sources:
        """Some templates, and all that they include."""
        found: Sources = {}
        for name in names:
            self._gather(name, None, found)
        return found

    def _gather(self, name: str, place: str | None, found: Sources) -> None:
        if name not in found:
            text, label = found[name] = self.source(name, place)
            for include in _INCLUDE.finditer(_without_comments(text)):
                self._gather(include[1], _place(label, include), found)

    def image(self, name: str, place: str | None) -> tuple[str, str] | None:
        return self.own_file(self.folder / name, place) or self.own_file(self.project.root / name, place)

    def fonts(self) -> list[tuple[str, str]]:
        """The project's own fonts, for scripts that ours lack."""
        paths = [
            path
            for path in sorted(self.folder.glob("fonts/*"))
            if path.suffix.lower() in (".ttf", ".otf", ".ttc")
        ]
        return [
            font
            for path in paths
            if not (TEMPLATES / "fonts" / path.name).exists() and (font := self.own_file(path, None))
        ]

    def reads(self, template: str, place: str | None) -> Reads:
        reads = Reads()
        self._gather(template, place, reads.sources)
        tags = []
        for text, label in list(reads.sources.values()):
            text = _without_comments(text)
            tags += [(tag[0], _place(label, tag)) for tag in _TAG.finditer(text)]
            for mention in _IMAGE.finditer(text):
                if "://" not in mention[1] and (
                    image := self.image(unquote(mention[1]), _place(label, mention))
                ):
                    reads.images[unquote(mention[1])] = image
        code = "\n".join(tag for tag, _ in tags)
        if re.search(r"\bready\.", code):
            self._gather(READY, place, reads.sources)
        reads.has_key = READY in reads.sources or bool(_ASKS.search(code))
        reads.tries_scales = bool(_TRIES_SCALES.search(code))
        for tag, where in tags:
            for mention in re.finditer(_SUBJECT, _STRING.sub('""', tag)):
                reads.subjects |= {subject: set() for subject in self._subjects(mention, where)}
        self._note_figures(code, reads)
        return reads

    def _subjects(self, mention: re.Match[str], place: str) -> list[str]:
        """One model if it is named, and every model if the template might use any."""
        section, name = mention[1], mention[2] or mention[3]
        known = getattr(self.project.config, section)
        if name and name not in known:
            hyphenated = any(other.startswith(f"{name}-") for other in known)
            advice = (
                f'Write a name with a hyphen as {section}["{name}-..."].'
                if hyphenated
                else suggestion(name, known)
            )
            raise InputError(f"The config has no '{name}' under {section}. {advice}", place)
        return [f"{section}.{each}" for each in ([name] if name else known)]

    @staticmethod
    def _note_figures(code: str, reads: Reads) -> None:
        """A figure that this misses is drawn while the document is composed, so it only loses parallelism."""
        for subject, kinds in reads.subjects.items():
            section, _, name = subject.partition(".")
            spelt = rf"""{section}(?:\.{name}\b|\[["']{name}["']\])"""
            aliases = re.findall(rf"set\s+(\w+)\s*=\s*{spelt}\s*-?%", code)
            for call in re.finditer(
                rf"""(?<![\w.])(?:{"|".join([spelt, *aliases])})\.figure\(\s*(?:["'](\w+))?""", code
            ):
                kinds.add(call[1] or "*")


def _without_comments(text: str) -> str:
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def _place(label: str, match: re.Match[str]) -> str:
    return f"{label}, line {match.string.count(chr(10), 0, match.start()) + 1}"
