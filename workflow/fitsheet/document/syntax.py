"""Jinja's expressions with R's operators &, |, ! and %in%, and R's precedence for them and for powers.

Each operator is parsed into a filter of the same name, which `sandbox.py` supplies.
"""

import re
from collections.abc import Iterator
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.lexer import Lexer, Token
from jinja2.parser import Parser

# Of a template's syntax tree. Python cannot compile one that is much deeper.
MAX_DEPTH = 100
TOO_DEEP = "This is nested too deeply, or is too long a chain. Work it out in steps with {% set %}"
# Filters that no template can name: one checks the length of joined text, and one that | has one meaning.
JOINED = "joined text"
UNAMBIGUOUS = "unambiguous |"

# These are filters, and also functions of the calculator. Only the function takes a value in its brackets.
_FUNCTION_CALL = r"""(?:abs|length|max|min|sum)\s*\((?!\s*(?:[)"']|\w+\s*=[^=]))"""
_DOTTED_FUNCTION = r"is\.na|(?:t|prop|binom|chisq|cor)\.test"
_DOTTED_KEYWORD = r"na\.rm|var\.equal|conf\.level"
_DOTTED_NAME = rf"(?:{_DOTTED_FUNCTION})(?=\s*\()|(?:{_DOTTED_KEYWORD})(?=\s*=[^=])"

_lexers: dict[tuple[Any, ...], Lexer] = {}


class _Lexer(Lexer):
    def __init__(self, environment: jinja2.Environment) -> None:
        super().__init__(environment)
        names = "|".join(filter(str.isidentifier, environment.filters))
        # No filter has a part or an item, so d.x and d["x"] are values though `d` is a filter's name.
        a_filter = rf"(?!{_FUNCTION_CALL})(?:{names})\b(?!\s*[.\[])"
        patterns = {
            "&": "&",
            "|": rf"\|(?!\s*{a_filter})",
            "!": "!(?!=)",
            "%in%": "%in%",
            "dotted name": _DOTTED_NAME,
        }
        for state in ("variable_begin", "block_begin"):
            end_of_tag, *others = self.rules[state]
            ours = [
                end_of_tag._replace(pattern=re.compile(pattern), tokens=token, command=None)
                for token, pattern in patterns.items()
            ]
            self.rules[state] = [end_of_tag, *ours, *others]

    def wrap(self, *arguments: Any, **options: Any) -> Iterator[Token]:
        for token in super().wrap(*arguments, **options):
            if token.type == "dotted name":
                yield Token(token.lineno, "name", token.value.replace(".", "_"))
            else:
                yield token


class _Parser(Parser):
    def parse(self) -> nodes.Template:
        try:
            template = super().parse()
        except RecursionError:
            raise jinja2.TemplateSyntaxError(
                TOO_DEEP, self.stream.current.lineno, self.name, self.filename
            ) from None
        all_nodes = list(self._within_depth(template))
        _guard_shadowed_filters(all_nodes)
        return template.set_environment(self.environment)  # type: ignore[return-value]

    def _within_depth(self, template: nodes.Template) -> Iterator[nodes.Node]:
        level: list[nodes.Node] = [template]
        for _ in range(MAX_DEPTH):
            yield from level
            level = [child for node in level for child in node.iter_child_nodes()]
        if level:
            self.fail(TOO_DEEP, max(node.lineno or 1 for node in level))

    def parse_or(self) -> nodes.Expr:
        left = self.parse_and()
        while self.stream.current.test_any("name:or", "|"):
            token = next(self.stream)
            right = self.parse_and()
            left = (
                _applied("|", left, right)
                if token.type == "|"
                else nodes.Or(left, right, lineno=token.lineno)
            )
        return left

    def parse_and(self) -> nodes.Expr:
        left = self.parse_not()
        while self.stream.current.test_any("name:and", "&"):
            token = next(self.stream)
            right = self.parse_not()
            left = (
                _applied("&", left, right)
                if token.type == "&"
                else nodes.And(left, right, lineno=token.lineno)
            )
        return left

    def parse_not(self) -> nodes.Expr:
        if self.stream.skip_if("!"):
            return _applied("!", self.parse_not())
        return super().parse_not()

    def parse_concat(self) -> nodes.Expr:
        node = super().parse_concat()
        return _applied(JOINED, node) if isinstance(node, nodes.Concat) else node

    def parse_pow(self) -> nodes.Expr:
        """This is the level just above multiplication, where R has %in% too."""
        left = self._raised(self.parse_unary())
        while self.stream.skip_if("%in%"):
            left = _applied("%in%", left, self._raised(self.parse_unary()))
        return left

    def parse_unary(self, with_filter: bool = True) -> nodes.Expr:
        """Jinja asks for what follows a sign without its filter. The sign of -x ** 2 is the power's."""
        node = super().parse_unary(with_filter)
        return node if with_filter else self._raised(node)

    def _raised(self, base: nodes.Expr) -> nodes.Expr:
        """Powers group from the right."""
        if not self.stream.skip_if("pow"):
            return base
        return nodes.Pow(base, self._raised(self.parse_unary()), lineno=base.lineno)


def _applied(name: str, operand: nodes.Expr, *others: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(operand, name, list(others), [], None, None, lineno=operand.lineno)


def _guard_shadowed_filters(all_nodes: list[nodes.Node]) -> None:
    """In `a | last`, the author may mean a variable of that name. Its value will show whether they could."""
    variables = {node.name for node in all_nodes if isinstance(node, nodes.Name) and node.ctx != "load"}
    for node in all_nodes:
        if isinstance(node, nodes.Filter) and node.name in variables and node.node and not node.args:
            variable = nodes.Name(node.name, "load", lineno=node.lineno)
            node.node = _applied(UNAMBIGUOUS, node.node, variable, nodes.Const(node.name, lineno=node.lineno))


class Environment(jinja2.Environment):
    """An environment that reads this syntax. A | is a filter's only before the name of one."""

    @property
    def lexer(self) -> Lexer:
        """The lexer, which is slow to make and so is shared."""
        key = (super().lexer, *self.filters)
        if key not in _lexers:
            _lexers[key] = _Lexer(self)
        return _lexers[key]

    def _parse(self, source: str, name: str | None, filename: str | None) -> nodes.Template:
        return _Parser(self, source, name, filename).parse()

    def _compile(self, source: str, filename: str) -> Any:
        try:
            return super()._compile(source, filename)
        except SyntaxError as error:
            # Such as 20 loops within one another. Python's line is not the template's.
            raise jinja2.TemplateSyntaxError(error.msg, 1, filename, filename) from None
