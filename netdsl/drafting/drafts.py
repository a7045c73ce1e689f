"""From a table, in a file or a DataFrame, to the text of a model that is sure to read it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from netdsl.data.builtin import PYTHON
from netdsl.data.cells import loose
from netdsl.data.loading import load_data
from netdsl.data.patterns import Ends
from netdsl.data.readers.arrays import is_frame
from netdsl.data.readers.columns import picked
from netdsl.data.readers.files import open_table, self_contained
from netdsl.data.readers.frames import frame_of
from netdsl.data.readers.sheet import Heading, find_heading
from netdsl.data.source import DataSource, check_columns
from netdsl.drafting.plan import plan
from netdsl.drafting.survey import SurveyedColumn, survey
from netdsl.drafting.text import model_text
from netdsl.errors import NetError, UsageError
from netdsl.files import name_of
from netdsl.language.reader import parse_study
from netdsl.language.values import quoted
from netdsl.language.writer import relative_path
from netdsl.studies.study import Study

Named = str | int  # a column's header, or its number from 1


@dataclass(frozen=True, eq=False)
class Draft:
    text: str
    study: Study


def draft(
    table: Any,
    target: Named | None = None,
    ignore: Sequence[Named] = (),
    classes: bool | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    folder: Path | None = None,
) -> Draft:
    """`folder` is where the model is to be kept."""
    folder = (folder or Path()).resolve()
    frame = frame_of(table) if is_frame(table) else None
    if frame is not None:
        origin, (cells, heading) = PYTHON, frame.opened()
    else:
        path = Path(name_of(table)).absolute()
        origin = quoted(relative_path(path.parent.resolve() / path.name, folder))
        cells = open_table(path, DataSource(origin=path, encoding=encoding, sheet=sheet))
        heading = find_heading(cells, {loose(name) for name in (target, *ignore) if isinstance(name, str)})
    columns = survey(cells, heading)
    ignored = [column for name in ignore for column in _found(name, columns, heading)]
    chosen = _target(target, [column for column in columns if column not in ignored], columns, heading)
    if chosen.is_numeric:
        chosen.words.clear()  # among numbers, a mark such as `-` is a gap and no class
    decided = plan(columns, chosen, ignored, classes)
    options = [
        f"{word} {quoted(value)}" for word, value in (("encoding", encoding), ("sheet", sheet)) if value
    ]

    def tried(spell_out: bool) -> Draft:
        text = model_text(decided, origin, options, target is None, spell_out)
        study = parse_study(text, "the draft", folder)
        if frame is not None:
            source = self_contained(replace(study.data[0], given=frame), Ends.of(study.graph))
            study = replace(study, data=(source,))
        load_data(study.data, study.graph, study.seed)
        return Draft(text, study)

    try:
        return tried(spell_out=False)
    except NetError:  # the table's first rows may not show which columns hold words
        return tried(spell_out=True)


def _target(
    target: Named | None, free: list[SurveyedColumn], columns: list[SurveyedColumn], heading: Heading
) -> SurveyedColumn:
    found = free[-1:] if target is None else _found(target, columns, heading)
    if len(found) != 1 or found[0] not in free:
        raise UsageError("the target must be one column that is not ignored", fix="name it with --target")
    return found[0]


def _found(name: Named, columns: list[SurveyedColumn], heading: Heading) -> list[SurveyedColumn]:
    """Digits are a column's number, and `2..5` are several, unless a header reads just so."""
    wanted: Named | range = name
    if isinstance(name, bool) or not isinstance(name, str | int):
        raise UsageError(f"{name!r} names no column", fix="give its header, or its number from 1")
    if isinstance(name, str) and name not in heading.names.values():
        first, dots, last = name.partition("..")
        if first.isdecimal() and (last.isdecimal() or not dots):
            wanted = range(int(first), int(last or first) + 1)
    check_columns((wanted,))
    numbers = heading.numbers(picked((wanted,), heading))
    return [column for column in columns if column.number in numbers]
