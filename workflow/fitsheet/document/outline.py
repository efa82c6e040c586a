"""Learn what a template reads from its syntax tree, so that jobs can be planned before it runs.

A document is later given only the templates, images, models and artifacts that are found here. A figure
that is not foreseen is still drawn, by the job that runs the template.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from jinja2 import nodes

from fitsheet.config.schema import IMAGE_SUFFIXES
from fitsheet.document.column_names import columns_in
from fitsheet.document.extension import MarkdownExtension
from fitsheet.document.sources import READY_MADE, Source, is_in_project
from fitsheet.document.syntax import Environment
from fitsheet.document.template_errors import located_errors
from fitsheet.document.values import FILTERS
from fitsheet.errors import InputError, suggestion

# The subject that stands for whichever model a report is about.
REPORTED = "the model of a report"
# Stands for a value that is not known until the template runs.
UNFORESEEN = ...

# A template that uses any of these names has a key.
_NEEDS_KEY = {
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
# The keywords under which a view's methods take their first argument.
_FIRST_KEYWORDS = ("kind", "law", "topic")
_BUILT_IN_MACRO = re.compile(r"(?s)\{% macro (?P<name>\w+).*?endmacro %\}")
_DICT_METHODS = ("values", "items", "keys", "get")
_FileReference = nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends
# Finds a template, given its name, the place that asks for it, and whether it may be absent.
FindTemplate = Callable[[str, str | None, bool], Source | None]


@dataclass
class Outline:
    """What a template, with all that it includes, may need when it runs."""

    templates: list[str] = field(default_factory=list)
    # What may be the name of an image, with the place that mentions it.
    images: dict[str, str] = field(default_factory=dict)
    # Such as "models.birds", each with the kinds of figure that are asked of it. The kinds may include None
    # for its default figure, and UNFORESEEN.
    subjects: dict[str, set[Any]] = field(default_factory=dict)
    # For each data set among the subjects, what may be the names of the columns that it reads.
    columns: dict[str, set[str]] = field(default_factory=dict)
    has_key: bool = False
    # Whether it asks which copy is being made, and so may print more in the key than its answers.
    reads_key: bool = False
    has_listings: bool = False
    # Whether it needs the search among transformations of the variables.
    tries_scales: bool = False
    has_pools: bool = False
    shuffles: bool = False


def outline(
    template: str,
    place: str | None,
    find: FindTemplate,
    known: Mapping[str, Collection[str]],
    is_report: bool = False,
) -> Outline:
    """Return the outline of a template, which the config names at `place`.

    `known` lists the names in each section of the config. A report's own model is the subject REPORTED.
    """
    reader = _OutlineReader(find, known)
    if is_report:
        reader.outline.subjects[REPORTED] = set()
        reader.bindings["model"].append(nodes.Const(REPORTED))
    reader.read(template, place)
    return reader.finish()


@cache
def _parse(name: str, source: Source) -> nodes.Template:
    is_markdown = not name.endswith((".html.j2", "/r.j2", "/python.j2"))
    jinja = Environment(extensions=[MarkdownExtension] if is_markdown else [])
    # Their names tell a filter from R's |.
    jinja.filters.update(FILTERS)
    with located_errors({name: source}):
        return jinja.parse(source.text, name, source.label)


class _OutlineReader:
    def __init__(self, find: FindTemplate, known: Mapping[str, Collection[str]]) -> None:
        self.find = find
        self.known = known
        self.outline = Outline()
        # Every name, attribute and quoted string.
        self.words: set[str] = set()
        # The names that may be those of ready-made questions, and the names of whatever may hold them.
        self.mentioned: set[str] = set()
        self.modules = {"ready"}
        self.calls: list[nodes.Call] = []
        # Every use of a dot or of square brackets.
        self.members: list[nodes.Getattr | nodes.Getitem] = []
        self.macros: dict[str, nodes.Macro] = {}
        # Every expression that a name is given anywhere, whatever the scope.
        self.bindings: dict[str, list[nodes.Node]] = defaultdict(list)
        # Ready-made questions, each with a source that has it. One counts only once something mentions it.
        self.deferred: dict[str, Source] = {}

    def read(self, name: str, place: str | None, optional: bool = False, defer_macros: bool = False) -> bool:
        """Add a template to the outline, and say whether it exists."""
        if name in self.outline.templates:
            return True
        source = self.find(name, place, optional)
        if not source:
            return False
        self.outline.templates.append(name)
        if defer_macros and not is_in_project(source.label):
            # A built-in file holds only macros, and parsing those that are not used would take time.
            for macro in _BUILT_IN_MACRO.finditer(source.text):
                self.deferred.setdefault(macro["name"], Source(macro[0], source.label))
            return True
        template = _parse(name, source)
        for node in template.body:
            if defer_macros and isinstance(node, nodes.Macro):
                self.deferred.setdefault(node.name, source)
            else:
                self.visit(node, template, source.label, frozenset())
        if "![" in source.text:
            self.outline.images |= dict.fromkeys(_markdown_images(template), source.label)
        return True

    def visit(self, node: nodes.Node, parent: nodes.Node, label: str, local_names: frozenset[str]) -> None:
        place = f"{label}, line {node.lineno}"
        if isinstance(node, nodes.Getattr | nodes.Getitem):
            self.members.append(node)
        match node:
            case nodes.Name(name=name, ctx="load") if name not in local_names:
                self.note_global(name, _member(parent, node), place)
            case nodes.Const(value=str(text)) | nodes.Getattr(attr=text):
                self.words.add(text)
                if text.lower().endswith(IMAGE_SUFFIXES):
                    self.outline.images.setdefault(text, place)
            case nodes.Keyword(key="blank"):
                self.outline.has_key = True
            case nodes.Keyword(key="shuffle"):
                self.outline.shuffles = True
            case nodes.Call():
                self.calls.append(node)
            case nodes.Assign(target=target, node=value):
                self.bind(target, value)
            case nodes.For(target=target, iter=iterable):
                # What a loop runs over lies outside the scope of its variables.
                self.visit(iterable, node, label, local_names)
                for item in _listed(iterable):
                    self.bind(target, item)
                local_names |= {name.name for name in node.find_all(nodes.Name) if name.ctx == "store"}
            case nodes.Macro(name=name, args=parameters, defaults=defaults):
                self.macros[name] = node
                for parameter, default in zip(reversed(parameters), reversed(defaults), strict=False):
                    self.bind(parameter, default)
                local_names |= {parameter.name for parameter in parameters}
            case _ if isinstance(node, _FileReference):
                self.include(node, place)
        for child in node.iter_child_nodes(exclude=["iter"]):
            self.visit(child, node, label, local_names)

    def note_global(self, name: str, member: str | None, place: str) -> None:
        """Note the use of a name, or of `name.member`."""
        self.words.add(name)
        self.mentioned.add(member if member and name in self.modules else name)
        if name == "key":
            self.outline.reads_key = True
        if name in _NEEDS_KEY:
            self.outline.has_key = True
        if name == "ready":
            for file in READY_MADE:
                self.read(file, place, defer_macros=True)
            if not member:
                # Any of them may be called.
                self.mentioned.update(self.deferred)
        if name in self.known and name not in self.bindings:
            self.note_subject(name, member, place)

    def note_subject(self, section: str, member: str | None, place: str) -> None:
        """Note the use of one entry in a section of the config, or of the whole section."""
        entries = self.known[section]
        if member in entries:
            self.outline.subjects[f"{section}.{member}"] = set()
        elif member is None or member in _DICT_METHODS:
            self.outline.subjects |= {f"{section}.{entry}": set() for entry in entries}
        else:
            if any(entry.startswith(f"{member}-") for entry in entries):
                advice = f'Write a name with a hyphen as {section}["{member}-..."].'
            else:
                advice = suggestion(member, entries)
            raise InputError(f"The config has no '{member}' under {section}. {advice}", place)

    def include(self, node: _FileReference, place: str) -> None:
        """Read the first of the named files that exists, as Jinja will."""
        if isinstance(node, nodes.Import):
            self.modules.add(node.target)
        elif isinstance(node, nodes.FromImport):
            self.mentioned.update(name if isinstance(name, str) else name[0] for name in node.names)
        candidates = _listed(node.template)
        ignores_missing = isinstance(node, nodes.Include) and node.ignore_missing
        for candidate in candidates:
            if not (isinstance(candidate, nodes.Const) and isinstance(candidate.value, str)):
                raise InputError("Name the file in quotes. To choose among files, use {% if %}.", place)
            if self.read(candidate.value, place, optional=ignores_missing or candidate is not candidates[-1]):
                return

    def bind(self, target: nodes.Node, value: nodes.Node) -> None:
        if isinstance(target, nodes.Tuple) and isinstance(value, nodes.Tuple):
            for inner_target, inner_value in zip(target.items, value.items, strict=False):
                self.bind(inner_target, inner_value)
        elif isinstance(target, nodes.Name):
            self.bindings[target.name].append(value)

    def possible_values(self, node: nodes.Node, followed: frozenset[str] = frozenset()) -> Iterator[Any]:
        """Yield the constants and subjects that an expression may be, and UNFORESEEN for anything else."""
        match node:
            case nodes.Const(value=value):
                yield value
            case nodes.Name(name=name) if name in self.bindings:
                if name not in followed:
                    for value in self.bindings[name]:
                        yield from self.possible_values(value, followed | {name})
            case nodes.Getattr(node=nodes.Name() as section) | nodes.Getitem(node=nodes.Name() as section):
                subject = f"{section.name}.{_member(node, section)}"
                yield subject if subject in self.outline.subjects else UNFORESEEN
            case nodes.Call(node=nodes.Getattr(node=model, attr="using")):
                yield from self.possible_values(model, followed)
            case _:
                yield UNFORESEEN

    def finish(self) -> Outline:
        """Draw the conclusions that need every template to have been read."""
        # What a ready-made question takes from its arguments is never a column.
        self.bind_macro_arguments()
        self.note_columns()
        self.visit_mentioned_ready_made()
        self.bind_macro_arguments()
        self.outline.tries_scales = not self.words.isdisjoint(_NEEDS_OTHER_SCALES)
        self.outline.has_pools = "pool_block" in self.words
        if self.outline.has_pools or "matching" in self.words:
            self.outline.shuffles = True
        for call in self.calls:
            if isinstance(call.node, nodes.Getattr):
                self.note_method_call(call, call.node)
        return self.outline

    def visit_mentioned_ready_made(self) -> None:
        # Visiting one may mention others.
        while mentioned := self.mentioned & self.deferred.keys():
            name = min(mentioned)
            self.words.add(name)
            source = self.deferred.pop(name)
            for macro in _parse(source.label, source).find_all(nodes.Macro):
                if macro.name == name:
                    self.visit(macro, macro, source.label, frozenset())

    def note_columns(self) -> None:
        """Note the names that are taken from a data set, or that its tables and figures are given."""
        datasets = {subject for subject in self.outline.subjects if subject.startswith("datasets.")}
        self.outline.columns = {subject: set() for subject in datasets}
        calls = {id(call.node): call for call in self.calls}
        for member in self.members if datasets else ():
            for subject in datasets.intersection(self.possible_values(member.node)):
                self.outline.columns[subject] |= columns_in(member, calls.get(id(member)), self.bindings)

    def bind_macro_arguments(self) -> None:
        for call in self.calls:
            macro = self.macros.get(_callee(call))
            if macro is None:
                continue
            for parameter, argument in zip(macro.args, call.args, strict=False):
                self.bind(parameter, argument)
            for keyword in call.kwargs:
                self.bindings[keyword.key].append(keyword.value)

    def note_method_call(self, call: nodes.Call, method: nodes.Getattr) -> None:
        match method.attr:
            case "code":
                self.outline.has_listings = True
            case "say" | "sentences":
                if UNFORESEEN in self.first_argument(call):
                    self.outline.tries_scales = True
            case "figure":
                for subject in set(self.possible_values(method.node)) & self.outline.subjects.keys():
                    self.outline.subjects[subject] |= self.first_argument(call)

    def first_argument(self, call: nodes.Call) -> set[Any]:
        """The possible values of a call's first argument, or None if it is left to its default."""
        keywords = [keyword.value for keyword in call.kwargs if keyword.key in _FIRST_KEYWORDS]
        arguments = [*call.args, *keywords]
        return set(self.possible_values(arguments[0])) if arguments else {None}


def _markdown_images(template: nodes.Template) -> Iterator[str]:
    # The Markdown parser is slow to load, and most plans do not need it.
    from fitsheet.document.markdown import images_in

    # A letter stands in for whatever the template prints between the stretches of typed text.
    pieces = [piece for output in template.find_all(nodes.Output) for piece in output.nodes]
    typed = "".join(piece.data if isinstance(piece, nodes.TemplateData) else "x" for piece in pieces)
    quoted = [str(constant.value) for constant in template.find_all(nodes.Const)]
    return images_in("\n\n".join([typed, *quoted]))


def _listed(expression: nodes.Node) -> list[nodes.Node]:
    """The items of a list that is written out, or else the expression itself."""
    if isinstance(expression, nodes.List | nodes.Tuple):
        return list(expression.items)
    return [expression]


def _member(parent: nodes.Node, node: nodes.Node) -> str | None:
    """The name that is taken from a node by a dot, or by quotes in brackets."""
    match parent:
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))):
            if parent.node is node:
                return str(name)
    return None


def _callee(call: nodes.Call) -> str:
    match call.node:
        case nodes.Getattr(attr=name) | nodes.Name(name=name):
            return name
    return ""
