"""The words that frame a report: its title, its rows, the caption of its figure, and its method."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.text.inference import interval_name
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import unscale
from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import EffectTest, LeadingEffect
from fitsheet.results.plots import EffectPlot, GroupMean, Relation
from fitsheet.scales import LOGS

MOST_IN_A_TITLE = 3
# The most groups or estimates that a figure draws one to a row.
MOST_IN_ROWS = 7

_HOW_ERRORS_ARE_FOUND: dict[CovarianceName, str] = {
    "quasi": "Standard errors are multiplied by the square root of the dispersion.",
    "hc2": "Standard errors are HC2, each with its own Bell–McCaffrey degrees of freedom.",
    "hc3": "Standard errors are HC3.",
    "clustered": "Standard errors are CR2, each with its own Satterthwaite degrees of freedom.",
    "two_way": "Standard errors are clustered two ways.",
    "serial": "Standard errors come from leaving out each of five consecutive blocks of the series in turn.",
    "survey": "Standard errors are design-based, by linearisation, as in R’s svyglm.",
}


def title(naming: Naming) -> str:
    """Name the effect that a report is about."""
    fit = naming.fit
    response = naming.label(fit.response.quantity) if _is_one_column(naming) else naming.y
    effects = [" × ".join(map(naming.label, _subject_of(test, naming))) for test in fit.effect_tests]
    if not effects:
        return fmt.sentence_case(fitted_name(naming))
    subject = fmt.series(effects) if len(effects) <= MOST_IN_A_TITLE else f"{len(effects)} predictors"
    if fit.design == "randomised":
        return f"{'Effects' if len(effects) > 1 else 'Effect'} of {subject} on {response}"
    return f"Association of {response} with {subject}"


def _subject_of(test: EffectTest, naming: Naming) -> list[str]:
    """An effect's predictors, and any other whose interaction with them is the leading estimate."""
    told = (effect for effect in naming.fit.leading_effects if effect.predictors == test.predictors)
    first = next(told, None)
    return [change.predictor for change in first.changes] if first else test.predictors


def _is_one_column(naming: Naming) -> bool:
    return naming.fit.usage.source.column(naming.fit.response.quantity) is not None


def sample(naming: Naming) -> str:
    """Say what kind of model was fitted, to how many rows, and how many of them are events."""
    fit = naming.fit
    weighted = "weighted " if fit.weights or fit.sampling_weights else ""
    text = f"The {weighted}{naming.family.model_name} regression uses {fmt.count(fit.n, naming.row)}"
    if fit.subset:
        text += f" that meet the condition {fit.subset}"
    if fit.events is not None and fit.trials:
        trials = "" if fit.binary else f" in {fmt.count(round(fit.trials), 'trial')}"
        text += f", with {fmt.count(round(fit.events), 'event')}{trials}"
    if fit.separation and not fit.is_fully_separated:
        return f"{text}. Some outcomes are predicted perfectly, so the estimates are Firth’s penalised ones."
    return f"{text}."


def fitted_name(naming: Naming) -> str:
    """Name a fitted value in the data's units, such as "mean weight" or "probability of relapse"."""
    centre = "geometric mean" if naming.fit.scale in LOGS else naming.centre
    return naming.outcome or f"{centre} {naming.y}"


def plotted_effects(naming: Naming, leading: CovarianceName) -> list[LeadingEffect]:
    """Return the leading estimates that can share one axis."""
    effects = [effect for effect in naming.fit.leading_effects if effect.changes and effect.by(leading).ci]
    return [effect for effect in effects if effect.measure == effects[0].measure][:MOST_IN_ROWS]


def ranked(means: list[GroupMean]) -> list[GroupMean]:
    """Return groups from the lowest fitted value to the highest."""
    return sorted(means, key=lambda mean: mean.estimate)


def has_effect_figure(naming: Naming, plot: EffectPlot, leading: CovarianceName) -> bool:
    """Return whether there is anything to draw of the leading effect."""
    return bool(plot.relation or plot.means or plotted_effects(naming, leading))


def effect_caption(naming: Naming, plot: EffectPlot, leading: CovarianceName) -> str:
    """Say what the figure of the leading effect shows."""
    if plot.relation:
        return _caption_of_lines(naming, plot.relation)
    if not plot.means:
        return f"Each estimate with its {interval_name(naming, leading)}."
    names = list(plot.means[0].at)
    text = f"{fmt.sentence_case(fitted_name(naming))} by {fmt.series(map(naming.label, names))}"
    if plot.groups > len(plot.means):
        text += f", in {len(plot.means)} of the {plot.groups:,} groups"
    if len(names) == 1 and len(plot.means) > MOST_IN_ROWS:
        lowest, *_, highest = (naming.value(names[0], mean.at[names[0]]) for mean in ranked(plot.means))
        text += f", in order from {lowest} to {highest}"
    if not naming.fit.exact:
        text += f", with {naming.level} intervals"
    if len(naming.predictors) > len(names) or naming.fit.absorbed:
        return f"{text}. Each is adjusted, by averaging the fit with every {naming.row} put in that group."
    return f"{text}."


def _caption_of_lines(naming: Naming, relation: Relation) -> str:
    fit = naming.fit
    text = f"The fitted {fitted_name(naming)} against {naming.label(relation.predictor)}"
    if not fit.exact:
        band = f"{fmt.percent(fit.band_level)} confidence band"
        text += f", with {band}s" if len(relation.series) > 1 else f", with its {band}"
    sentences = [f"{text}."]

    points = f"Each point is an average of neighbouring {naming.rows}" if relation.is_pooled else ""
    if len(naming.predictors) > (2 if relation.grouped_by else 1):
        sentences.append("The other predictors are held at typical values.")
        sentences.append(f"{points}, adjusted to them." if points else "The points are adjusted to them.")
    elif fit.absorbed:
        sentences.append("The points are adjusted for the fixed effects.")
    elif points:
        sentences.append(f"{points}.")
    if fit.is_fully_separated:
        sentences.append("The curve is Firth’s penalised fit, and the true one may be far steeper.")
    if any(series.cloud.density for series in relation.series):
        sentences.append("Darker shading means more points.")

    is_logged = [unscale(parse(relation.variable))[0] in LOGS, fit.scale in LOGS]
    if all(is_logged):
        sentences.append("Both axes are logarithmic.")
    elif any(is_logged):
        sentences.append(f"The {'horizontal' if is_logged[0] else 'vertical'} axis is logarithmic.")
    return " ".join(sentences)


def method(naming: Naming, leading: CovarianceName) -> list[str]:
    """Say how the model was fitted, and how its intervals were found."""
    fit = naming.fit
    weighted = "weighted " if fit.weights or fit.sampling_weights else ""
    if naming.family.is_linear:
        sentences = [f"The model was fitted by {weighted}least squares."]
    else:
        kind = "Firth’s penalised" if fit.separation else "maximum"
        sentences = [
            f"The model was fitted by {kind} {weighted}likelihood, with the {naming.family.link_name} link.",
            "Intervals are Wald’s.",
        ]
    if weighted:
        sentences.insert(1, f"The weights are {fit.sampling_weights or fit.weights}.")
    if fit.exact:
        return sentences
    if fit.absorbed and leading in ("clustered", "two_way"):
        sentences.append("Standard errors are clustered, with the corrections of R’s fixest.")
    elif leading in _HOW_ERRORS_ARE_FOUND:
        sentences.append(_HOW_ERRORS_ARE_FOUND[leading])
    degrees = {coefficient.by(leading).df for coefficient in fit.coefficients}
    df = degrees.pop()
    if df and not degrees:
        sentences.append(f"Tests use the t distribution on {fmt.count(round(df), 'degree')} of freedom.")
    return sentences
