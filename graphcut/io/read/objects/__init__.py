"""Graphs that are already in memory: NetworkX, igraph, arrays, matrices, pairs and AnnData."""
