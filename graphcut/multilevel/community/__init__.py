"""Community detection by local moving and contraction, for modularity and the Potts model."""
