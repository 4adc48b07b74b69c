"""How one server is set up."""

from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from analytics.data.source import Limits


@dataclass(frozen=True)
class GivenFile:
    """The file named on the command line. Every browser gets it, so it is for loopback only."""

    name: str
    content: bytes = field(repr=False)
    received_by: set[str] = field(default_factory=set)  # workspaces


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8050
    folder: Path = field(default_factory=lambda: user_data_path("covaria", appauthor=False))
    limits: Limits = field(default_factory=Limits)
    cache_bytes: int = 1_000_000_000
    given: GivenFile | None = None
