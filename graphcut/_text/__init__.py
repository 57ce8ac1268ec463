"""Figures as text: summaries, HTML and spreadsheet cells."""
