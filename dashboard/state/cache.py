"""Datasets and results that can be computed again, kept while there is room."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
_OVERHEAD = 200_000  # bytes, so that small entries are bounded in number too


class Cache:
    """Drops the least recently used first. `owner` is a workspace, or None for shared data."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._used, self._lock = capacity, 0, threading.Lock()
        self._entries: OrderedDict[tuple[str | None, Hashable], tuple[Any, int]] = OrderedDict()

    def get(
        self, owner: str | None, key: Hashable, compute: Callable[[], T], size: Callable[[T], float]
    ) -> T:
        place = owner, key
        with self._lock:
            if place in self._entries:
                self._entries.move_to_end(place)
                return self._entries[place][0]
        value = compute()
        with self._lock:
            if place not in self._entries:
                self._entries[place] = value, int(size(value)) + _OVERHEAD
                self._used += self._entries[place][1]
            # The two newest stay, however large: a dataset, and the result being looked at.
            while self._used > self._capacity and len(self._entries) > 2:
                self._used -= self._entries.popitem(last=False)[1][1]
        return value

    def forget(self, owner: str) -> None:
        with self._lock:
            for place in [place for place in self._entries if place[0] == owner]:
                self._used -= self._entries.pop(place)[1]
