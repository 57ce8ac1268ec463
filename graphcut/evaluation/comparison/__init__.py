"""Run many methods on one graph, and score them all alike."""
