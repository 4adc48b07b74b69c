"""Excel and ODS workbooks, as a grid of cells."""

import io
import re
import zipfile
import zlib
from typing import IO, Any

import polars as pl

from analytics.data.files.grid import SLACK, Grid
from analytics.data.source import (
    PREVIEW_CHARACTERS,
    PREVIEW_COLUMNS,
    PREVIEW_ROWS,
    Limits,
    Options,
    Reading,
    damaged_file,
    empty_file,
    megabytes,
    not_a_table,
)
from analytics.messages import InputError

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')
_CELL_BYTES = 16  # the least that the parser keeps for each cell of a sheet's rectangle


def read_workbook(content: bytes, options: Options, limits: Limits, reading: Reading) -> Grid:
    import fastexcel

    if content.startswith(b"PK"):
        _check_archive(content, limits)
    elif "EncryptedPackage".encode("utf-16-le") in content:
        raise _encrypted()
    try:
        book = fastexcel.read_excel(content)
        reading.sheets = tuple(book.sheet_names)
        sheet = _chosen_sheet(book, options.sheet)
        reading.sheet = sheet.name
        limits.check_shape(sheet.height - SLACK, sheet.width)
        cells = _exact(sheet.to_polars(), _load(book, sheet.name, "float").to_polars())
    except fastexcel.FastExcelError as error:
        raise (_encrypted() if "password" in str(error).lower() else damaged_file()) from None
    reading.preview = tuple(
        tuple((cell or "")[:PREVIEW_CHARACTERS] for cell in row[:PREVIEW_COLUMNS])
        for row in cells.head(PREVIEW_ROWS).rows()
    )
    return Grid(cells)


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


def _check_archive(content: bytes, limits: Limits) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = archive.namelist()
            if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
                raise not_a_table()
            if sum(member.file_size for member in archive.infolist()) > limits.unpacked_bytes:
                raise _too_large(limits)
            for member in archive.infolist():
                # Reading each part through also proves that it is no larger than it says.
                with archive.open(member) as part:
                    rows, columns = _extent(part)
                limits.check_shape(rows - SLACK, columns)
                if rows * columns * _CELL_BYTES > limits.unpacked_bytes:
                    raise _too_large(limits)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise damaged_file() from None
    except RuntimeError:
        raise _encrypted() from None


def _extent(part: IO[bytes]) -> tuple[int, int]:
    """The rectangle that a sheet's cells span, all of which the parser would allocate."""
    rows, columns, text = 0, 0, b""
    while block := part.read(2**20):
        text = text[-200:] + block
        if found := _FILLED_CELL.findall(text):
            letters, numbers = map(set, zip(*found, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column, letters))
    return rows, columns


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _too_large(limits: Limits) -> InputError:
    return InputError(
        "The workbook unpacks to more than {limit} MB, the limit. Save the sheet as CSV.",
        option="source",
        limit=megabytes(limits.unpacked_bytes),
    )


def _encrypted() -> InputError:
    return InputError(
        "The file is protected by a password. Save a copy without one.", option="source"
    )
