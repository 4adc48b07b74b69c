from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from analytics import InputError
from analytics.data.frames import as_dataset


def test_floats_are_not_copied():
    values = np.arange(100.0)
    for frame in (pl.DataFrame({"x": values}), pd.DataFrame({"x": values}, copy=False)):
        assert np.shares_memory(as_dataset(frame).numbers("x"), values)


def test_pandas():
    frame = pd.DataFrame(
        {
            0: [1.5, np.nan, 2.0],
            "grade": pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True),
            "sex": ["f", None, "m"],
            "count": pd.array([1, None, 3], dtype="Int64"),
            "seen": pd.to_datetime(["2021-04-03", None, "2021-04-05"]),
            "mixed": [1, "<5", 2.5],
            "band": pd.cut([1, np.nan, 15], [0, 5, 20]),
        }
    )
    data = as_dataset(frame)
    assert data.frame.row(0) == (1.5, "low", "f", 1, datetime(2021, 4, 3), "1", "(0, 5]")
    assert data.frame.row(1) == (None, "high", None, None, None, "<5", None)
    assert data.factor("grade").levels == ("low", "mid", "high")
    assert data.variables["grade"].kind == "ordinal"
    assert data.variables["mixed"].strays == ("<5",)
    assert data.frame.columns[0] == "0"


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ([0, 1, 1], "quantitative", [0, 1, 1]),
        ([1, 2.5, float("nan")], "quantitative", [1, 2.5, None]),
        (["a", "b", "a"], "binary", ["a", "b", "a"]),
        (["a", float("nan"), "b"], "binary", ["a", None, "b"]),
        (list("abcdef"), "identifier", list("abcdef")),
        (["1", "2", "3"], "nominal", ["1", "2", "3"]),
        (["1,5", "NA", "3"], "quantitative", [1.5, None, 3]),
        (["2,5*", "3", "4"], "quantitative", ["2.5*", "3", "4"]),
        (["1,250", "3", "4"], "quantitative", ["1,250", "3", "4"]),
    ],
)
def test_lists(cells, kind, values):
    data = as_dataset({"x": cells})
    assert (data.variables["x"].kind, data.frame["x"].to_list()) == (kind, values)


@pytest.mark.parametrize("data", ["file.csv", None, [[1]], {"a": 1}, {"a": [1], "b": [1, 2]}])
def test_anything_else_is_refused(data):
    with pytest.raises(InputError):
        as_dataset(data)
