"""The statistics and tables of every regression."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log
from typing import Any, ClassVar

import numpy as np
import polars as pl

from analytics.arguments import checked
from analytics.arrays import Floats
from analytics.calculator.making import Shareable
from analytics.data.dataset import Dataset
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.methods.regression.effects import Profiles
from analytics.methods.regression.request import Request
from analytics.numerics.collinearity import variance_inflation
from analytics.numerics.design import Design, Term, term_name
from analytics.numerics.families.family import Family
from analytics.numerics.fitting import Fit
from analytics.numerics.inference import Test, wald_columns
from analytics.prediction.bootstrap import Progress, Validation, bootstrap
from analytics.prediction.evaluation import Evaluation, matched
from analytics.prediction.judges import Judge
from analytics.prediction.models import Equation, Model
from analytics.prediction.procedure import Procedure
from analytics.prediction.refits import Refits
from analytics.prediction.scope import Scope
from analytics.prediction.selection import Path
from analytics.result import Result, frame, stat, table


@dataclass(frozen=True, repr=False, eq=False)
class Regression(Result, Shareable):
    request: Request
    procedure: Procedure
    fit: Fit
    path: Path | None

    is_ratio: ClassVar[bool] = True  # whether an effect reads as exp(β)

    @property
    def design(self) -> Design:
        return self.fit.sample.design

    @property
    def absent(self) -> frozenset[str]:
        return frozenset(() if self.path else ("selected", "steps", "candidates"))

    @stat
    def log_likelihood(self) -> float:
        return self.fit.solution.log_likelihood

    @stat
    def aic(self) -> float:
        return -2 * self.log_likelihood + 2 * self.fit.score.df

    @stat
    def bic(self) -> float:
        return (
            -2 * self.log_likelihood + log(self.fit.sample.family.sample_size) * self.fit.score.df
        )

    @lazy
    def overall(self) -> Test:
        return self.fit.overall

    @stat
    def df(self) -> int:
        return len(self.fit.z)

    @stat
    def p(self) -> float:
        return self.overall.p

    @stat
    def selected(self) -> list[str]:
        return [term_name(term) for term in self.design.terms]

    @table
    def coefficients(self) -> pl.DataFrame:
        labels = [
            (term_name(term), " × ".join(filter(None, parts)) or None)
            for term, parts in self.design.labels
        ]
        names = pl.DataFrame(
            [*self.lead_labels, *labels], {"term": pl.String, "level": pl.String}, orient="row"
        )
        estimates = frame(self.estimates(self.fit, self.fit.coefficients))
        return names.hstack(self._with_ratios(estimates))

    @table
    def terms(self) -> pl.DataFrame:
        tests = [self.term_test(term) for term in self.design.terms]
        return frame(term=self.selected, **test_columns(tests))

    @table
    def effects(self) -> pl.DataFrame:
        """Each predictor alone, then adjusted for the rest, on the same rows."""
        tables = []
        for name in self.procedure.sample.design.codings:
            labels, adjusted = self.effect(name, self.fit)
            try:
                alone = self.effect(name, self.refit(((name,),)))[1]
            except InputError:  # that one didn't converge, which needn't hide the model
                alone = adjusted.clear(adjusted.height)
            tables.append(labels.hstack(alone.rename(lambda c: f"unadjusted_{c}")).hstack(adjusted))
        return pl.concat(tables)

    @table
    def collinearity(self) -> pl.DataFrame:
        """`se_factor` is GVIF^(1/2df)."""
        gvif, df = variance_inflation(self.fit, self._slope_covariance)
        return frame(term=self.selected, gvif=gvif, df=df, se_factor=gvif ** (0.5 / df.clip(1)))

    @property
    def _slope_covariance(self) -> Floats:
        lead = self.fit.sample.family.lead
        return self.fit.solution.covariance[lead:, lead:]

    @table
    def steps(self) -> pl.DataFrame:
        assert self.path
        return self.path.moves()

    @table
    def candidates(self) -> pl.DataFrame:
        assert self.path
        return self.path.candidates()

    def predict(self, patients: Any) -> pl.DataFrame:
        """For new patients: a data frame, or a dict of lists, with the predictors as columns."""
        return self.model.predict(patients)

    @checked
    def validate(
        self,
        resamples: int = 200,
        seed: int = 1,
        horizon: float | None = None,
        progress: Progress | None = None,
    ) -> Validation:
        """The bootstrap of the whole procedure, selection included."""
        self.refuse_separation()
        refits = Refits(self.procedure, self.fit, self.judge(horizon))
        return bootstrap(self.data, refits, resamples, seed, progress)

    @checked
    def evaluate(
        self, data: Any, columns: Mapping[str, str] | None = None, horizon: float | None = None
    ) -> Evaluation:
        """The model on other patients. `columns` gives their names for the study's columns."""
        self.refuse_separation()
        other = matched(data, self.data, [*self.outcome_columns, *self.design.codings], columns)
        family = self.outcome_in(other)
        return Evaluation.of(other, family, self.fit, self.judge(horizon), self.request.confidence)

    def judge(self, horizon: float | None) -> Judge:
        raise NotImplementedError

    def outcome_in(self, data: Dataset) -> Family:
        """The outcome of other patients, coded as the study's."""
        raise NotImplementedError

    @property
    def outcome_columns(self) -> list[str]:
        raise NotImplementedError

    def effect_curve(self, name: str) -> pl.DataFrame:
        """The effect along one predictor, against its typical value, with the others at theirs."""
        sweep = self.profiles.sweep(name)
        contrasts = self.fit.effects(name, sweep.changes(self.design))
        estimate, se = self.fit.estimate(contrasts)
        at_origin = ~contrasts.any(axis=1)
        estimate[at_origin] = se[at_origin] = 0
        band = wald_columns(estimate, se, self.request.confidence)
        ratios = self._with_ratios(frame(band)).select(
            y="ratio", low="ratio_low", high="ratio_high"
        )
        return sweep.labels.hstack(ratios)

    def predicted_curve(self, name: str, column: str) -> pl.DataFrame:
        sweep = self.profiles.sweep(name)
        answer = self.model.answer(sweep.patients, sweep.labels.height)
        band = frame(y=answer[column], low=answer["ci_low"], high=answer["ci_high"])
        is_known = ~self.model.scope.in_empty_cell(sweep.patients, sweep.labels.height)
        return sweep.labels.hstack(band).filter(is_known)

    def effect(self, name: str, fit: Fit) -> tuple[pl.DataFrame, pl.DataFrame]:
        """What is compared for one predictor, and what `fit` estimates for each comparison."""
        comparisons = self.profiles.comparisons(name, self.request.steps.get(name))
        contrasts = fit.effects(name, comparisons.changes(fit.sample.design))
        return comparisons.labels, self._with_ratios(frame(self.estimates(fit, contrasts)))

    @lazy
    def profiles(self) -> Profiles:
        return Profiles(self.procedure.sample, self.design)

    @lazy
    def model(self) -> Model:
        raise NotImplementedError

    def refuse_separation(self) -> None:
        if self.fit.is_separated:
            raise InputError(
                "This model makes no prediction, because of separation by {columns}. "
                "Merge levels, or drop the term.",
                option="predictors",
                columns=self.fit.separating_terms(),
            )

    @property
    def model_fields(self) -> tuple[Equation, Scope, float]:
        self.refuse_separation()
        fit = self.fit
        basis, solution = fit.basis, fit.solution
        equation = Equation(
            self.design, basis.center, basis.transform, solution.parameters, solution.covariance
        )
        return equation, Scope.learn(self.design, fit.sample.values), self.request.confidence

    @property
    def lead_labels(self) -> list[tuple[str, str | None]]:
        return [("(Intercept)", None)]

    def refit(self, terms: tuple[Term, ...]) -> Fit:
        return self.procedure.sample.keeping(terms).fit()

    def estimates(self, fit: Fit, contrasts: Floats) -> dict[str, Any]:
        return wald_columns(*fit.estimate(contrasts), self.request.confidence)

    def term_test(self, term: Term) -> Test:
        return self.fit.test(term)

    def _with_ratios(self, estimates: pl.DataFrame) -> pl.DataFrame:
        if not self.is_ratio:
            return estimates
        ratios = {"ratio": "estimate", "ratio_low": "ci_low", "ratio_high": "ci_high"}
        return estimates.with_columns(pl.col(log).exp().alias(name) for name, log in ratios.items())


def test_columns(tests: list[Test]) -> dict[str, Any]:
    statistic, df, p = np.reshape(tests, (-1, 3)).T
    return {"statistic": statistic, "df": df.astype(int), "p": p}
