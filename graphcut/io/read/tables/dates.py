"""Columns of dates that were saved as text."""

import polars as pl

from graphcut.io.read.tables.table import Table, is_missing

_DAY_OR_MONTH = r"(?:\d\d?|[A-Za-z]{3,9})"
_DATE_AND_CLOCK = (
    rf"^(\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_DAY_OR_MONTH}[-/. ]{_DAY_OR_MONTH},?[-/. ]\d{{4}})"
    r"(?:[T ](\d\d?):(\d\d)(?::(\d\d))?\S*)?$"
)
_ORDERS = "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%B %d %Y"


def as_days(table: Table, name: str, remedy: str) -> pl.Series:
    """The column as days since 1970, if all its filled cells are dates, and else as it is."""
    column = table.frame[name]
    if column.dtype != pl.String or (missing := is_missing(column)).all():
        return column
    if not (column.str.contains(_DATE_AND_CLOCK) | missing).all():
        return column
    date, *clock = column.str.extract_groups(_DATE_AND_CLOCK).struct.unnest()
    date = date.str.replace_all(r"[-/., ]+", " ")
    readings = (date.str.to_date(order, strict=False).to_physical() for order in _ORDERS)
    fitting = [days for days in readings if days.null_count() == date.null_count()]
    if not fitting:
        return column
    problem = f"{{}} may have the day or the month first; write it as 2024-12-31, or {remedy}"
    table.refuse((fitting[0] != fitting[-1]).fill_null(False), name, problem)
    hours, minutes, seconds = (part.cast(pl.Float64).fill_null(0) for part in clock)
    return (fitting[0] + (hours + minutes / 60 + seconds / 3600) / 24).alias(name)
