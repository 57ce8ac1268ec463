"""Slices of time and layers: from several graphs, or from a column of one table."""
