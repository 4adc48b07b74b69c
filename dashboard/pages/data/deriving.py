"""New variables, each from a form, with a preview before it is added."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from analytics import Dataset
from analytics.data.steps import (
    Combine,
    Cut,
    MergeLevels,
    SplitChoices,
    Step,
    TimeBetween,
    Transform,
)
from analytics.data.variable import Variable
from analytics.language import number, tr
from dashboard.components.blocks import Block, Fields, Note
from dashboard.components.options import Options, Suits, is_quantitative
from dashboard.components.table import Column, Table
from dashboard.components.view import View
from dashboard.pages.data.actions import main_button

_ROWS, _COLUMNS = 6, 8

# Declares its fields, and gives the columns used and the step; or None, until it is filled in.
Draft = tuple[list[str], Callable[[], Step]] | None


def blocks(view: View) -> Iterator[Block]:
    recipes: dict[str, tuple[str, Callable[[View, Options, Any], Draft]]] = {
        "log": (tr("Natural logarithm"), _transform),
        "log10": (tr("Base-10 logarithm"), _transform),
        "log2": (tr("Base-2 logarithm"), _transform),
        "root": (tr("Square root"), _transform),
        "power": (tr("Raise to a power"), _transform),
        "standardise": (tr("Standardise"), _transform),
        "sum": (tr("Sum"), _combine),
        "difference": (tr("Difference"), _combine),
        "product": (tr("Product"), _combine),
        "ratio": (tr("Ratio"), _combine),
        "cut": (tr("Cut into classes"), _cut),
        "merge": (tr("Merge levels"), _merge),
        "split": (tr("Split multiple choices"), _split),
        "time": (tr("Time between two dates"), _time),
    }
    picker, form = view.form(), view.form(private=True)
    titles = {key: title for key, (title, _) in recipes.items()}
    how = picker.choice("how", tr("Operation"), titles, "log", strict=False) or "log"
    form.fields += picker.fields
    draft = recipes[how][1](view, form, how)
    yield Fields(form)
    if not draft or not form.is_valid:
        yield Note(tr("Fill in the fields to see a preview. The original file never changes."))
        return
    used, step = draft[0], draft[1]()
    result = step.apply(view.data)
    added = [name for name in result.variables if name not in view.data.variables]
    for notice in result.notices[len(view.data.notices) :]:
        yield Note(view.say(notice.text), "warning")
    yield _preview(result, list(dict.fromkeys(used + added)), view.say(step.describe()))
    yield main_button(view.visit, "derive", tr("Add to the data"), lambda: view.apply(step))


def _transform(view: View, form: Options, function: Any) -> Draft:
    column = _column(form, "column", tr("Variable"), is_quantitative)
    exponent, shift = 2.0, 0.0
    if function == "power":
        exponent = form.number("exponent", tr("Exponent"), 2) or 0.0
    if function != "standardise":
        shift = form.number("shift", tr("Add first"), 0, hint=tr("1 gives log(x + 1)")) or 0.0
    suggested = {
        "root": f"√{column}",
        "power": f"{column}^{exponent:g}",
        "standardise": f"z({column})",
    }
    name = _name(view, form, column and suggested.get(function, f"{function}({column})"))
    if not column:
        return None
    return [column], lambda: Transform(name, column, function, exponent, shift)


def _combine(view: View, form: Options, operation: Any) -> Draft:
    hint = {
        "difference": tr("The first minus the second"),
        "ratio": tr("The first over the second"),
    }
    offered = form.titles(form.suitable(is_quantitative))
    columns = form.choices(
        "columns", tr("Variables"), offered, hint=hint.get(operation), strict=False
    )
    sign = {"sum": " + ", "difference": " − ", "product": " × ", "ratio": " / "}[operation]
    name = _name(view, form, sign.join(columns)[:100])
    if len(columns) < 2:
        return None
    return columns, lambda: Combine(name, tuple(columns), operation)


def _cut(view: View, form: Options, _: str) -> Draft:
    column = _column(form, "column", tr("Variable"), is_quantitative)
    breaks = form.numbers("breaks", tr("Cut points"), hint=tr("Such as 40; 60"))
    counts = {str(count): str(count) for count in range(2, 11)}
    groups = form.choice("groups", tr("Or groups of equal size"), counts, empty="")
    is_upper = form.toggle("upper", tr("A value on a cut point goes in the lower class"))
    name = _name(view, form, column and tr("{name} (classes)", name=column))
    if not column or not (breaks or groups):
        return None
    count = int(groups) if groups else None
    return [column], lambda: Cut(name, column, tuple(breaks), count, is_upper)


def _merge(view: View, form: Options, _: str) -> Draft:
    column = _column(
        form, "column", tr("Variable"), lambda v: v.is_categorical or form.has_few_values(v)
    )
    if not column:
        return None
    variable, groups = view.data.variables[column], list[tuple[str, tuple[Any, ...]]]()
    while True:  # an empty group always follows the last one filled
        place = len(groups) + 1
        label = tr("Levels of group {number}", number=place)
        if not (levels := form.pick_levels(f"groups.{place}", column, label, strict=False)):
            break
        joined = " + ".join(map(variable.level_name, levels))
        title = form.text(
            f"title.{place}", tr("Name of group {number}", number=place), empty=joined
        )
        groups.append((title or joined, tuple(levels)))
    name = _name(view, form, tr("{name} (merged)", name=column))
    return ([column], lambda: MergeLevels(name, column, tuple(groups))) if groups else None


def _split(view: View, form: Options, _: str) -> Draft:
    column = _column(form, "column", tr("Variable"), lambda variable: variable.kind != "date")
    marks = form.text("separators", tr("Marks between the choices"), ",;|", longest=10)
    return ([column], lambda: SplitChoices(column, marks)) if column and marks else None


def _time(view: View, form: Options, _: str) -> Draft:
    start = _column(form, "start", tr("From the date"), _is_date)
    end = _column(form, "end", tr("To the date"), _is_date)
    units = {
        "hours": tr("hours"),
        "days": tr("days"),
        "weeks": tr("weeks"),
        "months": tr("months"),
        "years": tr("years"),
    }
    unit: Any = form.choice("unit", tr("Unit"), units, "days")
    name = _name(view, form, tr("Duration"))
    return ([start, end], lambda: TimeBetween(name, start, end, unit)) if start and end else None


def _is_date(variable: Variable) -> bool:
    return variable.kind == "date"


def _column(form: Options, name: str, label: str, suits: Suits) -> str | None:
    offered = form.titles(form.suitable(suits))
    hint = None if offered else tr("No variable suits. Check the types under “Variables”.")
    return form.choice(name, label, offered, empty=tr("Choose one."), hint=hint, strict=False)


def _name(view: View, form: Options, suggested: str | None) -> str:
    unused = view.unused_name(suggested) if suggested else ""
    return form.text("name", tr("Name"), empty=unused) or unused


def _preview(data: Dataset, names: list[str], title: str) -> Table:
    def shown(name: str) -> Column:
        variable = data.variables[name]

        def cell(row: Any) -> str:
            value = row[name]
            is_rounded = value is None or (isinstance(value, float) and not variable.is_categorical)
            return number(value, digits=4) if is_rounded else variable.level_name(value)

        header = variable.title_with_unit
        return Column(header, cell, values=None if variable.is_categorical else {header: name})

    names = names[-_COLUMNS:]
    frame = pl.DataFrame([data.frame[name].head(_ROWS) for name in names])
    return Table("preview", title, frame, list(map(shown, names)), tr("The first rows."))
