"""Significance tests with R's arguments: what each is given, what it is called, and what R prints for it."""
