"""Dataclasses to and from JSON values, checked against their annotations."""

import math
from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from analytics.messages import InputError

T = TypeVar("T")


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    return [to_plain(item) for item in value] if isinstance(value, tuple) else value


def from_plain(record: type[T], values: dict[str, Any]) -> T:
    known = {field.name: field for field in fields(record)}  # type: ignore[arg-type]
    for name in values:
        if name not in known:
            raise InputError(
                "There is no setting “{name}”. Choose among {names}.",
                option=str(name),
                name=str(name),
                names=", ".join(known),
            )
    for name, field in known.items():
        if name not in values and field.default is MISSING:
            raise InputError("Give a value for “{name}”.", option=name, name=name)
    return record(**values)


class Checked:
    """A frozen dataclass whose fields are sure to be what their annotations say."""

    def __post_init__(self) -> None:
        for name, annotation in get_type_hints(type(self)).items():
            if name not in vars(self):
                continue
            try:
                object.__setattr__(self, name, _conform(getattr(self, name), annotation))
            except (TypeError, OverflowError):
                raise InputError(
                    "“{name}” cannot be {value}. Give it another value.",
                    option=name,
                    name=name,
                    value=repr(getattr(self, name))[:60],
                ) from None


def _conform(value: Any, annotation: Any) -> Any:
    origin, parts = get_origin(annotation), get_args(annotation)
    value = value.item() if isinstance(value, np.generic) else value
    if origin in (Union, UnionType):
        for part in sorted(parts, key=lambda part: part is not type(value)):
            try:
                return _conform(value, part)
            except TypeError:
                continue
    elif origin is Literal:
        if any(type(value) is type(part) and value == part for part in parts):
            return value
    elif origin is tuple:
        if isinstance(value, dict) and get_origin(parts[0]) is tuple:
            value = list(value.items())  # pairs, since the keys of a JSON object are only text
        if isinstance(value, list | tuple):
            parts = parts[:1] * len(value) if parts[-1] is ... else parts
            if len(parts) == len(value):
                return tuple(map(_conform, value, parts))
    elif isinstance(annotation, type) and is_dataclass(annotation) and isinstance(value, dict):
        return from_plain(annotation, value)
    elif annotation is float:
        if type(value) in (int, float) and math.isfinite(value):
            return float(value)
    elif type(value) is annotation and _fits_in_a_frame(value):
        return value
    raise TypeError


def _fits_in_a_frame(value: object) -> bool:
    if isinstance(value, str):  # JSON allows half of a surrogate pair; UTF-8 does not
        return value.encode(errors="replace").decode() == value
    return not isinstance(value, int) or abs(value) < 2**63
