"""Link statements, read into bundles. No link is made here, so that all can be counted first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from netdsl.errors import ModelError, counted
from netdsl.language.option_reader import joined, read_options
from netdsl.language.selection import Names
from netdsl.language.syntax import Atom, Statement, atoms_of, spanning
from netdsl.language.values import numbers, numbers_or_none
from netdsl.options import declared, option

Weights = Sequence[float | None]  # None is no link


@dataclass(frozen=True, kw_only=True)
class LinkOptions:
    fixed: bool = option(False, "never learned or pruned")
    shortcuts: bool = option(False, "also from each stage of a chain to every later one")
    one_to_one: bool = option(False, "the first source to the first target, and so on")
    fan_in: int | None = option(None, "so many sources for each target, at random", least=1)
    density: float | None = option(None, "this share of all the links, at random", above=0, most=1)

    def __post_init__(self) -> None:
        patterns = [word for word in ("one_to_one", "fan_in", "density") if getattr(self, word)]
        for one, other in combinations(patterns + ["shortcuts"] * (self.one_to_one and self.shortcuts), 2):
            raise ModelError(f"`{one}` and `{other}` do not go together", fix="keep one of the two")


@dataclass(frozen=True, eq=False)
class Bundle:
    """The links into one stage of a statement."""

    statement: Statement
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    count: int
    attributes: dict[str, float | bool]  # what all the links share
    weights: Sequence[Weights] | None = None  # a row for each target, where they differ
    one_to_one: bool = False
    thinned: bool = False


def read_links(statement: Statement, names: Names) -> Iterator[Bundle]:
    stages = [_stage(statement, atoms_of(stage), names) for stage in statement.stages]
    phrases = joined(statement.options)
    written = phrases.pop(0) if phrases and phrases[0][0].kind != "WORD" else []
    for word, *_ in phrases:
        if word.word in ("weight", "weights", "w"):
            raise word.error(
                f"{word.shown} is not needed", "weights stand straight after the colon: `x -> y: 0.3`"
            )
    for atom in written[1:]:
        if atom.word in declared(LinkOptions):
            raise atom.error(f"a comma is missing before {atom.shown}", f"write `…, {atom.text}`")
    weights = numbers(written, "weights are numbers; to leave out a link, use `.` in a `{ … }` block")
    options = LinkOptions(**read_options(LinkOptions, phrases, "a link"))
    _refuse_clashes(statement, options, written, len(weights))

    sources = stages[0]
    for arrow, targets in zip(statement.arrows, stages[1:], strict=True):
        attributes: dict[str, float | bool] = {"weight": weights[0]} if len(weights) == 1 else {}
        attributes = (
            {"veto": True} if arrow.is_veto else attributes | ({"fixed": True} if options.fixed else {})
        )
        count, rows = _count(statement, options, len(sources), len(targets)), None
        if statement.block is not None:
            rows = _block(statement, statement.block, sources, targets)
            count = sum(len(row) - row.count(None) for row in rows)
        elif len(weights) > 1:
            rows = _rows(weights, written, count, len(targets))
        thinned = bool(options.fan_in or options.density)
        yield Bundle(statement, sources, targets, count, attributes, rows, options.one_to_one, thinned)
        sources = sources + targets if options.shortcuts else targets


def _stage(statement: Statement, atoms: list[Atom], names: Names) -> tuple[str, ...]:
    if atoms[-1] is statement.stages[-1][-1][-1]:
        for atom in atoms[1:]:
            if atom.kind == "NUMBERS" or (atom.word in declared(LinkOptions) and atom.name not in names):
                raise statement.missing_colon(atom)
    if statement.first.kind == "NUMBERS":
        fix = "patterns go between `data {` and `}`; links join neurons by name"
        raise statement.first.error(f"{statement.first.shown} is not the name of a neuron", fix)
    return names.select(atoms)


def _refuse_clashes(statement: Statement, options: LinkOptions, written: list[Atom], weights: int) -> None:
    vetoes = [arrow for arrow in statement.arrows if arrow.is_veto]
    has_block, is_chain = statement.block is not None, len(statement.arrows) > 1
    if len(vetoes) == len(statement.arrows) and (weights or has_block or options.fixed):
        fix = "it silences its target outright; to inhibit by degrees, write `->` with a negative weight"
        raise statement.error("a veto has no weight to give or to fix", fix)
    if options.shortcuts and vetoes:
        raise vetoes[0].error("a chain with `shortcuts` cannot hold a veto", "give the veto its own line")
    if options.shortcuts and not is_chain:
        fix = "write the whole chain on one line: `x -> h -> y: shortcuts`"
        raise statement.error("`shortcuts` needs a chain of three or more stages", fix)
    if is_chain and (weights > 1 or has_block):
        raise statement.error("a chain takes at most one weight", "give each arrow its own line and weights")
    if has_block and weights:
        raise ModelError("there are weights both here and in the block", spanning(written), "keep the block")
    if has_block and (options.one_to_one or options.fan_in or options.density):
        raise statement.error(
            "a block already says which links there are", "write `.` where there is no link"
        )
    if weights > 1 and (options.fan_in or options.density):
        fix = "give one weight for all, or choose the links yourself in a `{ … }` block"
        raise ModelError("links drawn at random cannot each have a weight", spanning(written), fix)


def _count(statement: Statement, options: LinkOptions, sources: int, targets: int) -> int:
    if options.one_to_one:
        if sources != targets:
            message = (
                f"`one_to_one` cannot pair {counted(sources, 'source')} with {counted(targets, 'target')}"
            )
            raise statement.error(message, "it needs as many of each")
        return targets
    if options.fan_in:
        if options.fan_in > sources:
            message = f"`fan_in` asks for more than the {counted(sources, 'source')} here"
            raise statement.error(message, f"choose {sources:,} or fewer")
        return options.fan_in * targets
    return max(targets, round(options.density * sources * targets)) if options.density else sources * targets


def _rows(weights: list[float], written: list[Atom], count: int, targets: int) -> Sequence[Weights]:
    if len(weights) != count:
        message = f"there are {len(weights):,} weights for {counted(count, 'link')}"
        raise ModelError(message, spanning(written), "give one for all, or one each, target by target")
    width = count // targets
    return [weights[start : start + width] for start in range(0, count, width)]


def _block(
    statement: Statement, block: list[list[Atom]], sources: tuple[str, ...], targets: tuple[str, ...]
) -> Sequence[Weights]:
    shape = f"a row for each target ({len(targets):,}), a column for each source ({len(sources):,})"
    rows = []
    for line in block:
        if odd := next((atom for atom in line if atom.kind != "NUMBERS"), None):
            raise odd.error(f"{odd.shown} is not a weight", "a block holds numbers, and `.` for no link")
        rows.append([weight for run in line for weight in numbers_or_none(run)])
    if len(rows) != len(targets):
        turned = len(rows) == len(sources) and all(len(row) == len(targets) for row in rows)
        message = f"the block has {counted(len(rows), 'row')} for {counted(len(targets), 'target')}"
        raise statement.error(message, "swap its rows and columns: " * turned + f"it needs {shape}")
    for line, row in zip(block, rows, strict=True):
        if len(row) != len(sources):
            message = f"this row has {counted(len(row), 'weight')} for {counted(len(sources), 'source')}"
            raise ModelError(message, spanning(line), f"the block needs {shape}; `.` is no link")
    return rows
