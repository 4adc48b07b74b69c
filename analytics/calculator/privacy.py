"""The first rule: nothing in a model file describes fewer than five patients.

Inverted, a covariance matrix gives the sum of every predictor over each category.
"""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Flags, Floats
from analytics.calculator.record import Bins
from analytics.calculator.rounding import covering
from analytics.language import Text, exact
from analytics.messages import InputError
from analytics.numerics.codings import Categorical, Coding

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
                    cell = Text("{first} with {second}", first=around, second=category)
                    _refuse(cell, int(members.sum()), second)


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


def _categories(
    coding: Coding, values: NDArray[Any], everyone: NDArray[Any]
) -> Iterator[tuple[Text, Flags]]:
    """The sets of patients, among those with `values`, that a column sets apart."""
    variable = coding.variable
    if isinstance(coding, Categorical):
        named = dict(enumerate(map(variable.level_name, coding.levels)))
    elif np.isin(everyone, ends := (everyone.min(), everyone.max())).all():
        named = {end: exact(end) for end in ends}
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
