"""Least squares."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.numerics.basis import Basis
from analytics.numerics.design import Design
from analytics.numerics.families.family import Family, Solution, with_lead
from analytics.numerics.scoring import SquaresScorer, normal_deviance


@dataclass(frozen=True, eq=False)
class Gaussian(Family):
    y: Floats

    @property
    def outcome(self) -> Floats:
        return self.y

    @property
    def round_off(self) -> float:
        """Residual squares below this are the computer's, and tell nothing of the predictors."""
        return float(self.y @ self.y) * (16 * np.finfo(float).eps) ** 2

    def take(self, rows: Ints) -> Self:
        return type(self)(self.y[rows])

    def refit(self, z: Floats, start: Floats, guess: Floats) -> Floats | None:
        x = np.vstack([np.ones(len(self.y)), z])
        return start + np.linalg.solve(x @ x.T, x @ (self.y - start @ x))

    def solve(self, design: Design, basis: Basis, z: Floats) -> Solution:
        n, mean, inverse = len(self.y), self.y.mean(), np.linalg.inv(basis.gram)
        residuals, slopes = self.y - mean, np.zeros(len(z))
        for _ in range(2):  # the second pass recovers the digits that the first one lost
            correction = inverse @ (z @ residuals)
            slopes += correction
            residuals -= correction @ z
        squares = float(residuals @ residuals)
        covariance = with_lead(np.array(1 / n), inverse) * squares / (n - len(z) - 1)

        whitening = np.linalg.cholesky(basis.gram).T / n**0.5
        root = whitening if basis.root is None else basis.root
        effects, left = whitening @ slopes * n**0.5, max(squares, self.round_off)
        scorer = SquaresScorer(root, effects, left, design.columns, n)
        parameters = np.concatenate([[mean], slopes])
        flat = np.zeros((len(parameters), 0))
        return Solution(parameters, covariance, -normal_deviance(squares, n) / 2, flat, scorer)
