"""What each step is told. A change to any of it reruns the job, so it holds nothing that the step ignores."""

from dataclasses import dataclass

from fitsheet.config.schema import (
    Analysis,
    Course,
    Labels,
    Lesson,
    Levels,
    Reading,
    Simulation,
    Student,
    Variant,
)


@dataclass
class Load:
    file: str
    reading: Reading
    # What reports call the file.
    label: str


@dataclass
class Share:
    columns: list[str]
    analyses: list[Analysis]


@dataclass
class Model:
    """What decides a model's numbers. Titles, labels and units do not."""

    analysis: Analysis
    levels: Levels


@dataclass
class Predict:
    model: Model
    file: str
    reading: Reading
    # What messages call the file.
    label: str


@dataclass
class Compare:
    models: list[tuple[str, Model]]
    level: float


@dataclass
class Simulate:
    name: str
    simulation: Simulation
    seed: int


@dataclass
class Draw:
    """One variant's data, and everything that is fitted to it."""

    variant: Variant
    identity: list[str | int]
    file: str
    source: Model
    # The model that a draw's conditions are on.
    main: str
    models: dict[str, Model]
    comparisons: dict[str, Compare]
    tries_scales: bool
    # The file that pins it, once it has been issued.
    pin: str | None
    lesson_name: str
    lesson: Lesson
    # Whether responses are kept within their limits from the first attempt, which alters the rest of a draw.
    is_bounded: bool


@dataclass
class Figures:
    # The kinds to draw, and the labels of a model, by subject.
    kinds: dict[str, list[str]]
    labels: dict[str, Labels]
    fonts: list[str]


@dataclass
class Templates:
    own: list[str]
    # With the hash of each.
    built_in: dict[str, str]


@dataclass
class Subject:
    """What a template is told of a model, comparison or simulation, beyond its results."""

    labels: Labels | None = None
    # The file that students are given, and the command that reports on the model.
    file: str | None = None
    command: list[str] | None = None
    simulation: Simulate | None = None


@dataclass
class Compose:
    name: str
    template: str
    title: str | None
    course: Course
    templates: Templates
    # Paths, by the names that the template uses.
    images: dict[str, str]
    artifacts: dict[str, str]
    fonts: list[str]
    subjects: dict[str, Subject]
    has_key: bool
    # Each model's data set and settings, for a template that asks about its rows.
    models: dict[str, tuple[str, Model]]
    # What decides its shuffles and pools, if it has any.
    seed: list[str | int]
    # Those that it was issued with.
    shuffles: list[tuple[str, str]]
    is_key: bool = False
    # An exam's version, and whether to run every question of each pool.
    version: str = ""
    takes_all: bool = False
    # The model that a report is on.
    model: str | None = None


@dataclass
class Page:
    templates: Templates
    course: Course
    logo: str | None
    fonts: list[str]


@dataclass
class WebPage(Page):
    # The addresses of the document's other files, by their text.
    links: dict[str, str]


@dataclass
class Sheet:
    compose: Compose
    page: Page
    student: Student
    is_drawn: bool


@dataclass
class Parcels:
    students: list[Student]
    has_data: bool


@dataclass
class Version:
    compose: Compose
    # A version that is made only to be checked for leaks needs no pictures.
    has_figures: bool


@dataclass
class Bank:
    name: str
    term: str
    templates: Templates
    versions: list[str]
    # The data files that each version attaches.
    data: list[list[str]]


@dataclass
class Nothing:
    pass
