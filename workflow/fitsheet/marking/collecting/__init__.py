"""From the tables and forms that a class handed in, to at most one submission for each student."""
