"""A label per node: match labels with a graph, and measure how well two labellings agree."""
