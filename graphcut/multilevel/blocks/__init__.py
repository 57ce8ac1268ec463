"""The search for the blocks with the shortest description."""
