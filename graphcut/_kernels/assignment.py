"""A matching of the greatest weight, by shortest augmenting paths (the Hungarian method)."""

from heapq import heappop, heappush

import numpy as np

from graphcut._kernels.csr import Integers
from graphcut._kernels.jit import kernel

_FAR = 2**62


@kernel
def match_rows(indptr: Integers, columns: Integers, gains: Integers, width: int) -> Integers:
    """Each row's column, or −1, for a sparse table of positive `gains`.

    A row's profit plus a column's price is never below their gain, and equals it for a pair. Rows
    join one by one, each by Dijkstra's search on the excess. A path ends at a free column, or
    at a row that gives up its profit and stays single. A search costs only what it visits.
    """
    height = len(indptr) - 1
    partner, profit = np.full(height, -1), np.full(height, 0)
    owner, price = np.full(width, -1), np.full(width, 0)
    distance, source, reached = np.full(width, _FAR), np.full(width, -1), np.full(width, -1)
    for root in range(height):
        for cell in range(indptr[root], indptr[root + 1]):
            profit[root] = max(profit[root], gains[cell] - price[columns[cell]])
        # Ties go to the column that was reached first: counts have many, and short paths are cheap.
        waiting = [(_FAR, 0, 0)]
        row, depth, count, pushes = root, 0, 0, 0
        shortest, last_row, last_column = _FAR, root, -1
        while depth < shortest:
            if depth + profit[row] < shortest:
                shortest, last_row, last_column = depth + profit[row], row, -1
            for cell in range(indptr[row], indptr[row + 1]):
                column = columns[cell]
                length = depth + profit[row] + price[column] - gains[cell]
                if length >= min(shortest, distance[column]):
                    continue
                if owner[column] < 0:
                    shortest, last_row, last_column = length, row, column
                    continue
                if distance[column] == _FAR:
                    reached[count] = column
                    count += 1
                distance[column], source[column] = length, row
                pushes += 1
                heappush(waiting, (length, pushes, column))
            depth, _, column = heappop(waiting)
            while distance[column] < depth < shortest:  # it was reached again, by a shorter path
                depth, _, column = heappop(waiting)
            row = owner[column]

        profit[root] -= shortest
        for column in reached[:count]:
            rise = max(shortest - distance[column], 0)
            price[column] += rise
            profit[owner[column]] -= rise
            distance[column] = _FAR
        while True:
            freed, partner[last_row] = partner[last_row], last_column
            if last_column >= 0:
                owner[last_column] = last_row
            if last_row == root:
                break
            last_row, last_column = source[freed], freed
    return partner
