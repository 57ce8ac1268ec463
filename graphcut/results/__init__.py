"""What the verbs return: a `Partition`, its details and its tables."""
