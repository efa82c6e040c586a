"""What a template reads, from its syntax tree, so that jobs can be planned before it runs.

A document is later given only the templates, images, models and artifacts that are found here. A figure
that is not foreseen is still drawn, by the job that runs the template.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from jinja2 import nodes

from fitsheet.config.schema import IMAGE_SUFFIXES
from fitsheet.document.sandbox import parse_template
from fitsheet.document.sources import Source
from fitsheet.errors import InputError, suggestion

READY, REPORTED = ("ready.md.j2", "ready-multiple.md.j2"), "the model of a report"

_ASKING = {
    "question_block",
    "part_block",
    "answer_block",
    "blank",
    "numeric",
    "interval",
    "choice",
    "short_text",
    "select_all",
    "true_false",
    "matching",
    "key",
    "ready",
}
_NEEDS_OTHER_SCALES = {"alternatives", "transformation", "transformations", "box_cox", "next_steps"}
_FileReference = nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends
# Finds a template by its name and the place that asks for it. One that is optional may be absent.
Find = Callable[[str, str | None, bool], Source | None]


@dataclass
class Outline:
    templates: list[str] = field(default_factory=list)
    # What may be the name of an image, with the place that mentions it.
    images: dict[str, str] = field(default_factory=dict)
    # Such as "models.birds", each with the kinds of figure that are asked of it. None is its default,
    # and ... one that cannot be foreseen.
    subjects: dict[str, set[Any]] = field(default_factory=dict)
    has_key: bool = False
    has_listings: bool = False
    tries_scales: bool = False
    has_pools: bool = False
    shuffles: bool = False


def outline(
    template: str,
    place: str | None,
    find: Find,
    known: Mapping[str, Collection[str]],
    is_report: bool = False,
) -> Outline:
    """`known` lists the names in each section of the config. A report's own model is the subject REPORTED."""
    reader = _Reader(find, known)
    if is_report:
        reader.found.subjects[REPORTED] = set()
        reader.bindings["model"].append(nodes.Const(REPORTED))
    reader.read(template, place)
    return reader.finish()


class _Reader:
    def __init__(self, find: Find, known: Mapping[str, Collection[str]]) -> None:
        self.find, self.known, self.found = find, known, Outline()
        self.words: set[str] = set()
        self.calls: list[nodes.Call] = []
        self.macros: dict[str, nodes.Macro] = {}
        # Every expression that a name is given anywhere, whatever the scope.
        self.bindings: dict[str, list[nodes.Node]] = defaultdict(list)
        # Ready-made questions count only once something mentions them.
        self.unused: dict[str, tuple[nodes.Macro, str]] = {}

    def read(self, name: str, place: str | None, optional: bool = False, lazily: bool = False) -> bool:
        if name in self.found.templates:
            return True
        if not (source := self.find(name, place, optional)):
            return False
        self.found.templates.append(name)
        tree = parse_template(name, source)
        for node in tree.body:
            if lazily and isinstance(node, nodes.Macro):
                self.unused[node.name] = node, source.label
            else:
                self.visit(node, tree, source.label, frozenset())
        if "![" in source.text:
            from fitsheet.document.markdown import images_in

            typed = "x".join(each.data for each in tree.find_all(nodes.TemplateData))
            quoted = (str(each.value) for each in tree.find_all(nodes.Const))
            self.found.images |= dict.fromkeys(images_in("\n\n".join([typed, *quoted])), source.label)
        return True

    def visit(self, node: nodes.Node, parent: nodes.Node, label: str, bound: frozenset[str]) -> None:
        place = f"{label}, line {node.lineno}"
        match node:
            case nodes.Name(name=name, ctx="load") if name not in bound:
                self.mention(name, _member(parent, node), place)
            case nodes.Const(value=str(text)) | nodes.Getattr(attr=text):
                self.words.add(text)
                if text.lower().endswith(IMAGE_SUFFIXES):
                    self.found.images.setdefault(text, place)
            case nodes.Keyword(key="blank"):
                self.found.has_key = True
            case nodes.Keyword(key="shuffle"):
                self.found.shuffles = True
            case nodes.Call():
                self.calls.append(node)
            case nodes.Assign(target=target, node=value):
                self.bind(target, value)
            case nodes.For(target=target, iter=items):
                self.visit(items, node, label, bound)
                for item in items.items if isinstance(items, nodes.List | nodes.Tuple) else [items]:
                    self.bind(target, item)
                bound |= {each.name for each in node.find_all(nodes.Name) if each.ctx == "store"}
            case nodes.Macro(name=name, args=parameters, defaults=defaults):
                self.macros[name] = node
                for parameter, default in zip(parameters[::-1], defaults[::-1], strict=False):
                    self.bind(parameter, default)
                bound |= {parameter.name for parameter in parameters}
            case _ if isinstance(node, _FileReference):
                self.include(node, place)
        for child in node.iter_child_nodes(exclude=["iter"]):
            self.visit(child, node, label, bound)

    def mention(self, name: str, member: str | None, place: str) -> None:
        self.words.add(name)
        self.found.has_key |= name in _ASKING
        if name == "ready":
            self.read(READY[0], place, lazily=True)
            self.read(READY[1], place, lazily=True)
            self.words |= set() if member else set(self.unused)
        if name not in self.known or name in self.bindings:
            return
        known = self.known[name]
        if member not in known and member in (None, "values", "items", "keys", "get"):
            self.found.subjects |= {f"{name}.{each}": set() for each in known}
        elif member in known:
            self.found.subjects[f"{name}.{member}"] = set()
        else:
            hyphenated = any(other.startswith(f"{member}-") for other in known)
            advice = f'Write a name with a hyphen as {name}["{member}-..."].'
            advice = advice if hyphenated else suggestion(str(member), known)
            raise InputError(f"The config has no '{member}' under {name}. {advice}", place)

    def include(self, node: _FileReference, place: str) -> None:
        options = (
            node.template.items if isinstance(node.template, nodes.List | nodes.Tuple) else [node.template]
        )
        for option in options:
            if not (isinstance(option, nodes.Const) and isinstance(option.value, str)):
                raise InputError("Name the file in quotes. To choose among files, use {% if %}.", place)
            is_optional = getattr(node, "ignore_missing", False) or option is not options[-1]
            if self.read(option.value, place, is_optional):
                return

    def bind(self, target: nodes.Node, value: nodes.Node) -> None:
        if isinstance(target, nodes.Tuple) and isinstance(value, nodes.Tuple):
            for pair in zip(target.items, value.items, strict=False):
                self.bind(*pair)
        elif isinstance(target, nodes.Name):
            self.bindings[target.name].append(value)

    def values(self, node: nodes.Node, seen: frozenset[str] = frozenset()) -> Iterator[Any]:
        """The constants and subjects that an expression may be, with ... for anything else."""
        match node:
            case nodes.Const(value=value):
                yield value
            case nodes.Name(name=name) if name in self.bindings:
                for value in self.bindings[name] if name not in seen else ():
                    yield from self.values(value, seen | {name})
            case (
                nodes.Getattr(node=nodes.Name(name=name) as owner)
                | nodes.Getitem(node=nodes.Name(name=name) as owner)
            ) if (subject := f"{name}.{_member(node, owner)}") in self.found.subjects:
                yield subject
            case _:
                yield ...

    def finish(self) -> Outline:
        while used := sorted(self.words & self.unused.keys()):
            ready_made, label = self.unused.pop(used[0])
            self.visit(ready_made, ready_made, label, frozenset())
        for call in self.calls:
            if macro := self.macros.get(_callee(call)):
                for pair in zip(macro.args, call.args, strict=False):
                    self.bind(*pair)
                for keyword in call.kwargs:
                    self.bindings[keyword.key].append(keyword.value)

        self.found.tries_scales = bool(self.words & _NEEDS_OTHER_SCALES)
        self.found.has_pools = "pool_block" in self.words
        self.found.shuffles |= self.found.has_pools or "matching" in self.words
        for call in (call for call in self.calls if isinstance(call.node, nodes.Getattr)):
            first = [
                *call.args,
                *(each.value for each in call.kwargs if each.key in ("kind", "law", "topic")),
            ][:1]
            asked = set(self.values(first[0])) if first else {None}
            owners = set(self.values(call.node.node)) & self.found.subjects.keys()  # type: ignore[attr-defined]
            match _callee(call):
                case "code":
                    self.found.has_listings = True
                case "say" | "sentences":
                    self.found.tries_scales |= ... in asked
                case "figure":
                    for subject in owners:
                        self.found.subjects[subject] |= asked
        return self.found


def _member(parent: nodes.Node, node: nodes.Node) -> str | None:
    """What is taken from a node by a dot, or by a quoted name in brackets."""
    match parent:
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))) if (
            parent.node is node
        ):
            return str(name)
    return None


def _callee(call: nodes.Call) -> str:
    return getattr(call.node, "attr", None) or getattr(call.node, "name", "")
