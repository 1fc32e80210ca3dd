"""What an experiment measured: a statement, a chart, and the settings that repeat it."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from explorer.core.settings import Record


class Series(Record):
    """The mean over seeds at each x, and the least and the most."""

    name: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    look: Literal["line", "points", "guide"] = "line"

    @classmethod
    def over_seeds(
        cls,
        name: str,
        x: Sequence[float],
        runs: ArrayLike,
        look: Literal["line", "points"] = "line",
    ) -> "Series":
        """`runs` is seeds × len(x)."""
        y = np.asarray(runs, float)
        spread = {"low": y.min(0).tolist(), "high": y.max(0).tolist()} if len(y) > 1 else {}
        return cls(name=name, x=tuple(x), y=y.mean(0).tolist(), look=look, **spread)


class Report(Record):
    headline: str = ""
    sentence: str = ""
    holds: bool | None = None
    x_title: str
    y_title: str
    log_x: bool = False
    log_y: bool = False
    series: tuple[Series, ...]
    table: tuple[tuple[str, ...], ...] = ()
    """Its first row is the header."""
    settings: dict[str, Any]

    def rows(self) -> list[list[object]]:
        """Every point of the chart."""
        rows: list[list[object]] = [["series", self.x_title, self.y_title, "least", "most"]]
        for each in self.series:
            points = zip(each.x, each.y, each.low or each.y, each.high or each.y, strict=True)
            rows += [[each.name, *point] for point in points]
        return rows
