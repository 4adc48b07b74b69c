"""Which patients a study can speak for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Flags, Floats
from analytics.numerics.codings import Numeric, is_two_valued
from analytics.numerics.design import Design, Term, Values
from analytics.numerics.mahalanobis import Mahalanobis


@dataclass(frozen=True, eq=False)
class Scope:
    """The range of each numeric predictor, and how those with more than two values go together."""

    ranges: Mapping[str, tuple[float, float]]
    joint: tuple[Numeric, ...]
    distance: Mahalanobis | None
    # The values that no patient had together, in interactions of factors or two-valued numbers.
    empty_cells: tuple[Mapping[str, float], ...] = ()

    @classmethod
    def learn(cls, design: Design, values: Values, jointly: bool = True) -> "Scope":
        numeric = {n: c for n, c in design.codings.items() if isinstance(c, Numeric)}
        ranges = {name: (float(values[name].min()), float(values[name].max())) for name in numeric}
        graded = [name for name in numeric if not is_two_valued(values[name])]
        joint = tuple(Numeric(numeric[n].variable, numeric[n].log) for n in graded if jointly)
        distance = Mahalanobis.learn(_points(joint, values)) if len(joint) > 1 else None
        pairs = [term for term in design.terms if term[1:] and not set(term) & set(graded)]
        empty = (cell for pair in pairs for cell in _empty_cells(pair, values))
        return cls(ranges, joint, distance, tuple(empty))

    def in_empty_cell(self, values: Values, count: int) -> Flags:
        inside = np.zeros(count, dtype=bool)
        for cell in self.empty_cells:
            inside |= np.logical_and.reduce([values[name] == at for name, at in cell.items()])
        return inside

    def outside(self, values: Values) -> dict[str, Flags]:
        return {
            name: (values[name] < low) | (values[name] > high)
            for name, (low, high) in self.ranges.items()
        }

    def flags(self, values: Values, count: int) -> dict[str, Flags]:
        nobody = np.zeros(count, dtype=bool)
        unusual = self.in_empty_cell(values, count)
        if self.distance:
            squared = self.distance.squared_distances(_points(self.joint, values))
            unusual |= squared > self.distance.limits().new_row
        outside = np.logical_or.reduce([nobody, *self.outside(values).values()])
        return {"out_of_range": outside, "unusual": unusual}


def _empty_cells(pair: Term, values: Values) -> list[dict[str, float]]:
    first, second = pair
    return [
        {first: level, second: absent}
        for level in np.unique(values[first])
        for absent in np.setdiff1d(values[second], values[second][values[first] == level])
    ]


def _points(joint: tuple[Numeric, ...], values: Values) -> Floats:
    return np.vstack([coding.encode(values[coding.variable.name]) for coding in joint])
