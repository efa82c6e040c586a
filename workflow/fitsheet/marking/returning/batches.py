"""Divide a class into batches, whose feedback is made side by side.

Who handed in is known only once the responses are collected, so a plan cannot have a job for each student.
"""

from fitsheet import files

BATCHES = 16


def batch_of(student_id: str) -> int:
    """Return the batch that a student is in, whoever else is in the class."""
    return int(files.digest(student_id.casefold()), 16) % BATCHES
