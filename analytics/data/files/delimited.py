"""CSV and other text files, as a grid of cells."""

import codecs
import csv
import re
from collections import Counter

import numpy as np
import polars as pl

from analytics.arrays import Ints
from analytics.data.files.grid import SLACK, Grid
from analytics.data.source import (
    PREVIEW_CHARACTERS,
    PREVIEW_ROWS,
    Answer,
    Limits,
    Options,
    Question,
    Reading,
    damaged_file,
    empty_file,
    not_a_table,
)
from analytics.language import Text
from analytics.lazy import lazy
from analytics.messages import InputError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SEPARATORS = "\t;|,"  # in order of preference: commas are the likeliest to be something else
_HEAD_BYTES, _HEAD_LINES = 100_000, 200
_BLOCK = 2**18
_NUMBER = re.compile(r" *[-−]?[0-9][0-9 \xa0\u202f]*([.,][0-9]+)? *")
_MARKUP = re.compile(rb"\s*(<(\?xml|!doctype|html|table)|\{\\rtf|\[?\s*\{\s*\")", re.IGNORECASE)


def read_delimited(content: bytes, options: Options, limits: Limits, reading: Reading) -> Grid:
    content = _as_utf8(content, options, reading)
    if b"\r" in content:
        bare = content.replace(b"\r", b"")  # much quicker than replacing pairs
        is_crlf = content.count(b"\r\n") == len(content) - len(bare)
        content = bare if is_crlf else re.sub(rb"\r\n?", b"\n", content)
    if content.startswith(b"```"):  # a table copied from a chat or from Markdown
        content = re.sub(rb"(?m)^```.*", b"", content)
    lines = content[:_HEAD_BYTES].decode(errors="ignore").split("\n")[:_HEAD_LINES]
    reading.preview = tuple((line[:PREVIEW_CHARACTERS],) for line in lines[:PREVIEW_ROWS])
    if _MARKUP.match(content):
        raise not_a_table()
    if declared := re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE):
        content, lines = content[len(lines[0].encode()) :], lines[1:]
    separator = options.separator or (declared[1] if declared else _separator(lines))
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(
            "The separator must be one plain character, such as a comma or a semicolon.",
            option="separator",
        )
    reading.separator = separator
    if separator == " ":
        content = re.sub(rb'(?m)("[^"\n]*")|^ +| +$|( ) +', rb"\1\2", content)
    content = content.rstrip(b"\n\x1a") if content.endswith((b"\n\n", b"\x1a")) else content
    if not re.search(rb"\S", content):
        raise empty_file()
    width = max(map(len, _split(lines, separator)), default=1)
    return _TextGrid(content, separator, width, options.line_breaks, limits)


def _as_utf8(content: bytes, options: Options, reading: Reading) -> bytes:
    import chardet

    reading.encoding = (
        options.encoding
        or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content))["encoding"]
    )
    if not reading.encoding:
        raise not_a_table()
    try:
        is_utf8 = codecs.lookup(reading.encoding).name == "utf-8"  # which polars checks itself
        content = content if is_utf8 else content.decode(reading.encoding).encode()
    except (LookupError, ValueError):
        raise _undecodable(reading.encoding) from None
    return content.removeprefix(codecs.BOM_UTF8)


def _undecodable(encoding: str) -> InputError:
    return InputError(
        "The file cannot be read in the encoding “{encoding}”. Choose another.",
        option="encoding",
        encoding=encoding,
    )


def _split(lines: list[str], separator: str) -> list[list[str]]:
    """A rough parse of the first lines, good enough to compare separators."""
    rows = csv.reader(
        (line.strip(" ") for line in lines), delimiter=separator, skipinitialspace=True
    )
    return [row for row in rows if row]


def _separator(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()]
    if filled and "," not in filled[0] and _is_one_column_of_decimals(filled[1:]):
        return ";"
    scores = {separator: _fit(_split(lines, separator)) for separator in _SEPARATORS}
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    rows = _split(lines, " ")
    is_aligned = _fit(rows) and len(rows[0]) > 1 and any(map(_NUMBER.fullmatch, rows[-1]))
    return " " if is_aligned and len({len(row) for row in rows[-5:]}) == 1 else ","


def _is_one_column_of_decimals(lines: list[str]) -> bool:
    return any("," in line for line in lines) and all(
        _NUMBER.fullmatch(line) if "," in line else not re.search("[;\t|]", line) for line in lines
    )


def _fit(rows: list[list[str]]) -> float:
    """High when the rows have the same length, and their cells hold no other separator."""
    lengths = Counter(len(row) for row in rows if len(row) > 1)
    if not lengths or (len(rows[0]) == 1 and lengths.total() < max(2, len(rows) / 5)):
        return 0
    cells = [cell for row in rows[:50] for cell in row[:50]]
    mixed = sum(bool(re.search(f"[{_SEPARATORS}]", c)) and not _NUMBER.fullmatch(c) for c in cells)
    return max(lengths.values()) / len(rows) * (2 - mixed / len(cells))


class _TextGrid(Grid):
    def __init__(
        self, content: bytes, separator: str, width: int, line_breaks: bool | None, limits: Limits
    ) -> None:
        self.content, self.separator, self.limits = content, separator, limits
        self.has_quotes = b'"' in content
        if self.has_quotes and (line_breaks is False or self._has_padded_quotes()):
            self._mend_quotes(line_breaks)
        try:
            self.cells = self._parse(width)
        except pl.exceptions.PolarsError:  # a stray quote, or a row longer than the first ones
            self._mend_quotes(line_breaks)
            try:
                self.cells = self._parse(int(self._records[1].max()))
            except pl.exceptions.PolarsError as error:
                is_encoding = "utf" in str(error).lower()
                raise (_undecodable("UTF-8") if is_encoding else damaged_file()) from None
        if self.has_quotes and line_breaks is None and self._line_count > self.cells.height:
            self._ask_about_swallowed_rows()

    def line(self, row: int) -> int:
        return int(self._records[0][row]) if self._line_count > self.cells.height else row + 1

    def row(self, line: int) -> int:
        if self._line_count == self.cells.height:
            return line - 1
        return int(np.searchsorted(self._records[0], line))

    def check_lengths(self, header: int, rows: Ints) -> None:
        is_full = not self.cells.to_series(-1).slice(header).has_nulls()
        separators = self.cells.height * (self.cells.width - 1)
        if is_full or (not self.has_quotes and self._count(self.separator) == separators):
            return
        lines, lengths = self._records
        named = max(place for place, cell in enumerate(self.cells.row(header), 1) if cell)
        # Separators may trail after the header, after the rows, or after both.
        least = min(int(lengths[header]), max(named, int(np.bincount(lengths[rows]).argmax())))
        is_ragged = lengths[rows] < least
        for beyond in self.cells.get_columns()[lengths[header] :]:
            is_ragged |= (beyond.str.strip_chars() != "").fill_null(False).to_numpy()[rows]
        if is_ragged.any():
            row = rows[is_ragged.argmax()]
            raise InputError(
                "Line {line} has {count} {count:cell|cells}, but the header has {expected}. "
                "Correct that line, or choose another separator or header row.",
                option="source",
                line=str(lines[row]),
                count=int(lengths[row]),
                expected=int(lengths[header]),
            )

    def _parse(self, width: int) -> pl.DataFrame:
        rows = self._line_count
        if self.has_quotes and rows > self.limits.rows:
            rows = len(self._records[0])
        self.limits.check_shape(rows - SLACK, width - 1)
        # Polars takes the width from the first line, which may be a title.
        first = self.content[:_HEAD_BYTES].partition(b"\n")[0]
        is_full = b'"' not in first and first.count(self.separator.encode()) + 1 == width > 1
        top = b"" if is_full else f"{self.separator.join(map(str, range(width)))}\n".encode()
        return pl.read_csv(
            top + self.content, has_header=not is_full, separator=self.separator, infer_schema=False
        )

    def _count(self, character: str) -> int:
        text = np.frombuffer(self.content, np.uint8)
        blocks = np.array_split(text, len(text) // _BLOCK + 1)  # each stays in the cache
        return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)

    @lazy
    def _line_count(self) -> int:
        return self._count("\n") + (not self.content.endswith(b"\n"))

    @lazy
    def _records(self) -> tuple[Ints, Ints]:
        """Each row's first line, and its number of cells."""
        plain = bytes(set(range(256)) - set(f'{self.separator}"\n'.encode()))
        text = np.frombuffer(self.content.translate(None, plain), np.uint8)
        text = text[:-1] if self.content.endswith(b"\n") else text
        breaks, is_separator = np.flatnonzero(text == ord("\n")), text == ord(self.separator)
        ends = np.arange(len(breaks))
        if self.has_quotes:
            is_quoted = np.logical_xor.accumulate(text == ord('"'))
            ends, is_separator = ends[~is_quoted[breaks]], is_separator & ~is_quoted
        before = np.searchsorted(np.flatnonzero(is_separator), np.append(breaks[ends], len(text)))
        lengths = np.diff(before, prepend=0) + 1
        return np.append(1, ends + 2), lengths

    def _has_padded_quotes(self) -> bool:
        return self.separator != " " and f'{self.separator} "'.encode() in self.content

    def _mend_quotes(self, line_breaks: bool | None) -> None:
        """Quote properly each cell that has a quote in it, such as `scar 2" long`."""
        if not self.has_quotes:
            return
        stop = re.escape(self.separator.encode()) + rb"\n"
        inside = rb'[^"\n]' if line_breaks is False else rb'[^"]'
        pattern = rb'(?<![^%b])(?: *("(?:%b++|"")*+") *(?![^%b])|([^%b"]*+"[^%b]*))'
        self.content = re.sub(
            pattern % (stop, inside, stop, stop, stop),
            lambda cell: cell[1] or b'"%b"' % cell[2].replace(b'"', b'""'),
            self.content,
        )
        vars(self).pop("_records", None)

    def _ask_about_swallowed_rows(self) -> None:
        """Two stray quotes make one valid cell of all the rows between them."""
        for cells in self.cells:
            breaks = cells.str.count_matches("\n", literal=True)
            separators = cells.str.count_matches(self.separator, literal=True)
            is_rows = (breaks > 0) & (separators >= breaks * max(self.cells.width - 1, 1))
            if is_rows.any():
                raise Question(
                    Text(
                        "A quote on line {line} opens a cell that runs over what look like other "
                        "rows. Say how to read it.",
                        line=str(self.line(is_rows.arg_true()[0])),
                    ),
                    "line_breaks",
                    [
                        Answer(False, Text("Each line is a row")),
                        Answer(True, Text("It is one cell of several lines")),
                    ],
                )
