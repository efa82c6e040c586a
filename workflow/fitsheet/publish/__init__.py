"""The last step of a build: check the finished files, keep what would be lost, and fill reports/."""
