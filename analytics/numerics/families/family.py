"""What a kind of regression supplies, and what follows from a likelihood alone."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.messages import InputError
from analytics.numerics.basis import Basis
from analytics.numerics.concordance import Pairs, category_pairs
from analytics.numerics.design import Design
from analytics.numerics.newton import Objective, Optimum, invert, maximise, unbounded_directions
from analytics.numerics.scoring import LikelihoodScorer, Scorer, Terms


class Solution(NamedTuple):
    """In working coordinates: the intercept or thresholds, then the slopes."""

    parameters: Floats
    covariance: Floats
    log_likelihood: float
    unbounded: Floats  # as columns, the directions that separation leaves undetermined
    scorer: Scorer


class Family(ABC):
    """An outcome. It may keep its rows in an `order` that suits its likelihood."""

    # Whether the leading parameters add to the index (intercept) or oppose it (thresholds).
    lead_sign: ClassVar[int] = 1

    @property
    def lead(self) -> int:
        return 1

    @property
    def order(self) -> Ints | None:
        return None

    @property
    def strata(self) -> Ints | None:
        """In `order`."""
        return None

    @property
    @abstractmethod
    def outcome(self) -> Floats:
        """What was observed, along the last axis, in the data's order."""

    @property
    def sample_size(self) -> int:
        """The n of BIC."""
        return self.outcome.shape[-1]

    @property
    def has_variety(self) -> bool:
        """Whether there is anything to explain."""
        return bool(np.ptp(self.outcome))

    def concordance(self, index: Floats) -> float:
        return self.pairs(index).c

    def pairs(self, index: Floats) -> Pairs:
        """Concordance with an index given in the data's order."""
        return category_pairs(self.outcome.astype(np.intp), index)

    @abstractmethod
    def take(self, rows: Ints) -> Self: ...

    @abstractmethod
    def solve(self, design: Design, basis: Basis, z: Floats) -> Solution: ...

    @abstractmethod
    def refit(self, z: Floats, start: Floats, guess: Floats) -> Floats | None:
        """Only the parameters, to a few hundredths of a standard error, from a nearby fit and its
        information. None if there are no finite ones."""


class Likelihood(Family):
    @abstractmethod
    def objective(self, z: Floats) -> Objective: ...

    @abstractmethod
    def null(self, gram: Floats) -> Optimum:
        """The fit with no effect, and roughly its information, from the cross-products."""

    def solve(self, design: Design, basis: Basis, z: Floats) -> Solution:
        objective, null = self.objective(z), self.null(basis.gram)
        guess = null.information
        best = self.maximised(z, objective, null)
        if not best.converged:
            raise InputError(
                "The fit did not converge. Look in {columns} for extreme values, or for a "
                "predictor that follows from the outcome.",
                option="predictors",
                columns=list(design.codings),
            )
        flat = unbounded_directions(objective, best, guess)
        # Filling in the flat directions leaves the variance of whatever doesn't depend on them.
        covariance = invert(best.information + guess @ flat @ flat.T @ guess, guess)

        def span(terms: Terms) -> Floats:
            slopes = basis.span(design.columns(terms))
            directions = np.eye(len(guess), self.lead + slopes.shape[1])
            directions[self.lead :, self.lead :] = slopes
            return directions

        scorer = LikelihoodScorer(objective, null, span, self.sample_size, best)
        return Solution(best.parameters, covariance, best.log_likelihood, flat, scorer)

    def refit(self, z: Floats, start: Floats, guess: Floats) -> Floats | None:
        objective = self.objective(z)
        best = maximise(objective, start, guess, precise=False, slack=1e-2)
        # Separation slows the search, which then replaces the guess.
        is_suspect = best.information is not guess
        if not best.converged or (is_suspect and unbounded_directions(objective, best, guess).size):
            return None
        return best.parameters

    def maximised(self, z: Floats, objective: Objective, null: Optimum) -> Optimum:
        return maximise(objective, null.parameters, null.information)


def with_lead(lead: Floats, slopes: Floats) -> Floats:
    """Centred columns are orthogonal to the intercept, so the null information has two blocks."""
    count = len(np.atleast_1d(lead))
    information = np.zeros((count + len(slopes), count + len(slopes)))
    information[:count, :count], information[count:, count:] = lead, slopes
    return information
