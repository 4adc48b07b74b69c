"""Cells merged down a column, whose value a workbook stores in the first row alone."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from analytics.data.files.grid import Merge
from analytics.data.files.unpacking import column_number, xls_records

_XLSX_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')
_ODS_PART = re.compile(rb"<table:(table-row|table-cell|covered-table-cell)[ >/]([^<]*)")
_XLS_MERGES, _XLS_SHEET = 0x00E5, 0x0085


def merged_down(content: bytes, sheet: int) -> list[Merge]:
    """For the sheet at this place in a workbook that has been checked."""
    if not content.startswith(b"PK"):
        found = _xls(content, sheet)
    else:
        archive = zipfile.ZipFile(io.BytesIO(content))
        is_ods = "content.xml" in archive.namelist()
        found = _ods(archive.read("content.xml"), sheet) if is_ods else _xlsx(archive, sheet)
    return [merge for merge in found if merge.last > merge.first]


def _xlsx(archive: zipfile.ZipFile, sheet: int) -> Iterator[Merge]:
    if "xl/workbook.xml" not in archive.namelist():  # the binary kind
        return
    entry = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")[sheet]
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(part.get("Target", "") for part in links if part.get("Id") == link)
    xml = archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
    for letters, first, last in _XLSX_MERGE.findall(xml, max(xml.rfind(b"sheetData>"), 0)):
        yield Merge(column_number(letters) - 1, int(first) - 1, int(last) - 1)


def _ods(xml: bytes, sheet: int) -> Iterator[Merge]:
    if not re.search(rb"rows-spanned=.(?!1\D)", xml):
        return
    row = next_row = column = 0
    for kind, attributes in _ODS_PART.findall(xml.split(b"</table:table>")[sheet]):
        counts = dict(re.findall(rb"number-([a-z-]+)=.([0-9]{1,9})", attributes))
        if kind == b"table-row":
            row, column = next_row, 0
            next_row += int(counts.get(b"rows-repeated", 1))
        else:
            yield Merge(column, row, row + int(counts.get(b"rows-spanned", 1)) - 1)
            column += int(counts.get(b"columns-repeated", 1))


def _xls(content: bytes, sheet: int) -> Iterator[Merge]:
    starts: list[int] = []
    for at, kind, body in xls_records(content):
        if kind == _XLS_SHEET:
            starts.append(int.from_bytes(body[:4], "little"))
        elif kind == _XLS_MERGES and max(s for s in starts if s <= at) == starts[sheet]:
            for first, last, column, _ in struct.iter_unpack("<4H", body[2:]):
                yield Merge(column, first, last)
