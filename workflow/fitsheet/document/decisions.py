"""Learn how a choice's right answer follows from the working, as in correct="A" if p < 0.05 else "B".

The expression is compiled a second time, with each comparison handed to a function of ours. Running it with
every outcome of those comparisons gives the answer in each case, which marking needs to carry an error on.
"""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.visitor import NodeTransformer

from fitsheet.errors import InputError
from fitsheet.hand.quantity import Quantity, derive

MAX_CASES = 32
# A name stands for its expression through this many `{% set %}` tags.
MAX_NAMES_FOLLOWED = 3
# Filters that no template can name. Only the first exists: the compiler writes out the other two itself.
DECIDED = "decided answer"
_DEFERRED = "as a function"
_COMPARED = "by compare()"
# For each call whose answer can be a decision: the keyword of that answer, and its position if it has one.
_ANSWER_ARGUMENTS = {
    "choice": ("correct", None),
    "select_all": ("correct", None),
    "true_false": ("correct", 1),
    "short_text": ("answer", 1),
    "blank": ("value", 0),
}
_ORDERINGS = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}

Compare = Callable[[Any, str, Any], Any]


class Case(NamedTuple):
    """The answer that is right if each of some comparisons has this outcome."""

    outcomes: list[tuple[Quantity, bool]]
    answer: Any

    @property
    def holds(self) -> bool:
        """Whether the key's own numbers give these outcomes."""
        return all(bool(comparison) == outcome for comparison, outcome in self.outcomes)


class Decided(NamedTuple):
    """An answer, with the expression that gave it."""

    answer: Any
    expression: Callable[[Compare], Any]


def answer_and_cases(value: Any) -> tuple[Any, list[Case]]:
    """Return an argument's own value and, if comparisons of computed numbers decide it, its cases."""
    if not isinstance(value, Decided):
        return value, []
    cases = _cases(value.expression)
    # A name may have been given another value since, and then its old expression says nothing.
    is_sound = any(case.outcomes and case.holds and case.answer == value.answer for case in cases)
    return value.answer, cases if is_sound else []


def _cases(expression: Callable[[Compare], Any]) -> list[Case]:
    cases = []
    pending: list[list[bool]] = [[]]
    for _ in range(MAX_CASES):
        if not pending:
            break
        forced = pending.pop()
        outcomes: list[tuple[Quantity, bool]] = []
        # The author may not have provided for a case that the key's own numbers do not reach.
        with suppress(InputError, jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError):
            cases.append(Case(outcomes, expression(_forcing(forced, outcomes))))
        for index in range(len(forced), len(outcomes)):
            pending.append([*(outcome for _, outcome in outcomes[:index]), not outcomes[index][1]])
    return cases


def _forcing(forced: list[bool], outcomes: list[tuple[Quantity, bool]]) -> Compare:
    """A comparison that gives the `forced` outcomes and then the true ones, and notes each in `outcomes`."""

    def compare(left: Any, sign: str, right: Any) -> Any:
        operands = (left, right)
        are_numbers = all(isinstance(operand, int | float) for operand in operands)
        if not (are_numbers and any(isinstance(operand, Quantity) for operand in operands)):
            return _ORDERINGS[sign](left, right)
        ordered = operands if sign.startswith("lt") else operands[::-1]
        comparison = derive("at most" if sign.endswith("eq") else "less", *ordered)
        outcome = forced[len(outcomes)] if len(outcomes) < len(forced) else bool(comparison)
        outcomes.append((comparison, outcome))
        return outcome

    return compare


@jinja2.pass_context
def decided(_context: Any, answer: Any, callee: Any, expression: Callable[[Compare], Any]) -> Any:
    """Pair an answer with its expression, unless the call is to a macro that only shares a name with ours."""
    is_ours = hasattr(getattr(callee, "__self__", None), "WORDS")
    return (
        Decided(answer, expression) if is_ours and isinstance(answer, str | bool | list | tuple) else answer
    )


class _Rewriter(NodeTransformer):
    """Wraps each answer that has a comparison in it, directly or through a name."""

    def __init__(self) -> None:
        self.definitions: dict[str, nodes.Node] = {}
        # By the id of an answer in one branch of an `if`: the conditional of it and its twin in the other.
        self.branched: dict[int, nodes.Expr] = {}

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        self.generic_visit(node)
        self._forget(node.target)
        if isinstance(node.target, nodes.Name) and node.target.name not in _names_in(node.node):
            self.definitions[node.target.name] = node.node
        return node

    def visit_If(self, node: nodes.If) -> nodes.Node:
        """A name that is set in both branches has the conditional of its two expressions."""
        self._pair_branches(node)
        before = self.definitions
        self.definitions = dict(before)
        node.body = [self.visit(child) for child in node.body]
        if_true = self.definitions
        self.definitions = dict(before)
        node.elif_ = [self.visit(child) for child in node.elif_]
        self.definitions = dict(before)
        node.else_ = [self.visit(child) for child in node.else_]
        if_false = self.definitions
        self.definitions = {}
        for name in if_true.keys() & if_false.keys():
            if if_true[name] is if_false[name]:
                self.definitions[name] = if_true[name]
            elif not node.elif_:
                self.definitions[name] = nodes.CondExpr(node.test, if_true[name], if_false[name])
        return node

    def visit_Macro(self, node: nodes.Macro) -> nodes.Node:
        outer = self.definitions
        self.definitions = {}
        self.generic_visit(node)
        self.definitions = outer
        return node

    def visit_For(self, node: nodes.For) -> nodes.Node:
        outer = dict(self.definitions)
        self._forget(node.target)
        self.generic_visit(node)
        self.definitions = outer
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        answer = _answer_of(node)
        if answer:
            assert isinstance(node.node, nodes.Name)
            decided = self._with_expression(answer, node.node)
            node.args = [decided if argument is answer else argument for argument in node.args]
            for keyword in node.kwargs:
                if keyword.value is answer:
                    keyword.value = decided
        return node

    def _pair_branches(self, node: nodes.If) -> None:
        """Two branches that ask the same things, with other answers, make each of those a decision."""
        in_body = _asking_calls(node.body)
        in_else = _asking_calls(node.else_)
        if node.elif_ or list(map(_question_of, in_body)) != list(map(_question_of, in_else)):
            return
        for first, second in zip(map(_answer_of, in_body), map(_answer_of, in_else), strict=True):
            self.branched[id(first)] = self.branched[id(second)] = nodes.CondExpr(node.test, first, second)

    def _forget(self, target: nodes.Node) -> None:
        """Drop what is known of names that get new values, and of those that were defined from them."""
        names = _names_in(target)
        self.definitions = {
            name: expression
            for name, expression in self.definitions.items()
            if name not in names and names.isdisjoint(_names_in(expression))
        }

    def _with_expression(self, answer: nodes.Expr, callee: nodes.Name) -> nodes.Expr:
        deciding = self.branched.get(id(answer), answer)
        expression = _filter(_DEFERRED, self._copy(deciding, MAX_NAMES_FOLLOWED))
        if not _compares(expression):
            return answer
        call = _filter(DECIDED, answer, nodes.Name(callee.name, "load"), expression)
        call.set_lineno(answer.lineno)
        return call

    def _copy(self, item: Any, names_to_follow: int) -> Any:
        """Copy an expression, or a field of one, with its comparisons made by `compare`."""
        match item:
            case list():
                return [self._copy(member, names_to_follow) for member in item]
            case nodes.Name(name=name) if names_to_follow and name in self.definitions:
                definition = self._copy(self.definitions[name], names_to_follow - 1)
                return definition if _compares(definition) else nodes.Name(name, "load")
            case nodes.Compare() if all(operand.op in _ORDERINGS for operand in item.ops):
                return self._comparisons(item, names_to_follow)
            case nodes.Node() if not isinstance(item, nodes.Const):
                return type(item)(*(self._copy(value, names_to_follow) for _, value in item.iter_fields()))
        return item

    def _comparisons(self, node: nodes.Compare, names_to_follow: int) -> nodes.Expr:
        """Write a < b < c as compare(a, "lt", b) and compare(b, "lt", c)."""
        terms = [node.expr, *(operand.expr for operand in node.ops)]
        links = [
            _filter(_COMPARED, *self._copy([left, nodes.Const(operand.op), right], names_to_follow))
            for (left, right), operand in zip(pairwise(terms), node.ops, strict=True)
        ]
        return reduce(nodes.And, links)


def _answer_of(call: nodes.Call) -> nodes.Expr | None:
    """The argument that is the answer, if this call is one whose answer can be a decision."""
    if not (isinstance(call.node, nodes.Name) and call.node.name in _ANSWER_ARGUMENTS):
        return None
    key, position = _ANSWER_ARGUMENTS[call.node.name]
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.kwargs if keyword.key == key), None)


def _question_of(call: nodes.Call) -> list[nodes.Expr]:
    """All of a call but its answer."""
    parts = [call.node, *call.args, *(keyword.value for keyword in call.kwargs)]
    return [part for part in parts if part is not _answer_of(call)]


def _asking_calls(body: list[nodes.Node]) -> list[nodes.Call]:
    return [call for node in body for call in _within(node, nodes.Call) if _answer_of(call)]


def _filter(name: str, operand: nodes.Expr, *arguments: nodes.Expr) -> nodes.Expr:
    return nodes.Filter(operand, name, list(arguments), [], None, None)


def _within(node: nodes.Node, kind: Any) -> list[Any]:
    return [node, *node.find_all(kind)] if isinstance(node, kind) else list(node.find_all(kind))


def _names_in(node: nodes.Node) -> set[str]:
    return {name.name for name in _within(node, nodes.Name)}


def _compares(node: nodes.Node) -> bool:
    return any(call.name == _COMPARED for call in _within(node, nodes.Filter))


class DecisionCompiler(CodeGenerator):
    """Compiles a template so that an answer that a comparison decides arrives as a `Decided`."""

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        """Rewrite the syntax tree, and compile that."""
        super().visit_Template(_Rewriter().visit(node).set_environment(self.environment), frame)

    def visit_Filter(self, node: nodes.Filter, frame: Frame) -> None:
        """Write the two filters that are no calls of a function of the environment."""
        if node.name not in (_DEFERRED, _COMPARED):
            super().visit_Filter(node, frame)
            return
        assert node.node
        self.write("(lambda compare: (" if node.name == _DEFERRED else "(compare(")
        for index, operand in enumerate([node.node, *node.args]):
            self.write(", " if index else "")
            self.visit(operand, frame)
        self.write("))")
