"""Excel and ODS workbooks, as a grid of cells."""

import io
import re
import zipfile
from datetime import datetime
from typing import Any

import polars as pl

from analytics.data.files.grid import SLACK, Grid
from analytics.data.files.merged import merged_down
from analytics.data.files.unpacking import DAMAGE, check_unpacking
from analytics.data.source import (
    PREVIEW_CHARACTERS,
    PREVIEW_COLUMNS,
    PREVIEW_ROWS,
    Limits,
    Options,
    Reading,
    damaged_file,
    empty_file,
)
from analytics.messages import InputError

_ODS_TIME = re.compile(rb'time-value="(-?)PT([0-9]+)H([0-9]+)M([0-9]+)[.0-9]*S"')
_DAY_ZERO = datetime(1899, 12, 31)


def read_workbook(content: bytes, options: Options, limits: Limits, reading: Reading) -> Grid:
    import fastexcel

    check_unpacking(content, limits)
    try:
        book = fastexcel.read_excel(_with_times_as_text(content))
        reading.sheets = tuple(book.sheet_names)
        sheet = _chosen_sheet(book, options.sheet)
        reading.sheet = sheet.name
        limits.check_shape(sheet.height - SLACK, sheet.width)
        cells = _exact(sheet.to_polars(), _load(book, sheet.name, "float").to_polars())
        merges = merged_down(content, book.sheet_names.index(sheet.name))
    except InputError:
        raise
    except (fastexcel.FastExcelError, *DAMAGE):
        raise damaged_file() from None
    cells = pl.DataFrame([_clock_times(column) for column in cells])
    reading.preview = tuple(
        tuple((cell or "")[:PREVIEW_CHARACTERS] for cell in row[:PREVIEW_COLUMNS])
        for row in cells.head(PREVIEW_ROWS).rows()
    )
    skipped = sheet.selected_columns[0].absolute_index if sheet.width else 0  # empty columns
    return Grid(cells, [merge._replace(column=merge.column - skipped) for merge in merges])


def _load(book: Any, name: str, dtype: str = "string") -> Any:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _chosen_sheet(book: Any, wanted: str | int | None) -> Any:
    names = book.sheet_names
    if wanted is not None:
        known = dict(enumerate(names, 1)) | {name: name for name in names}
        if wanted not in known:
            raise InputError(
                "There is no sheet “{name}”. Choose among {sheets}.",
                option="sheet",
                name=str(wanted),
                sheets=names,
            )
        return _load(book, known[wanted])
    # A cover or a page of notes often comes first, so take the first sheet of any weight.
    weights = {name: _weight(_load(book, name)) for name in names} if len(names) > 1 else {}
    heavy = [name for name in weights if 2 * weights[name] > max(weights.values())]
    if not names:
        raise empty_file()
    return _load(book, (heavy or names)[0])


def _weight(sheet: Any) -> float:
    if sheet.visible != "visible" or not sheet.width:
        return 0
    cells = pl.concat(sheet.to_polars().get_columns()).drop_nulls()
    return cells.str.contains("^-?[0-9]").sum() + len(cells) / 10  # a codebook is all words


def _exact(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """As text, numbers come rounded to nine decimals. Put their digits back."""
    return pl.DataFrame(
        [
            number.cast(pl.String).zip_with(
                (text.cast(pl.Float64, strict=False) != number).fill_null(False), text
            )
            for text, number in zip(texts, numbers, strict=True)
        ]
    )


def _clock_times(cells: pl.Series) -> pl.Series:
    """Excel's times and durations come as the first days of its calendar. Write them as shown."""
    if not cells.str.contains("^(1899-12-31|1900-0[12]-..) ").any():
        return cells
    moments = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    is_time = (moments.dt.year() <= 1900).fill_null(False)
    is_date = (moments.dt.year() > 1900).any()  # among dates, 1 January 1900 is one too
    hours = (moments - _DAY_ZERO).dt.total_hours().cast(pl.String).str.zfill(2)
    return cells if is_date else (hours + moments.dt.strftime(":%M:%S")).zip_with(is_time, cells)


def _with_times_as_text(content: bytes) -> bytes:
    """The parser would leave an ODS file's times and durations empty."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "content.xml" not in archive.namelist():
            return content
        xml, count = _ODS_TIME.subn(rb'string-value="\1\2:\3:\4"', archive.read("content.xml"))
        if not count:
            return content
        with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, xml if name == "content.xml" else archive.read(name))
    return file.getvalue()
