"""A student, as a document's roster lists them."""

import re

from pydantic import BaseModel

# An id becomes a file name and a spreadsheet cell, so it starts with a letter or digit and has no slash.
SAFE_ID = re.compile(r"[^\W_](?:[\w.@+' -]{0,78}\w)?")


class Student(BaseModel):
    """One row of a roster."""

    id: str
    name: str
    email: str = ""
    # Moodle's number for them in one assignment.
    participant: str = ""
