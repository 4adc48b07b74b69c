"""What a calculator asks about a patient."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from analytics.calculator.record import Categories, Number
from analytics.data.variable import Level
from analytics.language import exact, interval


@dataclass(frozen=True)
class Choice:
    level: Level
    name: str
    value: float  # what the design takes: a level's place, or a number


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    unit: str = ""
    choices: tuple[Choice, ...] = ()  # none for a number
    low: float = 0
    high: float = 0

    @classmethod
    def of(cls, saved: Number | Categories) -> "Input":
        if isinstance(saved, Categories):
            choices = map(Choice, saved.levels, saved.names, range(len(saved.levels)))
            return cls(saved.name, saved.label, choices=tuple(choices))
        ends = sorted({saved.low, saved.high}) if saved.two_valued else ()
        two = tuple(Choice(end, exact(end), end) for end in ends)
        return cls(saved.name, saved.label, saved.unit, two, saved.low, saved.high)

    @property
    def round_range(self) -> tuple[float, float]:
        """Rounded inwards, so that a value typed as it is shown is within the range."""
        span = Decimal(repr(self.high - self.low))
        grain = Decimal(1).scaleb(min(span.adjusted() - 3, 0))
        low, high = (
            float((Decimal(repr(end)) / grain).to_integral_value(way) * grain)
            for end, way in ((self.low, ROUND_CEILING), (self.high, ROUND_FLOOR))
        )
        return low, high

    @property
    def range_text(self) -> str:
        return f"{interval(*map(exact, self.round_range))} {self.unit}".strip()

    def shown(self, value: float) -> str:
        name = next((choice.name for choice in self.choices if choice.value == value), exact(value))
        return f"{name} {self.unit}".strip()
