"""Tables that have a column for each principal axis."""

from typing import Any

import numpy as np
import polars as pl

from analytics.arrays import Floats
from analytics.result import frame


def axis_names(count: int) -> list[str]:
    return [f"PC{k + 1}" for k in range(count)]


def by_axis(values: Floats, /, **labels: Any) -> pl.DataFrame:
    """The labels, then the rows of `values` as columns."""
    return frame(dict(zip(axis_names(len(values)), values, strict=True)), **labels)


def cos2(scores: Floats, points: Floats) -> Floats:
    """Each axis's share of each point's squared distance from the centre. NaN at the centre."""
    squares = np.einsum("ij,ij->j", points, points)
    return scores**2 / np.where(squares > 0, squares, np.nan)
