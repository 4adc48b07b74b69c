"""The likelihood of the ordinal model, P(Y ≤ j) = logistic(θj − β'x)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import special

from analytics.arrays import Floats, Ints
from analytics.lazy import lazy
from analytics.numerics.basis import weighted_gram
from analytics.numerics.families.binomial import logistic_terms
from analytics.numerics.families.family import Likelihood, with_lead
from analytics.numerics.newton import Evaluation, Objective, Optimum


@dataclass(frozen=True, eq=False)
class Cumulative(Likelihood):
    """A category's probability is F(upper) · F(−lower) · (1 − exp(lower − upper)), so the
    likelihood is two logistic ones and a term for the gap between the thresholds."""

    y: Ints  # from 0, with every category present

    lead_sign = -1

    @lazy
    def counts(self) -> Ints:
        return np.bincount(self.y)

    @property
    def lead(self) -> int:
        return len(self.counts) - 1

    @lazy
    def order(self) -> Ints:
        return np.argsort(self.y.astype(np.uint8), kind="stable")

    @property
    def outcome(self) -> Floats:
        return self.y.astype(float)

    def take(self, rows: Ints) -> Self:
        return type(self)(np.unique(self.y[rows], return_inverse=True)[1])

    def null(self, gram: Floats) -> Optimum:
        n = len(self.y)
        shares = self.counts / n
        below = np.cumsum(shares)[:-1]
        thresholds = special.logit(below)
        of_thresholds = self.objective(np.empty((0, n)))(thresholds).information
        assert of_thresholds
        # What a slope moves, the thresholds see only through the mean, which centring removed.
        slopes = gram * (1 - (shares**3).sum()) / 3
        start = np.concatenate([thresholds, np.zeros(len(gram))])
        return Optimum(
            start, float(self.counts @ np.log(shares)), with_lead(of_thresholds(), slopes)
        )

    def objective(self, z: Floats, by: Floats | None = None) -> Objective:
        """`by` holds columns, after a row of ones, on which the thresholds themselves depend."""
        by = np.ones((1, len(self.y))) if by is None else by
        ends = np.cumsum([0, *self.counts]).tolist()
        categories = [slice(start, stop) for start, stop in pairwise(ends)]
        places = [slice(j * len(by), (j + 1) * len(by)) for j in range(self.lead)]
        slopes = slice(self.lead * len(by), None)

        def evaluate(parameters: Floats) -> Evaluation:
            index, pull = parameters[slopes] @ z, np.zeros(len(self.y))
            log_likelihood, gradient = 0.0, np.zeros(len(parameters))
            cuts, gaps = [], []
            for j, place in enumerate(places):
                for rows, sign in ((categories[j], 1), (categories[j + 1], -1)):
                    against = sign * (index[rows] - np.dot(parameters[place], by[:, rows]))
                    part, miss, hit = logistic_terms(against)
                    log_likelihood += part
                    pull[rows] -= sign * miss
                    gradient[place] += sign * (by[:, rows] @ miss)
                    cuts.append((place, rows, miss, hit))
            for (lower, upper), rows in zip(pairwise(places), categories[1:], strict=False):
                gap = np.dot(parameters[upper] - parameters[lower], by[:, rows])
                push = 1 / np.expm1(gap)
                log_likelihood -= np.log1p(push).sum() if gap.min() > 0 else np.inf
                gradient[upper] += by[:, rows] @ push
                gradient[lower] -= by[:, rows] @ push
                gaps.append((lower, upper, rows, push))
            gradient[slopes] = z @ pull

            def information() -> Floats:
                matrix, weights = np.zeros((len(gradient), len(gradient))), np.zeros(len(self.y))
                for place, rows, miss, hit in cuts:
                    weights[rows] += miss * hit
                    weighted = by[:, rows] * (miss * hit)
                    matrix[place, place] += weighted @ by[:, rows].T
                    matrix[place, slopes] -= weighted @ z[:, rows].T
                for lower, upper, rows, push in gaps:
                    block = (by[:, rows] * (push * (1 + push))) @ by[:, rows].T
                    matrix[lower, lower] += block
                    matrix[upper, upper] += block
                    matrix[lower, upper] -= block
                matrix[slopes, slopes] = weighted_gram(z, weights)
                return np.triu(matrix) + np.triu(matrix, 1).T

            return Evaluation(log_likelihood, gradient, information)

        return evaluate
