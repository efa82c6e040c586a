"""What config/config.yaml may say.

The docstrings of sections and keys become an editor's help, so run `make schema` after changing one.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from fitsheet.config.fields import (
    AnyCase,
    Calculation,
    Clusters,
    Condition,
    ConfidenceLevel,
    DateFormat,
    Distinct,
    Identifier,
    KnownDesign,
    KnownDistribution,
    KnownFamily,
    LanguageTag,
    ModelFormula,
    OneOrMany,
    Percentage,
    Readings,
    SampleSize,
    Separator,
    Text,
    VersionNames,
)
from fitsheet.delimited import find_name
from fitsheet.formula.parser import columns_used

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp")
ARTIFACT_SUFFIXES = (".json", ".csv", ".tsv", *IMAGE_SUFFIXES)

# The order of a category's levels, by column.
Levels = dict[str, list[str]]
# How students calculate their answers.
Work = Literal["hand", "software"]


class Section(BaseModel):
    """A group of settings, in which an unknown key is refused."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


class Course(Section):
    """What every document shares."""

    title: Text = ""
    """Printed above each document's title and in its running head."""
    term: Text = ""
    """Printed beside the course title."""
    paper: Annotated[Literal["letter", "a4"], AnyCase] = "letter"
    """The paper size of every PDF."""
    code: Annotated[Literal["r", "python"], AnyCase] = "r"
    """The language of the listings."""
    language: LanguageTag = "en"
    """The language tag that screen readers and hyphenation use."""
    logo: str | None = None
    """An image in the project, shown at the top of each document."""
    tolerance: Percentage | None = None
    """A share of each answer to accept, such as 1%, in place of the tolerances that are worked out."""


class Column(Section):
    """How to present one column of a data set."""

    label: Text | None = None
    """What prose and figures call the column. Write it as it would stand inside a sentence."""
    unit: Text | None = None
    """The unit of measurement. A currency such as US$ is printed before the number."""
    description: Text | None = None
    """A line for the table of variables."""
    levels: Annotated[list[Text], Distinct] | None = None
    """Makes the column a category with these levels in this order. The first is the baseline."""


class Reading(Section):
    """How to read a data file, where the file itself leaves doubt."""

    sheet: Text | None = None
    """The workbook sheet to read. The default is the first that holds a table."""
    header_line: Annotated[int, Field(ge=1)] | None = None
    """The line that holds the column names."""
    data_line: Annotated[int, Field(ge=2)] | None = None
    """The line that holds the first row of data."""
    separator: Separator | None = None
    """What stands between cells: comma, semicolon, tab, bar, space or any symbol."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark."""
    date_format: DateFormat | None = None
    """A strptime format, such as %d/%m/%Y."""
    encoding: str | None = None
    """The text encoding, if it is not UTF-8, UTF-16 or Windows-1252."""
    missing: Annotated[list[Text], OneOrMany] | None = None
    """Markers of a missing value: for every column, or for one as in age=99. A blank always is."""
    numeric: Annotated[list[Text], OneOrMany] | None = None
    """Columns of amounts that have leading zeros, value labels or a value such as 999."""

    def for_new_rows(self, names: Sequence[str] = ()) -> "Reading":
        """Return the settings that also hold for a file of rows to predict at, which has these columns."""
        numeric = [name for name in self.numeric or () if find_name(name, names)]
        return Reading(
            missing=self.missing, date_format=self.date_format, decimal=self.decimal, numeric=numeric
        )


class Labels(Section):
    """What to call a data set's rows and columns."""

    case: Text = "case"
    """What one row is, such as bird."""
    columns: dict[str, Column] = {}
    """Labels, units and level orders, by column name."""

    @property
    def levels(self) -> Levels:
        """The order of levels, for each column that has one."""
        return {header: column.levels for header, column in self.columns.items() if column.levels}


class Dataset(Labels, Reading):
    """A data file, with how to read it and what to call its columns."""

    file: str
    """A text, workbook, Parquet, SPSS or Stata file in the project. A rule of yours may make it."""
    share: bool = False
    """Whether students get reports/public/<name>.csv, with the columns that the config mentions."""


class Analysis(Section):
    """One regression, apart from the data that it is fitted to."""

    formula: ModelFormula
    """An R formula, such as log(price) ~ log(carat) + cut."""
    family: KnownFamily | None = None
    """Linear, logistic or Poisson regression. The default is binomial for a response of two labels."""
    effect: Annotated[list[Text], OneOrMany] = []
    """The term or terms that the report is about. The default is the first, and the others are controls."""
    design: KnownDesign = "observational"
    """Whether the effect was observed, or was assigned at random."""
    where: Condition | None = None
    """Keeps only the rows that meet this condition."""
    weights: Calculation | None = None
    """Inverse variances, or a proportion's trials: a column, or arithmetic on columns."""
    sampling_weights: Calculation | None = None
    """How many members of the population each row of a survey stands for. Errors allow for them."""
    order: str | None = None
    """The column that gives the order of collection, so that independence can be checked."""
    cluster: Clusters | None = None
    """The column whose groups hold related rows, two that cross, or none. The default is to look for one."""
    predict: Annotated[list[dict[str, Text]], Field(max_length=1000), OneOrMany] = []
    """Points to predict at, in the data's own units."""
    inverse: Annotated[list[Readings], OneOrMany] | None = None
    """Responses at which to estimate the one predictor. An inner list is several readings of one case."""
    level: ConfidenceLevel = 0.95
    """The level of the intervals."""
    band_level: ConfidenceLevel | None = None
    """The level of the plotted bands and of the coverage check. The default is `level`."""
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.05
    """The significance level of worked tests."""

    @property
    def cluster_columns(self) -> list[str]:
        """The columns that `cluster` names. There are none if it is not set or is "none"."""
        names = [self.cluster] if isinstance(self.cluster, str) else self.cluster or []
        return [name.strip("`") for name in names if name and name.casefold() != "none"]

    @property
    def columns(self) -> list[str]:
        """Every column that the analysis reads, as it was typed. A dot stands for all of them."""
        return columns_used(
            [self.formula, self.where, self.weights, self.sampling_weights],
            [self.order, *self.cluster_columns],
        )


class Model(Analysis):
    """A regression of one data set, which gets a report."""

    data: str
    """The name of a data set."""
    title: Text | None = None
    """The heading of the model's report."""
    predict_file: str | None = None
    """A data file of new rows, for which the analysis gets predictions.csv."""
    residuals: bool = False
    """Whether the analysis gets residuals.csv, with the fitted value and residual of each line."""
    by: str | None = None
    """A column whose groups are each fitted and reported apart, with an overview that compares them."""
    require: Annotated[list[Condition], OneOrMany] = []
    """Conditions that the fit must meet, such as n >= 100. One that fails stops the build."""

    @property
    def columns(self) -> list[str]:
        """Every column that the analysis reads, and the one that gives its groups."""
        return [*super().columns, self.by.strip("`")] if self.by else super().columns


class Simulation(Section):
    """A simulation of how often the intervals of a straight line cover the truth."""

    errors: Annotated[list[KnownDistribution], Field(min_length=1), Distinct, OneOrMany] = ["normal"]
    """The error distributions to try."""
    n: Annotated[list[SampleSize], Field(min_length=1, max_length=8), Distinct, OneOrMany] = [30]
    """The sample sizes to try."""
    replicates: Annotated[int, Field(ge=100, le=10_000_000)] = 5000
    """Samples per scenario."""
    level: ConfidenceLevel = 0.95
    """The level of both intervals."""
    intercept: float = 5
    """The true intercept."""
    slope: float = 2
    """The true slope."""
    sigma: Annotated[float, Field(gt=0)] = 2
    """The standard deviation of the errors, under every distribution."""
    x_range: tuple[float, float] = (0, 10)
    """The ends of the evenly spaced x values."""
    x0: float | None = None
    """Where the intervals are taken. The default is the middle of `x_range`."""

    @property
    def draws(self) -> int:
        """How many random numbers each error distribution takes."""
        return self.replicates * sum(self.n)


class Lesson(Section):
    """What some of the variants are made to show."""

    share: Annotated[int, Field(ge=1, le=100)] = 1
    """How many variants get this lesson, relative to the others."""
    source: str | None = None
    """Draw from this model instead."""
    effect: Annotated[float, Field(ge=-100, le=100)] = 1
    """Multiplies every slope: 0 for no effect, and -1 to reverse it."""
    noise: Annotated[float, Field(ge=0.01, le=100)] = 1
    """Multiplies the standard deviation of the errors."""
    fan: Annotated[float, Field(ge=0.01, le=100)] = 1
    """The errors' standard deviation at the highest fitted value, over that at the lowest."""
    curve: Annotated[float, Field(ge=-100, le=100)] = 0
    """How many standard deviations the middle sags below the ends. A negative one arches."""
    outlier: Annotated[float, Field(ge=-100, le=100)] = 0
    """How many standard deviations one row is moved up."""
    require: Annotated[list[Condition], OneOrMany] | None = None
    """More conditions on these draws. The default is that the lesson can be seen."""

    @property
    def changes(self) -> list[str]:
        """The keys that alter what is simulated."""
        return list(self.model_dump(exclude={"share", "source", "require"}, exclude_defaults=True))

    @property
    def conditions(self) -> list[str]:
        """What a draw must meet: `require` if it is set, and otherwise that the lesson can be seen."""
        if self.require is not None:
            return self.require
        conditions = []
        if self.effect == 0:
            conditions.append("p > 0.1")
        if self.fan != 1:
            conditions.append('variance %in% c("mild", "violated")')
        if self.curve:
            conditions.append('linearity %in% c("mild", "violated")')
        if self.outlier:
            conditions.append('influence %in% c("mild", "violated")')
        return conditions


class Variant(Section):
    """How the data of each student or version are drawn."""

    model: str | None = None
    """The model that each student fits to their own data. Optional if the template uses only one."""
    data: str | None = None
    """A data set whose rows are sampled, for a template that needs no model."""
    draw: Literal["simulate", "sample"] = "simulate"
    """Simulate from the fitted model, or sample its rows without replacement."""
    source: str | None = None
    """Draw from this model instead, such as a log model whose fan the students should find."""
    rows: Annotated[int, Field(ge=4, le=5000)] = 12
    """Rows per student."""
    per_cell: Annotated[int, Field(ge=1, le=2500)] | None = None
    """In place of `rows`: so many in every combination of the categories, which keeps a design balanced."""
    cells: Annotated[list[Text], Distinct, OneOrMany] = []
    """With `data` and `per_cell`, the categories to balance. The default is those that the template names."""
    groups: Annotated[list[Condition], OneOrMany] = []
    """With `data`, conditions such as age > 60, which two rows of each sample meet and two do not."""
    decimals: dict[str, Annotated[int, Field(ge=0, le=10)]] = {}
    """Printed decimal places by column. The default follows the original data."""
    require: Annotated[list[Condition], OneOrMany] = []
    """Conditions that every draw must meet, such as p < 0.001."""
    lessons: dict[Identifier, Lesson] = {}
    """Different things for different variants to show, by name."""


class Lms(Section):
    """The question banks for Moodle and Canvas."""

    versions: Annotated[int, Field(ge=1, le=500)] = 10
    """How many variants the banks hold. A document without variants has one."""


class Document(Section):
    """A handout, worksheet or exam that is made from a template."""

    template: str
    """A file in templates/."""
    title: Text | None = None
    """The default is the template's first heading."""
    roster: str | None = None
    """A CSV file of students. Each gets their own data, sheet and key."""
    id_column: str = "id"
    """The roster column that identifies a student."""
    name_column: Annotated[list[str], OneOrMany] = []
    """The roster column or columns whose text is printed on the sheet."""
    email_column: str | None = None
    """The roster column for the mail merge. The default is one named Email or Email address."""
    participant_column: str | None = None
    """The column of Moodle's grading worksheet that holds participant numbers. The default is Identifier."""
    versions: VersionNames | None = None
    """Makes an exam, with a sheet and key for each of these names."""
    private: bool | None = None
    """Keeps the document out of reports/public/. The default is true for an exam or a roster."""
    key: Literal["private", "public"] = "private"
    """With public, the key is released to students."""
    work: Work | None = None
    """How students calculate. The default is hand where the sheet prints what is needed, else software."""
    variant: Variant | None = None
    """How each student's data is drawn."""
    redraw: dict[str, Annotated[int, Field(ge=1)]] = {}
    """Student id or version to a count. Raising the count gives it new data."""
    drop: Annotated[list[Text], OneOrMany] = []
    """Questions, parts or items that count for nobody, by number or id. The others keep their numbers."""
    form: bool = False
    """Makes each sheet a PDF form, which students fill in and hand back."""
    responses: str | None = None
    """What students handed in: a table with a column for each item, or a folder or zip of their forms."""
    marks: str | None = None
    """Your own table of id, item_id, points and comment, for written answers and overrides."""
    grade_column: str | None = None
    """The roster column to fill in for upload: Canvas's assignment, or Moodle's Grade in another language."""
    decimal_mark: Literal["point", "comma"] | None = None
    """That of the grades for Moodle. The default is the one in its worksheet's maximum grade."""
    practice: Annotated[int, Field(ge=1, le=100)] | None = None
    """Makes the public page check its own answers, with this many sets of data."""
    slides: bool = False
    """Also makes slides: a title slide, and then one for each ## heading."""
    lms: Lms | None = None
    """Also export the questions as Moodle XML and Canvas QTI."""

    @property
    def has_sheets(self) -> bool:
        """Whether each student or version gets a sheet of their own."""
        return bool(self.roster or self.versions)

    @property
    def is_private(self) -> bool:
        """Whether the document stays out of reports/public/."""
        return self.has_sheets if self.private is None else self.private


class Config(Section):
    """A fitsheet project."""

    format_version: Annotated[int, Field(ge=1, le=1)] = 1
    """The version of this file's format."""
    course: Course = Course()
    """What every document shares."""
    seed: Annotated[int, Field(ge=0)] = 1
    """The root of every random stream."""
    datasets: dict[Identifier, Dataset] = {}
    """Data files, by name."""
    models: dict[Identifier, Model] = {}
    """Regressions, by name. Each gets a report."""
    comparisons: dict[Identifier, Annotated[list[str], Distinct, Field(min_length=2, max_length=30)]] = {}
    """Lists of models of one response, to compare on the rows that they share."""
    simulations: dict[Identifier, Simulation] = {}
    """Coverage simulations, by name."""
    artifacts: dict[Identifier, str] = {}
    """JSON, CSV and image files for templates, by name. A rule in the Snakefile may make them."""
    documents: dict[Identifier, Document] = {}
    """Handouts, by name."""
    custom: dict[str, Any] = {}
    """Settings for your own rules, which read them as text from config["custom"]."""
