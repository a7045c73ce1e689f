"""A network's answers as they are printed: a row for each pattern, or pictures where a grid settles."""

from collections.abc import Sequence

import numpy as np

from netdsl.arrays import Floats
from netdsl.cli.printing import figure, say_table
from netdsl.data.patterns import with_target
from netdsl.network.graph import groups
from netdsl.rounding import formatted
from netdsl.studies.table import Table

WIDE = 12  # more columns of one sort than this do not fit a screen
_WIDEST_PICTURE = 32  # pixels
_NO_TARGET = "."
_NONE = "(none)"  # of several classes

Column = tuple[str, list[str]]


def say_answers(table: Table, first: int = 0) -> None:
    """Many inputs give way to the pattern's number, and many outputs to the names of the active ones."""
    if pictures := _pictures(table):
        return _say_pictures(table, pictures, first)
    columns, left = _questions(table, first)
    columns += _written(table.shown, table.hidden, ".4f")
    words = _classes(table)
    if len(table.outputs) > WIDE and (winners := table.winners):
        words.insert(0, ("winner", winners))
    elif len(table.outputs) <= WIDE or table.active is None:
        by_class = len(table.class_names) == len(table.outputs)
        columns += _written(table.class_names if by_class else table.outputs, table.output, ".4f")
    if table.patterns.targets is not None and not table.true_classes:
        columns.append(("target", _targets(table.patterns.targets)))
    header, cells = zip(*columns, *words, *_settling(table), strict=True)
    return say_table(header, zip(*cells, strict=True), left=[*left, *range(len(columns), len(header))])


def fits_screen(table: Table) -> bool:
    return len(table.outputs) <= WIDE or table.active is not None or bool(_pictures(table))


def _questions(table: Table, first: int) -> tuple[list[Column], list[int]]:
    """The columns that say which pattern it is, and which of them hold words."""
    columns: list[Column] = []
    if sequences := table.sequences:
        columns.append(("sequence", list(map(str, sequences))))
    if len(table.patterns.fields or table.inputs) > WIDE:
        return [*columns, _identity(table, first)], [len(columns)] if table.names else []
    inputs, left = table.input_columns, []
    rows = zip(*(values for _, values in inputs), strict=True)
    if table.names and any(
        name != " ".join(map(str, row)) for name, row in zip(table.names, rows, strict=True)
    ):
        inputs.insert(0, ("name", table.names))
    for name, values in inputs:
        if values and isinstance(values[0], str):
            left.append(len(columns))
            columns.append((name, list(values)))
        else:
            columns += _written([name], np.array(values, float)[:, None], ".10g")
    return columns, left


def _identity(table: Table, first: int) -> Column:
    if table.names:
        return "name", list(table.names)
    return "pattern", [str(first + p + 1) for p in range(len(table.patterns))]


def _classes(table: Table) -> list[Column]:
    columns = []
    if table.classes:
        columns.append(("class", ["?" if answer is None else answer or _NONE for answer in table.classes]))
    if true_classes := table.true_classes:
        columns.append(
            ("true class", [_NO_TARGET if name is None else name or _NONE for name in true_classes])
        )
    return columns


def _written(names: Sequence[str], values: Floats, digits: str) -> list[Column]:
    """Whole numbers as they are; others with their points aligned, unless that would hide them all."""
    if digits.endswith("f") and not 1e-3 <= np.abs(values).max(initial=0) < 1e9:
        digits = ".4g"
    columns = []
    for name, column in zip(names, values.T, strict=True):
        whole = np.all((column == np.round(column)) & (np.abs(column) < 1e15))
        cells = [f"{value:z.0f}" if whole else formatted(value, f"z{digits}") for value in column.tolist()]
        columns.append((name, cells))
    return columns


def _targets(targets: Floats) -> list[str]:
    columns, absent = _written([""] * targets.shape[1], np.nan_to_num(targets), ".6g"), np.isnan(targets)
    cells = np.array([cells for _, cells in columns], object).T
    cells[absent] = _NO_TARGET
    rows = zip(cells.tolist(), with_target(targets).tolist(), strict=True)
    return [" ".join(row) if is_there else _NO_TARGET for row, is_there in rows]


def _settling(table: Table) -> list[Column]:
    if table.settlings is None:
        return []
    endings = [
        "yes" if one.settled else f"cycle of {one.cycle}" if one.cycle else "no" for one in table.settlings
    ]
    columns = [("ticks", [str(one.ticks) for one in table.settlings]), ("settled", endings)]
    if energies := table.energies:
        columns.append(("energy", [figure(each[-1], 6) for each in energies]))
        columns.append(("energies", [" ".join(figure(energy, 6) for energy in each) for each in energies]))
    return columns


def _pictures(table: Table) -> dict[str, list[list[str]]]:
    """Each pattern's lines. Empty unless the outputs are a grid of yes and no, too wide for a row."""
    (name, grid), *others = groups(table.outputs).items()
    fits = len(grid.shape) == 2 and grid.shape[1] <= _WIDEST_PICTURE and len(table.outputs) > WIDE
    if (
        table.settlings is None
        or others
        or table.shown
        or not fits
        or not np.isin(table.output, (-1, 0, 1)).all()
    ):
        return {}
    grids: list[tuple[str, Floats | None]] = [(name, table.output), ("target", table.patterns.targets)]
    (cue, inputs), *others = groups(table.inputs).items()
    if inputs.shape == grid.shape and not others:
        grids.insert(0, (cue, table.patterns.inputs))
    return {
        header: _drawn(values, grid.shape)
        for header, values in grids
        if values is not None and np.isin(values, (-1, 0, 1)).all()
    }


def _drawn(values: Floats, shape: tuple[int, ...]) -> list[list[str]]:
    """Between −1 and 1, a 0 is neither."""
    marks = np.array([".", "?" if (values < 0).any() else ".", "#"])[values.astype(np.int64) + 1]
    return [list(map("".join, picture)) for picture in marks.reshape(-1, *shape).tolist()]


def _say_pictures(table: Table, pictures: dict[str, list[list[str]]], first: int) -> None:
    height = len(next(iter(pictures.values()))[0]) + 1  # with a blank line

    def spaced(blocks: list[list[str]]) -> list[str]:
        return [line for block in blocks for line in (*block, *[""] * (height - len(block)))][:-1]

    identity, *settling = (
        (header, spaced([[cell] for cell in cells]))
        for header, cells in (_identity(table, first), *_settling(table))
    )
    drawn = ((header, spaced(blocks)) for header, blocks in pictures.items())
    header, cells = zip(identity, *drawn, *settling, strict=True)
    say_table(header, zip(*cells, strict=True), left=range(len(header)))
