"""One browser's data sets: each is an upload or an example, never changed, and a list of steps."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from typing import Any

import numpy as np

import analytics
from analytics import EXAMPLES, Dataset, InputError
from analytics.arrays import Ints
from analytics.data.steps import Step, pack_rows, prepare, step_from_json, unpack_rows
from analytics.language import language, tr
from analytics.lazy import lazy
from dashboard.state.services import Services

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Entry:
    name: str  # of the uploaded file, or of the example
    upload: str | None = None  # the key of the file's bytes; None for an example
    reading: dict[str, Any] = field(default_factory=dict)  # the options of `analytics.read`
    steps: list[dict[str, Any]] = field(default_factory=list)

    @property
    def title(self) -> str:
        if self.upload:
            return self.name
        title = str(EXAMPLES[self.name].title)
        return tr("{title} (your copy)", title=title) if self.steps else title


@dataclass
class Contents:
    entries: dict[str, Entry] = field(default_factory=dict)
    active: str | None = None  # the key of the data that pages open on
    selections: dict[str, str] = field(default_factory=dict)  # packed source rows, by key
    colours: dict[str, str] = field(default_factory=dict)  # the column that colours charts, by key


@dataclass(frozen=True, eq=False)
class Source:
    """A data set, opened. `key` is an example's name, or a workspace's own for its entries."""

    key: str
    entry: Entry
    data: Dataset
    owner: str | None  # None for an example, whose results every browser may share
    version: str  # changes whenever `data` does

    @property
    def filters(self) -> list[Step]:
        return [step for step in map(step_from_json, self.entry.steps) if step.is_filter]


class Workspace:
    def __init__(self, services: Services, owner: str) -> None:
        self.services, self.owner = services, owner
        self._folder = f"workspaces/{owner}"

    @lazy
    def contents(self) -> Contents:
        stored = json.loads(self.services.store.get(f"{self._folder}/contents.json") or "{}")
        if stored.pop("version", FORMAT_VERSION) > FORMAT_VERSION:
            raise InputError("Your data were saved by a later Covaria. Upgrade it to open them.")
        entries = {key: Entry(**entry) for key, entry in stored.pop("entries", {}).items()}
        return Contents(entries, **stored)

    @contextmanager
    def changing(self) -> Iterator[Contents]:
        """Changes the latest contents, so that another tab's work isn't overwritten."""
        store = self.services.store
        with store.lock(self._folder):
            self.__dict__.pop("contents", None)
            try:
                yield self.contents
                stored = {"version": FORMAT_VERSION, **asdict(self.contents)}
                store.put(f"{self._folder}/contents.json", json.dumps(stored).encode())
            finally:
                self.__dict__.pop("contents", None)

    def has(self, key: str | None) -> bool:
        return key in EXAMPLES or key in self.contents.entries

    def entry(self, key: str) -> Entry:
        if not self.has(key):
            raise InputError(
                "These data aren't in this browser's workspace. Choose others, or open the file.",
                option="data",
            )
        return self.contents.entries.get(key) or Entry(key)

    def open(self, key: str) -> Source:
        entry = self.entry(key)
        owner = None if key in EXAMPLES else self.owner
        return Source(key, entry, self._data(entry, owner), owner, _version(entry))

    def activate(self, key: str) -> None:
        if key != self.contents.active and self.has(key):
            with self.changing() as contents:
                contents.active = key

    def add_upload(self, name: str, content: bytes, reading: dict[str, Any]) -> str:
        key = secrets.token_hex(4)
        self.services.store.put(f"{self._folder}/{key}.upload", content)
        with self.changing() as contents:
            contents.entries[key], contents.active = Entry(name, key, reading), key
        return key

    def apply(self, key: str, step: Step) -> str:
        """Add a step, if it suits the data. An example is copied first, so the key may be new."""
        with self.changing() as contents:
            entry = self.entry(key)
            entry = replace(entry, steps=[*entry.steps, step.to_json()])
            self._data(entry, self.owner)
            own = secrets.token_hex(4) if key in EXAMPLES else key
            contents.entries[own], contents.active = entry, own
            for by_key in (contents.selections, contents.colours):
                if key in by_key:
                    by_key[own] = by_key.pop(key)
        return own

    def undo(self, key: str) -> None:
        with self.changing() as contents:
            if entry := contents.entries.get(key):
                contents.entries[key] = replace(entry, steps=entry.steps[:-1])

    def selection(self, source: Source) -> Ints:
        """The selected source rows that no filter hides."""
        packed = self.contents.selections.get(source.key)
        rows = unpack_rows(packed) if packed else np.empty(0, dtype=np.intp)
        return rows[np.isin(rows, source.data.rows)]

    def select(self, source: Source, rows: Ints, adds: bool = False) -> None:
        with self.changing() as contents:
            every = np.concatenate([self.selection(source), rows]) if adds else rows
            contents.selections[source.key] = pack_rows(every)

    def _data(self, entry: Entry, owner: str | None) -> Dataset:
        def load() -> Dataset:
            if entry.steps:
                return prepare(self._data(replace(entry, steps=[]), owner), entry.steps)
            if entry.upload is None:
                return analytics.example(entry.name)
            content = self.services.store.get(f"{self._folder}/{entry.upload}.upload") or b""
            limits = self.services.settings.limits
            return analytics.read(content, name=entry.name, limits=limits, **entry.reading)

        cache = self.services.cache
        return cache.get(owner, _version(entry), load, lambda data: data.frame.estimated_size())


def _version(entry: Entry) -> str:
    # The examples' labels follow the language.
    spoken = None if entry.upload else language()
    return sha256(json.dumps([vars(entry), spoken]).encode()).hexdigest()
