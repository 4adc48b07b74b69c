"""Ordinal logistic regression, with proportional odds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Unpack

import numpy as np
import polars as pl
from scipy import linalg, special

from analytics.arguments import checked
from analytics.calculator.making import Study
from analytics.data.dataset import Dataset
from analytics.data.factor import Factor
from analytics.data.variable import Level
from analytics.language import Text
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.methods.regression.likelihood import LikelihoodRegression
from analytics.methods.regression.request import Options, Request
from analytics.methods.regression.result import test_columns
from analytics.numerics.codings import Categorical
from analytics.numerics.design import Term, patient_values
from analytics.numerics.families.binomial import Binomial
from analytics.numerics.families.cumulative import Cumulative
from analytics.numerics.families.family import Family
from analytics.numerics.inference import Test, chi2_test
from analytics.numerics.newton import maximise, restrict
from analytics.prediction.judges import GradeJudge, Judge
from analytics.prediction.models import OrdinalModel
from analytics.result import frame, table

MAX_CATEGORIES = 30


@checked
def ordinal(
    data: Any, *, outcome: str, order: Sequence[Level] | None = None, **options: Unpack[Options]
) -> "Ordinal":
    """P(Y ≤ j) = logistic(θj − β'x). `order` lists the categories from lowest to highest."""
    request = Request(**options)
    used = request.rows(data, {"outcome": [outcome]})
    categories = _ordered(used, outcome, order)
    family = Cumulative(categories.codes)
    fitted = request.run(used, family, events=used.frame.height - int(family.counts.max()))
    return Ordinal(**fitted, categories=categories, family=family)


def _ordered(data: Dataset, outcome: str, order: Sequence[Level] | None) -> Factor:
    factor = data.factor(outcome, "outcome")
    if not 1 < len(factor.levels) <= MAX_CATEGORIES:
        raise InputError(
            "{column} has {count} {count:value|values} in the rows used. An ordinal outcome needs "
            "2 to {limit}.",
            option="outcome",
            column=outcome,
            count=len(factor.levels),
            limit=MAX_CATEGORIES,
        )
    if not order and not isinstance(factor.levels[0], str):
        return factor
    if not order and factor.variable.kind != "nominal":
        order = factor.variable.order
    places = {
        spelling: i for i, level in enumerate(order or ()) for spelling in (level, str(level))
    }
    known = [
        next((places[key] for key in (level, str(level), name) if key in places), None)
        for level, name in zip(factor.levels, factor.names, strict=True)
    ]
    if None in known or len(set(order or ())) < len(order or ()):
        raise InputError(
            "Put all the values of {column} in order, from lowest to highest: {levels}.",
            option="order",
            column=outcome,
            levels=factor.names,
        )
    ranking = np.argsort(np.array(known))
    levels = tuple(factor.levels[i] for i in ranking)
    return Factor(factor.variable, levels, np.argsort(ranking)[factor.codes])


@dataclass(frozen=True, repr=False, eq=False)
class Ordinal(LikelihoodRegression):
    categories: Factor
    family: Cumulative

    title = Text("Ordinal regression")
    headline = ("n", "lr", "p", "c", "coefficients")

    @property
    def cuts(self) -> list[str]:
        return [f"{lower} | {upper}" for lower, upper in pairwise(self.categories.names)]

    @property
    def lead_labels(self) -> list[tuple[str, str | None]]:
        return [("(Threshold)", cut) for cut in self.cuts]

    @table
    def thresholds(self) -> pl.DataFrame:
        """Each middle category's width on the latent scale, and Wald's test that it is zero."""
        gaps = np.diff(self.fit.coefficients[: self.family.lead], axis=0)
        names = pl.Series(self.categories.names[1:-1], dtype=pl.String)
        return frame(category=names, **self.estimates(self.fit, gaps))

    @table
    def proportional_odds(self) -> pl.DataFrame:
        """For each term, the likelihood-ratio test of giving it its own effect at each cut."""
        tests = [self._own_cuts_test(term) for term in self.design.terms]
        return frame(term=self.selected, **test_columns(tests))

    @table
    def by_cut(self) -> pl.DataFrame:
        """The effects again, from a logistic regression of being above each cut."""
        tables = []
        for j, cut in enumerate(self.cuts):
            fit = replace(self.fit.sample, family=Binomial(self.family.y > j)).fit()
            tables += [
                labels.hstack(estimates).with_columns(cut=pl.lit(cut))
                for labels, estimates in (self.effect(n, fit) for n in self.design.codings)
            ]
        return pl.concat(tables) if tables else frame()

    @table
    def rows(self) -> pl.DataFrame:
        """The residual is P(Y < y) − P(Y > y), from −1 to 1."""
        fit, y, k = self.fit, self.family.y, self.family.lead
        cuts = np.concatenate([[-np.inf], fit.solution.parameters[:k], [np.inf]])
        lower, upper = special.expit(cuts[y] - fit.index), special.expit(fit.index - cuts[y + 1])
        with np.errstate(over="ignore"):
            push = 1 / np.expm1(np.diff(cuts))[y]
        of_cuts = np.zeros((k + 2, self.n))
        of_cuts[y + 1, np.arange(self.n)], of_cuts[y, np.arange(self.n)] = (
            upper + push,
            -lower - push,
        )
        scores = np.vstack([of_cuts[1:-1], fit.unsorted(fit.z) * (lower - upper)])
        return frame(
            row=self.data.rows,
            observed=self.data.frame[self.categories.variable.name],
            index=fit.uncentred_index,
            residual=lower - upper,
            cooks_distance=self.displacement(scores),
        )

    def category_curves(self, name: str) -> pl.DataFrame:
        """Each category's probability along one predictor, with the others at typical values."""
        sweep = self.profiles.sweep(name)
        answer = frame(self.model.answer(sweep.patients, sweep.labels.height))
        is_known = ~self.model.scope.in_empty_cell(sweep.patients, sweep.labels.height)
        answer = answer.filter(is_known[answer["patient"]])
        return sweep.labels[answer["patient"]].hstack(answer.drop("patient"))

    def latent_density(self) -> pl.DataFrame:
        """The typical patient's latent value, cut at the thresholds into the categories."""
        lead, equation = self.family.lead, self.model.equation
        cuts = self.coefficients["estimate"].to_numpy()[:lead]
        z = equation.coordinates(self.profiles.typical_patient, 1)[:, 0]
        center = cuts[0] - equation.parameters[0] + self.fit.slopes @ z
        edges = np.array([min(cuts[0], center - 5) - 1, *cuts, max(cuts[-1], center + 5) + 1])
        x = np.linspace(edges[:-1], edges[1:], 60).T
        return frame(
            category=[level for level in self.categories.levels for _ in x[0]],
            x=x.ravel(),
            density=(special.expit(x - center) * special.expit(center - x)).ravel(),
        )

    def judge(self, horizon: float | None) -> Judge:
        return GradeJudge(tuple(self.cuts))

    def outcome_in(self, data: Dataset) -> Family:
        known = self.categories
        codes = patient_values(data, Categorical(known.variable, known.levels, 0))
        if len(np.unique(codes)) < len(known.levels):
            raise InputError(
                "The other data need every category of {column}: {levels}.",
                option="columns",
                column=known.variable.name,
                levels=known.names,
            )
        return Cumulative(codes)

    @property
    def outcome_columns(self) -> list[str]:
        return [self.categories.variable.name]

    @lazy
    def study(self) -> Study:
        groups = self.categories
        return Study(
            self.model, self.data.rows, self.fit.sample.values, groups.variable, categories=groups
        )

    @lazy
    def model(self) -> OrdinalModel:
        return OrdinalModel(*self.model_fields, self.categories.variable, self.categories.levels)

    def _own_cuts_test(self, term: Term) -> Test:
        fit, k = self.fit, self.family.lead
        own = fit.basis.span(fit.columns(term)) if not fit.is_separated else np.empty((self.df, 0))
        width = own.shape[1]
        if not width or k < 2:
            return Test(np.nan, 0, np.nan)
        objective = self.family.objective(fit.z, np.vstack([np.ones(self.n), own.T @ fit.z]))
        start = np.concatenate(
            [np.kron(fit.solution.parameters[:k], np.eye(width + 1)[0]), fit.slopes]
        )
        # The first cut keeps the common slope, and the others depart from it.
        free = linalg.block_diag(np.eye(width + 1, 1), np.eye(len(start) - width - 1))
        held = restrict(objective, free)
        information = held(start @ free).information
        assert information
        best = maximise(held, start @ free, information(), precise=False)
        gain = best.log_likelihood - self.log_likelihood if best.converged else np.nan
        return chi2_test(2 * gain, width * (k - 1))
