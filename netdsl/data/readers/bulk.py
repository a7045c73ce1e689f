"""Cuts the regular bulk of a large CSV file into cells with NumPy, several times faster than `csv` does.

It takes only what it is sure to read as `csv` would. Anything else is left to that module.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.readers.batches import CellBatch, Cells

_LINE_END, _QUOTE, _MINUS, _POINT, _ZERO = b'\n"-.0'
_MOST_DIGITS = 15  # a float holds them exactly, so one division rounds as `float` does
_TENS = np.array([float(10**power) for power in range(_MOST_DIGITS + 1)])
_LONGEST = 64  # bytes of a cell; longer ones seldom recur
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, as in Fibonacci hashing
_SLOT_BITS = 16


@dataclass(eq=False)
class ByteBatch(CellBatch):
    rows: Ints
    content: bytes  # with room to read past the last cell
    starts: Ints  # of each cell, by row and column
    lengths: Ints

    def cells(self, columns: list[int]) -> Cells:
        return self._cells(*self._spans(columns))

    def plain_numbers(self, columns: list[int]) -> tuple[Floats, Ints, Cells]:
        starts, lengths = self._spans(columns)
        numbers, is_plain = _decimals(np.frombuffer(self.content, np.uint8), starts, lengths)
        others = np.flatnonzero(~is_plain)
        return numbers, others, self._cells(starts[others], lengths[others])

    def _spans(self, columns: list[int]) -> tuple[Ints, Ints]:
        return self.starts.take(columns, axis=1).ravel(), self.lengths.take(columns, axis=1).ravel()

    def _cells(self, starts: Ints, lengths: Ints) -> Cells:
        if not len(starts):
            return Cells.of([])
        if (longest := int(lengths.max())) > _LONGEST:
            spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
            return Cells.of(_texts([self.content[start:end] for start, end in spans]))
        eights = np.ndarray(len(self.content) - 7, "<u8", self.content, strides=(1,))  # one at every byte
        pieces = [
            eights[starts + offset] & _FIRST_BYTES.take(lengths - offset, mode="clip")
            for offset in range(0, max(longest, 1), 8)
        ]
        firsts, codes = _distinct(pieces)
        spelled = np.column_stack([piece[firsts] for piece in pieces]).astype("<u8")
        return Cells(_texts(spelled.view(f"S{8 * len(pieces)}").ravel().tolist()), codes)


def _decimals(data: NDArray[np.uint8], starts: Ints, lengths: Ints) -> tuple[Floats, Mask]:
    """Reads cells such as `-12.5`, a character of each at a time, and says which are of that form."""
    sizes = lengths.astype(np.uint8) * (lengths <= _MOST_DIGITS + len("-."))
    longest = int(sizes.max())
    whole: NDArray[Any] = np.zeros(len(starts), np.uint32 if longest < 10 else np.uint64)
    digits, points, places = np.zeros((3, len(starts)), np.uint8)
    for at in range(longest):
        byte, inside = data[at:].take(starts), sizes > at
        digit = byte - _ZERO
        is_digit = ((digit < 10) & inside).view(np.uint8)
        whole *= 1 + 9 * is_digit
        whole += digit * is_digit
        digits += is_digit
        places += is_digit & points
        points += (byte == _POINT) & inside
    numbers, is_negative = whole.astype(np.float64), data.take(starts) == _MINUS
    is_plain = (
        (digits > 0) & (digits <= _MOST_DIGITS) & (points <= 1) & (digits + points + is_negative == sizes)
    )
    if points.any():
        numbers /= _TENS.take(places, mode="clip")
        # `Numerals` judges whether 1.234 may be a thousand, for which it must see one point of each sort.
        is_grouped = (places == 3) & (digits > 3) & (digits <= 6) & (data.take(starts + is_negative) != _ZERO)
        for sort in is_plain & is_grouped, is_plain & ~is_grouped & (points > 0):
            is_plain[sort.argmax()] = False
    if is_negative.any():
        numbers *= 1 - 2 * is_negative.view(np.int8)
    return numbers, is_plain


def _distinct(pieces: list[NDArray[np.uint64]]) -> tuple[Ints, Ints]:
    """The cells that stand for their equals, and each cell's index among those.

    Cells are compared with the first that has the same hash. One that differs from it stands for itself.
    """
    hashes = pieces[0] * _MIXER
    for piece in pieces[1:]:
        hashes = (hashes ^ piece) * _MIXER
    slots, own = (hashes >> np.uint64(64 - _SLOT_BITS)).view(np.int64), np.arange(len(hashes))
    holders = np.empty(1 << _SLOT_BITS, np.int64)
    holders[slots[::-1]] = own[::-1]
    twins = holders[slots]
    for piece in pieces:
        twins = np.where(piece[twins] == piece, twins, own)
    firsts = np.flatnonzero(twins == own)
    own[firsts] = np.arange(len(firsts))
    return firsts, own[twins]


def _texts(cells: list[bytes]) -> list[str]:
    text = b"\0".join(cells).decode()
    texts = text.split("\0")
    if '"' in text or " " in text:
        return [cell[1:-1].replace('""', '"') if cell[:1] == '"' else cell.lstrip(" ") for cell in texts]
    return texts


def cut(lines: bytes, separator: str, width: int, first_row: int) -> ByteBatch | None:
    """Whole lines of UTF-8 as a batch, or None unless each is simply a row of `width` cells."""
    if b"\r" in lines:
        lines = lines.replace(b"\r\n", b"\n")
    if not _is_plain(lines, separator):
        return None
    data = np.frombuffer(lines, np.uint8)
    ends_line = data == _LINE_END
    ends_cell = ends_line | (data == ord(separator))
    if b'"' in lines:
        is_quote = data == _QUOTE
        quotes, borders = np.flatnonzero(is_quote), ends_cell | is_quote
        if len(quotes) % 2 or not (borders[quotes[::2] - 1].all() and borders[quotes[1::2] + 1].all()):
            return None
        ends_cell &= ~np.logical_xor.accumulate(is_quote)
    ends, count = np.flatnonzero(ends_cell), np.count_nonzero(ends_line)
    if len(ends) != count * width or not ends_line[ends[width - 1 :: width]].all():
        return None
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    rows, content = np.arange(first_row, first_row + count), lines + bytes(_LONGEST + 8)
    return ByteBatch(rows, content, starts.reshape(count, width), (ends - starts).reshape(count, width))


def _is_plain(lines: bytes, separator: str) -> bool:
    """No empty rows, comments, or characters that the reader of lines removes or refuses."""
    if not lines.endswith(b"\n") or any(odd in lines for odd in (b"\r", b"\0", b"\x1a")):
        return False
    if re.search(rb'\n[%s \t"]*+[\n#]' % re.escape(separator).encode(), b"\n" + lines):
        return False
    try:
        return lines.isascii() or "\ufeff" not in lines.decode()
    except UnicodeError:
        return False
