"""The last step of a build: check what is staged, then put it into reports/."""
