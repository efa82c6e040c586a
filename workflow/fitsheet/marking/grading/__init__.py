"""A whole class's marks with the instructor's own, as tables and as files for the LMS."""
