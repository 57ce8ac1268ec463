"""Tables with a row per node: labels files and node tables, and how their rows find the nodes."""
