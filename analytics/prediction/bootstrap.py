"""Efron's bootstrap of optimism: one loop, for any procedure that can be repeated on a resample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Protocol

import numpy as np
import polars as pl

from analytics.arrays import Floats, Ints
from analytics.data.dataset import Dataset
from analytics.language import Text
from analytics.messages import InputError, Notice
from analytics.numerics.design import Term, term_name
from analytics.result import Result, frame, stat, table

MAX_RESAMPLES = 10_000
_CURVE_RESAMPLES = 100  # a curve costs many fits' worth, and this many settle it to the eye

Progress = Callable[[float], object]  # told the share done; it may raise, to stop the work
Draw = Callable[[], Ints]  # gives a resample's rows, the same each time, so that none is kept
Curves = Callable[[], pl.DataFrame]  # by target and predicted value: `resample` and `study`


@dataclass(frozen=True)
class Replicate:
    """A model made from a resample, scored on that resample and on the whole study."""

    on_resample: Mapping[str, float]
    on_study: Mapping[str, float]
    terms: tuple[Term, ...]
    curves: Curves | None = None


class Repeatable(Protocol):
    @property
    def terms(self) -> tuple[Term, ...]:
        """The candidates."""

    def replicate(self, draw: Draw) -> Replicate | None:
        """None if no model can be had from these rows."""


def bootstrap(
    data: Dataset, procedure: Repeatable, resamples: int, seed: int, progress: Progress | None
) -> "Validation":
    if not (isinstance(resamples, Integral) and 1 <= resamples <= MAX_RESAMPLES):
        raise InputError(
            "The number of resamples is a whole number from 1 to {limit}.",
            option="resamples",
            limit=MAX_RESAMPLES,
        )
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError("The seed is a whole number, zero or more.", option="seed")
    n, replicates = data.frame.height, []
    apparent = procedure.replicate(partial(np.arange, n))
    for i in range(resamples):
        if replicate := procedure.replicate(partial(_draw, n, seed, i)):
            replicates.append(replicate)
        if progress:
            progress((i + 1) / resamples)
    if apparent is None or not replicates:
        raise InputError(
            "No resample gave a model. Merge rare levels, or use fewer predictors.",
            option="predictors",
        )
    failed = Notice(
        "failed_resamples",
        "{count} of {total} resamples gave no model, through separation or a level that was not "
        "drawn. They are left out, so the correction may be too small.",
        count=resamples - len(replicates),
        total=resamples,
    )
    notices = (failed,) if len(replicates) < resamples else ()
    return Validation(data, notices, procedure.terms, apparent, replicates, resamples)


def _draw(n: int, seed: int, place: int) -> Ints:
    return np.random.default_rng([seed, place]).integers(n, size=n)


@dataclass(frozen=True, repr=False, eq=False)
class Validation(Result):
    terms: tuple[Term, ...]
    apparent: Replicate
    replicates: list[Replicate]
    attempted: int

    title = Text("Bootstrap validation")
    headline = ("n", "resamples", "failed", "performance")

    @property
    def absent(self) -> frozenset[str]:
        return frozenset(() if self.apparent.curves else ("calibration",))

    @stat
    def resamples(self) -> int:
        return self.attempted

    @stat
    def failed(self) -> int:
        return self.attempted - len(self.replicates)

    @table
    def performance(self) -> pl.DataFrame:
        metrics = list(self.apparent.on_study)
        apparent = np.array([self.apparent.on_study[metric] for metric in metrics])
        gaps = [[r.on_resample[m] - r.on_study[m] for m in metrics] for r in self.replicates]
        optimism = _mean_of_known(np.array(gaps))
        return frame(
            metric=metrics, apparent=apparent, optimism=optimism, corrected=apparent - optimism
        )

    @table
    def calibration(self) -> pl.DataFrame:
        """The observed outcome at each predicted value, smoothed: as it seems, and corrected."""
        assert self.apparent.curves
        own = self.apparent.curves()
        drawn = (r.curves() for r in self.replicates[:_CURVE_RESAMPLES] if r.curves)
        optimism = _mean_of_known(np.array([curve["resample"] - curve["study"] for curve in drawn]))
        apparent = own["study"].to_numpy()
        return own.select("target", "predicted").hstack(
            frame(apparent=apparent, corrected=apparent - optimism)
        )

    @table
    def selection(self) -> pl.DataFrame:
        shares = [np.mean([term in r.terms for r in self.replicates]) for term in self.terms]
        return frame(term=[term_name(term) for term in self.terms], share=shares)


def _mean_of_known(values: Floats) -> Floats:
    counts = np.isfinite(values).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(counts, counts, np.nan)
