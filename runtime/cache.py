"""A disk cache of bytes, safe to share between processes. Trouble with it only costs time."""

import hashlib
import json
import os
import stat
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cocl.runtime.log import logger, warn_once

_DIGEST_SIZE = hashlib.sha256().digest_size


class Cache:
    """An entry is a file named by its key's hash, holding a checksum and then the value."""

    def __init__(self, folder: Path | None, limit: int = 1 << 30) -> None:
        self._wanted_folder = folder
        self._limit = limit
        self._pruned = False

    @cached_property
    def _folder(self) -> Path | None:
        """The folder, unless it is unusable or someone else could plant code in it."""
        folder = self._wanted_folder
        if folder is None:
            return None
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.stat()
        except OSError as error:
            warn_once(f"built kernels will not be cached: {error}")
            return None
        if status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
            warn_once(f"built kernels will not be cached: others can write to {folder}")
            return None
        return folder

    def _path(self, key: tuple[str, ...]) -> Path | None:
        name = hashlib.sha256(json.dumps(key).encode()).hexdigest()
        return self._folder / name if self._folder else None

    def get(self, key: tuple[str, ...]) -> bytes | None:
        if (path := self._path(key)) is None:
            return None
        try:
            data = path.read_bytes()
        except OSError:
            return None
        checksum, value = data[:_DIGEST_SIZE], data[_DIGEST_SIZE:]
        if checksum != _checksum(path, value):
            logger.info("ignoring the damaged cache entry %s", path)
            return None
        with suppress(OSError):
            os.utime(path)
        return value

    def put(self, key: tuple[str, ...], value: bytes) -> None:
        if (path := self._path(key)) is None:
            return
        try:
            self._prune(path.parent)
            _write_atomically(path, _checksum(path, value) + value)
        except OSError as error:
            warn_once(f"cannot write to the cache in {path.parent}: {error.strerror}")

    def _prune(self, folder: Path) -> None:
        """Once in a process, drop the least recently used entries beyond the limit."""
        if self._pruned:
            return
        self._pruned = True
        with suppress(FileNotFoundError):  # another process is at it
            entries = [(path.stat(), path) for path in folder.iterdir() if path.is_file()]
            room = self._limit
            for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
                room -= status.st_size
                if room < 0:
                    path.unlink()


def _checksum(path: Path, value: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + value).digest()


def _write_atomically(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
