"""Cells as they lie in a file, before the table is found among them."""

import polars as pl

from analytics.arrays import Ints

SLACK = 100  # titles and notes allowed past the limit on rows, until they are told from the table


class Grid:
    """A sheet's cells, as text. Text files, whose rows are not always lines, refine it."""

    def __init__(self, cells: pl.DataFrame) -> None:
        self.cells = cells

    def line(self, row: int) -> int:
        """The number by which the user knows this row."""
        return row + 1

    def row(self, line: int) -> int:
        return line - 1

    def check_lengths(self, header: int, rows: Ints) -> None:
        """Refuse a row with more or fewer cells than the header. A sheet has none."""
