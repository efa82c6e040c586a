"""Find the papers in reports/ whose answers a build changes, and the files that go with them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from fitsheet.publish import papers
from fitsheet.publish.manifest import Entries
from fitsheet.publish.papers import Paper


@dataclass
class Superseded:
    """The old papers that a build must archive before it changes reports/."""

    papers: list[Paper] = field(default_factory=list)
    # Their files, and those that go with them.
    paths: set[str] = field(default_factory=set)
    # Those of the files that would contradict what the build publishes, and so may not stay as they are.
    contradicted: set[str] = field(default_factory=set)
    # The documents whose marks are among them, and each final grade that changes.
    marks: list[str] = field(default_factory=list)
    grades: list[str] = field(default_factory=list)


@dataclass
class Comparison:
    """What reports/ holds, beside what a build is about to do to it."""

    # What the manifest says of each file that is there, which is nothing if the manifest was lost.
    old: Entries
    # The files that the build has made with new contents, and those of them that it was asked for.
    differing: set[str]
    written: set[str]
    removed: set[str]
    # The hash of each paper that the build has worked out.
    hashes: Mapping[Paper, str]

    def superseded(self) -> Superseded:
        """Return the papers that change or go."""
        result = Superseded()
        for paper in sorted(self._own_files):
            if not self._has_changed(paper):
                continue
            belonging = [*self._own_files[paper], *self._companions(paper)]
            shared_data = self._shared_data(paper)
            is_replaced = self._is_replaced(paper)
            if not (is_replaced or any(map(self._loses, [*belonging, *shared_data]))):
                continue
            result.papers.append(paper)
            result.paths.update(belonging, shared_data)
            if is_replaced:
                result.contradicted.update(belonging)
        self._add_rest_of_classes(result)
        return result

    @cached_property
    def _own_files(self) -> dict[Paper, list[str]]:
        """Each old paper's files. A sheet has none if only its class's answers.csv, say, was ever built."""
        own: dict[Paper, list[str]] = defaultdict(list)
        for path, entry in self.old.items():
            paper = papers.paper_of(path)
            if paper:
                own[paper].append(path)
            for id in entry.get("sheets", []):
                own.setdefault(Paper("sheet", entry["owners"][0], id), [])
        return dict(own)

    def _pages(self, paper: Paper) -> list[str]:
        return [path for path in self._own_files[paper] if not papers.is_own_data(path)]

    def _companions(self, paper: Paper) -> list[str]:
        """The other old files that hold a paper's questions or answers."""
        present = [path for path in paper.companions if path in self.old]
        return [path for path in present if paper.id in self.old[path].get("sheets", [paper.id])]

    def _has_changed(self, paper: Paper) -> bool:
        """A paper counts as changed unless both of its hashes are known. Up to 0.2.0 there were none."""
        for path in filter(papers.is_own_data, self._own_files[paper]):
            if path in self.differing or self._loses(path):
                return True
        pages = self._pages(paper)
        old_hashes = [self.old[path].get("paper") for path in pages]
        if paper.kind == "sheet":
            old_hashes += [self.old[path].get("sheets", {}).get(paper.id) for path in self._companions(paper)]
        elif not any(old_hashes) and not any(map(papers.is_key, pages)):
            # Nothing shows that this handout had answers, unless the manifest counted its questions.
            return paper in self.hashes and any(self.old[path].get("kind") for path in pages)
        return any(old is None or old != self.hashes.get(paper) for old in old_hashes)

    def _is_replaced(self, paper: Paper) -> bool:
        """Whether the build publishes anything of the paper that takes this one's place."""
        if paper in self._published:
            return True
        return paper in self.hashes and not self.written.isdisjoint(paper.companions)

    @cached_property
    def _published(self) -> set[Paper | None]:
        return set(map(papers.paper_of, self.written))

    def _loses(self, path: str) -> bool:
        """Whether the present contents of a file will be gone. A public copy may go if the original stays."""
        if path in self.removed:
            original = path.replace("public/", "private/", 1)
            return original in self.removed or original not in self.old
        return path in self.written

    def _shared_data(self, paper: Paper) -> set[str]:
        """The shared data that are still as this paper had them. Where nothing says which, that is all."""
        entries = [self.old[path] for path in self._pages(paper)]
        if any("paper" not in entry for entry in entries):
            return self._all_shared_data
        return {
            path
            for entry in entries
            for path, sha256 in entry.get("data", {}).items()
            if self.old.get(path, {}).get("sha256") == sha256
        }

    @cached_property
    def _all_shared_data(self) -> set[str]:
        return set(filter(papers.is_shared_data, self.old))

    def _add_rest_of_classes(self, result: Superseded) -> None:
        """Add the lists of each class whose files are kept, and its sheets that were not worked out again.

        Their turn may come in a later build, which could no longer keep them with the class's answers.csv.
        """
        for paper, own in self._own_files.items():
            if paper.kind != "sheet" or result.paths.isdisjoint(paper.companions):
                continue
            lists = map(paper.in_folder, ("mail-merge.csv", "responses.csv"))
            result.paths.update(path for path in lists if path in self.old)
            if paper not in self.hashes and not result.contradicted.isdisjoint(paper.companions):
                result.paths.update(own)
