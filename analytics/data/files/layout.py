"""The table in a grid of cells, without the blanks, totals and notes around it."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from analytics.arrays import Floats, Ints
from analytics.data.cells.columns import Table
from analytics.data.dataset import Dataset
from analytics.data.files.grid import Grid
from analytics.data.files.header import Header, Top, top_of
from analytics.data.frames import assemble, unique_names
from analytics.data.source import Limits, Options, Reading, empty_file
from analytics.messages import InputError, Notice

_FOOTER = 12
_SUBTOTAL = r"(?i)^\s*(sub|sous|grand)[- ]?tota(l|ls|ux)\b"
_SUMMARY = re.compile(
    r"tota(l|ls|ux)\b.*|(sum|somme|mean|average|moyenne|m[eé]diane?|sd|[eé]cart[- ]type|count"
    r"|minimum|maximum|overall|ensemble)\W*",
    re.IGNORECASE,
)
_EXTREME = re.compile(r"(min|max)\W*", re.IGNORECASE)  # also a first name
_NOTE = re.compile(r"[#*†(]|(source|notes?|nb)\b|\S+\s+\S+\s+\S+\s+\S", re.IGNORECASE)


def tabulate(grid: Grid, options: Options, limits: Limits, reading: Reading) -> Dataset:
    rows = _filled_rows(grid.cells)
    if not len(rows):
        raise empty_file()
    top = top_of(grid, rows, options)
    header = top.header(options)
    reading.header_row = grid.line(header.row) if header.row >= 0 else 0
    rows = rows[rows > header.last]
    if len(rows) and not options.keep_all_rows:
        rows = _without_extras(top, header, rows)
    if not len(rows):
        raise InputError(
            "The table is empty: there is no row below the header on line {line}.",
            option="header_row",
            line=str(reading.header_row),
        )
    grid.check_lengths(header.last if header.row >= 0 else int(rows[0]), rows)
    is_whole = rows[-1] - rows[0] + 1 == len(rows)
    body = grid.cells.slice(int(rows[0]), len(rows)) if is_whole else grid.cells[rows]
    places = [p for p, name in enumerate(header.names) if name or _is_filled(body[:, p]).any()]
    limits.check_shape(len(rows), len(places))
    names = unique_names([header.names[place] for place in places])
    cells = pl.DataFrame([body[:, p].alias(name) for p, name in zip(places, names, strict=True)])
    data = assemble(Table(cells, options, reading).columns())
    variables = {
        name: replace(
            variable,
            label=header.labels[place] if header.labels else "",
            unit=(header.units[place] if header.units else "") or variable.unit,
        )
        for place, (name, variable) in zip(places, data.variables.items(), strict=True)
    }
    return replace(data, variables=variables, notices=(*header.notices, *data.notices))


def _is_filled(cells: pl.Series) -> pl.Series:
    return cells.str.contains(r"\S").fill_null(False)


def _filled_rows(cells: pl.DataFrame) -> Ints:
    is_blank = np.ones(cells.height, bool)
    for column in cells:
        is_blank &= ~_is_filled(column).to_numpy()
        if not is_blank.any():
            break
        if is_blank.sum() < 100:  # the usual case, with no need to look through whole columns
            few = np.flatnonzero(is_blank)
            is_blank[few] = [not any(c and c.strip() for c in row) for row in cells[few].rows()]
            break
    return np.flatnonzero(~is_blank)


def _without_extras(top: Top, header: Header, rows: Ints) -> Ints:
    """Leave out, with a notice, what is no patient: totals, notes, and the header again."""
    grid = top.grid
    lead = int(top.is_filled[top.first :].any(axis=0).argmax())
    first = grid.cells[:, lead]
    extras = set(_where(first.str.contains(_SUBTOTAL), rows).tolist())
    if header.row >= 0 and top.holds_values.any():
        heading = grid.cells.row(header.row)
        alike = _where(first.eq_missing(heading[lead]), rows)
        for place in np.flatnonzero(top.holds_values):
            alike = alike[
                grid.cells[:, int(place)].gather(alike).eq_missing(heading[place]).to_numpy()
            ]
        extras.update(alike.tolist())
    footer = rows[1:][-_FOOTER:]
    gaps = footer[np.diff(rows)[-_FOOTER:] > 1]
    for place, row in reversed(list(enumerate(footer.tolist(), len(rows) - len(footer)))):
        is_apart = len(gaps) > 0 and row >= gaps[-1]
        if row not in extras and not _is_footer(top, row, rows[:place], is_apart):
            break
        extras.add(row)
    if not extras:
        return rows
    header.notices.append(
        Notice(
            "rows_skipped",
            "{lines:Line|Lines} {lines} {lines:is|are} left out as totals, notes or a repeated "
            "header, starting with “{cell}”.",
            lines=[str(grid.line(row)) for row in sorted(extras)],
            cell=next(filter(None, grid.cells.row(min(extras))))[:60],
        )
    )
    return rows[~np.isin(rows, list(extras))]


def _where(flags: pl.Series, rows: Ints) -> Ints:
    found = flags.arg_true().to_numpy().astype(np.intp)
    return found[rows[np.searchsorted(rows, found).clip(max=len(rows) - 1)] == found]


def _is_footer(top: Top, row: int, above: Ints, is_apart: bool) -> bool:
    cells = {p: c.strip() for p, c in enumerate(top.grid.cells.row(row)) if c and c.strip()}
    place, label = next(iter(cells.items()))
    used = np.flatnonzero(top.is_filled[top.first :].any(axis=0))
    is_word = bool(re.search(r"[^\W\d_]{3}", label))
    is_out_of_place = is_apart or (top.holds_values[place] and place == used[0])
    if len(cells) == 1 and len(used) > 1 and is_word:
        return bool(is_out_of_place or (_NOTE.match(label) and place == used[0]))
    if _SUMMARY.fullmatch(label) or (is_out_of_place and _EXTREME.fullmatch(label)):
        # "Total" can be a level too, such as a kind of gastrectomy.
        column = top.grid.cells[:, place].gather(above)
        is_new = not (column == label).any()
        is_among_names = len(used) > 1 and len(above) > 2 and column.n_unique() == len(above)
        adds_up = chain(_totals(top, cells, above, np.sum), _totals(top, cells, above, np.mean))
        return is_new and bool(is_out_of_place or is_among_names or any(adds_up))
    is_unnamed = place > used[0] and top.holds_values[list(cells)].all()
    return bool(is_unnamed) and len(above) > 2 and all(_totals(top, cells, above, np.sum))


def _totals(
    top: Top, cells: dict[int, str], above: Ints, summary: Callable[[Floats], Any]
) -> Iterator[bool]:
    """For each cell, whether it is this summary of the column above it."""
    for place, cell in cells.items():
        column = pl.concat([pl.Series([cell]), top.grid.cells[:, place].gather(above)])
        plain = column.str.replace_all(r"\s", "").str.replace(",", ".", literal=True)
        values = plain.cast(pl.Float64, strict=False).fill_nan(None).to_numpy()
        last, others = values[0], values[1:][np.isfinite(values[1:])]
        is_telling = len(others) > 1 and last not in others
        yield is_telling and math.isclose(summary(others), last, rel_tol=1e-4)
