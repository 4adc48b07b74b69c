"""The result of a principal component analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from analytics.arrays import Floats
from analytics.data.dataset import Dataset
from analytics.data.factor import Factor
from analytics.data.frames import as_dataset
from analytics.language import Text
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.methods.describe.groups import Groups
from analytics.methods.pca.biplot import SCALINGS, Biplot
from analytics.methods.pca.supplementary import Supplements
from analytics.methods.pca.tables import axis_names, by_axis, cos2
from analytics.numerics.principal_axes import noise_eigenvalues
from analytics.result import Result, frame, stat, table


@dataclass(frozen=True, repr=False, eq=False)
class Components(Result):
    """Tables have a column for each axis. Contributions and cos² are shares, from 0 to 1."""

    source: Dataset
    mean: Floats
    spread: Floats  # the standard deviation of each variable
    scale: bool
    sd: Floats  # of each component
    axes: Floats  # variable × component
    scores: Floats  # component × patient
    extras: Mapping[str, Floats | Factor]  # the supplementary variables, on the rows used
    aside: Dataset | None  # the supplementary rows
    seed: int

    title = Text("Principal component analysis")
    headline = ("n", "kaiser_components", "components", "loadings")

    @stat
    def kaiser_limit(self) -> float:
        """The mean variance of a variable."""
        return 1.0 if self.scale else float((self.spread**2).mean())

    @stat
    def kaiser_components(self) -> int:
        return int(self.components["kaiser"].sum())

    @stat
    def parallel_components(self) -> int:
        return int(self.parallel["kept"].sum())

    @table
    def components(self) -> pl.DataFrame:
        eigenvalue = self.sd**2
        share = eigenvalue / eigenvalue.sum()
        return frame(
            component=axis_names(len(share)),
            eigenvalue=eigenvalue,
            share=share,
            cumulative=np.cumsum(share),
            kaiser=eigenvalue > self.kaiser_limit * (1 + 1e-12),
        )

    @table
    def parallel(self) -> pl.DataFrame:
        """Components are kept until one fails to beat the 95th percentile of pure noise."""
        noise = noise_eigenvalues(self.n, self.spread, self.scale, self.seed)
        limit = np.quantile(noise, 0.95, axis=0)
        kept = np.logical_and.accumulate(self.sd**2 > limit * (1 + 1e-12))
        guides = frame(noise_mean=noise.mean(axis=0), noise_limit=limit, kept=kept)
        return self.components.select("component", "eigenvalue").hstack(guides)

    @table
    def loadings(self) -> pl.DataFrame:
        return self._by_variable(self.axes)

    @table
    def correlations(self) -> pl.DataFrame:
        return self._by_variable(self._correlations)

    @table
    def variable_contributions(self) -> pl.DataFrame:
        return self._by_variable(np.where(self.sd > 0, self.axes**2, np.nan))

    @table
    def variable_cos2(self) -> pl.DataFrame:
        return self._by_variable(self._correlations**2)

    @table
    def rows(self) -> pl.DataFrame:
        # Scores hold no NaN, so they skip the search for one.
        columns = map(pl.Series, ["row", *axis_names(len(self.sd))], [self.data.rows, *self.scores])
        return pl.DataFrame(list(columns))

    @table
    def row_contributions(self) -> pl.DataFrame:
        squares = (self.n - 1) * np.where(self.sd > 0, self.sd**2, np.nan)
        return by_axis(self.scores**2 / squares[:, None], row=self.data.rows)

    @table
    def row_cos2(self) -> pl.DataFrame:
        return by_axis(cos2(self.scores, self.scores), row=self.data.rows)

    @table
    def supplementary_correlations(self) -> pl.DataFrame:
        return self._supplements.correlations

    @table
    def supplementary_levels(self) -> pl.DataFrame:
        """The mean scores of each category."""
        return self._supplements.centres

    @table
    def supplementary_v_tests(self) -> pl.DataFrame:
        """Each of those means, in standard errors of a group of its size drawn at random."""
        return self._supplements.v_tests

    @table
    def supplementary_rows(self) -> pl.DataFrame:
        return self.predict(self.aside) if self.aside else self.rows.clear()

    @table
    def supplementary_row_cos2(self) -> pl.DataFrame:
        if not self.aside:
            return self.rows.clear()
        z = self._standardised(self.aside)
        return by_axis(cos2(self.axes.T @ z, z), row=self.aside.rows)

    def predict(self, patients: Any) -> pl.DataFrame:
        """The scores of new patients, null for those who lack a value."""
        patients = as_dataset(patients)
        return by_axis(self.axes.T @ self._standardised(patients), row=patients.rows)

    def biplot(
        self,
        axes: Sequence[int] = (1, 2),
        *,
        scaling: str = "distance",
        group: str | None = None,
        level: float = 0.95,
    ) -> Biplot:
        """Patients and variables on two or three axes, numbered from 1."""
        if scaling not in SCALINGS:
            raise InputError("Choose a scaling among {names}.", option="scaling", names=[*SCALINGS])
        groups = Groups.of(self.source, self.data, group)
        notices = self.notices + groups.notices
        return Biplot(self.data, notices, self, tuple(axes), SCALINGS[scaling], groups, level)

    @lazy
    def _correlations(self) -> Floats:
        spread = np.where(self.spread > 0, self.spread / self._unit, np.nan)
        return np.clip(self.axes * self.sd / spread[:, None], -1, 1)

    @lazy
    def _supplements(self) -> Supplements:
        return Supplements(self.extras, self.scores, self.sd)

    @property
    def _unit(self) -> Floats:
        return self.spread if self.scale else np.ones(len(self.axes))

    def _standardised(self, patients: Dataset) -> Floats:
        x = np.array([patients.numbers(name, "patients") for name in self.data.variables])
        return (x - self.mean[:, None]) / self._unit[:, None]

    def _by_variable(self, values: Floats) -> pl.DataFrame:
        return by_axis(values.T, variable=list(self.data.variables))
