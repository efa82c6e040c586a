"""The settings that each step is given.

Any change to its settings reruns a job, so a record holds nothing that its step ignores.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from fitsheet.config.schema import (
    Analysis,
    Course,
    Labels,
    Lesson,
    Levels,
    Reading,
    Simulation,
    Variant,
    Work,
)
from fitsheet.config.student import Student
from fitsheet.record.holder import Holder

# What documents call each value of `course.code`.
LANGUAGE_NAMES = {"r": "R", "python": "Python"}


@dataclass
class Load:
    """How to read a data set's file."""

    file: str
    reading: Reading
    # What reports call the file.
    label: str
    # The earlier release that issued papers on these data, which therefore have to be read as it read them.
    issued_by: str = ""
    # Whether those papers also depend on its order of levels and its way of telling times.
    is_as_first_issued: bool = False


@dataclass
class Share:
    """The columns that students get: those listed, those that templates name, and those of these analyses."""

    columns: list[str]
    analyses: list[Analysis]
    named: list[str]


@dataclass
class Model:
    """What decides a model's numbers. Titles, labels and units do not. Pins in issued/ store this."""

    analysis: Analysis
    levels: Levels


@dataclass
class Require:
    """A model, and the conditions that its fit must meet."""

    model: Model
    conditions: list[str]


@dataclass
class Predict:
    """A model, and the file of new rows to predict from it."""

    model: Model
    file: str
    reading: Reading
    # What messages call the file.
    label: str


@dataclass
class ByGroup:
    """A model, and the column to whose groups it is fitted."""

    model: Model
    by: str


@dataclass
class AnalyseGroups(ByGroup):
    """Which of so many batches of the groups to analyse, and the conditions that each must meet."""

    batch: int
    batches: int
    conditions: list[str]
    has_residuals: bool


@dataclass
class EachGroup:
    """A step to run for each group, with the fingerprint of its code and its own settings."""

    step: str
    code: str
    settings: Any
    # The role of its one output, and what that is called in a group's folder.
    role: str
    name: str


@dataclass
class GatherGroups:
    """The step that wrote a file for each group, and what the file is called in a group's folder."""

    step: str
    name: str


@dataclass
class Compare:
    """The models of a comparison with their names, and the level of its intervals."""

    models: list[tuple[str, Model]]
    level: float


@dataclass
class Simulate:
    """A simulation of coverage. Its name and the project's seed decide its random draws."""

    name: str
    simulation: Simulation
    seed: int


@dataclass
class Draw:
    """How to draw one variant's data, and everything that is then fitted to it."""

    variant: Variant
    # What seeds the draw: the project's seed, the document's name, and then the variant's own identity.
    identity: list[str | int]
    # What the document calls the drawn data's file.
    file: str
    # The model that the data are simulated or sampled from, and the name of the one that a draw's conditions
    # are on. Rows that are sampled straight from a data set have neither.
    source: Model | None
    main: str
    models: dict[str, Model]
    comparisons: dict[str, Compare]
    # Whether the template asks about transformations of the models.
    tries_scales: bool
    # Where the record of an issue would keep it. A probe has no such place.
    pin: str | None
    lesson_name: str
    lesson: Lesson
    # Whether responses are kept within their limits from the first attempt, which alters the rest of a draw.
    is_bounded: bool
    # The columns that the template takes straight from the data set, and those that the config lists for it.
    columns: list[str] = field(default_factory=list)
    listed_columns: list[str] = field(default_factory=list)
    levels: Levels = field(default_factory=dict)
    # Stands for what the record holds there. See planning/papers.py.
    record_state: str = ""


@dataclass
class Figures:
    """The figures to draw, and the project's extra fonts."""

    # These two are by subject, and only a model has labels.
    kinds: dict[str, list[str]]
    labels: dict[str, Labels]
    fonts: list[str]


@dataclass
class Templates:
    """The templates that a job reads, by name."""

    in_project: list[str]
    # Each with its hash, since no fingerprint covers templates.
    built_in: dict[str, str]


@dataclass
class Subject:
    """What a template is told of a data set, model, comparison or simulation, beyond its results."""

    labels: Labels | None = None
    # The data file that students are given.
    file: str | None = None
    # The `fitsheet report` command for the model, without its formula.
    command: list[str] | None = None
    simulation: Simulate | None = None


@dataclass
class Compose:
    """How to run a template into a document tree."""

    name: str
    template: str
    title: str | None
    course: Course
    templates: Templates
    # These two hold paths, by the names that the template uses.
    images: dict[str, str]
    artifacts: dict[str, str]
    fonts: list[str]
    subjects: dict[str, Subject]
    has_key: bool
    # Each model's data set and settings, for a template that asks about its rows.
    models: dict[str, tuple[str, Model]]
    # What seeds its shuffles and pools. It is empty if there are none.
    seed: list[str | int]
    # For each data set among the subjects, the columns that the template names.
    columns: dict[str, list[str]] = field(default_factory=dict)
    # Whom it is for. A report, or a variant that is only checked for leaks, is for nobody.
    holder: Holder | None = None
    # Stands for what the record of an issue holds for them. See planning/papers.py.
    record_state: str = ""
    # The numbers and ids of the questions and parts to leave out.
    drop: list[str] = field(default_factory=list)
    is_key: bool = False
    # An exam's version.
    version: str = ""
    # Whether to run every question of each pool.
    takes_all: bool = False
    # The model that a report is on.
    model: str | None = None
    work: Work | None = None
    reads_key: bool = False
    # Whether its students' copy is printed as a form.
    is_form: bool = False
    # Whether it is composed as slides, and not as notes.
    is_slides: bool = False


@dataclass
class Page:
    """The look of a web page or PDF."""

    templates: Templates
    course: Course
    logo: str | None
    fonts: list[str]


@dataclass
class WebPage(Page):
    """The look of a web page, and the links at its top."""

    # The addresses of the document's other files, by their text.
    links: dict[str, str]


@dataclass
class WordPage:
    """The look of a Word file, which no template or style sheet has a part in."""

    course: Course
    logo: str | None


@dataclass
class WordSheet:
    """How to write the sheet of one student, or of one version of an exam, as a Word file."""

    name: str
    page: WordPage
    student: Student
    is_exam: bool
    # Whether the sheet has data of its own.
    is_drawn: bool


@dataclass
class Sheet:
    """How to compose and print the sheet of one student, or of one version of an exam."""

    compose: Compose
    page: Page
    student: Student
    # Whether the sheet has data of its own.
    is_drawn: bool


@dataclass
class Recipients:
    """The students to hand sheets to, and whether each has a data file too."""

    students: list[Student]
    has_data: bool


@dataclass
class Version:
    """How to compose both copies of a variant, for a bank, for a practice page or for the check for leaks."""

    compose: Compose
    # A version that is made only to be checked for leaks needs no pictures.
    has_figures: bool
    is_for_bank: bool


@dataclass
class Practice:
    """How to write a practice page."""

    name: str
    page: WebPage
    # What each set calls its data file.
    data_files: list[str]
    # That of a set's script, if it has listings.
    script_suffix: str


@dataclass
class Bank:
    """The versions that go into a document's Moodle and Canvas banks."""

    name: str
    term: str
    templates: Templates
    # Their numbers, such as "001".
    versions: list[str]
    # The data files that each version attaches.
    data: list[list[str]]


@dataclass
class GatherPapers:
    """The document whose papers are gathered for marking."""

    name: str
    # A hash of its record, or "" if it has none.
    record_state: str


@dataclass
class Collect:
    """Where a document's responses are, and who is on its roster, if it has one."""

    name: str
    responses: str
    students: list[Student]
    id_column: str


@dataclass
class MarkClass:
    """Who is on a document's roster, if it has one, and the path of the instructor's own marks."""

    name: str
    students: list[Student]
    marks: str | None


@dataclass
class Upload:
    """How to fill in a roster that Moodle or Canvas gave."""

    system: Literal["moodle", "canvas"]
    roster: str
    id_column: str
    # The heading of the grades. One that Canvas's gradebook lacks proposes a new assignment.
    grade_column: str
    decimal_mark: str | None


@dataclass
class Feedback:
    """The look of students' feedback, and the batch of them that a job makes it for."""

    page: Page
    batch: int


@dataclass
class Returns:
    """The roster, if there is one, with the addresses to which feedback goes."""

    students: list[Student]


@dataclass
class MarkingPages:
    """A marked document, and the look of the instructor's pages on it."""

    name: str
    page: WebPage
    is_exam: bool


@dataclass
class Papers:
    """The papers that a build publishes, and what is needed to hold them against the record."""

    # By document: the results that describe them.
    composed: dict[str, list[str]]
    # By name: every job that the config has for a paper, with its result.
    jobs: dict[str, str]
    # The documents that are issued, and those of them whose accepted ranges this build publishes.
    issued: list[str]
    with_keys: list[str]
    # For an issued document of which only shared data are published: the fits that its papers make of them.
    common_fits: dict[str, list[str]]
    # And the columns that its papers read straight from them: each data set's table, its source, their names.
    common_columns: dict[str, list[tuple[str, str, list[str]]]]
    # The documents that students have answered, each with the path of their responses.
    answered: dict[str, str]


@dataclass
class NoSettings:
    """For a step that needs only its input files."""
