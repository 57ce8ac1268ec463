"""Judge methods and partitions: comparison, stability, consensus and significance."""
