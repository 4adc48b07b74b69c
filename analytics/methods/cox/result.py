"""The statistics and tables that are particular to a Cox model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from analytics.arguments import checked
from analytics.arrays import Floats
from analytics.calculator.making import Study
from analytics.calculator.times import Timeline
from analytics.data.dataset import Dataset
from analytics.data.factor import Factor
from analytics.data.outcomes import UNITS_IN_A_YEAR, FollowUp, follow_up, same_event
from analytics.language import Text, exact, tr
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.methods.regression.likelihood import LikelihoodRegression
from analytics.methods.regression.result import test_columns
from analytics.numerics.codings import Categorical
from analytics.numerics.design import patient_values
from analytics.numerics.families.family import Family
from analytics.numerics.families.hazards import Hazards, Risks
from analytics.numerics.inference import Test, wald_test
from analytics.numerics.product_limit import ProductLimit
from analytics.prediction.judges import SurvivalJudge
from analytics.prediction.models import Baseline, CoxModel
from analytics.result import frame, stat, table


@dataclass(frozen=True, repr=False, eq=False)
class Cox(LikelihoodRegression):
    columns: Mapping[str, str | None]  # time, status and start
    follow_up: FollowUp
    strata: Factor | None
    family: Hazards

    title = Text("Cox regression")
    headline = ("n", "events", "lr", "p", "c", "coefficients")

    @property
    def lead_labels(self) -> list[tuple[str, str | None]]:
        return []

    @lazy
    def risks(self) -> Risks:
        return Risks(self.family, self.fit.z, self.fit.slopes)

    @stat
    def events(self) -> int:
        return self.follow_up.event.count

    @lazy
    def _score_test(self) -> Test:
        null = Risks(self.family, self.fit.z, np.zeros(self.df))
        return wald_test(self.fit.z @ null.martingale, null.information())

    @stat
    def score(self) -> float:
        return self._score_test.statistic

    @stat
    def score_p(self) -> float:
        return self._score_test.p

    @lazy
    def _event_ranks(self) -> Floats:
        """The time of each event, on the scale of 1 − Kaplan-Meier just before it."""
        sets = self.family.sets
        curve = ProductLimit.of(self.follow_up.time, self.follow_up.event.happened)
        return 1 - curve.survival_before[curve.step(sets.time[sets.events]) - 1]

    @table
    def proportional_hazards(self) -> pl.DataFrame:
        """For each term, then all, the score test of an effect that changes with time."""
        fit, risks, time = self.fit, self.risks, self._event_ranks
        columns = (self.design.columns([term]) for term in self.design.terms)
        spans = [fit.basis.span(own[fit.basis.kept[own]]) for own in columns]
        tests = [Test(np.nan, 0, np.nan)] * (len(spans) + 1)
        if np.ptp(time) and not fit.is_separated:
            score, shared = risks.schoenfeld @ time, risks.information(time)
            variance = risks.information(time**2) - shared @ fit.solution.covariance @ shared
            tests = [wald_test(score @ s, s.T @ variance @ s) for s in [*spans, np.eye(self.df)]]
        return frame(term=[*self.selected, "(Global)"], **test_columns(tests))

    @checked
    def schoenfeld(self, coefficient: int) -> pl.DataFrame:
        """The scaled Schoenfeld residuals of a row of `coefficients`: β as of each event."""
        fit, sets = self.fit, self.family.sets
        if not 0 <= coefficient < self.design.width:
            raise InputError("Choose a row of the coefficients, from 0.", option="coefficient")
        contrast = fit.coefficients[coefficient]
        shift = self.events * (contrast @ fit.solution.covariance) @ self.risks.schoenfeld
        return frame(
            row=self.data.rows[sets.order[sets.events]],
            time=sets.time[sets.events],
            km_time=self._event_ranks,
            estimate=fit.estimate(contrast[None])[0] + shift,
        ).sort("time", "row")

    @table
    def rows(self) -> pl.DataFrame:
        """`residual` is the martingale residual."""
        fit, risks = self.fit, self.risks
        squared = -2 * (risks.martingale + special.xlogy(self.family.died, risks.expected))
        return frame(
            row=self.data.rows,
            time=self.follow_up.time,
            observed=self.follow_up.event.happened,
            index=fit.uncentred_index - fit.uncentred_index.mean(),
            residual=fit.unsorted(risks.martingale),
            deviance_residual=fit.unsorted(np.sign(risks.martingale) * np.sqrt(abs(squared))),
            cooks_distance=fit.unsorted(self.displacement(risks.score_residuals())),
        )

    @lazy
    def _baselines(self) -> tuple[Baseline, ...]:
        sets, risks, baselines = self.family.sets, self.risks, []
        for start, stop in pairwise(sets.bounds):
            events = slice(*np.searchsorted(sets.events, [start, stop]))
            jumps = risks.jumps[events]
            sums = np.vstack([jumps, jumps**2, risks.means[:, events] * jumps])[:, ::-1].cumsum(
                axis=1
            )
            closes_time = (sets.events == sets.tie_start)[events][::-1]
            sums = np.pad(sums[:, closes_time], ((0, 0), (1, 0)))
            times = np.concatenate([[-np.inf], sets.time[sets.events[events]][::-1][closes_time]])
            baselines.append(Baseline(times, sums[0], sums[1], sums[2:], sets.time[start]))
        return tuple(baselines)

    @table
    def baseline(self) -> pl.DataFrame:
        """The cumulative hazard of the patient in `profiles.typical`, in each stratum."""
        x, tables = self.design.matrix(self.profiles.typical_patient, 1), []
        for s, baseline in enumerate(self._baselines):
            ratio = np.exp(self.fit.slopes @ self.fit.basis.project(x, np.array([s])))
            hazard = baseline.hazard[1:] * (np.nan if self.fit.is_separated else ratio)
            name = pl.lit(self.strata.names[s] if self.strata else None, pl.String)
            steps = frame(time=baseline.times[1:], cumulative_hazard=hazard)
            tables.append(steps.select(name.alias("stratum"), pl.all()))
        return pl.concat(tables)

    def predict(self, patients: Any, times: Sequence[float] | Floats | None = None) -> pl.DataFrame:
        """Survival by patient, then time: null past the follow-up. By default, whole curves."""
        return self.model.predict(patients, times)

    @property
    def time_unit(self) -> str:
        return (
            tr("days")
            if self.columns["start"]
            else self.data.variables[str(self.columns["time"])].unit
        )

    @lazy
    def usual_horizons(self) -> list[float]:
        """Up to three round times, in whole years where the unit is known, within the follow-up."""
        last, year = (
            np.quantile(self.follow_up.time, 0.9),
            UNITS_IN_A_YEAR.get(self.time_unit.lower()),
        )
        times = np.floor(np.array([1, 2, 5, 10]) * (year or np.inf))
        if not (times <= last).any():
            times = np.outer(10.0 ** np.arange(-9, 10), [1, 2, 5]).ravel()
        return [float(f"{round_time:.6g}") for round_time in times[times <= last][-3:]]

    @checked
    def decision_curve(self, horizon: float | None = None) -> pl.DataFrame:
        judge = self.judge(horizon)
        risk = 1 - self.predict(self.data, [judge.horizon or 0])["survival"].to_numpy()
        return frame(judge.observed(self.family)[0].net_benefit(risk))

    def judge(self, horizon: float | None) -> SurvivalJudge:
        if self.follow_up.competing.any():
            return SurvivalJudge(None)
        if horizon is None:
            horizon = (self.usual_horizons or [0.0])[-2:][0]
        last = min(baseline.last_time for baseline in self._baselines)
        if not 0 < horizon <= last:
            raise InputError(
                "The horizon must be above 0 and within the follow-up, which ends at {last}.",
                option="horizon",
                last=exact(float(f"{last:.6g}")),
            )
        return SurvivalJudge(horizon)

    def outcome_in(self, data: Dataset) -> Family:
        time, status, start = (self.columns[option] for option in ("time", "status", "start"))
        event, ended = self.follow_up.event.levels, None
        if status:
            event = same_event(data, self.data, status, event).levels
            is_censored = ~self.follow_up.event.happened & ~self.follow_up.competing
            ended = list(
                set(self.data.values(status).filter(is_censored)) & set(data.values(status))
            )
        followed = follow_up(data, str(time), status, event, ended, start)
        strata = patient_values(data, self._strata_coding) if self._strata_coding else None
        return Hazards(followed.time, followed.event.happened, strata, self.family.efron)

    @property
    def _strata_coding(self) -> Categorical | None:
        return Categorical(self.strata.variable, self.strata.levels, 0) if self.strata else None

    @property
    def outcome_columns(self) -> list[str]:
        return [
            *filter(None, self.columns.values()),
            *([self.strata.variable.name] if self.strata else []),
        ]

    @lazy
    def study(self) -> Study:
        followed, values = self.follow_up, dict(self.fit.sample.values)
        stratum = np.zeros(self.n, np.intp)
        if self.strata:
            stratum = values[self.strata.variable.name] = self.strata.codes
        return Study(
            self.model,
            self.data.rows,
            values,
            self.data.variables[str(self.columns["status"] or self.columns["time"])],
            self.time_unit,
            event=followed.event,
            timeline=Timeline.of(followed.time, followed.event.happened, stratum),
            usual_horizons=self.usual_horizons,
        )

    @lazy
    def model(self) -> CoxModel:
        if self.follow_up.competing.any():
            raise InputError(
                "With competing events, a cause-specific model can't give a patient's risk. "
                "Use the cumulative incidence curves.",
                option="censored",
            )
        return CoxModel(*self.model_fields, self._strata_coding, self._baselines)
