"""All that classifying a new subject needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from analytics.arrays import Flags, Floats
from analytics.data.dataset import Dataset
from analytics.data.frames import as_dataset
from analytics.numerics.codings import Categorical
from analytics.numerics.design import Design, Values
from analytics.prediction.rules import Method, QuadraticRule, Rule, Space, choose
from analytics.prediction.scope import Scope
from analytics.result import frame

_FAR = 0.99


@dataclass(frozen=True, eq=False)
class Classifier:
    """Holds no patient: nothing in it grows with the rows."""

    design: Design
    group: Categorical
    method: Method
    priors: Floats
    space: Space
    rule: Rule
    axes: Floats  # coordinate × canonical axis
    scope: Scope  # ranges only: what is unusual is judged group by group

    @property
    def names(self) -> pl.Series:
        return pl.Series([self.group.variable.level_name(level) for level in self.group.levels])

    def predict(self, patients: Any) -> pl.DataFrame:
        """Posterior probabilities, by patient and then by group."""
        patients = as_dataset(patients)
        points = self.locate(patients)
        scores, (distances, limits) = self.rule.scores(points), self._distances(points)
        patient, group = np.divmod(np.arange(scores.size), len(scores))
        flags = self.flags(self.design.values(patients), patients.frame.height)
        return frame(
            row=patients.rows[patient],
            group=self.names.gather(group),
            probability=self.posteriors(points).T.ravel(),
            predicted=choose(scores, self.priors)[patient] == group,
            d2=distances.T.ravel(),
            d2_limit=limits[group],
            unusual=flags["unusual"][patient],
            out_of_range=flags["out_of_range"][patient],
        )

    def posteriors(self, points: Floats) -> Floats:
        return special.softmax(self.rule.scores(points) + np.log(self.priors)[:, None], axis=0)

    def flags(self, values: Values, count: int) -> dict[str, Flags]:
        distances, limits = self._distances(self.space.locate(self.design.matrix(values, count)))
        unusual = np.logical_and.reduce(distances > limits[:, None])
        return self.scope.flags(values, count) | {"unusual": unusual}

    def coordinates(self, patients: Any) -> pl.DataFrame:
        """Each patient's place on the canonical axes, and Fisher's score for two groups."""
        patients = as_dataset(patients)
        return frame(row=patients.rows, **self.axis_columns(self.axes.T @ self.locate(patients)))

    def locate(self, patients: Dataset) -> Floats:
        x = self.design.matrix(self.design.values(patients), patients.frame.height)
        return self.space.locate(x)

    def axis_columns(self, scores: Floats) -> dict[str, Floats]:
        columns = {f"axis_{i}": values for i, values in enumerate(scores, 1)}
        if len(self.priors) == 2:
            first, second = self.axes[:, 0] @ self.space.centroids
            columns["fisher"] = (first - second) * (scores[0] - (first + second) / 2)
        return columns

    def _distances(self, points: Floats) -> tuple[Floats, Floats]:
        """From each group, and what 99% of that group's new subjects would stay within."""
        counts, size = self.space.counts, len(points)
        if isinstance(self.rule, QuadraticRule):
            distances, df = self.rule.squared_distances(points), counts - 1
        else:
            distances, df = self.space.squared_distances(points), np.array(self.space.df)
        hotelling = size * df / (df - size + 1) * special.fdtri(size, df - size + 1, _FAR)
        return distances, (1 + 1 / counts) * hotelling
