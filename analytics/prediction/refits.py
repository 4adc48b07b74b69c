"""A regression made again from a resample, and scored there and on the whole study."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy import linalg

from analytics.arrays import Floats, Ints
from analytics.lazy import lazy
from analytics.messages import InputError
from analytics.numerics.design import Term
from analytics.numerics.families.binomial import Firth
from analytics.numerics.families.family import Family
from analytics.numerics.fitting import Fit
from analytics.prediction.bootstrap import Draw, Replicate
from analytics.prediction.judges import Judge, Scored
from analytics.prediction.procedure import Procedure
from analytics.result import frame

_GRID = 40


@dataclass(frozen=True, eq=False)
class Refits:
    """A procedure on resamples. Knots and levels stay those of the whole study."""

    procedure: Procedure
    fit: Fit
    judge: Judge

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.procedure.sample.design.terms

    def replicate(self, draw: Draw) -> Replicate | None:
        rows, study = draw(), self.fit.sample.family
        family = study.take(rows)
        if not family.has_variety or family.lead != study.lead:
            return None
        found = self._reselect(rows) if self.procedure.selection else self._refit(family, rows)
        if found is None:
            return None
        lead, slopes, terms = found
        index = slopes @ self._columns
        trained, tried = Scored(family, lead, index[rows]), Scored(study, lead, index)
        # At the maximum of a likelihood, the slope on its own rows is 1.
        own_slope = self._slope(trained) if isinstance(family, Firth) else 1.0
        return Replicate(
            self.judge.scores(trained) | {"calibration_slope": own_slope},
            self.judge.scores(tried) | {"calibration_slope": self._slope(tried)},
            terms,
            partial(self._curves, draw, lead, slopes) if self.judge.targets else None,
        )

    @lazy
    def _columns(self) -> Floats:
        """What slopes multiply: the working matrix, or under selection the centred candidates."""
        if not self.procedure.selection:
            return self.fit.unsorted(self.fit.z)
        sample = self.procedure.sample
        return sample.design.matrix(sample.values, len(self.fit.index)) - self._center[:, None]

    @lazy
    def _center(self) -> Floats:
        sample = self.procedure.sample
        return sample.design.matrix(sample.values, len(self.fit.index)).mean(axis=1)

    @lazy
    def _information(self) -> Floats:
        return np.linalg.pinv(self.fit.solution.covariance, hermitian=True)

    def _refit(self, family: Family, rows: Ints) -> tuple[Floats, Floats, tuple[Term, ...]] | None:
        z = self._columns.take(rows if family.order is None else rows[family.order], axis=1)
        if not _has_full_rank(z):
            return None
        found = family.refit(z, self.fit.solution.parameters, self._information)
        return None if found is None else (found[: family.lead], found[family.lead :], self.terms)

    def _reselect(self, rows: Ints) -> tuple[Floats, Floats, tuple[Term, ...]] | None:
        try:
            fit = self.procedure.run(rows)[0]
        except InputError:
            return None
        if fit.is_separated:
            return None
        family, terms = fit.sample.family, fit.sample.design.terms
        columns, slopes = self.procedure.sample.design.columns(terms), np.zeros(len(self._center))
        slopes[columns] = fit.basis.transform @ fit.slopes
        shift = slopes[columns] @ (self._center[columns] - fit.basis.center[:, 0])
        return fit.lead + family.lead_sign * shift, slopes, terms

    def _slope(self, tried: Scored) -> float:
        family, spread = tried.family, tried.index.std()
        if not spread:
            return np.nan
        z = (tried.index if family.order is None else tried.index[family.order])[None] / spread
        found = family.refit(z, np.append(tried.lead, spread), self._slope_information)
        return np.nan if found is None else found[-1] / spread

    @lazy
    def _slope_information(self) -> Floats:
        """Roughly that of any model's standardised index, as the only predictor."""
        fit, lead = self.fit, self.fit.sample.family.lead
        directions = np.eye(len(self._information), lead + 1)
        if not fit.index.any():
            return np.diag(np.append(self._information.diagonal()[:lead], len(fit.index) / 4))
        directions[lead:, lead] = fit.slopes / fit.index.std()
        return directions.T @ self._information @ directions

    @lazy
    def _grids(self) -> list[Floats]:
        own = Scored(self.fit.sample.family, self.fit.lead, self.fit.index)
        spans = (np.quantile(forecast, [0.02, 0.98]) for forecast in self.judge.forecasts(own, own))
        return [np.linspace(low, high, _GRID) for low, high in spans]

    def _curves(self, draw: Draw, lead: Floats, slopes: Floats) -> pl.DataFrame:
        rows, study, index = draw(), self.fit.sample.family, slopes @ self._columns
        trained, judge = Scored(study.take(rows), lead, index[rows]), self.judge

        def curves(tried: Scored) -> Floats:
            parts = judge.observed(tried.family), judge.forecasts(trained, tried), self._grids
            return np.concatenate(
                [seen.curve(told, grid) for seen, told, grid in zip(*parts, strict=True)]
            )

        return frame(
            target=pl.Series(
                [name for name in judge.targets for _ in range(_GRID)], dtype=pl.String
            ),
            predicted=np.concatenate(self._grids),
            resample=curves(trained),
            study=curves(Scored(study, lead, index)),
        )


def _has_full_rank(z: Floats) -> bool:
    totals = z.sum(axis=1)
    centred = z @ z.T - totals[:, None] * totals / z.shape[1]
    return not linalg.lapack.dpotrf(centred - 1e-9 * z.shape[1] * np.eye(len(z)))[1]
