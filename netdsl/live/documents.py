"""The texts on the page, and their files. Neither a text nor a file is ever overwritten unasked."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from netdsl.bundled import Example, examples
from netdsl.errors import FileError, NetError
from netdsl.files import check_model_name, same_file, write_file
from netdsl.language.reader import read_study, read_text
from netdsl.language.writer import write_study
from netdsl.studies.study import Study


def _read(path: Path) -> tuple[str, str]:
    """The text with the line ends of a browser's text area, and the line end that the file has."""
    text = read_text(path)
    return text.replace("\r\n", "\n").replace("\r", "\n"), "\r\n" if "\r\n" in text else "\n"


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def stamps_of(paths: Iterable[Path]) -> dict[Path, object]:
    """They differ once a file has changed, come or gone."""
    return {path: _stamp(path) for path in paths}


@dataclass(eq=False)
class Document:
    name: str
    text: str
    folder: Path  # where it is saved
    path: Path | None = None  # None for a lesson, or for a model made in Python
    line_end: str = "\n"
    revision: int = 0  # counts the times that the text was replaced other than by typing
    outside: str | None = None  # what the file holds, where both it and the text have changed
    unreadable: NetError | None = None
    displaced: str | None = None  # unsaved text that the user has given up, and may want back
    lesson: Example | None = None
    saved: str = field(init=False)
    _taken_up: int = 0  # the last revision that came from the file
    _seen: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        self.saved = self.text

    @classmethod
    def of(cls, path: Path) -> "Document":
        text, line_end = _read(path)
        return cls(path.name, text, path.absolute().parent, path.absolute(), line_end)

    @property
    def data_folder(self) -> Path:
        """Where its data files are looked for: beside a lesson, for as long as it names the lesson's own."""
        if self.lesson and any(f'"{table.name}"' in self.text for table in self.lesson.tables):
            return self.lesson.path.parent
        return self.folder

    @property
    def is_changed(self) -> bool:
        return self.text != self.saved

    def edit(self, text: str, revision: int) -> None:
        """`revision` is the one that was typed into; the text may have been replaced since."""
        if revision != self.revision and text != self.text:
            if self.is_changed:  # in another tab
                self.displaced = self.displaced or self.text
            elif self.path and self._taken_up > revision:
                self.outside = self.saved
        self.text = text

    def look_at_file(self, closely: bool = False) -> None:
        """Take up a change made outside, unless that would lose one made here."""
        if not self.path or (not closely and self._seen and self._seen == _stamp(self.path)):
            return
        self._seen = _stamp(self.path)
        try:
            text, self.line_end = _read(self.path)
        except NetError as error:
            self.unreadable = error
            return
        self.unreadable = None
        if text == self.text:
            self.saved, self.outside = text, None
        elif self.outside is not None and text == self.outside:
            return
        elif text == self.saved:
            self.outside = None
        elif self.is_changed:
            self.outside = text
        else:
            self.saved, self.outside = text, None
            self._replace(text)
            self._taken_up = self.revision

    def revert(self) -> None:
        """To what the file or the lesson holds."""
        self.displaced = self.text
        self.saved, self.outside = self.saved if self.outside is None else self.outside, None
        self._replace(self.saved)

    def restore(self) -> None:
        if self.displaced is not None:
            text, self.displaced = self.displaced, self.text if self.is_changed else None
            self._replace(text)

    def save(self, over_outside: bool = False) -> None:
        """Does nothing if the file has changed too, unless the user has seen that and chosen."""
        assert self.path
        known = self.outside
        self.look_at_file(closely=True)
        if self.unreadable and os.path.lexists(self.path):
            raise self.unreadable
        if self.outside is None or (over_outside and self.outside == known):
            write_file(self.path, self.text.replace("\n", self.line_end))
            self.saved, self.outside, self.unreadable = self.text, None, None

    def _replace(self, text: str) -> None:
        self.text = text
        self.revision += 1


def source_of(study: Study) -> Document | Path:
    """Its file, with the comments, if that still says the same; otherwise the study written out."""
    folder = Path.cwd()
    text = write_study(study, folder)
    with suppress(NetError):
        if study.path and write_study(read_study(study.path), folder) == text:
            return study.path
    return Document("model.net", text, folder)


class Documents:
    """Each keeps its edits while another is shown."""

    def __init__(self, first: Document | Path) -> None:
        self.lessons = {
            name: Document(lesson.path.name, lesson.text, Path.cwd(), lesson=lesson)
            for name, lesson in examples().items()
        }
        self.own: dict[str, Document] = {}
        if isinstance(first, Document):
            self.key = self._add(first)
        else:
            bundled = (name for name, lesson in examples().items() if same_file(lesson.path, first))
            self.key = next(bundled, None) or self._add(Document.of(first))

    @property
    def all(self) -> dict[str, Document]:
        return self.own | self.lessons

    @property
    def current(self) -> Document:
        return self.all[self.key]

    def save_as(self, name: str) -> None:
        """To a new file, which is the one on the page from then on."""
        old = self.current
        path = old.folder / Path(name if Path(name).suffix else f"{name}.net").expanduser()
        check_model_name(path)
        if os.path.lexists(path):
            raise FileError(f"{path} exists already", fix="choose another name")
        if old.lesson and old.data_folder != old.folder:
            old.lesson.copy_tables(path.parent)
        write_file(path, old.text)
        self.key = self._add(Document.of(path))
        old.revert()
        old.displaced = None

    def _add(self, document: Document) -> str:
        key = f"file {len(self.own)}"
        self.own[key] = document
        return key
