"""Cuts into k parts: Ncut, RatioCut and the balanced cut."""
