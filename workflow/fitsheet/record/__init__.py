"""The record of an issue: what each student or version was given, which every later build must match.

`store.open_set(root, name).papers()` reads it, and `papers.py` says what a paper holds.
"""
