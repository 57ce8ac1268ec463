"""Can a partition be trusted? Its stability, its significance, and the consensus of many."""
