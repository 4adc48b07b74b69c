"""Which patients a study can speak for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Flags, Floats
from analytics.numerics.codings import Numeric
from analytics.numerics.design import Design, Values
from analytics.numerics.mahalanobis import Mahalanobis


@dataclass(frozen=True, eq=False)
class Scope:
    """The range of each numeric predictor, and how those with more than two values go together."""

    ranges: Mapping[str, tuple[float, float]]
    joint: tuple[Numeric, ...]
    distance: Mahalanobis | None

    @classmethod
    def learn(cls, design: Design, values: Values, jointly: bool = True) -> "Scope":
        numeric = {n: c for n, c in design.codings.items() if isinstance(c, Numeric)}
        ranges = {name: (float(values[name].min()), float(values[name].max())) for name in numeric}
        joint = tuple(
            Numeric(coding.variable, coding.log)
            for name, coding in numeric.items()
            if jointly
            and ((values[name] > ranges[name][0]) & (values[name] < ranges[name][1])).any()
        )
        distance = Mahalanobis.learn(_points(joint, values)) if len(joint) > 1 else None
        return cls(ranges, joint, distance)

    def outside(self, values: Values) -> dict[str, Flags]:
        return {
            name: (values[name] < low) | (values[name] > high)
            for name, (low, high) in self.ranges.items()
        }

    def flags(self, values: Values, count: int) -> dict[str, Flags]:
        nobody = np.zeros(count, dtype=bool)
        unusual = nobody
        if self.distance:
            squared = self.distance.squared_distances(_points(self.joint, values))
            unusual = squared > self.distance.limits().new_row
        outside = np.logical_or.reduce([nobody, *self.outside(values).values()])
        return {"out_of_range": outside, "unusual": unusual}


def _points(joint: tuple[Numeric, ...], values: Values) -> Floats:
    return np.vstack([coding.encode(values[coding.variable.name]) for coding in joint])
