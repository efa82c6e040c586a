"""Figures, drawn from saved summaries.

A figure is a list of panels, which a page lays out to fit its width.
"""
