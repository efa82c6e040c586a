"""What a document was made from: an id that hashes its inputs, and the numbers that it was given."""

from collections.abc import Iterable
from pathlib import Path

from pydantic_core import to_jsonable_python

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.config.schema import Simulation
from fitsheet.describe.labels import ColumnLabels
from fitsheet.describe.naming import Naming
from fitsheet.document.sources import Sources
from fitsheet.pipeline.settings import Compose
from fitsheet.results.fit import FitResult
from fitsheet.results.source import Source

ID_LENGTH = 8
# None of these is a computed float, whose last digits could differ between processors.
_IDENTIFYING_FIELDS = {"formula", "subset", "weights", "order", "level", "band_level", "alpha", "n"}


def document_id(
    settings: Compose, fits: Iterable[FitResult], data: Iterable[Source], sources: Sources
) -> str:
    """Return a short hash of a document's inputs, which its students' copy and its key share.

    `data` are the data sets that it reads without a model.
    """
    course = settings.course.model_dump(exclude={"tolerance"})
    config = to_jsonable_python([settings.name, settings.title, course, settings.subjects, *settings.seed])
    models = [fit.model_dump(include=_IDENTIFYING_FIELDS) | {"data": fit.usage.source.sha256} for fit in fits]
    paths = [*settings.images.values(), *settings.artifacts.values()]
    file_hashes = [files.file_sha256(Path(path)) for path in paths]
    file_hashes += [source.sha256 for source in data]
    templates = {name: source.text for name, source in sources.items()}
    return files.digest(config, models, file_hashes, templates)[:ID_LENGTH]


def fit_hash(fit: FitResult) -> str:
    """Return a hash of a model's size and estimates, which any processor gives alike."""
    # The first rounding settles a value that lies exactly between two of the second's.
    estimates = [float(f"{coefficient.estimate:.10g}") + 0.0 for coefficient in fit.coefficients]
    return files.digest(fit.n, [f"{estimate:.6g}" for estimate in estimates])


def givens(settings: Compose, namings: Iterable[Naming], data: Iterable[ColumnLabels]) -> list[str]:
    """Return the numbers and names that come from the config or describe the data, and so leak no answer."""
    texts = [f"{settings.course.title} {settings.course.term}"]
    for description in settings.subjects.values():
        if description.simulation:
            texts.append(_simulation_givens(description.simulation.simulation))
    for naming in namings:
        texts += _model_givens(naming)
    for labels in data:
        texts.append(str(labels.source.rows))
        texts += _column_givens(labels)
        texts += [level for info in labels.source.columns for level in info.levels]
    return texts


def _simulation_givens(simulation: Simulation) -> str:
    numbers = (
        *simulation.n,
        *simulation.x_range,
        simulation.replicates,
        simulation.level,
        simulation.intercept,
        simulation.slope,
        simulation.sigma,
        simulation.x0 or 0,
    )
    return " ".join([*map(fmt.exact, numbers), fmt.percent(simulation.level)])


def _model_givens(naming: Naming) -> list[str]:
    fit = naming.fit
    texts = [
        f"{fit.formula} {fit.subset} {fit.n} {fit.usage.source.rows} {fit.usage.filtered_out}",
        f"{fit.level} {fit.alpha} {naming.level}",
    ]
    texts += [naming.point(point.at) for point in (*fit.predictions, *fit.practice)]
    texts += [naming.span(predictor.name) for predictor in fit.predictors if predictor.minimum is not None]
    texts += [level for predictor in fit.predictors for level in predictor.levels]
    return texts + _column_givens(naming)


def _column_givens(labels: ColumnLabels) -> list[str]:
    return [
        f"{labels.label(column)} {labels.unit(column)} {labels.setting(column, 'description')}"
        for column in labels.columns
    ]
