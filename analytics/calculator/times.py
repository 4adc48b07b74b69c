"""The second rule: the times that a Cox model's file may keep.

The sums behind a survival interval, kept at an event's time, give that patient's values.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Flags, Floats, Ints
from analytics.calculator.privacy import FEWEST
from analytics.calculator.rounding import round_step, ticks
from analytics.language import exact
from analytics.messages import InputError
from analytics.numerics.risk_sets import SAME_TIME

MAX_TIMES, FEWEST_AT_RISK = 60, 10
_START = -1.0  # before any event


@dataclass(frozen=True, eq=False)
class Timeline:
    events: list[Floats]  # each stratum's event times, sorted
    last: float  # the latest time with enough patients at risk in every stratum
    grain: float  # of the times that are suggested

    @classmethod
    def of(cls, time: Floats, happened: Flags, stratum: Ints) -> "Timeline":
        strata = [stratum == s for s in range(stratum.max() + 1)]
        ends = [np.sort(time[own])[::-1][FEWEST_AT_RISK - 1 : FEWEST_AT_RISK] for own in strata]
        last = min(float(end[0]) if len(end) else 0.0 for end in ends)
        grain = max(10 ** np.floor(np.log10(round_step(last, 300))), (time % 1 == 0).all())
        return cls([np.sort(time[own & happened]) for own in strata], last, float(grain))

    def allows(self, start: Floats | float, end: Floats | float) -> Flags:
        """Whether each step spans no event or at least five, and ends with enough at risk."""
        allowed = np.greater(end, start) & np.less_equal(end, self.last * (1 + SAME_TIME))
        for events in self.events:
            before, after = (
                events.searchsorted(t * (1 + SAME_TIME), "right") for t in (start, end)
            )
            allowed &= (after == before) | (after - before >= FEWEST)
        return allowed

    def checked(self, horizons: Sequence[float]) -> list[float]:
        ordered = sorted(set(horizons))
        for place, horizon in enumerate(ordered):
            previous = ordered[place - 1] if place else _START
            if self.allows(previous, horizon):
                continue
            if (nearest := self._nearest(horizon, previous, ordered[place + 1 :])) is None:
                raise InputError(
                    "The horizon {time} could give a patient away, and no later one than those "
                    "before it would do. Leave it out.",
                    option="times",
                    time=exact(horizon),
                )
            raise InputError(
                "The horizon {time} could give a patient away. In each stratum, it needs ten "
                "patients still followed, and no event or at least five since the horizon before. "
                "The nearest that would do is {nearest}.",
                option="times",
                time=exact(horizon),
                nearest=exact(nearest),
            )
        return ordered

    def defaults(self, usual: Sequence[float]) -> list[float]:
        """Those of the usual horizons that pass, or else the nearest to the last of them."""
        kept: list[float] = []
        for horizon in usual:
            if self.allows(kept[-1] if kept else _START, horizon):
                kept.append(horizon)
        if not any(
            events[:1] <= max(kept, default=_START) for events in self.events if len(events)
        ):
            nearest = self._nearest(max(usual, default=self.last), _START, [])
            kept = [] if nearest is None else [nearest]
        if not kept:
            raise InputError(
                "No horizon has, in each stratum, five events before it and ten patients still "
                "followed, so this model can't be shared. Merge strata, or use more patients.",
                option="strata",
            )
        return kept

    def filled(self, horizons: Sequence[float]) -> Floats:
        """The horizons, and every round time between them that keeps to the rule."""
        rounds, kept = ticks(0, horizons[-1], MAX_TIMES - len(horizons) - 1), [_START]
        for horizon in horizons:
            for time in rounds[self.allows(rounds, horizon)]:
                if self.allows(kept[-1], time):
                    kept.append(time)
            kept.append(horizon)
        return np.array(kept[1:])

    def _nearest(self, horizon: float, previous: float, later: Sequence[float]) -> float | None:
        """Among those that take in some events, preferring one that suits the next horizon."""
        times = np.arange(1, int(self.last / self.grain) + 1) * self.grain
        times = times[self.allows(previous, times)]
        first = min((events[0] for events in self.events if len(events)), default=np.inf)
        times = times[times >= first]
        if later and (suited := self.allows(times, later[0])).any():
            times = times[suited]
        return float(f"{times[abs(times - horizon).argmin()]:.12g}") if len(times) else None
