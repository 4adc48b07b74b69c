"""What the user did on a chart."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics import InputError
from analytics.arrays import Flags, Floats

_MAX_CORNERS = 5000


@dataclass(frozen=True, eq=False)
class Gesture:
    """A lasso or box, a click, or the brushes of parallel coordinates. None of them clears."""

    outline: Floats | None = None  # 2 × corners, in the data's units
    axes: tuple[str, ...] = ()  # that the outline was drawn on, such as ("x2", "y3")
    clicked: tuple[int, ...] = ()  # the trace, then the point (or a heat map's row and column)
    brushes: tuple[tuple[int, Floats], ...] = ()  # by dimension, its ranges × 2
    adds: bool = False  # whether Shift was held

    @classmethod
    def parse(cls, sent: Any) -> "Gesture":
        try:
            outline = sent.get("outline")
            return cls(
                outline and np.array(outline, dtype=float).reshape(2, -1)[:, :_MAX_CORNERS],
                tuple(map(str, sent.get("axes", ()))),
                tuple(map(int, sent.get("clicked", ()))),
                tuple(
                    (int(dimension), np.array(ranges, dtype=float).reshape(-1, 2))
                    for dimension, ranges in sent.get("brushes", ())
                ),
                bool(sent.get("adds")),
            )
        except (AttributeError, TypeError, ValueError):
            raise InputError("That selection could not be read. Try again.") from None

    def encloses(self, x: Floats, y: Floats) -> Flags:
        """Which points are inside the outline, by the even-odd rule."""
        inside = np.zeros(len(x), dtype=bool)
        if self.outline is None:
            return inside
        order = np.argsort(y)
        xs, ys = self.outline
        # Each edge flips the points to its left, among the run of points at its height.
        sorted_x, sorted_y = x[order], y[order]
        heights = np.searchsorted(sorted_y, ys)
        for i in range(len(xs)):
            run = slice(*sorted((heights[i - 1], heights[i])))
            if run.start < run.stop:
                slope = (xs[i] - xs[i - 1]) / (ys[i] - ys[i - 1])
                inside[order[run]] ^= sorted_x[run] < xs[i] + slope * (sorted_y[run] - ys[i])
        return inside
