"""Reads link statements into bundles, counts them against the limits, and then adds the links."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, repeat

import networkx as nx

from netdsl.errors import ModelError, counted
from netdsl.language.options import joined, read_options
from netdsl.language.selection import Names
from netdsl.language.syntax import Atom, Report, Statement, atoms_of, spanning
from netdsl.language.values import numbers, numbers_or_none
from netdsl.limits import CANDIDATES, LINKS
from netdsl.network.thinning import Thinning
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
        if self.one_to_one and self.shortcuts:
            patterns.append("shortcuts")
        if len(patterns) > 1:
            raise ModelError(
                f"`{patterns[0]}` and `{patterns[1]}` do not go together", fix="keep one of the two"
            )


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


def _bundles(statement: Statement, names: Names) -> Iterator[Bundle]:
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
        if arrow.is_veto:
            attributes = {"veto": True}
        elif options.fixed:
            attributes["fixed"] = True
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
        fix = f"it needs {shape}"
        turned = len(rows) == len(sources) and all(len(row) == len(targets) for row in rows)
        message = f"the block has {counted(len(rows), 'row')} for {counted(len(targets), 'target')}"
        raise statement.error(message, f"swap its rows and columns: {fix}" if turned else fix)
    for line, row in zip(block, rows, strict=True):
        if len(row) != len(sources):
            message = f"this row has {counted(len(row), 'weight')} for {counted(len(sources), 'source')}"
            raise ModelError(message, spanning(line), f"the block needs {shape}; `.` is no link")
    return rows


class Linker:
    """Adds the links of all the statements to a graph, and remembers which statement made each."""

    def __init__(
        self, graph: nx.DiGraph, statements: list[Statement], names: Names, seed: int, report: Report
    ) -> None:
        self.graph = graph
        self.origin: dict[str, dict[str, Statement]] = defaultdict(dict)  # by target, then unthinned source
        self.thinnings: list[Thinning] = []
        self._mcp = {name for name, kind in graph.nodes(data="kind") if kind == "mcp"}
        self._candidates: dict[str, list[Bundle]] = defaultdict(list)  # the thinned bundles into a target

        bundles = _counted_bundles(statements, names, report)
        given_up = set()  # one error for a statement is enough
        for bundle in sorted(bundles, key=lambda one: one.thinned):
            if bundle.statement not in given_up:
                given_up.add(bundle.statement)
                with report.reading(bundle.statement):
                    if bundle.thinned:
                        self._thin(bundle, seed)
                    else:
                        self._link(bundle)
                    given_up.remove(bundle.statement)

    def made_by(self, source: str, target: str) -> Statement:
        drawing = (one.statement for one in self._candidates[target] if source in one.sources)
        return self.origin[target].get(source) or next(drawing)

    def _link(self, bundle: Bundle) -> None:
        for target, sources, weights in _by_target(bundle):
            made = self.origin[target]
            for source in filter(made.__contains__, sources if made else ()):
                raise _twice(source, target, made[source], bundle.statement)
            made.update(dict.fromkeys(sources, bundle.statement))
            own = () if weights is None else ([{"weight": weight} for weight in weights],)
            self.graph.add_edges_from(zip(sources, repeat(target), *own), **self._attributes(bundle, target))

    def _thin(self, bundle: Bundle, seed: int) -> None:
        """Any pair that might be drawn counts as linked, or a file would be right for some seeds only."""
        candidates = set(bundle.sources)
        compared = set()
        for target in bundle.targets:
            for source in filter(candidates.__contains__, self.origin[target]):
                raise _twice(source, target, self.origin[target][source], bundle.statement)
            for other in self._candidates[target]:
                if other not in compared:
                    compared.add(other)
                    for source in filter(candidates.__contains__, other.sources):
                        raise _twice(source, target, other.statement, bundle.statement)
            self._candidates[target].append(bundle)

        # An mcp target has weight 1 by default and the others none, so each sort has its own recipe.
        share = bundle.count / len(bundle.targets)
        for counting in (False, True):
            if targets := tuple(name for name in bundle.targets if (name in self._mcp) == counting):
                attributes = self._attributes(bundle, targets[0])
                count = round(share * len(targets))
                self.thinnings.append(
                    Thinning(bundle.sources, targets, count, attributes, len(self.thinnings))
                )
                self.thinnings[-1].add_to(self.graph, seed)

    def _attributes(self, bundle: Bundle, target: str) -> dict[str, float | bool]:
        counts_once = target in self._mcp and "veto" not in bundle.attributes
        return {"weight": 1.0} | bundle.attributes if counts_once else bundle.attributes


def _counted_bundles(statements: list[Statement], names: Names, report: Report) -> list[Bundle]:
    bundles: list[Bundle] = []
    links = candidates = 0
    for statement in statements:
        with report.reading(statement):
            for bundle in _bundles(statement, names):
                links += bundle.count
                candidates += len(bundle.sources)
                LINKS.check(links)
                CANDIDATES.check(candidates)
                bundles.append(bundle)
    return bundles


def _by_target(bundle: Bundle) -> Iterator[tuple[str, Sequence[str], Sequence[float] | None]]:
    """Each target with its sources, and their weights where they differ."""
    for at, target in enumerate(bundle.targets):
        sources = bundle.sources[at : at + 1] if bundle.one_to_one else bundle.sources
        if bundle.weights is None:
            yield target, sources, None
        else:
            row = bundle.weights[at]
            weights = [weight for weight in row if weight is not None]
            if len(weights) < len(row):
                sources = tuple(compress(sources, (weight is not None for weight in row)))
            yield target, sources, weights


def _twice(source: str, target: str, one: Statement, other: Statement) -> ModelError:
    first, second = sorted((one, other), key=lambda statement: statement.first.line.number)
    lines = f"on lines {first.first.line.number} and {second.first.line.number}"
    message = f"`{source}` is linked to `{target}` twice, {'in this statement' if one is other else lines}"
    return second.error(message, "a pair of neurons has one link or one veto; remove one of the two")
