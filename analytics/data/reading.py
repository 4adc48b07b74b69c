"""Files to datasets."""

from pathlib import Path

import polars as pl

from analytics.data.dataset import Dataset
from analytics.data.frames import as_dataset


def read(source: str | Path) -> Dataset:
    return as_dataset(pl.read_csv(source, infer_schema_length=None))
