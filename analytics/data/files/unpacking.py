"""What a workbook would unpack to, checked before the parser allocates it.

The parser keeps the whole rectangle that a sheet's cells span, however few of them are filled.
"""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from analytics.data.files.grid import SLACK
from analytics.data.source import Limits, damaged_file, megabytes, not_a_table
from analytics.messages import InputError

Extent = tuple[int, int]  # rows and columns

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    LookupError,
    SyntaxError,
)
_CELL_BYTES = 32  # what the parser keeps for each cell of the rectangle
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')
_ODS_ROWS = re.compile(rb"[^>]*rows-repeated=.([0-9]{1,18})")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell")
_ODS_COLUMNS = re.compile(rb"columns-repeated=.([0-9]{1,18})[^<]*(?:<(?!table:)[^<]*)*")
_XLS_CELLS = {0x0006, 0x00BD, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E}
_XLS_END, _XLS_PASSWORD, _XLS_NUMBERS = 0x000A, 0x002F, 0x00BD


def check_unpacking(content: bytes, limits: Limits) -> None:
    cells = 0
    try:
        is_archive = content.startswith(b"PK")
        for rows, columns in _archive(content, limits) if is_archive else _xls(content):
            limits.check_shape(rows - SLACK, columns)
            cells += rows * columns
            _check_size(cells * _CELL_BYTES, limits)
    except InputError:
        raise
    except DAMAGE:
        raise damaged_file() from None


def _archive(content: bytes, limits: Limits) -> Iterator[Extent]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
            raise not_a_table()
        _check_size(sum(member.file_size for member in archive.infolist()), limits)
        # Reading each part through also proves that it is no larger than it says.
        for member in archive.infolist():
            if member.flag_bits & 1:
                raise _encrypted()
            part = archive.open(member)
            if member.filename == "content.xml":
                yield from _ods(part.read(member.file_size), limits)
            elif member.filename != "META-INF/manifest.xml":
                yield _xlsx(part)
            elif b"encryption-data" in part.read(member.file_size):
                raise _encrypted()


def _xlsx(part: IO[bytes]) -> Extent:
    rows, columns, text = 0, 0, b""
    while block := part.read(2**20):
        text = text[-200:] + block
        if found := _XLSX_CELL.findall(text):
            letters, numbers = map(set, zip(*found, strict=True))
            rows, columns = (
                max(rows, *map(int, numbers)),
                max(columns, *map(column_number, letters)),
            )
    return rows, columns


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _ods(xml: bytes, limits: Limits) -> Iterator[Extent]:
    """A row or a cell is written once, with the number of times that it repeats."""
    size = 0
    for sheet in xml.split(b"</table:table>"):
        reached = rows = columns = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            times = int(repeat[1]) if (repeat := _ODS_ROWS.match(row)) else 1
            reached += times if row[:1] not in b"s-" else 0  # not a group of rows
            if (last := row.rfind(b"value-type=")) < 0:
                continue
            after = _ODS_CELL.search(row, last)
            filled = row[: after.start()] if after else row
            repeats = [(int(cell[1]) - 1, len(cell[0])) for cell in _ODS_COLUMNS.finditer(filled)]
            written = len(_ODS_CELL.findall(filled))
            rows, columns = reached, max(columns, written + sum(more for more, _ in repeats))
            size += times * (len(filled) + sum(more * length for more, length in repeats))
        yield rows, columns
    _check_size(size, limits)


def xls_records(content: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each record's position, kind and body."""
    import olefile

    with olefile.OleFileIO(io.BytesIO(content)) as file:
        if file.exists("EncryptedPackage"):  # how an xlsx file is locked
            raise _encrypted()
        name = next(filter(file.exists, ["Workbook", "Book"]), None)
        if name is None:
            raise not_a_table()
        records = file.openstream(name).read()
    at = 0
    while at + 4 <= len(records):
        kind, length = struct.unpack_from("<HH", records, at)
        yield at, kind, records[at + 4 : at + 4 + length]
        at += 4 + length


def _xls(content: bytes) -> Iterator[Extent]:
    rows = columns = 0
    for _, kind, body in xls_records(content):
        if kind in _XLS_CELLS:
            row, column = struct.unpack_from("<HH", body)
            count = len(body) // 6 - 1 if kind == _XLS_NUMBERS else 1
            rows, columns = max(rows, row + 1), max(columns, column + count)
        elif kind == _XLS_PASSWORD:
            raise _encrypted()
        elif kind == _XLS_END:
            yield rows, columns
            rows = columns = 0


def _check_size(size: int, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        raise InputError(
            "The workbook unpacks to more than {limit} MB, the limit. Save the sheet as CSV.",
            option="source",
            limit=megabytes(limits.unpacked_bytes),
        )


def _encrypted() -> InputError:
    return InputError(
        "The file is protected by a password. Save a copy without one.", option="source"
    )
