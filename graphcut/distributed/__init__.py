"""Graphs whose edges stay on the workers of a Dask cluster. The client holds a few numbers a node.

`shards` and `reading` turn files or a data frame into row `blocks`. `presets` has the driver sweep
and contract those until the search in memory can take over.
"""

from graphcut.errors import needs_extra

with needs_extra("dask", "working on Dask"):
    import dask.dataframe
    import distributed  # noqa: F401

del dask
