"""Two models of one outcome, side by side."""

from dataclasses import dataclass
from math import log

import numpy as np
import polars as pl

from analytics.arguments import checked
from analytics.language import Text
from analytics.lazy import lazy
from analytics.messages import InputError, Notice
from analytics.methods.regression.result import Regression
from analytics.numerics.families.binomial import Firth
from analytics.numerics.fitting import Fit
from analytics.numerics.inference import Test
from analytics.result import Result, frame, stat, table


@checked
def compare(first: Regression, second: Regression) -> "Comparison":
    """AIC and BIC of both models, and a test if they are nested, on the rows in common."""
    _, *rows = np.intersect1d(first.data.rows, second.data.rows, return_indices=True)
    ours, theirs = first.fit.sample.family, second.fit.sample.family
    if type(ours) is not type(theirs) or not len(rows[0]):
        raise InputError("Only models of the same kind, on the same data, can be compared.")
    if isinstance(ours, Firth):
        raise InputError("Firth's penalty differs between models, so they can't be compared.")
    samples = first.fit.sample.take(rows[0]), second.fit.sample.take(rows[1])
    if not np.array_equal(samples[0].family.outcome, samples[1].family.outcome):
        raise InputError(
            "These models have different outcomes, strata or rules for ties, so they can't be "
            "compared."
        )
    refitted = Notice(
        "common_rows",
        "The models used {first} and {second} rows. Both are refitted on the {count} in common.",
        first=first.n,
        second=second.n,
        count=len(rows[0]),
    )
    notices = () if first.n == second.n == len(rows[0]) else (refitted,)
    data = first.data.subset(np.isin(first.data.rows, second.data.rows))
    return Comparison(data, notices, (samples[0].fit(), samples[1].fit()))


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    fits: tuple[Fit, Fit]

    title = Text("Comparison of two models")
    headline = ("n", "nested", "statistic", "df", "p", "models")

    @lazy
    def _by_size(self) -> list[Fit]:
        return sorted(self.fits, key=lambda fit: len(fit.z))

    @stat
    def nested(self) -> bool:
        """Whether the larger model can reproduce the smaller, as a spline can a straight line."""
        small, large = self._by_size
        left = small.z - np.linalg.solve(large.basis.gram, large.z @ small.z.T).T @ large.z
        return len(small.z) < len(large.z) and bool(abs(left).max(initial=0) < 1e-6)

    @lazy
    def _test(self) -> Test:
        small, large = self._by_size
        if not self.nested:
            return Test(np.nan, 0, np.nan)
        return large.solution.scorer.test(small.score, large.score)

    @stat
    def statistic(self) -> float:
        return self._test.statistic

    @stat
    def df(self) -> int | None:
        return self._test.df or None

    @stat
    def p(self) -> float:
        return self._test.p

    @table
    def models(self) -> pl.DataFrame:
        deviance, df = np.array([(fit.score.deviance, fit.score.df) for fit in self.fits]).T
        return frame(
            model=[1, 2],
            parameters=df.astype(int),
            log_likelihood=-deviance / 2,
            aic=deviance + 2 * df,
            bic=deviance + log(self.fits[0].sample.family.sample_size) * df,
        )
