"""The ids of a two-mode graph in XML, where all are text, typed as two columns of a table are."""

from operator import itemgetter

import numpy as np
import polars as pl

from graphcut.graph import SIDE
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.records import renamed
from graphcut.io.read.nodes import number_texts
from graphcut.io.read.sides import between_sides
from graphcut.io.read.tables.table import narrowed


def with_ids_typed_by_side(edges: Edges) -> Edges:
    """Customer 7 is the integer 7, although the products have names."""
    if edges.kinds is None or edges.names.dtype != object:
        return edges
    ids = map(itemgetter(1), edges.names) if isinstance(edges.names[0], tuple) else edges.names
    texts, is_second = pl.Series(list(map(str, ids))), edges.attributes[SIDE] == 1
    columns = [narrowed(texts.filter(side)) for side in (~is_second, is_second)]
    if columns[0].dtype.is_integer() == columns[1].dtype.is_integer():
        return edges
    (first, (among_first,)), (second, (among_second,)) = map(number_texts, columns)
    places = between_sides(first, second, among_first, among_second, edges.kinds)
    positions = np.empty(len(texts), np.uint32)
    positions[~is_second], positions[is_second] = places.sources, places.targets
    if len(places.names) < len(texts):  # such as 1000 and 1e+03
        return edges
    return renamed(edges, places.names, positions, edges.attributes)
