"""Logistic regression."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import polars as pl
from scipy import special

from analytics.arguments import checked
from analytics.arrays import Floats
from analytics.calculator.making import Study
from analytics.data.dataset import Dataset
from analytics.data.outcomes import Event, Levels, event_of, same_event
from analytics.language import Text
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.methods.regression.likelihood import LikelihoodRegression
from analytics.methods.regression.request import Options, Request
from analytics.numerics import risk_measures
from analytics.numerics.basis import quadratic_forms
from analytics.numerics.families.binomial import Binomial, Firth
from analytics.numerics.families.family import Family
from analytics.numerics.fitting import Fit
from analytics.numerics.profile import profile_columns
from analytics.prediction.evaluation import Evaluation
from analytics.prediction.judges import Judge, RiskJudge, Scored
from analytics.prediction.models import LogisticModel
from analytics.result import frame, stat, table

MOST_FIRTH_COEFFICIENTS = 50  # each profile interval takes several refits


@checked
def logistic(
    data: Any,
    *,
    outcome: str,
    event: Levels = None,
    firth: bool = False,
    **options: Unpack[Options],
) -> "Logistic":
    """The risk that `outcome` takes the value, or one of the values, `event`."""
    request = Request(**options)
    used = request.rows(data, {"outcome": [outcome]})
    found = event_of(used, outcome, event, "outcome")
    rarer = min(found.count, used.frame.height - found.count)
    if not rarer:
        raise InputError(
            "Every row used has the same outcome in {column}, so there is nothing to explain.",
            option="event" if event else "outcome",
            column=outcome,
        )
    family = (Firth if firth else Binomial)(found.happened)
    fitted = request.run(used, family, found.notice, events=rarer)
    if firth and (count := len(fitted["fit"].z)) > MOST_FIRTH_COEFFICIENTS:
        raise InputError(
            "Firth's method takes at most {limit} coefficients, and this model has {count}. "
            "Use fewer predictors or levels.",
            option="firth",
            limit=MOST_FIRTH_COEFFICIENTS,
            count=count,
        )
    return Logistic(**fitted, outcome=outcome, event=found, firth=firth)


@dataclass(frozen=True, repr=False, eq=False)
class Logistic(LikelihoodRegression):
    outcome: str
    event: Event
    firth: bool

    title = Text("Logistic regression")
    headline = ("n", "events", "lr", "p", "c", "coefficients")

    @lazy
    def index(self) -> Floats:
        return self.fit.solution.parameters[0] + self.fit.index

    @lazy
    def risk(self) -> Floats:
        return special.expit(self.index)

    @lazy
    def _log_likelihoods(self) -> Floats:
        return special.log_expit(np.where(self.event.happened, self.index, -self.index))

    @stat
    def events(self) -> int:
        return self.event.count

    @stat
    def log_likelihood(self) -> float:
        """Without Firth's penalty, whose size depends on the units."""
        return self._log_likelihoods.sum() if self.firth else self.fit.solution.log_likelihood

    @stat
    def c_se(self) -> float:
        return risk_measures.delong_se(self.event.happened, self.pairs)

    @stat
    def brier(self) -> float:
        return float(np.mean((self.event.happened - self.risk) ** 2))

    @table
    def rows(self) -> pl.DataFrame:
        y, risk = self.event.happened, self.risk
        weight = risk * special.expit(-self.index)
        x = np.vstack([np.ones(self.n), self.fit.z])
        leverage = weight * quadratic_forms(x, self.fit.solution.covariance)
        with np.errstate(all="ignore"):
            cook = (y - risk) ** 2 / weight * leverage / ((1 - leverage) ** 2 * len(x))
        return frame(
            row=self.data.rows,
            observed=y,
            index=self.index,
            fitted=risk,
            residual=np.where(y, 1, -1) * np.sqrt(-2 * self._log_likelihoods),
            leverage=leverage,
            cooks_distance=cook,
        )

    @table
    def roc(self) -> pl.DataFrame:
        return frame(risk_measures.roc(self.event.happened, self.risk))

    @table
    def calibration(self) -> pl.DataFrame:
        return self._on_own_rows.calibration

    @table
    def calibration_curve(self) -> pl.DataFrame:
        return self._on_own_rows.curve

    @lazy
    def _on_own_rows(self) -> Evaluation:
        own = Scored(self.fit.sample.family, self.fit.lead, self.fit.index)
        return Evaluation(self.data, (), RiskJudge(), own, own, self.request.confidence)

    @checked
    def classify(self, threshold: float = 0.5) -> dict[str, Any]:
        """Counts and rates when a risk of `threshold` or more is called positive."""
        if not 0 <= threshold <= 1:
            raise InputError("The threshold is a risk, between 0 and 1.", option="threshold")
        return risk_measures.classification(self.event.happened, self.risk >= threshold)

    def decision_curve(self) -> pl.DataFrame:
        return self._on_own_rows.decision

    def judge(self, horizon: float | None) -> Judge:
        return RiskJudge()

    def outcome_in(self, data: Dataset) -> Family:
        return Binomial(same_event(data, self.data, self.outcome, self.event.levels).happened)

    @property
    def outcome_columns(self) -> list[str]:
        return [self.outcome]

    @lazy
    def study(self) -> Study:
        outcome = self.data.variables[self.outcome]
        return Study(self.model, self.data.rows, self.fit.sample.values, outcome, event=self.event)

    @lazy
    def model(self) -> LogisticModel:
        return LogisticModel(*self.model_fields)

    def effect_curve(self, name: str) -> pl.DataFrame:
        return self.predicted_curve(name, "risk")

    def estimates(self, fit: Fit, contrasts: Floats) -> dict[str, Any]:
        columns = super().estimates(fit, contrasts)
        if isinstance(family := fit.sample.family, Firth):
            objective = family.objective(fit.z)
            columns |= profile_columns(objective, fit, contrasts, self.request.confidence)
        return columns
