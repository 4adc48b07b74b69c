import io
import zipfile
from datetime import date
from functools import partial

import polars as pl
import pytest

import analytics

FRAME = pl.DataFrame(
    {
        "=name": ["=1+1", "+", "-", "@a", "{=A1}"],
        "^x$": [0.1 + 0.2, -1 / 3, 1.2345678901234567e-30, None, 1.25],
        "crp": ["-0.5", "<5", "2", "3", "4"],
        "seen": [date(2021, 4, 3), date(1899, 1, 1), None, None, None],
        "n": [1, -2, 2**60, 4, 5],
    }
)


@pytest.mark.parametrize(
    "write", [analytics.to_csv, partial(analytics.to_csv, decimal=","), analytics.to_xlsx]
)
def test_an_export_reads_back_exactly(write):
    assert analytics.read(write(FRAME)).frame.to_dicts() == FRAME.to_dicts()


def test_text_never_becomes_a_formula():
    lines = analytics.to_csv(FRAME).decode("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines[:5]] == ["'=name", "'=1+1", "'+", "'-", "'@a"]
    assert lines[1].split(",")[2] == "-0.5"
    assert lines[2].split(",")[1] == "-0.3333333333333333"
    book = zipfile.ZipFile(io.BytesIO(analytics.to_xlsx(FRAME)))
    assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
