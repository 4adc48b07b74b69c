"""A family fitted to a design, on arrays alone, and the estimates that follow from it."""

from dataclasses import dataclass, replace

import numpy as np

from analytics.arrays import Flags, Floats, Ints
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.numerics.basis import Basis, condition, quadratic_forms
from analytics.numerics.design import Design, Term, Values, is_within, term_name
from analytics.numerics.families.family import Family, Solution
from analytics.numerics.inference import Test
from analytics.numerics.scoring import Score


@dataclass(frozen=True, eq=False)
class Sample:
    """All that a fit needs."""

    family: Family
    design: Design
    values: Values

    def take(self, rows: Ints) -> "Sample":
        values = {name: self.values[name][rows] for name in self.design.codings}
        return Sample(self.family.take(rows), self.design, values)

    def keeping(self, terms: tuple[Term, ...]) -> "Sample":
        return replace(self, design=self.design.keeping(terms))

    def fit(self) -> "Fit":
        family, design = self.family, self.design
        count = len(next(iter(self.values.values()))) if self.values else family.outcome.shape[-1]
        if count <= design.width + family.lead:
            raise InputError(
                "{count} {count:row is|rows are} too few for {parameters} coefficients, from "
                "{columns}. Use fewer predictors, or more rows.",
                option="predictors",
                count=count,
                parameters=design.width + family.lead,
                columns=list(design.codings),
            )
        x = design.matrix(self.values, count)
        if family.order is not None:
            for column in x:
                column[:] = column.take(family.order)
        basis, z = condition(x, family.strata)
        return Fit(self, basis, z, family.solve(design, basis, z))


@dataclass(frozen=True, eq=False)
class Fit:
    """A contrast, here, is a row of weights on the solution's parameters."""

    sample: Sample
    basis: Basis
    z: Floats  # the working matrix, with its rows in the family's order
    solution: Solution

    @property
    def lead(self) -> Floats:
        return self.solution.parameters[: self.sample.family.lead]

    @property
    def slopes(self) -> Floats:
        return self.solution.parameters[self.sample.family.lead :]

    @property
    def is_separated(self) -> bool:
        return self.solution.unbounded.size > 0

    @lazy
    def index(self) -> Floats:
        """Each row's β'x, measured from the mean patient, in the data's order."""
        return self.unsorted(self.slopes @ self.z)

    @lazy
    def uncentred_index(self) -> Floats:
        """Each row's β'x, with the coefficients as printed."""
        origins = self.basis.transform @ self.slopes @ self.basis.center
        strata = self.sample.family.strata
        return self.index + (origins if strata is None else self.unsorted(origins[strata]))

    def unsorted(self, values: Floats) -> Floats:
        order = self.sample.family.order
        if order is None:
            return values
        restored = np.empty_like(values)
        restored[..., order] = values
        return restored

    def contrasts(self, differences: Floats) -> Floats:
        """The change in the index for each column of `differences` between two patients."""
        lead = np.zeros((differences.shape[1], self.sample.family.lead))
        return np.hstack([lead, differences.T @ self.basis.transform])

    def effects(self, name: str, differences: Floats) -> Floats:
        """The contrasts for a change in one predictor: NaN where it needs an aliased column of its
        own, as for an empty cell. The others would give a number that depends on the coding."""
        design, contrasts = self.sample.design, self.contrasts(differences)
        aliases = self.basis.aliases[design.columns(t for t in design.terms if name in t)]
        departs = abs(aliases @ differences) > 1e-6 * (abs(aliases) @ abs(differences))
        contrasts[departs.any(axis=0)] = np.nan
        return contrasts

    @lazy
    def coefficients(self) -> Floats:
        """The contrasts that give the intercept or thresholds, then each column's coefficient."""
        family = self.sample.family
        origin = np.repeat(-family.lead_sign * self.basis.center[:, :1], family.lead, axis=1)
        contrasts = self.contrasts(np.hstack([origin, np.eye(len(origin))]))
        contrasts[: family.lead, : family.lead] = np.eye(family.lead)
        return contrasts

    def estimable(self, contrasts: Floats) -> Flags:
        """Whether each has a finite estimate: neither aliased nor moved by separation."""
        sizes, units = _normalised(contrasts)
        drift = np.linalg.norm(units @ self.solution.unbounded, axis=1)
        return (sizes > 0) & (drift <= 1e-4 * self._spread(units))

    def estimate(self, contrasts: Floats) -> tuple[Floats, Floats]:
        """Estimates and standard errors, NaN where there is none."""
        mask = np.where(self.estimable(contrasts), 1, np.nan)
        return mask * (contrasts @ self.solution.parameters), mask * self._spread(contrasts)

    def _spread(self, contrasts: Floats) -> Floats:
        sizes, units = _normalised(contrasts)
        return sizes * np.sqrt(np.maximum(quadratic_forms(units.T, self.solution.covariance), 0))

    @lazy
    def score(self) -> Score:
        return self.solution.scorer.score(frozenset(self.sample.design.terms))

    @lazy
    def null_score(self) -> Score:
        return self.solution.scorer.score(frozenset())

    @lazy
    def overall(self) -> Test:
        return self.solution.scorer.test(self.null_score, self.score)

    def columns(self, term: Term) -> Ints:
        """A term's columns, with its interactions', less the aliased ones."""
        design = self.sample.design
        columns = design.columns(other for other in design.terms if is_within(term, other))
        return columns[self.basis.kept[columns]]

    def test(self, term: Term) -> Test:
        """Of a whole term, with its interactions. Aliased terms stay out of both models."""
        if not len(self.columns(term)):
            return Test(np.nan, 0, np.nan)
        rest = frozenset(other for other in self._estimable_terms if not is_within(term, other))
        scorer = self.solution.scorer
        return scorer.test(scorer.score(rest, self.score), self.score)

    @lazy
    def _estimable_terms(self) -> list[Term]:
        spans = self.sample.design.spans
        return [term for term, span in spans.items() if self.basis.kept[span].any()]

    def separating_terms(self) -> list[str]:
        """Terms without which the separation would be less. Others only share in its effect."""
        design, lead = self.sample.design, self.sample.family.lead
        unsettled = ~self.estimable(self.coefficients)[lead:] & self.basis.kept
        suspects = [term for term in design.terms if unsettled[design.spans[term]].any()]
        kept, scorer = frozenset(design.terms), self.solution.scorer
        # Trying the weakest first keeps a term that separates by itself.
        for term in sorted(suspects, key=lambda t: -scorer.score(frozenset([t])).deviance):
            if scorer.score(kept - {term}).deviance < self.score.deviance + 1e-3:
                kept -= {term}
        return [term_name(term) for term in [t for t in suspects if t in kept] or suspects]


def _normalised(contrasts: Floats) -> tuple[Floats, Floats]:
    """Each one's size and direction. In extreme units, its own square would overflow."""
    sizes = abs(contrasts).max(axis=1, initial=0)
    return sizes, contrasts / np.where(sizes > 0, sizes, 1)[:, None]
