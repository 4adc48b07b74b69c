"""The language of the running request or script."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LANGUAGES = {"en": "English", "fr": "Français"}

_current = ContextVar("language", default="en")


def language() -> str:
    return _current.get()


@contextmanager
def speaking(code: str) -> Iterator[None]:
    token = _current.set(code)
    try:
        yield
    finally:
        _current.reset(token)
