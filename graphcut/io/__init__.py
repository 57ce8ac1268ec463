"""Read graphs, points and labels from files and objects, and write them to files."""
