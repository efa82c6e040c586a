"""R and Python that reproduce a model or simulation, written from its settings."""

import keyword
import re
from collections.abc import Mapping
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.delimited import find_name
from fitsheet.describe.naming import Naming
from fitsheet.formula.expression import (
    PRECEDENCE,
    Call,
    Expression,
    Literal,
    Name,
    names,
    quoted,
    show,
    string_literal,
)
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import category_of, parse_formula

_INVERSES = {
    "log": "{np}exp({})",
    "log10": "10{power}({})",
    "log2": "2{power}({})",
    "sqrt": "({}){power}2",
    "reciprocal": "1 / ({})",
}
_TAKEN = ("np", "pd", "sm", "smf", "plt", "stats", "x", "y", "n", "s", "e", "new", "grid", "C", "I", "Q")


def identifier(name: str) -> str:
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) or quoted(name) != name or name in _TAKEN else name


class ModelListing:
    """The pieces of code that the listing templates put together."""

    def __init__(self, name: str, file: str, naming: Naming, language: str) -> None:
        self._naming, self._fit, self._r = naming, naming.fit, language == "r"
        self._infos = {info.name: info for info in self._fit.usage.source.columns}
        self._formula = parse_formula(self._fit.formula)
        self.model = identifier(name)
        self.data = f"{identifier(name)}_data"
        self.file = string_literal(file)
        self.level = fmt.plain(self._fit.level)
        self.band_level = fmt.plain(self._fit.band_level)
        self.alpha, self.band_alpha = (
            fmt.plain(round(1 - level, 10)) for level in (self._fit.level, self._fit.band_level)
        )
        texts = (self._fit.formula, self._fit.subset, self._fit.weights)
        read = [self._info(name) for text in texts if text for name in names(parse(text))]
        self.has_text = any(info.levels or quoted(info.name) != info.name for info in read)
        self.where = self._fit.subset and self._code(parse(self._fit.subset), in_formula=self._r)
        self.weights = self._fit.weights and self._code(parse(self._fit.weights), in_formula=self._r)
        self.y = self._code(self._formula.response)
        self.x = self._code(self._formula.variables[0]) if self._fit.simple else None
        self.x_name = self._fit.predictors and self._key(self._fit.predictors[0].name)
        self.x_column = self._fit.predictors and self._column(self._fit.predictors[0].name)
        self.dates = [
            (self._column(each.name), string_literal(fmt.date(each.origin)))
            for each in self._fit.predictors
            if each.origin is not None
        ]
        self.levels = [
            (self._column(each.name), self._vector(each.levels))
            for each in self._fit.predictors
            if each.levels
            and (naming.setting(each.name, "levels") or self._info(each.name).kind == "category")
            and show(Name(each.name)) in self._fit.factor_levels
        ]
        used = [
            *names(self._formula.response),
            *self._formula.predictors,
            *(names(parse(self._fit.weights)) if self._fit.weights else ()),
        ]
        self.complete = self._fit.n_dropped_missing and self._vector(
            [self._info(each).name for each in dict.fromkeys([*used, *filter(None, [self._fit.order])])]
        )

    @property
    def formula(self) -> str:
        terms = [":".join(map(self._variable, term)) for term in self._formula.terms]
        if not self._formula.intercept:
            terms.insert(0, "0")
        text = f"{self._variable(self._formula.response)} ~ {' + '.join(terms) or 1}"
        if self._r:
            return text
        return repr(text) if '"' in text else string_literal(text)

    @property
    def points(self) -> str:
        columns = []
        for predictor in self._fit.predictors:
            values = [
                self._stored(predictor.name, point.at[predictor.name]) for point in self._fit.predictions
            ]
            columns.append(f"{self._key(predictor.name)}{' =' if self._r else ':'} {self._vector(values)}")
        return ", ".join(columns)

    @property
    def point_weights(self) -> str:
        return self._vector([point.weight for point in self._fit.predictions]) if self._fit.weights else ""

    def back(self, code: str) -> str:
        pattern = _INVERSES.get(self._fit.scale)
        return (
            pattern.format(code, np="" if self._r else "np.", power="^" if self._r else "**")
            if pattern
            else ""
        )

    def _info(self, name: str) -> Any:
        return list(self._infos.values())[find_name(name, list(self._infos))[0]]

    def _key(self, name: str) -> str:
        return (quoted if self._r else string_literal)(self._info(name).name)

    def _column(self, name: str) -> str:
        return f"{self.data}${self._key(name)}" if self._r else f"{self.data}[{self._key(name)}]"

    def _stored(self, name: str, value: float | str) -> float | str:
        predictor = self._naming.predictors[name]
        if predictor.origin is not None:
            return fmt.days(str(value)) - predictor.origin
        is_text = self._info(name).kind == "category" or self._naming.setting(name, "levels")
        return value if is_text else float(value)

    def _vector(self, values: list[Any]) -> str:
        items = ", ".join(
            string_literal(value) if isinstance(value, str) else fmt.plain(value) for value in values
        )
        if not self._r:
            return f"[{items}]"
        return f"c({items})" if len(values) > 1 else items

    def _variable(self, variable: Expression) -> str:
        if category := category_of(variable):
            inner, baseline = self._code(category[0], in_formula=True), category[1]
            if self._r:
                # Naming every level keeps the coding the same in a prediction, whose data has only some.
                levels = self._vector(list(self._fit.factor_levels[show(variable)]))
                return f"factor({inner}, {levels})" if baseline else f"factor({inner})"
            is_text = isinstance(category[0], Name) and self._info(category[0].text).kind == "category"
            level = baseline and (show(baseline) if is_text else show(baseline).strip('"'))
            return f"C({inner}, Treatment({level}))" if level else f"C({inner})"
        code = self._code(variable, in_formula=True)
        return f"I({code})" if isinstance(variable, Call) and variable.function in PRECEDENCE else code

    def _code(self, expression: Expression, in_formula: bool = False) -> str:
        if self._r:
            return show(expression, self._key if in_formula else self._column)
        return self._python(expression, in_formula)

    def _python(self, expression: Expression, in_formula: bool, nested: bool = False) -> str:
        def code(inner: Expression, nested: bool = True) -> str:
            return self._python(inner, in_formula, nested)

        match expression:
            case Name(name) if in_formula:
                header = self._info(name).name
                return (
                    header
                    if (header.isidentifier() and identifier(header) == header) or header in ("x", "y")
                    else f"Q({string_literal(header)})"
                )
            case Name(name):
                return self._column(name)
            case Literal("TRUE" | "FALSE" as value):
                return value.title()
            case Literal():
                return show(expression)
            case Call("c", items):
                return f"[{', '.join(code(item, False) for item in items)}]"
            case Call("%in%", (left, right)):
                return f"{code(left)}.isin({code(right)})"
            case Call("is.na", (inner,)):
                return f"{code(inner)}.isna()"
            case Call("I", (inner,)):
                return f"I({code(inner, False)})" if in_formula else code(inner)
            case Call("!" | "-" as operator, (inner,)):
                text = ("~" if operator == "!" else "-") + code(inner)
            case Call(operator, (left, right)):
                text = f"{code(left)}{'**' if operator == '^' else f' {operator} '}{code(right)}"
            case Call(function, arguments):
                return f"np.{function}({code(arguments[0], False)})"
        return f"({text})" if nested else text


def simulation_listing(name: str, settings: Mapping[str, Any], x0: float, seed: int) -> dict[str, Any]:
    numbers = {
        key: fmt.plain(settings[key]) for key in ("intercept", "slope", "sigma", "level", "replicates")
    }
    ends = {
        "x_low": fmt.plain(settings["x_range"][0]),
        "x_high": fmt.plain(settings["x_range"][1]),
        "x0": fmt.plain(x0),
    }
    return (
        numbers
        | ends
        | {"name": name, "seed": seed, "r_seed": seed % 2**31, "sizes": ", ".join(map(str, settings["n"]))}
    )


def tidy_code(code: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", code).strip()
