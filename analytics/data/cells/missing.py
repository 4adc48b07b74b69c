"""The usual ways of writing that a value is missing."""

import polars as pl

_MISSING = (
    r"(?i)^(|\.|#?n/?a|n\.a\.|nan|null|<na>|err:5[0-9][0-9]"
    r"|#(div/0|value|valeur|ref|name|nom|num|nombre|null|nul|spill|calc)[!?])$"
)
# Among words these can be levels: a dash is a negative test, Na is sodium, and Nan a name.
_AMONG_VALUES = ["-", "--", "–", "—", "..", "...", "…", "Na", "Nan"]
_BLANKS = " \t\r\n\xa0\u202f\u2009\u200b\ufeff"


def trimmed(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars(_BLANKS)


def unguarded(cells: pl.Series) -> pl.Series:
    """Without the apostrophe by which an export keeps text from becoming a formula."""
    return cells.str.replace(r"^'([-=+@])", "$1") if cells.str.starts_with("'").any() else cells


def is_missing(cells: pl.Series) -> pl.Series:
    """For trimmed cells."""
    return cells.str.contains(_MISSING) & ~is_placeholder(cells)


def is_placeholder(cells: pl.Series) -> pl.Series:
    """Missing in a column of numbers or dates only."""
    return cells.is_in(_AMONG_VALUES)


def blanked(cells: pl.Series, where: pl.Series) -> pl.Series:
    return pl.select(pl.when(~where).then(cells).alias(cells.name)).to_series()
