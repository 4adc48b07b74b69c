"""Prediction: one function for each family, on records that hold no patient."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from analytics.arguments import checked
from analytics.arrays import Flags, Floats, Ints
from analytics.data.frames import as_dataset
from analytics.data.variable import Level, Variable
from analytics.language import exact
from analytics.messages import InputError
from analytics.numerics.basis import quadratic_forms
from analytics.numerics.codings import Categorical
from analytics.numerics.design import Design, Values, patient_values
from analytics.numerics.inference import critical_value, log_log_band
from analytics.numerics.risk_sets import SAME_TIME
from analytics.prediction.scope import Scope
from analytics.result import frame


@dataclass(frozen=True, eq=False)
class Equation:
    """Parameters are the intercept or thresholds, then slopes on the working coordinates."""

    design: Design
    center: Floats  # column × stratum
    transform: Floats  # column × coordinate
    parameters: Floats
    covariance: Floats

    def coordinates(self, values: Values, count: int, strata: Ints | None = None) -> Floats:
        center = self.center[:, :1] if strata is None else self.center[:, strata]
        return self.transform.T @ (self.design.matrix(values, count) - center)

    def combine(self, lead: Sequence[float] | Floats, z: Floats) -> tuple[Floats, Floats]:
        """For each patient, the estimate and standard error of `lead` and `z` as a contrast."""
        weights = np.vstack([np.repeat(np.array(lead)[:, None], z.shape[1], axis=1), z])
        variance = quadratic_forms(weights, self.covariance)
        return self.parameters @ weights, np.sqrt(np.maximum(variance, 0))


@dataclass(frozen=True, eq=False)
class Model:
    equation: Equation
    scope: Scope
    confidence: float

    def predict(self, patients: Any) -> pl.DataFrame:
        """A row for each patient, or for each patient and category, flagged if extrapolated."""
        new = as_dataset(patients)
        values = self.equation.design.values(new)
        return self._flagged(self.answer(values, new.frame.height), values, new.frame.height)

    def answer(self, values: Values, count: int) -> dict[str, Any]:
        return self.at(self.equation.coordinates(values, count))

    def at(self, z: Floats) -> dict[str, Any]:
        """The prediction at some working coordinates, which need not be any real patient's."""
        raise NotImplementedError

    def flags(self, values: Values, count: int) -> dict[str, Flags]:
        return self.scope.flags(values, count)

    def _flagged(self, answer: dict[str, Any], values: Values, count: int) -> pl.DataFrame:
        patient = answer.get("patient", np.arange(count))
        flags = {name: flag[patient] for name, flag in self.flags(values, count).items()}
        return frame({"patient": patient} | answer | flags)


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    sigma: float
    df: int

    def at(self, z: Floats) -> dict[str, Any]:
        mean, se = self.equation.combine([1], z)
        t = critical_value(self.confidence, self.df)
        spread = np.hypot(se, self.sigma)
        return {
            "mean": mean,
            "ci_low": mean - t * se,
            "ci_high": mean + t * se,
            "pi_low": mean - t * spread,
            "pi_high": mean + t * spread,
        }


@dataclass(frozen=True, eq=False)
class LogisticModel(Model):
    def at(self, z: Floats) -> dict[str, Any]:
        index, se = self.equation.combine([1], z)
        return {
            "risk": special.expit(index),
            **_logit_band(index, se, self.confidence),
            "index": index,
        }


@dataclass(frozen=True, eq=False)
class OrdinalModel(Model):
    outcome: Variable
    categories: tuple[Level, ...]

    def at(self, z: Floats) -> dict[str, Any]:
        equation, k, count = self.equation, len(self.categories), z.shape[1]
        picks = np.eye(k + 1, k - 1, -1)
        cuts = np.array([equation.combine(pick, -z)[0] for pick in picks])
        cuts[0], cuts[k] = -np.inf, np.inf
        below, above = special.expit(cuts), special.expit(-cuts)
        probability = below[1:] * above[:-1] * -np.expm1(cuts[:-1] - cuts[1:])

        se, density = np.empty_like(probability), below * above
        for j in range(k):  # the delta method
            of_cuts = np.outer(picks[j + 1], density[j + 1]) - np.outer(picks[j], density[j])
            gradient = np.vstack([of_cuts, z * (density[j] - density[j + 1])])
            se[j] = np.sqrt(abs(quadratic_forms(gradient, equation.covariance)))
        with np.errstate(all="ignore"):
            se /= probability * (1 - probability)
            band = _logit_band(special.logit(probability).T.ravel(), se.T.ravel(), self.confidence)
        return {
            "patient": np.repeat(np.arange(count), k),
            "category": pl.Series(self.categories).gather(np.tile(np.arange(k), count)),
            "probability": probability.T.ravel(),
            **band,
        }


@dataclass(frozen=True, eq=False)
class Baseline:
    """Sums over one stratum's events up to each time, for its mean patient. They start at −∞."""

    times: Floats
    hazard: Floats
    variance: Floats
    drift: Floats  # coordinate × time: minus the derivative of the hazard by the slopes
    last_time: float  # the end of follow-up

    def places(self, times: Floats) -> Ints:
        # A time equal to an event's but for round-off includes it.
        return np.searchsorted(self.times, times * (1 + SAME_TIME), side="right") - 1

    def keeping(self, times: Floats) -> "Baseline":
        at = np.append(0, self.places(times))
        sums = self.hazard[at], self.variance[at], self.drift[:, at]
        return Baseline(np.append(-np.inf, times), *sums, float(times[-1]))


@dataclass(frozen=True, eq=False)
class CoxModel(Model):
    strata: Categorical | None
    baselines: tuple[Baseline, ...]
    kept_times: Floats | None = None  # the only times that a saved model knows

    def keeping(self, times: Floats) -> "CoxModel":
        baselines = tuple(baseline.keeping(times) for baseline in self.baselines)
        return replace(self, baselines=baselines, kept_times=times)

    def predict(self, patients: Any, times: Sequence[float] | Floats | None = None) -> pl.DataFrame:
        """Survival by patient, then time: null past the follow-up. By default, whole curves."""
        new = as_dataset(patients)
        values = dict(self.equation.design.values(new))
        if self.strata:
            values[self.strata.variable.name] = patient_values(new, self.strata)
        count = new.frame.height
        return self._flagged(self.answer(values, count, _checked_times(times)), values, count)

    def answer(self, values: Values, count: int, times: Floats | None = None) -> dict[str, Any]:
        stratum = values[self.strata.variable.name] if self.strata else np.zeros(count, np.intp)
        return self.at(self.equation.coordinates(values, count, stratum), stratum, times)

    def at(
        self, z: Floats, stratum: Ints | None = None, times: Floats | None = None
    ) -> dict[str, Any]:
        stratum = np.zeros(z.shape[1], np.intp) if stratum is None else stratum
        times, covariance = self._known(times), self.equation.covariance
        parts = [np.empty((4, 0))]
        for s in np.unique(stratum):
            baseline, patients = self.baselines[s], np.flatnonzero(stratum == s)
            asked = times
            if asked is None:
                asked = np.unique([0, *baseline.times[1:], baseline.last_time])
            at = baseline.places(asked)
            hazard = np.where(
                asked <= baseline.last_time * (1 + SAME_TIME), baseline.hazard[at], np.nan
            )
            drift, own = baseline.drift[:, at], z[:, patients]
            variance = (
                baseline.variance[at]
                + np.outer(quadratic_forms(own, covariance), hazard**2)
                - 2 * (own.T @ covariance @ drift) * hazard
                + quadratic_forms(drift, covariance)
            )
            ratio = np.exp(np.minimum(self.equation.parameters @ own, 300))[:, None]
            grid = np.broadcast_arrays(
                patients[:, None], asked, ratio * hazard, ratio * abs(variance) ** 0.5
            )
            parts.append(np.reshape(grid, (4, -1)))
        stacked = np.hstack(parts)
        patient, time, hazard, se = stacked[:, np.argsort(stacked[0], kind="stable")]
        survival = np.exp(-hazard)
        low, high = log_log_band(survival, se, self.confidence)
        return {
            "patient": patient.astype(np.intp),
            "time": time,
            "survival": survival,
            "ci_low": low,
            "ci_high": high,
        }

    def _known(self, times: Floats | None) -> Floats | None:
        kept = self.kept_times
        if kept is None or times is None:
            return kept if times is None else times
        nearest = kept[abs(times[:, None] - kept).argmin(axis=1)]
        for place in np.flatnonzero(abs(times - nearest) > SAME_TIME * nearest):
            raise InputError(
                "A saved model predicts only at the times that it keeps, and {time} is not one. "
                "The nearest is {nearest}.",
                option="times",
                time=exact(times[place]),
                nearest=exact(nearest[place]),
            )
        return nearest


def _logit_band(index: Floats, se: Floats, confidence: float) -> dict[str, Floats]:
    half = critical_value(confidence) * se
    return {"ci_low": special.expit(index - half), "ci_high": special.expit(index + half)}


@checked
def _checked_times(times: Sequence[float] | Floats | None) -> Floats | None:
    if times is None:
        return None
    if not all(time >= 0 for time in times):
        raise InputError("Times are numbers, of zero or more.", option="times")
    return np.array(times, dtype=float)
