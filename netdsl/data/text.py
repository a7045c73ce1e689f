"""The lines of a text file, decoded as they are needed."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from netdsl.errors import DataError, Place
from netdsl.limits import LINE_LENGTH, LINES


@dataclass(frozen=True, eq=False)
class Text:
    file: str
    content: bytes
    encoding: str = "utf-8"

    def lines(self) -> Iterator[str]:
        """Every line with `\\n` for its end, whichever the file uses."""
        stream = io.TextIOWrapper(io.BytesIO(self.content), self.encoding)
        longest = LINE_LENGTH.most
        try:
            for row, line in enumerate(iter(partial(stream.readline, longest + 1), ""), 1):
                if len(line) > longest:
                    LINE_LENGTH.check(len(line), Place(self.file, row))
                if "\0" in line:
                    raise self._unreadable(row)
                yield line.lstrip("\ufeff").rstrip("\x1a")  # a byte-order mark, and DOS's end of file
        except UnicodeError:
            raise self._unreadable(None) from None

    def count_lines(self) -> int:
        """About how many lines there are, found quickly."""
        count = self.content.count(b"\n") or self.content.count(b"\r")
        LINES.check(count, Place(self.file))
        return count

    def has_more_rows(self, count: int) -> bool:
        """Whether the first line and those that hold numbers are over `count`. Quick for any size."""
        return any(islice(re.finditer(rb"\n[^\n#0-9]*+[0-9]", self.content), count - 1, None))

    def line(self, row: int) -> str:
        return next(islice(self.lines(), row - 1, None), "").rstrip("\n")

    def _unreadable(self, row: int | None) -> DataError:
        place = Place(self.file, row)
        try:
            self.content.decode(self.encoding)
        except UnicodeDecodeError as error:
            before = self.content[: error.start].decode("latin-1")
            lines = before.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            place = Place(self.file, len(lines), len(lines[-1]) + 1)
        except UnicodeError:
            pass
        wide = self.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        fix = 'save it as "CSV UTF-8", or name its encoding in the data statement: '
        fix += f'`encoding "{"utf-16" if wide else "cp1252"}"`'
        if codecs.lookup(self.encoding).name != "utf-8":
            fix = f'the data statement says `encoding "{self.encoding}"`: save it so, or change that'
        return DataError(f"this file is not {self.encoding.upper()} text", place, fix)
