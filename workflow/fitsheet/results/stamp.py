"""What a form says about itself, and the names of its fields. Writing and reading a form share these."""

from typing import Literal

from fitsheet.results.base import Result

# The hidden field that holds the stamp. No item's id starts with an underscore.
STAMP_FIELD = "_paper"
# A copy among the file's properties often tells whose a flattened sheet was.
STAMP_PROPERTY = "FitsheetPaper"
# Where a student says who they are. No item may have these ids.
ID_FIELD = "id"
NAME_FIELD = "name"
# A written answer may have several places. Those after the first are named "2b-written:2" and so on.
PIECE_SEPARATOR = ":"

# Hashes of what a student was given, under "term", "data" and names such as "question 2b".
Edition = dict[str, str]


class Stamp(Result):
    """Which paper a form is. It is made from the students' copy, and so tells nothing of the answers."""

    document: str
    # Those of the paper's holder.
    kind: Literal["student", "version", "bank", "handout"]
    id: str = ""
    edition: Edition = {}
