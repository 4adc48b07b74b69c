"""Long computations, run beside the requests that watch them."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

from analytics import InputError
from analytics.prediction.bootstrap import Progress
from dashboard.faults import report

# Told how to report its progress, it returns plain JSON values.
Work = Callable[[Progress], Any]

_KEPT = 500
_MOST_RUNNING = 2  # in one workspace
_TIME_LIMIT = 600  # seconds


class _Cancelled(Exception):
    pass


@dataclass
class Job:
    share: float = 0.0
    result: Any = None
    problem: str | None = None
    is_cancelled: bool = False
    ended: threading.Event = field(default_factory=threading.Event)


class Jobs:
    def __init__(self) -> None:
        self._jobs: OrderedDict[tuple[str, str], Job] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, owner: str, key: str) -> Job | None:
        return self._jobs.get((owner, key))

    def start(self, owner: str, key: str, work: Work) -> Job:
        with self._lock:
            running = [place for place, job in self._jobs.items() if not job.ended.is_set()]
            if (owner, key) in running:
                return self._jobs[owner, key]
            own = [place for place in running if place[0] == owner]
            for place in own[: len(own) + 1 - _MOST_RUNNING]:  # the newest matter most
                self._jobs.pop(place).is_cancelled = True
            job = self._jobs[owner, key] = Job()
            while len(self._jobs) > _KEPT:
                self._jobs.popitem(last=False)[1].is_cancelled = True
        threading.Thread(target=copy_context().run, args=(_run, job, work), daemon=True).start()
        return job

    def cancel(self, owner: str, key: str) -> None:
        with self._lock:
            if job := self._jobs.pop((owner, key), None):
                job.is_cancelled = True

    def forget(self, owner: str) -> None:
        with self._lock:
            for place in [place for place in self._jobs if place[0] == owner]:
                self._jobs.pop(place).is_cancelled = True


def _run(job: Job, work: Work) -> None:
    deadline = time.monotonic() + _TIME_LIMIT

    def progress(share: float) -> None:
        job.share = share
        if job.is_cancelled:
            raise _Cancelled
        if time.monotonic() > deadline:
            raise InputError("This took too long, and was stopped. Ask for less.")

    try:
        job.result = work(progress)
    except _Cancelled:
        pass
    except InputError as error:
        job.problem = str(error)
    except Exception as error:
        job.problem = report(error)
    job.ended.set()
