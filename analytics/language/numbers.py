"""Numbers as journals print them."""

import math
import re
from numbers import Integral

from analytics.language.current import language

NO_VALUE = "–"
_MARKS = {
    "en": str.maketrans({"-": "−"}),
    "fr": str.maketrans({"-": "−", ".": ",", ",": "\u202f"}),
}
_PERCENT = {"en": "%", "fr": "\u202f%"}
_RANGE = {"en": "{}\xa0to\xa0{}", "fr": "{}\xa0à\xa0{}"}


def number(value: float | None, decimals: int | None = None, digits: int = 3) -> str:
    """A whole number in full; any other to `decimals` places, or to `digits` significant ones."""
    if value is None or math.isnan(value):
        return NO_VALUE
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if decimals is None:
        decimals = 0
        if value and not isinstance(value, Integral):
            rounded = f"{value:.{digits - 1}e}"
            mantissa, exponent = rounded.split("e")
            if not -5 < int(exponent) < 9:
                return f"{mantissa}e{int(exponent)}".translate(_MARKS[language()])
            decimals = max(digits - 1 - int(exponent), 0)
    return f"{value:z,.{decimals}f}".translate(_MARKS[language()])


def exact(value: float) -> str:
    """A value as someone would type it: no padding, no thousands mark."""
    return f"{value:.12g}".translate(_MARKS[language()])


def percent(share: float | None, decimals: int = 0) -> str:
    if share is None or math.isnan(share):
        return NO_VALUE
    return number(100 * share, decimals) + _PERCENT[language()]


def chance(probability: float | None) -> str:
    """A model is never certain, so never 0% or 100%."""
    if probability is not None and probability < 0.01:
        return f"<\xa0{percent(0.01)}"
    return f">\xa0{percent(0.99)}" if probability and probability > 0.99 else percent(probability)


def p_value(p: float | None) -> str:
    return f"<\xa0{number(0.001, 3)}" if p is not None and p < 0.001 else number(p, 3)


def p_phrase(p: float | None) -> str:
    text = p_value(p)
    return f"p\xa0{text}" if text.startswith("<") else f"p\xa0=\xa0{text}"


def interval(low: str, high: str) -> str:
    """Two formatted bounds as `1.01 to 1.10`, which unlike a dash can't pass for a minus sign."""
    return NO_VALUE if low == high == NO_VALUE else _RANGE[language()].format(low, high)


def typed_number(text: str) -> float | None:
    """A number typed with either decimal mark. None if it is none, or might be a thousands mark."""
    cleaned = re.sub(r"(?<=\d)\s(?=\d{3}(?!\d))", "", text.strip()).replace("−", "-")
    if language() == "en" and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cleaned):
        return None
    is_number = re.fullmatch(r"[-+]?(\d{1,40}([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?", cleaned)
    return float(cleaned.replace(",", ".")) if is_number else None
