"""A disk cache of bytes, safe to share between processes. Trouble with it only costs time."""

import hashlib
import json
import os
import shutil
import stat
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from cocl.runtime import settings
from cocl.runtime.log import logger, warn_once

_DIGEST_SIZE = hashlib.sha256().digest_size
_ROOM_FOR_BUILDS = 16 << 20
_PARTIAL = ".partial"
_LONGEST_WRITE = 3600  # seconds; an older partial file is that of a process that was killed


class Cache:
    """An entry is a file named by its key's hash, holding a checksum and then the value."""

    def __init__(self, folder: Path | None, limit: int = 1 << 30) -> None:
        self._folder = folder
        self._limit = limit
        # The bytes that may be written before the next pruning, which looks at every entry.
        self._allowance = limit >> 17  # enough for a few verdicts

    def _path(self, key: tuple[str, ...]) -> Path | None:
        """The folder may be deleted or replaced at any time, so it is examined at each use."""
        if self._folder is None:
            return None
        if obstacle := _obstacle(self._folder):
            warn_once(f"built kernels will not be cached: {obstacle}")
            return None
        return self._folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()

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
        data = _checksum(path, value) + value
        try:
            if len(data) > self._allowance:
                self._allowance = max(self._limit // 16, len(data))
                _prune(path.parent, self._limit - self._allowance)
            self._allowance -= len(data)
            _write_atomically(path, data)
        except OSError as error:
            warn_once(f"cannot write to the cache in {path.parent}: {error.strerror}")


def pocl_environment() -> dict[str, str]:
    """PoCL builds in a folder beside ours. If it cannot write there it has no device, or aborts."""
    usual = settings.cache_dir()
    if "POCL_CACHE_DIR" in os.environ or (usual and _has_room(usual.parent)):
        return {}
    spare = Path(os.environ.get("TMPDIR") or "/tmp", f"cocl-{os.geteuid()}")
    return {} if _obstacle(spare) else {"POCL_CACHE_DIR": str(spare)}


def _has_room(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > _ROOM_FOR_BUILDS
    except OSError:
        return False


def _obstacle(folder: Path) -> str:
    """Makes the folder, and says why it is unusable, if it is. Others could plant code in it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except OSError as error:
        return str(error)
    is_shared = status.st_uid != os.geteuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return f"others can write to {folder}" if is_shared else ""


def _checksum(path: Path, value: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + value).digest()


def _prune(folder: Path, room: int) -> None:
    """Keep the most recently used entries that fit. Other processes may be at it too."""
    files = {}
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            if stat.S_ISREG((status := path.lstat()).st_mode):
                files[path] = status
    for path, status in sorted(files.items(), key=lambda file: -file[1].st_mtime):
        if path.suffix == _PARTIAL:
            is_kept = status.st_mtime > time.time() - _LONGEST_WRITE
        else:
            room -= status.st_size
            is_kept = room >= 0
        if not is_kept:
            path.unlink(missing_ok=True)


def _write_atomically(path: Path, data: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, suffix=_PARTIAL)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
