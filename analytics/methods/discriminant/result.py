"""The statistics and tables of a discriminant analysis."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from analytics.arguments import checked
from analytics.arrays import Ints
from analytics.calculator.making import Shareable, Study
from analytics.language import Text
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.methods.discriminant import plane
from analytics.methods.discriminant.assessment import (
    Assessment,
    CrossValidation,
    cross_validate,
    evaluate,
)
from analytics.methods.discriminant.confusion import Confusion
from analytics.methods.discriminant.differences import GroupDifferences
from analytics.methods.discriminant.multinomial import Multinomial
from analytics.methods.discriminant.procedure import Procedure
from analytics.methods.discriminant.rules import linear_rule
from analytics.methods.discriminant.sample import Sample
from analytics.methods.discriminant.trial import METHODS, Trial
from analytics.numerics.inference import wald_columns
from analytics.numerics.scoring import Score
from analytics.prediction.bootstrap import Progress, Validation, bootstrap
from analytics.prediction.evaluation import matched
from analytics.prediction.rules import Method
from analytics.prediction.selection import Path
from analytics.result import frame, stat, table

_TWO_GROUPS = ("d2", "hotelling_t2", "fisher", "midpoint", "cutoff", "theoretical_error")
_LOGISTIC = ("lr", "lr_df", "lr_p", "coefficients")
_SELECTION = ("selected", "steps", "candidates")
_PLANE = ("ellipses", "regions", "regions_exact")
_GRID = 200


@dataclass(frozen=True, repr=False, eq=False)
class Discriminant(GroupDifferences, Shareable):
    procedure: Procedure
    trial: Trial
    path: Path | None
    confidence: float

    title = Text("Discriminant analysis")
    headline = ("n", "wilks", "p", "apparent_error", "leave_one_out_error", "classification")

    @property
    def absent(self) -> frozenset[str]:
        method = self.classifier.method
        return frozenset().union(
            _TWO_GROUPS if len(self.trial.priors) > 2 else (),
            _LOGISTIC if method != "logistic" else (),
            ["functions"] if method == "quadratic" else (),
            _SELECTION if self.path is None else (),
            ["densities"] if len(self.analysis.eigenvalues) > 1 else _PLANE,
        )

    def predict(self, patients: Any) -> pl.DataFrame:
        return self.classifier.predict(patients)

    @lazy
    def study(self) -> Study:
        groups = self.sample.group
        return Study(
            self.classifier,
            self.data.rows,
            self.procedure.values,
            groups.variable,
            categories=groups,
        )

    def coordinates(self, patients: Any) -> pl.DataFrame:
        return self.classifier.coordinates(patients)

    @checked
    def evaluate(self, data: Any, columns: Mapping[str, str] | None = None) -> Assessment:
        """Apply the rule to a second data set, whose groups are known."""
        needed = [self.classifier.group.variable.name, *self.classifier.design.codings]
        return evaluate(self.classifier, matched(data, self.data, needed, columns))

    def validate(
        self, resamples: int = 200, seed: int = 1, progress: Progress | None = None
    ) -> Validation:
        """The bootstrap of the whole procedure, selection included."""
        return bootstrap(self.data, self.procedure, resamples, seed, progress)

    def cross_validate(
        self, folds: int = 10, seed: int = 1, progress: Callable[[float], None] | None = None
    ) -> CrossValidation:
        """Classify each fold by a rule made without it, selection included."""
        return cross_validate(self.data, self.procedure, folds, seed, progress)

    def regions_around(self, *places: pl.DataFrame) -> pl.DataFrame:
        """`regions`, widened to take in some `coordinates`."""
        if "regions" in self.absent:
            raise InputError("With a single canonical axis, there is no plane to draw on.")
        layers = (self.scores, self.ellipses, *places)
        x, y = (plane.extent(*(layer[axis] for layer in layers)) for axis in ("axis_1", "axis_2"))
        trial = Trial.of(self._plane, self.classifier.method, self.trial.priors)
        grid = np.linspace(*x, _GRID), np.linspace(*y, _GRID)
        return plane.regions(trial, self.classifier.names, *grid)

    @property
    def reasons(self) -> dict[Method, Text]:
        """What is lacking from `comparison`, in whichever language it is read."""
        return {
            method: said.text
            for method, found in self._trials.items()
            if (said := found.notice if isinstance(found, Trial) else found)
        }

    @stat
    def apparent_error(self) -> float:
        return self._apparent.error

    @stat
    def leave_one_out_error(self) -> float:
        return self._left_out.error

    @stat
    def apparent_weighted_error(self) -> float:
        return float(self.trial.priors @ self._apparent.group_errors)

    @stat
    def leave_one_out_weighted_error(self) -> float:
        return float(self.trial.priors @ self._left_out.group_errors)

    @stat
    def theoretical_error(self) -> float:
        if not self.d2:
            return self.trial.priors.min()
        reach = np.array([self.cutoff, -self.cutoff]) - self.d2 / 2
        return self.trial.priors @ special.ndtr(reach / self.d2**0.5)

    @stat
    def midpoint(self) -> float:
        return -self.fisher["estimate"][0]

    @stat
    def cutoff(self) -> float:
        return np.log(self.trial.priors[1] / self.trial.priors[0])

    @stat
    def regions_exact(self) -> bool:
        """Whether a patient's region on the plane is always the group that the rule gives."""
        is_flat = self.classifier.method == "linear" and len(self.trial.priors) == 3
        return is_flat or len(self.sample.columns) == 2

    @stat
    def lr(self) -> float:
        return self._model.test.statistic

    @stat
    def lr_df(self) -> int:
        return self._model.test.df

    @stat
    def lr_p(self) -> float:
        return self._model.test.p

    @stat
    def selected(self) -> list[str]:
        return list(self.classifier.design.codings)

    @table
    def groups(self) -> pl.DataFrame:
        return frame(
            group=self.classifier.names,
            n=self.sample.space.counts,
            prior=self.trial.priors,
            apparent_error=self._apparent.group_errors,
            leave_one_out_error=self._left_out.group_errors,
            unclassified=self._left_out.unclassified,
        )

    @table
    def classification(self) -> pl.DataFrame:
        return frame(
            **self._apparent.cells,
            apparent=self._apparent.counts,
            leave_one_out=self._left_out.counts,
            apparent_share=self._apparent.shares.ravel(),
            leave_one_out_share=self._left_out.shares.ravel(),
        )

    @table
    def rows(self) -> pl.DataFrame:
        return frame(
            row=self.data.rows,
            actual=self.classifier.names.gather(self.sample.group.codes),
            predicted=self._apparent.predicted_names,
            leave_one_out=self._left_out.predicted_names,
        )

    @table
    def comparison(self) -> pl.DataFrame:
        trials = [found if isinstance(found, Trial) else None for found in self._trials.values()]
        left_out = [self._confusion(trial.left_out if trial else None) for trial in trials]
        apparent = [self._confusion(trial.apparent if trial else None) for trial in trials]
        reasons = [self.reasons.get(method) for method in METHODS]
        return frame(
            method=METHODS,
            fitted=[trial is not None for trial in trials],
            apparent_error=[found.error for found in apparent],
            leave_one_out_error=[found.error for found in left_out],
            reason=pl.Series([reason and str(reason) for reason in reasons], dtype=pl.String),
        )

    @table
    def functions(self) -> pl.DataFrame:
        space, model = self.sample.space, self.trial.model
        functions = space.in_columns(model.rule.functions) if model else space.functions
        columns = frame(dict(zip(self.classifier.names, functions.T, strict=True)))
        # A group keeps its name, so a label column that shares it gives way.
        labels, suffix = self._terms(), ""
        while any(label + suffix in columns for label in labels.columns):
            suffix += "_"
        return labels.rename(lambda label: label + suffix).hstack(columns)

    @table
    def fisher(self) -> pl.DataFrame:
        functions = self.sample.space.in_columns(linear_rule(self.sample).functions)
        return self._terms().hstack(frame(estimate=functions @ [1, -1]))

    @table
    def coefficients(self) -> pl.DataFrame:
        estimate, se = self._model.coefficients(self.trial.priors)
        group, term = np.divmod(np.arange(len(se)), len(self.sample.columns) + 1)
        labels = frame(group=self.classifier.names.gather(group)).hstack(self._terms()[term])
        return labels.hstack(frame(wald_columns(estimate, se, self.confidence)))

    @table
    def densities(self) -> pl.DataFrame:
        scores = self.scores["fisher" if "fisher" in self.scores else "axis_1"].to_numpy()
        return plane.densities(scores, self.sample, self.classifier.names, self.trial.priors)

    @table
    def ellipses(self) -> pl.DataFrame:
        return plane.ellipses(self._plane, self.classifier.names)

    @table
    def regions(self) -> pl.DataFrame:
        return self.regions_around()

    @table
    def steps(self) -> pl.DataFrame:
        assert self.path
        return self._with_wilks(self.path.moves(), [step.start for step in self.path.steps])

    @table
    def candidates(self) -> pl.DataFrame:
        assert self.path
        scores = [move.to for step in self.path.steps for move in step.candidates]
        return self._with_wilks(self.path.candidates(), scores)

    @lazy
    def _apparent(self) -> Confusion:
        return self._confusion(self.trial.apparent)

    @lazy
    def _left_out(self) -> Confusion:
        return self._confusion(self.trial.left_out)

    @lazy
    def _trials(self) -> dict[Method, Trial | InputError]:
        trials: dict[Method, Trial | InputError] = {self.classifier.method: self.trial}
        for method in (method for method in METHODS if method != self.classifier.method):
            try:
                trials[method] = Trial.of(self.sample, method, self.trial.priors)
            except InputError as refusal:
                trials[method] = refusal.with_traceback(None)
        return {method: trials[method] for method in METHODS}

    @lazy
    def _plane(self) -> Sample:
        return self.sample.projected(self.analysis.axes[:, :2])

    @property
    def _model(self) -> Multinomial:
        assert self.trial.model
        return self.trial.model

    def _confusion(self, predicted: Ints | None) -> Confusion:
        return Confusion(self.classifier.names, self.sample.group.codes, predicted)

    def _with_wilks(self, moves: pl.DataFrame, scores: list[Score]) -> pl.DataFrame:
        return moves.hstack(frame(wilks=np.exp([score.deviance / self.n for score in scores])))
