"""The layout of an SNNS network file: a header of `key : value` lines, then sections that are tables."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from netdsl.errors import ModelError, Place
from netdsl.language.foreign import SNNS_NETWORK
from netdsl.language.syntax import Line, numbered_lines, shortened

DAMAGED = "the file is damaged; save the network again from SNNS"
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


@dataclass
class Section:
    title: Line
    rows: list[Line] = field(default_factory=list)
    rules: int = 0  # one line of dashes opens the rows, and another closes them


@dataclass
class SnnsFile:
    header: dict[str, Line]
    sections: dict[str, Section]

    def setting(self, key: str) -> str:
        return self.header[key].text.partition(":")[2].strip() if key in self.header else ""

    def rows(self, title: str, columns: int) -> Iterator[tuple[Line, list[str]]]:
        """A section's rows, cut into cells. A line that carries on a row has only its last cell."""
        for line in self.sections[title].rows if title in self.sections else ():
            cells = [cell.strip() for cell in line.text.split("|")]
            if len(cells) == 1:
                cells = [""] * (columns - 1) + cells
            if len(cells) != columns:
                raise ModelError(f"this row has {len(cells):,} columns, not {columns}", line.whole, DAMAGED)
            yield line, cells


def read_snns(text: str, name: str) -> SnnsFile:
    lines = numbered_lines(text, name)
    if not lines or not lines[0].text.strip().startswith(SNNS_NETWORK):
        fix = f"only SNNS networks can be converted; their first line is `{SNNS_NETWORK} …`"
        raise ModelError("this is not an SNNS network", Place(name), fix)
    file = SnnsFile({}, {})
    section = None
    for line in lines[1:]:
        key, _, value = (part.strip() for part in line.text.partition(":"))
        if key.endswith(" section") and not value:
            section = Section(line)
            if file.sections.setdefault(key.removesuffix(" section"), section) is not section:
                raise ModelError("this section is there twice", line.whole, DAMAGED)
        elif section is None:
            file.header[key] = line
        elif not line.text.strip("-| \t") and "-" in line.text:
            section.rules += 1
        elif section.rules > 1:
            raise ModelError("this line belongs to no section", line.whole, DAMAGED)
        elif section.rules:
            section.rows.append(line)
    for section in file.sections.values():
        if section.rules < 2:
            raise ModelError("this section's table does not end", section.title.whole, DAMAGED)
    return file


def cell_place(line: Line, cell: str) -> Place:
    return line.place(line.text.find(cell), len(cell)) if cell else line.whole


def number(cell: str, line: Line) -> float:
    if not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell)):
        raise ModelError(f"`{shortened(cell)}` is not a number", cell_place(line, cell), DAMAGED)
    return value


def whole(cell: str, line: Line) -> int:
    if not (cell.isascii() and cell.isdigit() and len(cell) < 16):
        raise ModelError(f"`{shortened(cell)}` is not a whole number", cell_place(line, cell), DAMAGED)
    return int(cell)
