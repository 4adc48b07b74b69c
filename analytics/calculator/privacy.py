"""The first rule: nothing in a model file describes fewer than five patients.

Inverted, a covariance matrix gives the sum of every predictor over each category.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Flags, Floats, Ints
from analytics.calculator.record import Bins
from analytics.calculator.rounding import covering
from analytics.language import Text, exact
from analytics.messages import InputError
from analytics.numerics.basis import condition, quadratic_forms
from analytics.numerics.codings import Categorical, Coding, is_two_valued

FEWEST = 5
_BINS = 20

# A column: how it is coded, and each patient's number or place among the levels.
Column = tuple[Coding, NDArray[Any]]


class RareCategory(InputError):
    """Its `column` parameter is the one whose levels could be merged."""


def refuse_rare(columns: Sequence[Column], crossed: Sequence[Sequence[Column]]) -> None:
    """Each column's categories, then the cells of each crossed pair."""
    for coding, values in columns:
        for category, members in _categories(coding, values, values):
            _refuse(category, int(members.sum()), coding)
    for pair in crossed:
        for (first, outer), (second, inner) in permutations(pair):
            for around, within in _categories(first, outer, outer):
                for category, members in _categories(second, inner[within], inner):
                    _refuse(_together(around, category), int(members.sum()), second)


def refuse_rare_sums(terms: Sequence[Sequence[Column]]) -> None:
    """The product of two terms is summed too. With a number and two categorical sides between
    them, that is the number's sum over a cell which no term names."""
    for first, second in combinations([t for t in terms if any(map(_is_discrete, t))], 2):
        columns = {column[0].variable.name: column for column in (*first, *second)}
        sides = list(filter(_is_discrete, columns.values()))
        if not 1 < len(sides) < len(columns):
            continue
        cell = np.zeros(len(sides[0][1]), np.intp)
        for _, values in sides:
            levels, codes = np.unique(values, return_inverse=True)
            cell = cell * len(levels) + codes
        _, members, counts = np.unique(cell, return_index=True, return_counts=True)
        member = members[counts.argmin()]
        names = [
            next(name for name, inside in _categories(coding, values, values) if inside[member])
            for coding, values in sides
        ]
        _refuse(reduce(_together, names), int(counts.min()), sides[-1][0])


def refuse_singled_out(x: Floats, stratum: Ints, rows: Ints) -> None:
    """A leverage of one means that some sum of columns is zero for every other patient, as is the
    difference of two predictors that part only once. That is a category of one, with no name."""
    if len(rows) < FEWEST:
        raise InputError(
            "The model has {count} {count:patient|patients}. With fewer than five, sharing it "
            "could give them away.",
            count=len(rows),
        )
    basis, z = condition(x, stratum)
    leverage = 1 / np.bincount(stratum)[stratum] + quadratic_forms(z, np.linalg.inv(basis.gram))
    if leverage.max() > 1 - 1e-6:
        raise InputError(
            "Taken together, the predictors single out the patient in row {row}, whom a shared "
            "model would give away. Leave out that row, or one of two predictors that nearly "
            "repeat each other.",
            option="predictors",
            row=int(rows[leverage.argmax()]) + 1,
        )


def refuse_rare_event(column: str, happened: Flags, either_way: bool) -> None:
    count = int(happened.sum())
    if (rarer := min(count, len(happened) - count) if either_way else count) < FEWEST:
        raise RareCategory(
            "Only {count} {count:patient has|patients have} the rarer outcome in {column}. With "
            "fewer than five, a shared model could give them away. Merge it with another outcome.",
            option="outcome",
            count=rarer,
            column=column,
        )


def binned(values: Floats) -> Bins:
    """Round bins, widened until each holds nobody or at least five patients."""
    edges = covering(float(values.min()), float(values.max()), _BINS)
    places = np.searchsorted(edges[1:-1], values, side="right")
    kept, counts, held = [edges[0]], [], 0
    for edge, count in zip(edges[1:], np.bincount(places, minlength=len(edges) - 1), strict=True):
        held += int(count)
        if not 0 < held < FEWEST:
            kept.append(edge)
            counts.append(held)
            held = 0
    while 0 < held < FEWEST and counts:
        held += counts.pop()
        kept.pop()
    return Bins((*kept, edges[-1]), (*counts, held)) if held else Bins(tuple(kept), tuple(counts))


def _is_discrete(column: Column) -> bool:
    return isinstance(column[0], Categorical) or is_two_valued(column[1])


def _together(first: Text, second: Text) -> Text:
    return Text("{first} with {second}", first=first, second=second)


def _categories(
    coding: Coding, values: NDArray[Any], everyone: NDArray[Any]
) -> Iterator[tuple[Text, Flags]]:
    """The sets of patients, among those with `values`, that a column sets apart."""
    variable = coding.variable
    if isinstance(coding, Categorical):
        named = dict(enumerate(map(variable.level_name, coding.levels)))
    elif is_two_valued(everyone):
        named = {end: exact(end) for end in (everyone.min(), everyone.max())}
    else:
        distinct, counts = np.unique(values, return_counts=True)
        if counts.max() > 1 and len(distinct) > 1:
            usual = distinct[counts.argmax()]
            others = Text("{column} other than {value}", column=variable.name, value=exact(usual))
            yield others, values != usual
        return
    for value, name in named.items():
        yield Text("{column} = {values}", column=variable.name, values=name), values == value


def _refuse(category: Text, count: int, coding: Coding) -> None:
    if count < FEWEST:
        raise RareCategory(
            "The category {category} has {count} {count:patient|patients}. With fewer than five, a "
            "shared model could give them away. Merge it with another, or leave out {column}.",
            option="predictors",
            category=category,
            count=count,
            column=coding.variable.name,
        )
