"""The multilevel engine. `driver` has the algorithm; `community` and `cuts` have its presets."""
