"""What each column of a table holds, before there is a network to read it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.cells import Numerals, class_name, class_order, gist, is_gap, is_missing
from netdsl.data.patterns import check_size
from netdsl.data.readers.scanning import batches, cell_spot, read_numbers
from netdsl.data.readers.sheet import Heading, Sheet
from netdsl.data.words import without_twins

_CODE = re.compile(r"(?:[A-Z][a-z]){2,}")


@dataclass(frozen=True, eq=False)
class SurveyedColumn:
    number: int  # as users count, from 1
    header: str  # empty if it has none
    rows: int
    numbers: Floats  # those that it holds, in their order
    words: Counter[str]
    is_nominal: bool  # its file declares it to hold classes
    starts_with_words: bool  # its first rows show a reader that it holds words

    @cached_property
    def values(self) -> Floats:
        """Its different numbers."""
        return np.unique(self.numbers)

    @property
    def filled(self) -> int:
        return len(self.numbers) + self.words.total()

    @property
    def different(self) -> int:
        return len(self.values) + len(self.words)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted([*map(class_name, self.values.tolist()), *self.words], key=class_order))

    @cached_property
    def slips(self) -> set[str]:
        """Rarer spellings of a word, as `male` beside `Male`. In codes such as `Aa` and `aa`, case counts."""
        rarer = set(self.words).difference(without_twins(word for word, _ in self.words.most_common()))
        twins = set(map(gist, rarer))
        is_code = any(len(word) <= 2 or _CODE.fullmatch(word) for word in self.words if gist(word) in twins)
        return set() if is_code else rarer

    @property
    def is_numeric(self) -> bool:
        """Its only words, if any, mark gaps."""
        return len(self.numbers) > 0 and all(map(is_gap, self.words))

    @property
    def is_whole(self) -> bool:
        return self.is_numeric and not (self.values % 1).any()

    @property
    def is_truth(self) -> bool:
        return bool(self.words) and all(word.lower() in ("true", "false") for word in self.words)


def survey(sheet: Sheet, heading: Heading) -> list[SurveyedColumn]:
    columns, numerals = heading.columns, Numerals(sheet.separator)
    blocks: list[Floats] = []
    texts = [Counter[str]() for _ in columns]
    rows, spot = 0, partial(cell_spot, sheet, heading)
    for batch in batches(sheet, heading):
        rows += len(batch.rows)
        check_size(rows, len(columns))
        numbers, unread, cells = read_numbers(batch, columns, numerals, spot, truths=False)
        pairs, times = np.unique(cells.codes * len(columns) + unread % len(columns), return_counts=True)
        for pair, count in zip(pairs.tolist(), times.tolist(), strict=True):
            texts[pair % len(columns)][cells.texts[pair // len(columns)]] += count
        blocks.append(np.ascontiguousarray(numbers.T))

    def described(i: int, column: int) -> SurveyedColumn:
        numbers, words = np.concatenate([block[i] for block in blocks]), Counter[str]()
        for text, count in texts[i].items():
            if not is_missing(text):
                words[class_name(text)] += count
        return SurveyedColumn(
            heading.number(column),
            heading.names.get(column, ""),
            rows,
            numbers[~np.isnan(numbers)],
            words,
            column in sheet.nominal,
            bool(words) and heading.starts_with_words(column),
        )

    return [described(i, column) for i, column in enumerate(columns)]
