"""Learn from a template's syntax tree which columns of a data set it names."""

from collections.abc import Mapping, Sequence

from jinja2 import nodes

from fitsheet.results.descriptive import SUMMARISED

# Every expression that a name is given anywhere in the template.
Bindings = Mapping[str, Sequence[nodes.Node]]

# A data set's methods, and those of their keywords that name columns.
_METHODS = ("table", "figure")
_COLUMN_KEYWORDS = ("column", "columns", "by", "x", "y")


def columns_in(
    member: nodes.Getattr | nodes.Getitem, call: nodes.Call | None, bindings: Bindings
) -> set[str]:
    """Return the names in `d.mass`, in `d["mass"]`, or in a `call` such as `d.table("summary", "mass")`."""
    if isinstance(member, nodes.Getitem):
        return _possible_texts(member.arg, bindings)
    if not (call and member.attr in _METHODS):
        return {member.attr}
    keywords = {keyword.key: keyword.value for keyword in call.kwargs}
    arguments = [*call.args[1:], *(keywords[key] for key in _COLUMN_KEYWORDS if key in keywords)]
    names = {name for argument in arguments for name in _possible_texts(argument, bindings)}
    kind = call.args[0] if call.args else keywords.get("kind")
    names_none = len(call.args) <= 1 and "columns" not in keywords
    if names_none and kind and "summary" in _possible_texts(kind, bindings):
        names.add(SUMMARISED)
    return names


def _possible_texts(node: nodes.Node, bindings: Bindings, followed: frozenset[str] = frozenset()) -> set[str]:
    """The quoted texts that an expression may be, or that it may list."""
    parts: Sequence[nodes.Node] = ()
    match node:
        case nodes.Const(value=str(text)) if text:
            return {text}
        case (
            nodes.List(items=items)
            | nodes.Tuple(items=items)
            | nodes.Call(node=nodes.Name(name="c"), args=items)
        ):
            parts = items
        case nodes.CondExpr(expr1=first, expr2=second):
            parts = [first, second or first]
        case nodes.Name(name=name) if name not in followed:
            parts = bindings.get(name, ())
            followed |= {name}
    return {text for part in parts for text in _possible_texts(part, bindings, followed)}
