"""One response against its key, and against that key worked from the student's own answers."""
