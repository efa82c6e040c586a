"""Jinja and Markdown to one tree of questions, formulas, tables and figures."""
