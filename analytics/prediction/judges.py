"""How each family's predictions are scored against an outcome, whoever's it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from analytics.arrays import Floats
from analytics.numerics.families.family import Family
from analytics.numerics.families.hazards import Hazards, Risks
from analytics.numerics.observed import Followed, Happened, Measured, Observed
from analytics.numerics.risk_sets import SAME_TIME


@dataclass(frozen=True, eq=False)
class Scored:
    """Some patients' outcome, and a model's intercept or thresholds and index for them."""

    family: Family
    lead: Floats
    index: Floats


class Judge(ABC):
    """A model may forecast several things, such as being above each cut: those are its targets."""

    is_risk = True
    horizon: float | None = None

    @property
    def targets(self) -> tuple[str | None, ...]:
        return (None,)

    def scores(self, tried: Scored) -> dict[str, float]:
        return {"c": tried.family.concordance(tried.index)}

    @abstractmethod
    def forecasts(self, trained: Scored, tried: Scored) -> list[Floats]: ...

    @abstractmethod
    def observed(self, family: Family) -> list[Observed]: ...

    def intercept(self, observed: Observed, risk: Floats) -> float:
        """The shift of every log odds that makes the mean risk right."""
        return _shift(special.expit, special.logit(risk), observed)


class MeanJudge(Judge):
    is_risk = False

    def scores(self, tried: Scored) -> dict[str, float]:
        y = tried.family.outcome
        error = Measured(y).squared_error(tried.lead + tried.index)
        return {"r2": 1 - error / y.var(), "rmse": error**0.5}

    def forecasts(self, trained: Scored, tried: Scored) -> list[Floats]:
        return [tried.lead + tried.index]

    def observed(self, family: Family) -> list[Observed]:
        return [Measured(family.outcome)]

    def intercept(self, observed: Observed, risk: Floats) -> float:
        return float(np.mean(observed.values - risk))


class RiskJudge(Judge):
    def scores(self, tried: Scored) -> dict[str, float]:
        errors = tried.family.outcome - self.forecasts(tried, tried)[0]
        return super().scores(tried) | {"brier": errors @ errors / len(errors)}

    def forecasts(self, trained: Scored, tried: Scored) -> list[Floats]:
        return [special.expit(tried.lead + tried.index)]

    def observed(self, family: Family) -> list[Observed]:
        return [Happened(family.outcome > 0)]


@dataclass(frozen=True)
class GradeJudge(Judge):
    cuts: tuple[str, ...]

    @property
    def targets(self) -> tuple[str | None, ...]:
        return self.cuts

    def forecasts(self, trained: Scored, tried: Scored) -> list[Floats]:
        return [special.expit(tried.index - threshold) for threshold in tried.lead]

    def observed(self, family: Family) -> list[Observed]:
        return [Happened(family.outcome > j) for j in range(family.lead)]


@dataclass(frozen=True)
class SurvivalJudge(Judge):
    horizon: float | None = None  # None for a cause-specific model, which gives no risk

    @property
    def targets(self) -> tuple[str | None, ...]:
        return () if self.horizon is None else (None,)

    def forecasts(self, trained: Scored, tried: Scored) -> list[Floats]:
        study, others = trained.family, tried.family
        if not (self.horizon and isinstance(study, Hazards) and isinstance(others, Hazards)):
            return []
        sets, stratum = study.sets, 0 if others.stratum is None else others.stratum
        jumps = Risks(study, trained.index[None, sets.order], np.ones(1)).jumps
        jumps *= sets.time[sets.events] <= self.horizon * (1 + SAME_TIME)
        baseline = np.bincount(sets.strata[sets.events], jumps, np.max(stratum) + 1)
        return [-np.expm1(-baseline[stratum] * np.exp(np.minimum(tried.index, 300)))]

    def observed(self, family: Family) -> list[Observed]:
        if not (self.horizon and isinstance(family, Hazards)):
            return []
        return [Followed(family.time, family.event, self.horizon)]

    def intercept(self, observed: Observed, risk: Floats) -> float:
        """On the scale of the log hazard."""
        with np.errstate(divide="ignore", over="ignore"):
            return _shift(lambda x: -np.expm1(-np.exp(x)), np.log(-np.log1p(-risk)), observed)


def _shift(inverse_link: Callable[[Floats], Floats], linked: Floats, observed: Observed) -> float:
    from scipy.optimize import brentq

    share = observed.mean(np.ones(len(linked), dtype=bool))[0]

    def excess(shift: float) -> float:
        return float(inverse_link(linked + shift).mean() - share)

    return brentq(excess, -50, 50) if excess(-50) < 0 < excess(50) else np.nan
