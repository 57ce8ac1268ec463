"""The search for one community around a few nodes."""
