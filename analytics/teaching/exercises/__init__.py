"""Questions whose numbers are drawn from a seed. A lesson's text puts them into words."""

from collections.abc import Callable
from numbers import Integral
from typing import Any
from zlib import crc32

import numpy as np
from numpy.random import Generator

# Wide enough for three significant digits, or for three decimals.
_RELATIVE, _ABSOLUTE = 0.006, 0.00051


class Exercise:
    """`values` are the numbers that the question and its solution quote."""

    def __init__(self, answer: Any, **values: Any) -> None:
        self.answer, self.values = answer, values | {"answer": answer}

    def accepts(self, typed: float) -> bool:
        if isinstance(self.answer, Integral):
            return typed == self.answer
        return bool(abs(typed - self.answer) <= max(_RELATIVE * abs(self.answer), _ABSOLUTE))


Question = Callable[[Generator], Exercise]


def draw(question: Question, seed: int) -> Exercise:
    return question(np.random.default_rng([seed, crc32(question.__name__.encode())]))


def pick(random: Generator, low: float, high: float, step: float = 1) -> Any:
    """One of low, low + step… high."""
    return round(low + step * int(random.integers(round((high - low) / step) + 1)), 6)
