"""The pieces of code that reproduce a model."""

from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.listings.language import Language, identifier
from fitsheet.describe.listings.python import Python
from fitsheet.describe.listings.r import R, r_name
from fitsheet.describe.naming import Naming
from fitsheet.formula.expression import Name, names, show, string_literal
from fitsheet.formula.parser import columns_used, parse
from fitsheet.timeline import MONTHS_IN

LANGUAGES: dict[str, type[Language]] = {"r": R, "python": Python}


class DateColumn(NamedTuple):
    """A column of dates, which the listing turns into days since an origin."""

    column: str
    origin: str


class PeriodColumn(NamedTuple):
    """A column of months or quarters, which the listing counts from the first."""

    column: str
    per_year: int
    first_year: int
    # The first one's number within its year.
    first_period: int


class CategoryColumn(NamedTuple):
    """A column whose levels the listing puts in order."""

    column: str
    levels: str


class ModelListing:
    """What the macros in templates/listings/ read as `m`. Its texts are code in the chosen language."""

    def __init__(self, name: str, file: str, naming: Naming, language: str, is_scaled: bool) -> None:
        fit = naming.fit
        self.model = identifier(name)
        self.data = f"{self.model}_data"
        self.file = string_literal(file)
        self._fit = fit
        self._language = LANGUAGES[language](naming, self.data)

        self.level = fmt.plain(fit.level)
        self.band_level = fmt.plain(fit.band_level)
        self.alpha = fmt.plain(round(1 - fit.level, 10))
        self.band_alpha = fmt.plain(round(1 - fit.band_level, 10))

        # None for a linear model.
        self.family = None if naming.family.is_linear else fit.family
        self.family_code = self._language.family(is_scaled) if self.family else ""
        # Whether the standard errors are scaled for overdispersion, as by R's quasi families.
        self.is_scaled = is_scaled

        self._describe_reading(naming)
        self._describe_rows()
        self._describe_predictors()

    def _describe_reading(self, naming: Naming) -> None:
        """Set what the call that reads the file needs."""
        language = self._language
        matches = filter(None, map(naming.source.column, self._fit.columns))
        columns = list({info.name: info for info in matches}.values())
        texts = [info for info in columns if language.is_text(info.name)]
        self.has_text = any(info.kind == "category" or r_name(info.name) != info.name for info in columns)
        # Neither language may guess that T, 007 or 1.0 is anything but a level's name.
        self.types = ", ".join(language.as_text(fmt.inert(info.name)) for info in texts)
        # The file guards text that starts like a spreadsheet's formula with an apostrophe.
        self.has_guarded_names = any(_is_guarded(info.name) for info in columns)
        self.guarded = [language.column(info.name) for info in texts if any(map(_is_guarded, info.levels))]

    def _describe_rows(self) -> None:
        """Set which rows are fitted, and their weights and offsets."""
        fit = self._fit
        language = self._language
        self.where = None
        self.where_has_gaps = False
        if fit.subset:
            condition = parse(fit.subset)
            self.where = language.argument(condition)
            self.where_has_gaps = any(language.info(name).missing for name in names(condition))
        # The columns that must not be missing, if any rows are lost that way.
        self.complete = ""
        if fit.n_dropped_missing:
            used = columns_used([fit.formula, fit.weights], [fit.order, fit.cluster, fit.crossed_cluster])
            self.complete = language.vector([language.info(name).name for name in used])
        self.weights = language.argument(parse(fit.weights)) if fit.weights else None
        self.offset = " + ".join(map(language.code, language.parsed.offsets))
        self.new_offset = self.offset.replace(self.data, "new")

    def _describe_predictors(self) -> None:
        """Set the variables of a simple regression, and the columns that need converting."""
        fit = self._fit
        language = self._language
        self.y = language.code(language.parsed.response) if fit.simple else None
        self.x = language.code(language.parsed.variables[0]) if fit.simple else None
        self.x_name = language.key(fit.predictors[0].name) if fit.simple else ""

        self.dates: list[DateColumn] = []
        # Those of them whose times end in their offsets from UTC.
        self.with_offsets: list[str] = []
        # Those that have times but no offsets. One at midnight is written as a bare date.
        self.with_times: list[str] = []
        self.periods: list[PeriodColumn] = []
        self.levels: list[CategoryColumn] = []
        for predictor in (*fit.predictors, *fit.source_columns):
            if predictor.name in language.naming.derived:
                continue
            name = predictor.name
            column = language.column(name)
            if predictor.timeline and predictor.period == "day":
                self.dates.append(DateColumn(column, string_literal(predictor.timeline.label(0))))
                if predictor.timeline.shows_offsets:
                    self.with_offsets.append(column)
                elif predictor.has_times:
                    self.with_times.append(column)
            elif predictor.timeline:
                first = predictor.timeline.label(0)  # As 2024-01 or 2024Q1.
                per_year = 12 // MONTHS_IN[predictor.period]
                self.periods.append(PeriodColumn(column, per_year, int(first[:4]), int(first[5:])))
            if predictor.levels and (language.is_text(name) or show(Name(name)) in fit.factor_levels):
                levels = [language.level_in_file(name, level) for level in predictor.levels]
                self.levels.append(CategoryColumn(column, language.vector(levels)))

    @property
    def formula(self) -> str:
        """The model's formula."""
        return self._language.formula()

    @property
    def definitions(self) -> list[str]:
        """The lines that define any functions that the formula needs."""
        return self._language.definitions()

    @property
    def points(self) -> str:
        """The columns of a data frame that holds the points to predict at."""
        columns = []
        for name in self._language.parsed.inputs:
            values = [self._new_value(name, point.at[name]) for point in self._fit.predictions]
            columns.append(self._language.new_column(name, values))
        return ", ".join(columns)

    @property
    def point_weights(self) -> str:
        """The weights of those points. Empty if the model has no weights."""
        if not self._fit.weights:
            return ""
        return self._language.vector([point.weight for point in self._fit.predictions])

    def back(self, code: str) -> str:
        """Wrap some code in the inverse of the response's transformation. Empty if it has none."""
        if self._fit.scale == "identity":
            return ""
        language = self._language
        inverse = self._fit.response.scale.inverse_code
        return inverse.format(code, np=language.maths_prefix, power=language.power)

    def _new_value(self, name: str, value: float | str) -> float | str:
        language = self._language
        predictor = language.naming.inputs.get(name)
        if not predictor:  # It is an exposure.
            return float(value)
        if predictor.timeline:
            return predictor.timeline.position(str(value))
        has_set_levels = any(category.column == language.column(name) for category in self.levels)
        return language.new_value(name, value, has_set_levels)


def _is_guarded(text: str) -> bool:
    return fmt.inert(text) != text
