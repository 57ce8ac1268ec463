"""What the caller says about the slices or layers."""

from typing import Literal, NamedTuple

from graphcut.io.read.layered.windows import Duration


class Split(NamedTuple):
    keyword: Literal["time", "layer"]
    column: str | int | None
    window: Duration | float | None = None

    @property
    def is_timed(self) -> bool:
        return self.keyword == "time"

    @property
    def noun(self) -> str:
        return "slice" if self.is_timed else "layer"

    @property
    def flag(self) -> str:
        return f"{self.keyword}= (--{self.keyword})"

    @property
    def way_out(self) -> str:
        return (
            f"pass a list or dict with a graph for each {self.noun}, or a file or data frame of "
            f"edges with {self.keyword}= for the column of their {self.keyword}s"
        )
