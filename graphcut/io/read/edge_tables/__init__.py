"""What a table means as a graph: a list of edges, an adjacency list or a matrix."""
