"""The arguments of public functions, made to be what their annotations say, or else refused."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from inspect import formatannotation, signature
from numbers import Real
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from analytics.messages import InputError

P = ParamSpec("P")
T = TypeVar("T")


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """An option set to None takes its default. A list may be any collection, or its only item."""

    @wraps(function)
    def call(*args: Any, **given: Any) -> T:
        annotations, required = _declared(function)
        placed = dict(zip(annotations, args, strict=False))
        options = {}
        for name, value in given.items():
            if name not in annotations:
                raise InputError(
                    "There is no setting “{name}”. Choose among {names}.",
                    option=name,
                    name=name,
                    names=", ".join(known for known in annotations if known not in placed),
                )
            if value is not None:
                options[name] = _argument(name, value, annotations[name])
        for name in required:
            if name not in options and name not in placed:
                raise InputError("Give a value for “{name}”.", option=name, name=name)
        first = [_argument(name, value, annotations[name]) for name, value in placed.items()]
        return function(*first, *args[len(first) :], **options)

    return call


@cache
def _declared(function: Callable[..., Any]) -> tuple[dict[str, Any], list[str]]:
    """Each argument's annotation, and which have no default. `**options` unpacks a TypedDict."""
    hints, annotations, required = get_type_hints(function), dict[str, Any](), []
    for name, parameter in signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            (options,) = get_args(hints[name])
            annotations |= get_type_hints(options)
            required += sorted(options.__required_keys__)
        else:
            annotations[name] = hints.get(name, Any)
            required += [name] * (parameter.default is parameter.empty)
    return annotations, required


def _argument(name: str, value: Any, annotation: Any) -> Any:
    try:
        return _as(value, annotation)
    except TypeError:
        raise InputError(
            "“{name}” cannot be {value}. Give a value of the type {kind}.",
            option=name,
            name=name,
            value=repr(value).splitlines()[0][:60],
            kind=re.sub(r"[\w.]+\.", "", formatannotation(annotation)),
        ) from None


def _as(value: Any, annotation: Any) -> Any:
    """Only types are checked: which values make sense is for each function to say."""
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    value = value.item() if isinstance(value, np.generic) else value
    if kind is Any:
        return value
    if kind in (Union, UnionType):
        for part in sorted(parts, key=lambda part: part is not type(value)):
            try:
                return _as(value, part)
            except TypeError:
                continue
    elif kind is Mapping:
        if hasattr(value, "items"):
            return {_as(key, parts[0]): _as(item, parts[1]) for key, item in value.items()}
    elif kind is Sequence:
        if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
            value = [value]
        return [_as(item, parts[0]) for item in value]
    elif kind is tuple:
        if isinstance(value, list | tuple) and len(value) == len(parts):
            return tuple(map(_as, value, parts))
    elif kind is int and isinstance(value, float) and value.is_integer():
        return int(value)
    elif isinstance(value, {Literal: str, float: Real}.get(kind, kind)):
        return value
    raise TypeError
