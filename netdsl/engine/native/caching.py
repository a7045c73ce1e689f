"""Keeps machine code on disk. What is read from there gets run, so it must be whole and the user's own."""

import hashlib
import logging
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from netdsl.errors import NetError
from netdsl.files import write_file
from netdsl.kernel import LOADED_AT

_log = logging.getLogger("netdsl")
_USER = 0 if sys.platform == "win32" else os.geteuid()  # Windows gives 0 as every file's owner
_SEAL_SIZE = hashlib.sha256().digest_size


@cache
def cache_folder(machine: str) -> Path | None:
    """One for each user, each machine and each state of the sources. Without it, only time is lost."""
    key = hashlib.sha256(f"{_USER} {machine}".encode())
    for source in sorted(Path(__file__).parents[2].rglob("*.py")):  # a kernel may read a constant of any
        key.update(source.read_bytes())
        if source.stat().st_ctime > LOADED_AT:  # as after an upgrade under a running notebook
            return None
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path()).absolute()
    folder = root / "netdsl" / key.hexdigest()[:16]
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if _is_private(folder):
            return folder
        _log.warning("compiled code is not kept in %s, since other users may reach it there", folder)
    return None


def _is_private(folder: Path) -> bool:
    if sys.platform == "win32":  # Python cannot read access lists, but a profile is private
        return any(folder.resolve().is_relative_to(own.resolve()) for own in (Path.home(), user_cache_path()))
    status = folder.lstat()
    return status.st_uid == _USER and not status.st_mode & 0o077


def recall(path: Path) -> bytes | None:
    with suppress(OSError), path.open("rb") as file:
        # Whoever may write to a folder further up could have swapped ours since it was checked.
        if os.fstat(file.fileno()).st_uid == _USER:
            seal, code = file.read(_SEAL_SIZE), file.read()
            return code if seal == _seal(path, code) else None
    return None


def keep(path: Path, code: bytes) -> None:
    with suppress(NetError):
        write_file(path, _seal(path, code) + code)


def _seal(path: Path, code: bytes) -> bytes:
    """It covers the name, since code that is whole may still be another kernel's or another machine's."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + code).digest()
