"""Datasets from the data frames that Python users bring."""

from typing import Any

import numpy as np
import polars as pl

from analytics.data.dataset import Dataset
from analytics.data.variable import Variable


def as_dataset(data: Any) -> Dataset:
    if isinstance(data, Dataset):
        return data
    frame = pl.DataFrame(data).fill_nan(None)
    variables = {
        c.name: Variable(c.name, "quantitative" if c.dtype.is_numeric() else "nominal")
        for c in frame
    }
    return Dataset(frame, variables, np.arange(frame.height))
