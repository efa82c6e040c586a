"""How far the marking of a document has come."""

from fitsheet.results.base import Result


class Progress(Result):
    """What the manifest keeps of a marked class."""

    # Those that are final, by student, such as "7.5 of 10".
    grades: dict[str, str] = {}
    # What every build says while anything waits for the instructor. Only the details name students.
    headline: str = ""
    details: list[str] = []
