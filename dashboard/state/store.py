"""Bytes by key, kept between runs."""

import os
import shutil
import tempfile
import threading
from contextlib import AbstractContextManager
from pathlib import Path


class FileStore:
    """Keys are relative paths that the server makes itself, never a user's text."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder, self._lock = folder, threading.RLock()

    def get(self, key: str) -> bytes | None:
        try:
            return (self._folder / key).read_bytes()
        except FileNotFoundError:
            return None

    def put(self, key: str, value: bytes) -> None:
        """All or nothing, and readable by this account alone."""
        path = self._folder / key
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(value)
                file.flush()
                os.fsync(file.fileno())
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)

    def delete(self, key: str) -> None:
        """The key, or every key under it."""
        path = self._folder / key
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    def lock(self, key: str) -> AbstractContextManager[object]:
        """Held while a value is read, changed and written back."""
        return self._lock
