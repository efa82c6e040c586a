"""A model as a template sees it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from jinja2 import StrictUndefined
from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe import advice, data_used, findings, groups, verdicts
from fitsheet.describe.captions import figure_captions
from fitsheet.describe.interactive import interactive_plot
from fitsheet.describe.listings import ModelListing
from fitsheet.describe.naming import Naming, coefficient_decimals
from fitsheet.describe.tables.generalised import tables_for
from fitsheet.describe.views.alternatives import Alternatives
from fitsheet.describe.views.base import Context, View, choose
from fitsheet.document.text import protect
from fitsheet.document.tree import Equation, Value
from fitsheet.document.values import Quantity, Record
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import Expression, Name
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import unscale
from fitsheet.results.base import CovarianceName, Interval
from fitsheet.results.comparison import Search
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import Coefficient, Prediction, Worked
from fitsheet.results.plots import PlotData

LISTINGS = ("fit", "summary", "predict", "anova")
BACK_TRANSFORMED = (
    "back_fit",
    "back_ci_lower",
    "back_ci_upper",
    "back_pi_lower",
    "back_pi_upper",
    "extra_width",
)
SIMPLE_LISTINGS = ("diagnostics", "bands", "slope")


@dataclass(frozen=True)
class ModelResults:
    naming: Naming
    diagnostics: Diagnostics
    plots: Callable[[], PlotData]
    search: Search | None
    # The file that students are given, and the command that reports on another formula.
    file: str | None
    command: list[str]


class ModelView(View):
    def __init__(self, subject: str, results: ModelResults, context: Context) -> None:
        super().__init__(subject, context)
        self._results = results
        self._naming, self._diagnostics = results.naming, results.diagnostics
        self._fit = fit = results.naming.fit

        self.case, self.file = protect(self._naming.case), protect(results.file or "")
        self.formula, self.where = protect(fit.formula), protect(fit.subset or "")
        self.n, self.df, self.rows_in_file = fit.n, fit.df_residual, fit.usage.source.rows
        self.rows_filtered_out = fit.usage.filtered_out
        self.level, self.band_level, self.alpha = fit.level, fit.band_level, fit.alpha
        self.simple, self.exact, self.scale = fit.simple, fit.exact, fit.scale
        self.r_squared, self.r, self.sigma = fit.fit.r_squared, fit.fit.r, fit.fit.sigma
        self.predictors = [protect(self._naming.label(each.name)) for each in fit.predictors]
        self.robust, self.leading = self._diagnostics.headline == "hc3", self._diagnostics.leading
        self.family = fit.family
        self.cases = protect(fmt.plural(self._naming.case))

    @cached_property
    def results(self) -> Record:
        search = self._results.search
        return Record.of(
            self._fit.model_dump() | self._diagnostics.model_dump() | (search.model_dump() if search else {})
        )

    @property
    def y(self) -> Record:
        described, naming = self._variable(self._naming.response), self._naming
        return (
            Record(described, label=protect(naming.y), term=protect(naming.y))
            if naming.outcome
            else described
        )

    @property
    def x(self) -> Record:
        self._require_simple("x")
        predictor = self._fit.predictors[0]
        return Record(
            self._variable(parse(self._fit.coefficients[1].parts[0][0])),
            range=protect(self._naming.span(predictor.name)),
            origin=protect(predictor.timeline.label(0)) if predictor.timeline else "",
            period=predictor.period,
        )

    def _variable(self, expression: Expression) -> Record:
        naming, (scale, quantity) = self._naming, unscale(expression)
        unit = naming.unit(quantity.text) if isinstance(quantity, Name) else None
        texts = {"label": naming.describe(quantity), "term": naming.describe(expression), "unit": unit or ""}
        return Record({key: protect(text) for key, text in texts.items()}, scale=scale)

    @property
    def slope(self) -> "CoefficientView":
        self._require_simple("slope")
        return self._coefficient(self._fit.coefficients[1])

    @property
    def intercept(self) -> "CoefficientView":
        return self.coefficient("(Intercept)")

    def coefficient(self, term: str) -> "CoefficientView":
        return self._coefficient(choose(term, "term", {each.term: each for each in self._fit.coefficients}))

    def _coefficient(self, each: Coefficient) -> "CoefficientView":
        by_hand = self._fit.worked.get("slope" if each.parts else "intercept")
        return CoefficientView(each, self._naming, by_hand, self.leading)

    @cached_property
    def hand(self) -> Record:
        self._require_simple("hand")
        if self.exact:
            raise InputError(
                "The fit is exact, so there is no test or interval to work. Use data with some scatter."
            )
        return Record(
            {name: Quantity.by_hand(worked) for name, worked in self._fit.worked.items() if "." not in name}
        )

    @cached_property
    def points(self) -> list[Record]:
        return [self._point(point, index) for index, point in enumerate(self._fit.predictions)]

    @property
    def inside(self) -> Record:
        return self._practice(0)

    @property
    def outside(self) -> Record:
        return self._practice(1)

    def _practice(self, index: int) -> Record:
        self.hand  # noqa: B018 - raises if the model is not a simple regression with scatter
        if index >= len(self._fit.practice):
            raise InputError("Add a point beyond the data to this model's `predict`.")
        return self._point(self._fit.practice[index], len(self._fit.predictions) + index)

    def _point(self, point: Prediction, index: int) -> Record:
        naming, back = self._naming, point.back_transformed
        centre, mean, single = findings.in_data_units(point, naming, "classical")
        hand: dict[str, object] = {
            name.partition(".")[0]: Quantity.by_hand(each)
            for name, each in self._fit.worked.items()
            if name.endswith(f".{index}")
        }
        unbounded = StrictUndefined(
            f"At {naming.point(point.at)}, a result has no limit in the original units. Choose another point."
        )
        hand = {**dict.fromkeys(BACK_TRANSFORMED if hand else (), unbounded), **hand}
        return Record(
            at=protect(fmt.series(naming.value(name, value) for name, value in point.at.items())),
            where=protect(naming.point(point.at)),
            estimate=centre,
            mean=back.mean_smearing if back and back.mean is None else centre,
            ci=Record(_ends(mean)),
            pi=Record(_ends(single)),
            adaptive=Record(_ends(naming.interval(point.adaptive))),
            extrapolated=point.extrapolation != "none",
            sentence=protect(findings.prediction(point, naming, self._diagnostics)),
            hand=Record(hand),
        )

    @cached_property
    def verdicts(self) -> Record:
        return Record(
            {
                check: Record(
                    status=verdict.status,
                    reason=protect(verdicts.reason(check, verdict, self._naming)),
                    **verdict.measures,
                )
                for check, verdict in self._diagnostics.verdicts.items()
            }
        )

    @property
    def violated(self) -> list[str]:
        return [
            verdicts.CHECK_NAMES[check].lower()
            for check, each in self._diagnostics.verdicts.items()
            if each.status == "violated"
        ]

    @cached_property
    def trust(self) -> Record:
        return Record(
            {
                item: Record(
                    status=trust.status, reason=protect(verdicts.trust_reason(item, self._diagnostics))
                )
                for item, trust in self._diagnostics.trust.items()
            }
        )

    def amount(self, value: float, decimals: int | None = None) -> str:
        return protect(self._naming.amount(float(value), decimals))

    def sentences(self, topic: str) -> list[str]:
        naming, diagnostics = self._naming, self._diagnostics
        topics = {
            "finding": lambda: findings.findings(naming, diagnostics),
            "explained": lambda: [findings.explained(naming)],
            "slope": lambda: [self._slope_meaning()],
            "reliability": lambda: advice.reliability(naming, diagnostics),
            "next_steps": lambda: advice.next_steps(naming, diagnostics, self._search),
            "adaptive": lambda: findings.adaptive_explained(naming, diagnostics),
            "without_row": lambda: [advice.without_row(naming, diagnostics)],
            "transformation": lambda: [advice.transformation(naming, self._search)],
            "box_cox": lambda: [advice.box_cox(self._naming, self._search)],
            "groups": lambda: groups.sentences(naming, diagnostics),
            "data": lambda: data_used.data_used(naming),
            "equation": lambda: data_used.equation_notes(naming),
        }
        return [
            protect(sentence.removesuffix(".") if sentence.endswith("..") else sentence)
            for sentence in choose(topic, "topic", topics)()
            if sentence
        ]

    def _slope_meaning(self) -> str:
        self._require_simple("slope")
        return findings.slope_meaning(self._naming, self._diagnostics)

    def say(self, topic: str) -> str:
        return protect(" ".join(self.sentences(topic)))

    def equation(self) -> Markup:
        return self._builder.slot(Equation([Value.of(self._naming.equation())]))

    def table(
        self, kind: str, caption: str | None = None, id: str | None = None, blank: bool = False
    ) -> Markup:
        return self._table(
            choose(kind, "table", tables_for(self._naming, self._diagnostics))(), caption, id, blank
        )

    def figure(
        self,
        kind: str = "scatter",
        caption: str | None = None,
        id: str | None = None,
        interactive: bool = False,
    ) -> Markup:
        default = choose(kind, "figure", figure_captions(self._naming, self._diagnostics.leading))
        if interactive and not (kind == "scatter" and self.simple):
            raise InputError('Only the "scatter" figure of a simple regression can be interactive.')
        plot = interactive_plot(self._results.plots().relations[0], self._naming) if interactive else None
        return self._figure(kind, self._caption(caption, default), id, self._interpret, plot)

    def _interpret(self, topic: str) -> str:
        if topic == "finding":
            return "".join(findings.findings(self._naming, self._diagnostics)[:1])
        return " ".join(
            verdicts.reason(check, self._diagnostics.verdicts[check], self._naming) for check in topic.split()
        )

    def code(self, *steps: str) -> Markup:
        if not self._results.file:
            raise InputError(
                "Students need the data to run a listing. Set `share: true` on this model's data set."
            )
        listing = ModelListing(
            self.name,
            self._results.file,
            self._naming,
            self._context.language,
            self._diagnostics.headline != "classical",
        )
        available = LISTINGS + SIMPLE_LISTINGS if self.simple else LISTINGS
        return self._code(steps or ("fit", "summary"), available, listing)

    @property
    def alternatives(self) -> Alternatives:
        return Alternatives(self._search, self._naming, self._results.command, self._context)

    @property
    def _search(self) -> Search:
        if not self._results.search:
            raise InputError(
                'Write "next_steps", "transformation", "box_cox" or `alternatives` literally, '
                "so that the build knows to try other scales."
            )
        return self._results.search

    def _require_simple(self, what: str) -> None:
        if not self.simple:
            advice = suggestion(what, [each.term for each in self._fit.coefficients])
            raise InputError(
                f"'{what}' needs a simple regression, which {self._fit.formula} is not. "
                f"Use coefficient(term). {advice}"
            )


class CoefficientView(Quantity):
    """A number that also has the rest of its row in the table."""

    def __new__(cls, coefficient: Coefficient, *_: object) -> "CoefficientView":
        return float.__new__(cls, coefficient.estimate)

    def __init__(
        self, coefficient: Coefficient, naming: Naming, worked: Worked | None, leading: CovarianceName
    ) -> None:
        self._worked = worked
        self._printed = fmt.number(coefficient.estimate, coefficient_decimals(coefficient))
        classical = coefficient.by("classical")
        self.estimate, self.se, self.t, self.p = coefficient.estimate, classical.se, classical.t, classical.p
        self.lower, self.upper = _ends(naming.interval(classical.ci)).values()
        self.robust, self.leading = (
            Record(_ends(naming.interval(each.ci)), se=each.se, t=each.t, p=each.p)
            for each in (coefficient.by("hc3"), coefficient.by(leading))
        )


def _ends(interval: Interval | None) -> Mapping[str, float | None]:
    return {"lower": interval.lower if interval else None, "upper": interval.upper if interval else None}
