"""The design matrix: what is learnt from the study's rows, and applied alike to new patients."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, product
from math import prod
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analytics.arrays import Floats, Ints
from analytics.data.dataset import Dataset
from analytics.data.factor import level_code, level_codes
from analytics.data.variable import Level, Variable
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.numerics.codings import Categorical, Coding, Numeric

MAX_COLUMNS = 1000
MAX_CELLS = 250_000_000  # 2 GB of floats

# A predictor alone, or the two of an interaction.
Term = tuple[str, ...]
# Each predictor's numbers, or its places among the levels.
Values = Mapping[str, NDArray[Any]]


def term_name(term: Term) -> str:
    return ":".join(term)


def is_within(term: Term, other: Term) -> bool:
    """Whether `term` is `other` or one of its main effects."""
    return set(term) <= set(other)


@dataclass(frozen=True)
class Formula:
    """The predictors as the user asked for them."""

    predictors: Sequence[str]
    categorical: Sequence[str] = ()
    reference: Mapping[str, Level] = field(default_factory=dict)
    log: Sequence[str] = ()
    splines: Mapping[str, int] = field(default_factory=dict)
    interactions: Sequence[Sequence[str]] = ()

    @lazy
    def terms(self) -> tuple[Term, ...]:
        if any(len(pair) != 2 or pair[0] == pair[1] for pair in self.interactions):
            raise InputError(
                "An interaction is a pair of two different predictors.", option="interactions"
            )
        named: dict[str, Iterable[str]] = {
            "categorical": self.categorical,
            "reference": self.reference,
            "log": self.log,
            "splines": self.splines,
            "interactions": [name for pair in self.interactions for name in pair],
        }
        for option, names in named.items():
            for name in names:
                self.refuse_stranger(name, option)
        pairs = {frozenset(pair): tuple(pair) for pair in self.interactions}
        return (*((name,) for name in dict.fromkeys(self.predictors)), *pairs.values())

    def refuse_stranger(self, name: str, option: str) -> None:
        if name not in self.predictors:
            raise InputError(
                "{column} is not among the predictors. Add it there first.",
                option=option,
                column=name,
            )


@dataclass(frozen=True)
class Design:
    """Holds no patient. Its matrices have a row for each design column, as BLAS likes them."""

    codings: Mapping[str, Coding]
    terms: tuple[Term, ...]

    @classmethod
    def learn(cls, data: Dataset, formula: Formula) -> tuple["Design", Values]:
        terms = formula.terms
        learnt = {name: _learn(data, data.variables[name], formula) for name in formula.predictors}
        design = cls({name: coding for name, (coding, _) in learnt.items()}, terms)
        if design.width > MAX_COLUMNS or design.width * data.frame.height > MAX_CELLS:
            raise InputError(
                "{count} coefficients are too many: the limit for these rows is {limit}. "
                "Use fewer predictors or levels.",
                option="predictors",
                count=design.width,
                limit=min(MAX_COLUMNS, MAX_CELLS // data.frame.height),
            )
        return design, {name: values for name, (_, values) in learnt.items()}

    @lazy
    def spans(self) -> dict[Term, range]:
        widths = [prod(len(self.codings[name].parts) for name in term) for term in self.terms]
        ends = accumulate(widths)
        return {t: range(e - w, e) for t, w, e in zip(self.terms, widths, ends, strict=True)}

    @property
    def width(self) -> int:
        return sum(map(len, self.spans.values()))

    @property
    def labels(self) -> list[tuple[Term, tuple[str | None, ...]]]:
        """For each column, its term, and the level or spline part of each predictor in it."""
        return [
            (term, parts)
            for term in self.terms
            for parts in product(*(self.codings[name].parts for name in term))
        ]

    def columns(self, terms: Iterable[Term]) -> Ints:
        return np.array(sorted(i for term in terms for i in self.spans[term]), dtype=np.intp)

    def keeping(self, terms: Iterable[Term]) -> "Design":
        kept = set(terms)
        codings = {name: coding for name, coding in self.codings.items() if (name,) in kept}
        return Design(codings, tuple(term for term in self.terms if term in kept))

    def matrix(self, values: Values, count: int) -> Floats:
        x = np.empty((self.width, count))
        for term, span in self.spans.items():
            if len(term) == 1:
                x[span.start : span.stop] = self.codings[term[0]].encode(values[term[0]])
        return self.crossed(x)

    def crossed(self, x: Floats) -> Floats:
        """Fills in the interactions' rows from those of the main effects."""
        for term, span in self.spans.items():
            if len(term) == 2:
                first, second = (x[self.spans[(name,)]] for name in term)
                x[span.start : span.stop] = (first[:, None] * second).reshape(len(span), x.shape[1])
        return x

    def values(self, patients: Dataset) -> Values:
        """New patients' values. Every predictor must be there, with a level that the study had."""
        return {name: patient_values(patients, coding) for name, coding in self.codings.items()}


def patient_values(patients: Dataset, coding: Coding) -> NDArray[Any]:
    name = coding.variable.name
    column = patients.values(name, "patients")
    if column.has_nulls():
        raise InputError(
            "{column} is missing in row {row}. A prediction needs every value.",
            option="patients",
            column=name,
            row=int(patients.rows[column.is_null().arg_max() or 0]) + 1,
        )
    if isinstance(coding, Numeric):
        # Whole numbers typed as text were taken for codes, but the study says what they are.
        if column.dtype == pl.String and column.str.contains("^[0-9]+$").all():
            return column.cast(pl.Float64).to_numpy()
        return patients.numbers(name, "patients")
    given = tuple(column.unique(maintain_order=True))
    places = [level_code(level, coding.levels, coding.variable, "patients") for level in given]
    return np.array(places, dtype=np.intp)[level_codes(column, given)]


def _learn(data: Dataset, variable: Variable, formula: Formula) -> tuple[Coding, NDArray[Any]]:
    name = variable.name
    if variable.kind == "date" or data.values(name).dtype == pl.Date:
        raise InputError(
            "{column} holds dates. Derive the time between two dates, and use that.",
            option="predictors",
            column=name,
        )
    is_factor = variable.is_categorical or name in formula.categorical or name in formula.reference
    if is_factor and (name in formula.log or name in formula.splines):
        raise InputError(
            "{column} is categorical, so it takes no logarithm or spline.",
            option="log" if name in formula.log else "splines",
            column=name,
        )
    if variable.kind != "identifier" or variable.strays:
        if not is_factor:
            values = data.numbers(name, "predictors")
            knots = formula.splines.get(name)
            return Numeric.learn(variable, values, name in formula.log, knots), values
        coding, codes = Categorical.learn(data, name, formula.reference.get(name))
        if len(coding.levels) < max(len(codes), 3):
            return coding, codes
    raise InputError(
        "{column} identifies patients, so it can't be a predictor.",
        option="predictors",
        column=name,
    )
