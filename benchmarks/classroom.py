"""A class on one server, on loopback, beside a bare Dash app. It stops by itself.

python -m benchmarks.classroom [--students 200] [--seconds 600] [--break] [-- COVARIA'S FLAGS]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from urllib.request import urlopen

import numpy as np
import psutil

from benchmarks.students import PATIENCE, Browser, Log, Resampler, Student

PACE, TARGET, MEMORY = 5, 0.5, 2000  # seconds between actions; seconds; megabytes
CROWDS = (200, 400, 600, 900, 1300, 1700)


@contextmanager
def serving(*command: str) -> Iterator[tuple[int, psutil.Process]]:
    with subprocess.Popen([sys.executable, "-m", *command], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            port = int(re.findall(rb":(\d+)/", server.stdout.readline())[0])
            urlopen(f"http://127.0.0.1:{port}/", timeout=120).close()
            time.sleep(8)  # for its other processes
            yield port, psutil.Process(server.pid)
        finally:
            server.terminate()


def attend(browser: Browser, arrives: float, ends: float, pace: float) -> None:
    due, step = arrives, browser.arrive
    while due < ends:
        time.sleep(max(0, due - time.monotonic()))
        try:
            step()
        except (OSError, HTTPException, LookupError) as error:
            browser.log.errors.append(f"{error!r} at {browser.place}")
        pause = 0 if step == browser.arrive else pace * browser.random.uniform(0.5, 1.5)
        due, step = max(due + pause, time.monotonic()), browser.act
    browser.connection.close()


def lesson(
    kind: type[Browser], port: int, server: psutil.Process, count: int, seconds: int
) -> tuple[Log, list[float]]:
    """What the students met, and the server's megabytes each second."""
    log, start, arrival = Log(), time.monotonic(), min(60, seconds / 2)
    plans = [(kind(port, n, log), start + arrival * n / count, float(PACE)) for n in range(count)]
    if kind is Student:
        plans += [(Resampler(port, count + n, log), start, 1.5) for n in (1, 2)]
    threads = [
        threading.Thread(target=attend, args=(who, when, start + seconds, pace), daemon=True)
        for who, when, pace in plans
    ]
    for thread in threads:
        thread.start()
    memory = []
    while time.monotonic() < start + seconds:
        time.sleep(1)
        with suppress(psutil.Error):
            family = [server, *server.children(recursive=True)]
            memory.append(sum(process.memory_info().rss for process in family) / 2**20)
    for thread in threads:
        thread.join(max(0, start + seconds + PATIENCE + 10 - time.monotonic()))
    return log, memory


def percentiles(log: Log, *kinds: str) -> list[float]:
    """The median, 95th and slowest. Static files, being many and quick, would flatter them."""
    waits = [wait for _, k, wait in log.waits if k in (kinds or {k} - {"static", "arrival"})]
    return np.percentile(waits or [np.inf], [50, 95, 100]).tolist()


def row(name: str, log: Log, memory: list[float]) -> bool:
    """Prints it, and says whether it holds."""
    times = percentiles(log)
    actions = sum(kind not in ("static", "arrival") for _, kind, _ in log.waits)
    cells = [name, actions, *(f"{1000 * wait:.0f}" for wait in times), len(log.refused)]
    cells += [len(log.errors), log.leaks, f"{max(memory):.0f}", f"{psutil.getloadavg()[0]:.1f}"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    for error, count in Counter(log.errors).most_common(5):
        print(f"{count} × {error}", file=sys.stderr)
    is_right = not (log.errors or log.leaks or log.refused)
    return is_right and times[1] < TARGET and max(memory) < MEMORY


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--break", dest="breaks", action="store_true", help="find the failing load")
    parser.add_argument("flags", nargs="*")
    asked = parser.parse_args()
    print(f"{os.cpu_count()} cores, shared with the students. Times in ms, memory in MB.\n")
    print("| Run | Actions | Median | 95% | Slowest | Refused | Errors | Leaks | Memory | Load |")
    print("|---" * 10 + "|")
    with serving("benchmarks.bare") as bare:
        row("Bare Dash", *lesson(Browser, *bare, asked.students, min(asked.seconds, 90)))

    with tempfile.TemporaryDirectory() as folder:
        hosted = ["--port=0", "--public-url=http://localhost", f"--folder={folder}", *asked.flags]
        with serving("dashboard", *hosted) as site:
            if asked.breaks:
                for count in CROWDS:
                    log, memory = lesson(Student, *site, count, min(asked.seconds, 90))
                    row(f"{count} students", log, memory)
                    if log.refused or log.errors:
                        break
                sys.exit(not row("200 again", *lesson(Student, *site, 200, min(asked.seconds, 90))))
            log, memory = lesson(Student, *site, asked.students, asked.seconds)
            holds = row(f"{asked.students} students", log, memory)
    print("\nMemory by tenths of the run:", *(f"{m.max():.0f}" for m in np.array_split(memory, 10)))
    for kind in sorted({kind for _, kind, _ in log.waits}):
        print(
            f"{kind}: median {{:.0f}}, 95% {{:.0f}}".format(
                *np.multiply(1000, percentiles(log, kind))
            )
        )
    sys.exit(not holds)


if __name__ == "__main__":
    main()
