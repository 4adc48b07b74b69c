"""The logistic likelihood, plain and with Firth's penalty."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from analytics.arrays import Flags, Floats, Ints
from analytics.numerics.basis import weighted_gram
from analytics.numerics.concordance import ranks
from analytics.numerics.families.family import Likelihood, with_lead
from analytics.numerics.newton import Evaluation, Objective, Optimum, maximise


def logistic_terms(against: Floats) -> tuple[float, Floats, Floats]:
    """From the log odds against what was observed: the log-likelihood, and each row's
    probability of the other outcome and of its own. Overwrites `against`."""
    excess = 0.0
    if against.max(initial=0) > 700:  # exp would overflow
        excess = float(np.maximum(against - 700, 0).sum())
        np.minimum(against, 700, out=against)
    odds = np.exp(against, out=against)
    hit = 1 / (1 + odds)
    return float(np.log(hit).sum()) - excess, np.multiply(odds, hit, out=odds), hit


@dataclass(frozen=True, eq=False)
class Binomial(Likelihood):
    y: Flags

    @property
    def outcome(self) -> Floats:
        return self.y.astype(float)

    def take(self, rows: Ints) -> Self:
        return replace(self, y=self.y[rows])

    def concordance(self, index: Floats) -> float:
        rank = ranks(index)
        without = np.bincount(rank, ~self.y)
        wins = (without.cumsum() - without / 2)[rank] @ self.y
        return float(wins / (without.sum() * (len(rank) - without.sum())))

    def null(self, gram: Floats) -> Optimum:
        n, share = len(self.y), self.y.mean()
        start = np.concatenate([[special.logit(share)], np.zeros(len(gram))])
        log_likelihood = -n * (special.entr(share) + special.entr(1 - share))
        return Optimum(start, log_likelihood, share * (1 - share) * with_lead(np.array(n), gram))

    def objective(self, z: Floats) -> Objective:
        sign = 1.0 - 2.0 * self.y

        def evaluate(parameters: Floats) -> Evaluation:
            index = parameters[1:] @ z
            index += parameters[0]
            log_likelihood, miss, hit = logistic_terms(np.multiply(index, sign, out=index))
            gradient = -_totals(z, miss * sign)
            return Evaluation(log_likelihood, gradient, lambda: _information(z, miss * hit))

        return evaluate


class Firth(Binomial):
    """Adds half the log determinant of the information, which keeps every estimate finite."""

    def objective(self, z: Floats) -> Objective:
        sign = 1.0 - 2.0 * self.y

        def evaluate(parameters: Floats) -> Evaluation:
            log_likelihood, miss, hit = logistic_terms((parameters[0] + parameters[1:] @ z) * sign)
            try:
                root = np.linalg.cholesky(_information(z, miss * hit))
            except np.linalg.LinAlgError:  # a trial step so long that no row has weight
                return Evaluation(-np.inf, np.zeros(len(parameters)), None)
            inverse = np.linalg.inv(root)
            whitened = inverse[:, 1:] @ z + inverse[:, :1]
            leverage = miss * hit * np.einsum("ij,ij->j", whitened, whitened)
            gradient = -_totals(z, sign * (miss + leverage * (miss - 0.5)))
            return Evaluation(log_likelihood + np.log(root.diagonal()).sum(), gradient, None)

        return evaluate

    def maximised(self, z: Floats, objective: Objective, null: Optimum) -> Optimum:
        best = maximise(objective, null.parameters, null.information)
        risk = special.expit(best.parameters[0] + best.parameters[1:] @ z)
        return best._replace(information=_information(z, risk * (1 - risk)))


def _totals(z: Floats, weights: Floats) -> Floats:
    return np.concatenate([[weights.sum()], z @ weights])


def _information(z: Floats, weights: Floats) -> Floats:
    information = np.empty((len(z) + 1, len(z) + 1))
    information[0] = information[:, 0] = _totals(z, weights)
    information[1:, 1:] = weighted_gram(z, weights)
    return information
