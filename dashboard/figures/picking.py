"""What the user did on a chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analytics import InputError
from analytics.arrays import Flags, Floats, Ints

_MAX_CORNERS = 5000


@dataclass(frozen=True, eq=False)
class Gesture:
    """A lasso or box, or a click."""

    outline: Floats | None = None  # 2 × corners, in the data's units
    clicked: tuple[int, ...] = ()  # the trace, then the point (or a heat map's row and column)
    adds: bool = False  # whether Shift was held

    @classmethod
    def parse(cls, sent: Any) -> "Gesture":
        try:
            outline = sent.get("outline")
            return cls(
                np.array(outline, float).reshape(2, -1)[:, :_MAX_CORNERS] if outline else None,
                tuple(map(int, sent.get("clicked", ()))),
                bool(sent.get("adds")),
            )
        except (AttributeError, TypeError, ValueError):
            raise InputError("That selection could not be read. Try again.") from None

    def among(self, owners: Sequence[Ints]) -> Ints:
        """The clicked point's owner, given those of each trace's points."""
        if len(self.clicked) != 2 or not 0 <= self.clicked[0] < len(owners):
            return np.empty(0, dtype=np.intp)
        trace, point = self.clicked
        return owners[trace][point : point + 1]

    def spans(self, values: Floats, along: int = 0) -> Flags:
        """Which values lie between the outline's ends, along x (0) or y (1)."""
        if self.outline is None:
            return np.zeros(values.shape, dtype=bool)
        return (values >= self.outline[along].min()) & (values <= self.outline[along].max())

    def encloses(self, x: Floats, y: Floats) -> Flags:
        """Which points are inside the outline, by the even-odd rule."""
        inside = np.zeros(len(x), dtype=bool)
        if self.outline is None:
            return inside
        near = np.flatnonzero(self.spans(x) & self.spans(y, along=1))
        order = near[np.argsort(y[near])]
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
