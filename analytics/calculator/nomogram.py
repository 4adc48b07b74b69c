"""A model as points to add up by hand, and the scales that turn their total into an estimate."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analytics.arrays import Floats
from analytics.calculator.calculator import Calculator
from analytics.calculator.inputs import Input
from analytics.calculator.rounding import covering, round_step, ticks
from analytics.language import exact, percent, tr
from analytics.messages import InputError
from analytics.numerics.codings import Numeric

_RISKS = np.array([50, 10, 90, 30, 70, 1, 99, 5, 95, 20, 80, 40, 60, 2, 98]) / 100
_GRID = 2001


@dataclass(frozen=True)
class Scale:
    """Marks are (points, words), the most telling first. An effect that turns has several runs."""

    title: str
    runs: list[list[tuple[float, str]]]
    needs_every_mark: bool = False


class Nomogram:
    def __init__(self, calculator: Calculator) -> None:
        self._calculator, forecaster = calculator, calculator.forecaster
        if any(len(term) > 1 for term in forecaster.design.terms):
            raise InputError(
                "This model has no points chart: the weight of one value depends on another, so "
                "their points can't simply be added."
            )
        if forecaster.slopes is None or not forecaster.slopes.any():
            raise InputError("This model has no points chart: no single total gives its answer.")
        self._weights = forecaster.transform @ forecaster.slopes
        self._inputs = [one for one in calculator.inputs if one.name in forecaster.design.codings]
        effects = {one.name: self._effect(one.name, _sweep(one)) for one in self._inputs}
        self._least = {name: effect.min() for name, effect in effects.items()}
        spans = [np.ptp(effect) for effect in effects.values()]
        self._point = max(spans) / 100 or 1.0  # what a point adds to β'x
        self.totals = covering(0, sum(spans) / self._point, 12)

    def points(self, name: str, values: Floats) -> Floats:
        return (self._effect(name, values) - self._least[name]) / self._point

    def estimates(self, totals: Floats, stratum: int = 0) -> Floats:
        """Total × target."""
        index = totals * self._point + sum(self._least.values())
        return self._calculator.forecaster.for_index(index, stratum).estimate

    @property
    def predictor_scales(self) -> list[Scale]:
        return [
            Scale(
                f"{one.label} ({one.unit})" if one.unit else one.label,
                self._runs(one),
                bool(one.choices),
            )
            for one in self._inputs
        ]

    @property
    def outcome_scales(self) -> list[Scale]:
        calculator, strata = self._calculator, self._calculator.forecaster.strata
        totals, scales = np.linspace(0, self.totals[-1], _GRID), []
        for s, level in enumerate(strata.levels if strata else [""]):
            titles, curves = calculator.targets, self.estimates(totals, s).T
            if calculator.record.categories:  # only the chance of a category or higher is monotone
                titles = [tr("{category} or higher", category=c) for c in titles[1:-1]] + titles[
                    -1:
                ]
                curves = curves[::-1].cumsum(axis=0)[::-1][1:]
            elif calculator.times:
                titles = [tr("Within {time}", time=title) for title in titles]
            for title, curve in zip(titles, curves, strict=True):
                title = f"{title}, {strata.variable.level_name(level)}" if strata else title
                scales.append(Scale(title, [self._marks(totals, curve)]))
        return scales

    def _marks(self, totals: Floats, curve: Floats) -> list[tuple[float, str]]:
        is_risk = self._calculator.record.family != "linear"
        marks = _RISKS if is_risk else ticks(curve[0], curve[-1], 10)
        return [
            (float(np.interp(mark, curve, totals)), percent(mark) if is_risk else exact(mark))
            for mark in marks[(marks >= curve[0]) & (marks <= curve[-1])]
        ]

    def _effect(self, name: str, values: Floats) -> Floats:
        design = self._calculator.forecaster.design
        return self._weights[design.spans[(name,)]] @ design.codings[name].encode(values)

    def _runs(self, asked: Input) -> list[list[tuple[float, str]]]:
        sweep, coding = _sweep(asked), self._calculator.forecaster.codings[asked.name]
        points = self.points(asked.name, sweep)
        if asked.choices:
            return [[(at, choice.name) for at, choice in zip(points, asked.choices, strict=True)]]
        rises = np.diff(points) > -1e-9
        grain = round_step(asked.high - asked.low, 100)
        turns = np.round(sweep[1:-1][rises[1:] != rises[:-1]] / grain) * grain
        low, high = asked.round_range
        runs = []
        for start, stop in pairwise(np.unique(np.clip([low, *turns, high], low, high))):
            # Finer marks towards the low end, where a logarithm spreads them out.
            zooms = (1, 8, 64) if isinstance(coding, Numeric) and coding.log else (1,)
            rounds = [ticks(start, start + (stop - start) / zoom, 12) for zoom in zooms]
            marks = np.array(list(dict.fromkeys([start, stop, *np.concatenate(rounds)])))
            runs.append(list(zip(self.points(asked.name, marks), map(exact, marks), strict=True)))
        return runs


def _sweep(asked: Input) -> Floats:
    if asked.choices:
        return np.array([choice.value for choice in asked.choices])
    return np.linspace(asked.low, asked.high, _GRID)
