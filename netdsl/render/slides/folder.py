"""Writing a folder of frames, whole or not at all. A record ensures that only our own files are replaced."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from netdsl.errors import FileError
from netdsl.files import check_writable, draft_folder, reported

FORMATS = ("png", "svg", "pdf", "tex")
RECORD = ".netdsl-frames"
_FRAME = re.compile(rf"frame-\d+\.({'|'.join(FORMATS)})", re.IGNORECASE)


def _entry(file: Path) -> bytes:
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}".encode()


def check_folder(folder: Path) -> list[Path]:
    """The frames of an earlier run. Any other file with a frame's name is in the way."""
    with reported("write", folder):
        if not folder.exists():
            check_writable(folder)
            return []
        frames = sorted(file for file in folder.iterdir() if _FRAME.fullmatch(file.name))
        record = folder / RECORD
        check_writable(record)
        ours = set(record.read_bytes().splitlines()) if record.exists() else set()
        for file in frames:
            if not file.is_file() or _entry(file) not in ours:
                raise FileError(
                    f"{file} is in the way: netdsl did not write it, or it has been changed since",
                    fix="move it away, or name another folder; nothing was changed",
                )
        return [*frames, record] if record.exists() else frames


def write_folder(folder: Path, pictures: Iterable[bytes], format: str) -> None:
    home = folder if folder.is_dir() else folder.parent
    with reported("write", folder), draft_folder(home) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        old.mkdir()
        drafts: list[Path] = []
        for picture in pictures:
            drafts.append(new / str(len(drafts)))
            drafts[-1].write_bytes(picture)
        digits = max(3, len(str(len(drafts))))
        frames = [draft.rename(new / f"frame-{n:0{digits}}.{format}") for n, draft in enumerate(drafts, 1)]
        (new / RECORD).write_bytes(b"".join(_entry(frame) + b"\n" for frame in frames))
        if home != folder:
            new.rename(folder)
        else:
            leaving = [(file, old / file.name) for file in check_folder(folder)]
            _move_all([*leaving, *((file, folder / file.name) for file in (new / RECORD, *frames))])


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = 0
    try:
        for source, target in moves:
            begun += 1
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves[:begun]):
            if not source.exists():
                target.rename(source)
        raise
