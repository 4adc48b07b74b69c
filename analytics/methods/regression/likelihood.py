"""What the regressions fitted by likelihood add: their overall tests, and concordance."""

import numpy as np

from analytics.arrays import Floats
from analytics.lazy import lazy
from analytics.methods.regression.result import Regression
from analytics.numerics.basis import quadratic_forms
from analytics.numerics.concordance import Pairs
from analytics.numerics.inference import Test, critical_value, wald_test
from analytics.result import stat


class LikelihoodRegression(Regression):
    @stat
    def lr(self) -> float:
        return self.overall.statistic

    @lazy
    def _wald(self) -> Test:
        lead = self.fit.sample.family.lead
        if self.fit.is_separated:
            return Test(np.nan, self.df, np.nan)
        return wald_test(self.fit.slopes, self.fit.solution.covariance[lead:, lead:])

    @stat
    def wald(self) -> float:
        return self._wald.statistic

    @stat
    def wald_p(self) -> float:
        return self._wald.p

    @lazy
    def pairs(self) -> Pairs:
        return self.fit.sample.family.pairs(self.fit.index)

    @stat
    def concordant(self) -> int:
        return self.pairs.totals[0]

    @stat
    def discordant(self) -> int:
        return self.pairs.totals[1]

    @stat
    def tied(self) -> int:
        return self.pairs.totals[2]

    @stat
    def c(self) -> float:
        return self.pairs.c

    @stat
    def c_se(self) -> float:
        return float(np.linalg.norm(self.pairs.influence))

    @stat
    def c_low(self) -> float:
        return max(self.c - critical_value(self.request.confidence) * self.c_se, 0.0)

    @stat
    def c_high(self) -> float:
        return min(self.c + critical_value(self.request.confidence) * self.c_se, 1.0)

    def displacement(self, score_residuals: Floats) -> Floats:
        """How far leaving out each row would move the estimates: an analogue of Cook's distance."""
        covariance = self.fit.solution.covariance
        return quadratic_forms(score_residuals, covariance) / max(len(covariance), 1)
