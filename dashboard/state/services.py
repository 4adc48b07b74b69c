"""What one running app shares between its requests."""

from dataclasses import dataclass

from dashboard.settings import Settings
from dashboard.state.cache import Cache
from dashboard.state.jobs import Jobs
from dashboard.state.store import FileStore


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: FileStore
    cache: Cache
    jobs: Jobs

    @classmethod
    def start(cls, settings: Settings) -> "Services":
        return cls(settings, FileStore(settings.folder), Cache(settings.cache_bytes), Jobs())
