"""Every family's prediction in one shape, so that a calculator needn't tell them apart."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.numerics.codings import Categorical, Coding
from analytics.numerics.design import Design, Values
from analytics.prediction.classifier import Classifier
from analytics.prediction.models import CoxModel, LinearModel, Model, OrdinalModel
from analytics.prediction.rules import LinearRule


class Forecast(NamedTuple):
    """Patient × target. A target is a category, a time, or the only thing that is predicted.

    A Cox model gives risks, a linear model the interval for one patient, and a rule no interval.
    """

    estimate: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Forecaster:
    model: Model | Classifier
    design: Design
    center: Floats  # column × stratum: the mean patient
    transform: Floats  # column × coordinate
    slopes: Floats | None  # by coordinate; None if the prediction follows no single index
    strata: Categorical | None
    horizons: Floats

    @classmethod
    def of(cls, model: Model | Classifier, horizons: tuple[float, ...]) -> "Forecaster":
        if isinstance(model, Classifier):
            space, rule, slopes = model.space, model.rule, None
            if isinstance(rule, LinearRule) and len(model.priors) == 2:
                slopes = rule.functions[1:] @ [-1, 1]
            basis = space.center[:, None], space.whitening.T
            return cls(model, model.design, *basis, slopes, None, np.empty(0))
        equation, strata = model.equation, model.strata if isinstance(model, CoxModel) else None
        basis, slopes = (equation.center, equation.transform), equation.parameters
        slopes = slopes[len(slopes) - equation.transform.shape[1] :]
        return cls(model, equation.design, *basis, slopes, strata, np.array(horizons))

    @property
    def codings(self) -> dict[str, Coding]:
        """Of all that must be known about a patient."""
        strata = {self.strata.variable.name: self.strata} if self.strata else {}
        return {**self.design.codings, **strata}

    def stratum(self, values: Values, count: int) -> Ints:
        return values[self.strata.variable.name] if self.strata else np.zeros(count, np.intp)

    def for_values(self, values: Values, count: int, times: Floats | None = None) -> Forecast:
        return self.for_columns(
            self.design.matrix(values, count), self.stratum(values, count), times
        )

    def for_columns(self, x: Floats, stratum: Ints, times: Floats | None = None) -> Forecast:
        return self._at(self.transform.T @ (x - self.center[:, stratum]), stratum, times)

    def for_index(self, index: Floats, stratum: int) -> Forecast:
        """For patients with this β'x. Their intervals would depend on more, and mean nothing."""
        assert self.slopes is not None
        centred = index - self.transform @ self.slopes @ self.center[:, stratum]
        z = np.outer(self.slopes / (self.slopes @ self.slopes), centred)
        return self._at(z, np.full(len(index), stratum), None)

    def _at(self, z: Floats, stratum: Ints, times: Floats | None) -> Forecast:
        model = self.model
        if isinstance(model, Classifier):
            posteriors = model.posteriors(z).T
            return Forecast(posteriors, posteriors * np.nan, posteriors * np.nan)
        if isinstance(model, CoxModel):
            times = self.horizons if times is None else times
            answer, width = model.at(z, stratum, times), len(times)
            columns = [1 - answer[name] for name in ("survival", "ci_high", "ci_low")]
        elif isinstance(model, LinearModel):
            answer, width = model.at(z), 1
            columns = [answer[name] for name in ("mean", "pi_low", "pi_high")]
        else:
            answer = model.at(z)
            width = len(model.categories) if isinstance(model, OrdinalModel) else 1
            main = "probability" if isinstance(model, OrdinalModel) else "risk"
            columns = [answer[name] for name in (main, "ci_low", "ci_high")]
        return Forecast(*(column.reshape(-1, width) for column in columns))
