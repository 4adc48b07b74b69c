"""Steps that change a variable in place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import polars as pl

from analytics.data.cells.columns import Distinct
from analytics.data.cells.dates import Dates
from analytics.data.cells.missing import blanked
from analytics.data.cells.numerals import to_numbers
from analytics.data.dataset import Dataset
from analytics.data.factor import level_code
from analytics.data.steps.step import Step, given_number, matches, spelled, with_column
from analytics.data.variable import Kind, Level, Variable
from analytics.language import Text
from analytics.messages import InputError

_SPREADSHEET_1970 = 25_569  # spreadsheets count days, and this is their 1 January 1970


@dataclass(frozen=True)
class EditVariable(Step):
    """What is None stays as it was."""

    tag = "edit"
    column: str
    kind: Kind | None = None
    label: str | None = None
    unit: str | None = None
    level_names: tuple[tuple[Level, str], ...] | None = None  # or a dict; "" removes a name
    order: tuple[Level, ...] | None = None
    reference: Level | None = None
    missing_codes: tuple[Level, ...] | None = None

    def apply(self, data: Dataset) -> Dataset:
        variable = data.variable(self.column, "column")
        values = data.values(self.column)
        if self.missing_codes:
            values = blanked(values, matches(values, self.missing_codes))
            codes = tuple(dict.fromkeys(variable.missing_codes + self.missing_codes))
            variable = replace(variable, missing_codes=codes)
        kind = self.kind or variable.kind
        if self.kind or (self.missing_codes and variable.strays):
            values, variable = _as_kind(values, variable, kind)
        if self.label is not None:
            variable = replace(variable, label=self.label.strip())
        if self.unit is not None:
            variable = replace(variable, unit=self.unit.strip())
        data = _with_edited(data, values, variable)
        if self.level_names is None and self.order is None and self.reference is None:
            return data
        return with_column(data, values, self._with_levels(data, variable))

    def _with_levels(self, data: Dataset, variable: Variable) -> Variable:
        if self.order is not None:
            order = known_levels(data, self.column, self.order, "order")
            variable = replace(variable, order=tuple(dict.fromkeys(order)))
        if self.reference is not None:
            (reference,) = known_levels(data, self.column, [self.reference], "reference")
            variable = replace(variable, reference=reference)
        if self.level_names is not None:
            given = dict(self.level_names)
            levels = known_levels(data, self.column, list(given), "level_names")
            names = {**variable.level_names, **dict(zip(levels, given.values(), strict=True))}
            variable = replace(variable, level_names={k: v for k, v in names.items() if v.strip()})
            shown = [variable.level_name(level) for level in data.factor(self.column).levels]
            if len(set(shown)) < len(shown):
                raise InputError(
                    "Two levels of {column} would have the same name. Merge them instead.",
                    option="level_names",
                    column=self.column,
                )
        return variable

    def describe(self) -> Text:
        kinds = {
            "quantitative": Text("treated as quantitative"),
            "binary": Text("treated as binary"),
            "nominal": Text("treated as nominal"),
            "ordinal": Text("treated as ordinal"),
            "date": Text("treated as a date"),
            "identifier": Text("treated as an identifier"),
        }
        changes = [
            (self.kind, kinds.get(self.kind or "")),
            (self.label, Text("label “{label}”", label=self.label)),
            (self.unit, Text("unit “{unit}”", unit=self.unit)),
            (self.level_names, Text("levels named")),
            (self.order, Text("levels ordered")),
            (self.reference, Text("reference “{level}”", level=spelled([self.reference or 0]))),
            (
                self.missing_codes,
                Text("{codes} set missing", codes=spelled(self.missing_codes or ())),
            ),
        ]
        made = [text for value, text in changes if value is not None]
        return Text("{column}: {changes}", column=self.column, changes=made or Text("unchanged"))


@dataclass(frozen=True)
class MendCells(Step):
    """Give each stray cell a value, or None for missing."""

    tag = "mend"
    column: str
    cells: tuple[tuple[str, float | str | None], ...] = ()  # or a dict; dates are ISO text
    others_missing: bool = False

    def apply(self, data: Dataset) -> Dataset:
        variable = data.variable(self.column, "column")
        mended: dict[str, str | None] = dict.fromkeys(
            variable.strays if self.others_missing else ()
        )
        for cell, value in self.cells:
            if cell not in variable.strays:
                raise InputError(
                    "{column} has no stray cell “{cell}”.",
                    option="cells",
                    column=self.column,
                    cell=cell,
                )
            mended[cell] = None if value is None else self._text(value, variable.kind)
        if not mended:
            return data
        values = data.values(self.column).replace(mended)
        return _with_edited(data, *_as_kind(values, variable, variable.kind))

    def _text(self, value: float | str, kind: Kind) -> str:
        if kind == "date":
            return iso_moment(value, self.column, "cells").isoformat()
        return repr(given_number(value, self.column, "cells")).removesuffix(".0")

    def describe(self) -> Text:
        changes = [
            Text("“{cell}” set missing", cell=cell)
            if value is None
            else Text("“{cell}” set to {value}", cell=cell, value=spelled([value]))
            for cell, value in self.cells
        ]
        changes += [Text("remaining stray cells set missing")] * self.others_missing
        return Text("{column}: {changes}", column=self.column, changes=changes or Text("unchanged"))


def known_levels(data: Dataset, column: str, given: Sequence[Level], option: str) -> list[Level]:
    """Levels given by value, text or name. A declared one counts even if no row has it."""
    variable = data.variables[column]
    levels = tuple(dict.fromkeys(data.factor(column, option).levels + variable.order))
    return [levels[level_code(level, levels, variable, option)] for level in given]


def iso_moment(value: Level, column: str, option: str) -> datetime:
    try:
        return datetime.fromisoformat(str(value)).replace(tzinfo=None)
    except ValueError:
        raise InputError(
            "“{value}” is not a date. Give {column} a date such as 2021-04-25.",
            option=option,
            value=str(value),
            column=column,
        ) from None


def _with_edited(data: Dataset, values: pl.Series, variable: Variable) -> Dataset:
    if variable.strays != data.variables[variable.name].strays:
        stale = ("stray_cells", variable.name)
        notices = tuple(n for n in data.notices if (n.code, n.params.get("column")) != stale)
        data = replace(data, notices=notices)
    return with_column(data, values, variable)


def _as_kind(values: pl.Series, variable: Variable, kind: Kind) -> tuple[pl.Series, Variable]:
    variable = replace(variable, kind=kind, strays=())
    if kind == "quantitative" and values.dtype == pl.Boolean:
        return values.cast(pl.Int64), _without_levels(variable)
    if kind == "quantitative" and not values.dtype.is_numeric():
        distinct = Distinct(values.cast(pl.String))
        return _parsed(distinct, to_numbers(distinct.cells), variable)
    if kind == "date" and not values.dtype.is_temporal():
        distinct = Distinct(values.cast(pl.String))
        text = distinct.cells.str.replace(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", "$1-$2-$3")
        serials = text.str.extract(r"^([0-9]{5})(\.0)?$").cast(pl.Int32) - _SPREADSHEET_1970
        text = serials.cast(pl.Date).cast(pl.String).fill_null(text)
        iso = blanked(text, ~text.str.contains("^[0-9]{4}"))  # no other form is beyond doubt
        return _parsed(distinct, Dates(iso).moments(lambda _: "dmy")[0], variable)
    if kind == "binary" and (count := values.drop_nulls().n_unique()) > 2:
        raise InputError(
            "{column} has {count} different values, so it cannot be binary. Merge levels first.",
            option="kind",
            column=variable.name,
            count=count,
        )
    is_dated = variable.is_categorical and values.dtype.is_temporal()
    return values.cast(pl.String) if is_dated else values, variable


def _parsed(text: Distinct, values: pl.Series, variable: Variable) -> tuple[pl.Series, Variable]:
    if values.null_count() == len(values) > text.cells.null_count():
        raise InputError(
            "{column} holds cells such as “{cell}”, which do not suit that type. Choose another.",
            option="kind",
            column=variable.name,
            cell=text.cells.drop_nulls()[0],
        )
    column = text.with_strays(
        values, blanked(text.cells, values.is_null()), _without_levels(variable)
    )
    return column.values, column.variable


def _without_levels(variable: Variable) -> Variable:
    return replace(variable, order=(), level_names={}, reference=None)
