"""Reads link statements into bundles, which say what links there will be before any is made."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, pairwise
from typing import Any

import numpy as np

from netdsl.errors import ModelError, counted
from netdsl.language.link_options import LinkOptions, read_link_options
from netdsl.language.selection import Names
from netdsl.language.syntax import Atom, Statement, atoms_of, spanning
from netdsl.language.values import numbers_or_none
from netdsl.language.windows import check_fit, check_room, check_weight_count, pair, planes_of
from netdsl.limits import CANDIDATES, LINKS
from netdsl.network.windows import Window
from netdsl.options import declared

Weights = Sequence[float | None]  # None is no link
Attributes = dict[str, Any]
# Each target with its sources, and their links' own attributes where these differ.
Incoming = Iterator[tuple[str, Sequence[str], Sequence[Attributes] | None]]


@dataclass(frozen=True, eq=False)
class Bundle:
    """The links of one arrow."""

    statement: Statement
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    attributes: Attributes  # what all the links have
    count: int = 0
    incoming: Callable[[], Incoming] | None = None  # None where the seed draws the links
    window: Window | None = None


@dataclass
class Bundler:
    """Reads statement after statement, and keeps count against the limits."""

    names: Names
    kinds: Mapping[str, str | None]
    links: int = 0
    candidates: int = 0
    shared: int = 0  # how many numbers shared weights have taken
    named: dict[Hashable, int] = field(default_factory=dict)

    def read(self, statement: Statement) -> Iterator[Bundle]:
        stages = [_stage(statement, atoms_of(stage), self.names) for stage in statement.stages]
        options, weights, written = read_link_options(statement)
        sources = stages[0]
        for at, (arrow, targets) in enumerate(zip(statement.arrows, stages[1:], strict=True)):
            bundle = Bundle(statement, sources, targets, self._attributes(statement, arrow, options, weights))
            if options.window:
                bundle = self._windowed(bundle, self._window(bundle, at, options), weights)
            elif arrow.is_two_way:
                bundle = self._two_way(bundle, options, weights, written)
            else:
                bundle = _one_way(bundle, options, weights, written)
            self.links += bundle.count
            self.candidates += len(sources)
            LINKS.check(self.links)
            CANDIDATES.check(self.candidates)
            yield bundle
            sources = sources + targets if options.shortcuts else targets

    def _first_of(self, count: int) -> int:
        """Of so many new numbers for shared weights."""
        self.shared += count
        return self.shared - count + 1

    def _attributes(
        self, statement: Statement, arrow: Atom, options: LinkOptions, weights: list[float]
    ) -> Attributes:
        if arrow.is_veto:
            return {"veto": True}
        attributes: Attributes = {"weight": weights[0]} if len(weights) == 1 else {}
        if options.fixed:
            attributes["fixed"] = True
        if arrow.is_delayed:
            attributes["delayed"] = True
        if options.shared and not options.window:
            name = statement if options.shared is True else options.shared
            attributes["shared"] = self.named.setdefault(name, self._first_of(1))
        return attributes

    def _window(self, bundle: Bundle, arrow: int, options: LinkOptions) -> Window:
        statement = bundle.statement
        before, after = map(atoms_of, statement.stages[arrow : arrow + 2])
        source, target = (planes_of([(a, self.names.select([a])) for a in side]) for side in (before, after))
        pooling = {self.kinds[name] == "max" for name in bundle.targets}
        if len(pooling) > 1:
            raise statement.error("only some of these targets are `max`", "give those a line of their own")
        window = Window(
            bundle.sources,
            bundle.targets,
            source,
            target,
            size=pair(options.window or (), source, 1),
            stride=pair(options.stride or (1,), source, 1),
            pad=pair(options.pad or (0,), source, 0),
            shared=bool(options.shared),
            pools=pooling.pop(),
        )
        check_fit(window, statement, after[0])
        check_room(window, LINKS.most - self.links, statement)
        return window

    def _windowed(self, bundle: Bundle, window: Window, listed: list[float]) -> Bundle:
        weights: Weights | None = listed if len(listed) > 1 else None
        if bundle.statement.block is not None:
            weights = [weight for row in _block_rows(bundle.statement.block) for weight in row]
        if weights is not None:
            check_weight_count(window, len(weights), bundle.statement)
        first = self._first_of(math.prod(window.kernel_shape)) if window.shared else None
        incoming = partial(_by_window, window, weights, first)
        return replace(bundle, count=window.count, incoming=incoming, window=window)

    def _two_way(
        self, bundle: Bundle, options: LinkOptions, weights: list[float], written: list[Atom]
    ) -> Bundle:
        statement, sources, targets = bundle.statement, bundle.sources, bundle.targets
        count, both = _count(statement, options, len(sources), len(targets)), len({*sources} & {*targets})
        if not options.one_to_one and statement.block is None:
            LINKS.check(self.links + 2 * (count - both) - both * (both - 1))
        rows = None if statement.block is None else _block(statement, statement.block, sources, targets)
        pairs = _pairs(bundle, options.one_to_one, rows)
        if not pairs and rows is None:
            raise statement.error("a two-way link joins two different neurons", "for a loop, write `~>`")
        if len(weights) > 1:
            if len(weights) != len(pairs):
                message = f"there are {len(weights):,} weights for {counted(len(pairs), 'pair')}"
                raise ModelError(message, spanning(written), "give one for all, or one for each pair")
            for own, weight in zip(pairs.values(), weights, strict=True):
                own["weight"] = weight
        if not options.shared:
            for number, own in enumerate(pairs.values(), self._first_of(len(pairs))):
                own["shared"] = number
        return replace(bundle, count=2 * len(pairs), incoming=partial(_both_ways, targets + sources, pairs))


def _one_way(bundle: Bundle, options: LinkOptions, weights: list[float], written: list[Atom]) -> Bundle:
    statement, sources, targets = bundle.statement, bundle.sources, bundle.targets
    count, rows = _count(statement, options, len(sources), len(targets)), None
    if options.fan_in or options.density:
        return replace(bundle, count=count)
    if statement.block is not None:
        rows = _block(statement, statement.block, sources, targets)
        count = sum(len(row) - row.count(None) for row in rows)
    elif len(weights) > 1:
        rows = _rows(weights, written, count, len(targets))
    return replace(bundle, count=count, incoming=partial(_by_target, bundle, options.one_to_one, rows))


def _stage(statement: Statement, atoms: list[Atom], names: Names) -> tuple[str, ...]:
    if atoms[-1] is statement.stages[-1][-1][-1]:
        for atom in atoms[1:]:
            if atom.kind == "NUMBERS" or (atom.word in declared(LinkOptions) and atom.name not in names):
                raise statement.missing_colon(atom)
    if statement.first.kind == "NUMBERS":
        fix = "patterns go between `data {` and `}`; links join neurons by name"
        raise statement.first.error(f"{statement.first.shown} is not the name of a neuron", fix)
    return names.select(atoms)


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
    rows = list(_block_rows(block))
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


def _block_rows(block: list[list[Atom]]) -> Iterator[list[float | None]]:
    for line in block:
        if odd := next((atom for atom in line if atom.kind != "NUMBERS"), None):
            raise odd.error(f"{odd.shown} is not a weight", "a block holds numbers, and `.` for no link")
        yield [weight for run in line for weight in numbers_or_none(run)]


def _by_target(bundle: Bundle, one_to_one: bool, rows: Sequence[Weights] | None) -> Incoming:
    for at, target in enumerate(bundle.targets):
        sources = bundle.sources[at : at + 1] if one_to_one else bundle.sources
        if rows is None:
            yield target, sources, None
        else:
            own = [{"weight": weight} for weight in rows[at] if weight is not None]
            if len(own) < len(sources):
                sources = tuple(compress(sources, (weight is not None for weight in rows[at])))
            yield target, sources, own


def _by_window(window: Window, weights: Weights | None, first_shared: int | None) -> Incoming:
    source, target, entry = window.links()
    if not window.shared:  # each target has a patch of weights to itself
        patch = math.prod(window.kernel_shape[1:])
        entry = target * patch + entry % patch
    own: list[Attributes] | None = None
    if weights is not None:
        is_linked = np.array([weight is not None for weight in weights])[entry]
        source, target, entry = source[is_linked], target[is_linked], entry[is_linked]
        own = [{"weight": weight} for weight in weights]
    if first_shared is not None:
        each = own or [{}] * math.prod(window.kernel_shape)
        own = [one | {"shared": number} for number, one in enumerate(each, first_shared)]
    sources, attributes = np.array(window.sources, object), np.array(own or (), object)
    ends = np.searchsorted(target, np.arange(len(window.targets) + 1)).tolist()
    for name, (start, end) in zip(window.targets, pairwise(ends), strict=True):
        yield name, sources[source[start:end]].tolist(), own and attributes[entry[start:end]].tolist()


def _pairs(
    bundle: Bundle, one_to_one: bool, rows: Sequence[Weights] | None
) -> dict[tuple[str, str], Attributes]:
    """Each pair of a two-way arrow once, target by target."""
    pairs: dict[tuple[str, str], Attributes] = {}
    if rows is not None:
        _check_symmetry(bundle, rows)
    for target, sources, own in _by_target(bundle, one_to_one, rows):
        for at, source in enumerate(sources):
            if source != target and (target, source) not in pairs:
                pairs[source, target] = own[at] if own else {}
    return pairs


def _check_symmetry(bundle: Bundle, rows: Sequence[Weights]) -> None:
    column_of = {name: at for at, name in enumerate(bundle.sources)}
    both = [(name, at, column_of[name]) for at, name in enumerate(bundle.targets) if name in column_of]
    for count, (name, row, column) in enumerate(both):
        place = spanning((bundle.statement.block or [])[row])
        if rows[row][column] is not None:
            raise ModelError(f"`{name}` has no two-way link to itself", place, "write `.` on the diagonal")
        for other, other_row, other_column in both[:count]:
            if rows[row][other_column] != rows[other_row][column]:
                fix = "a two-way link has one weight, so make the block symmetric; or write `~>`"
                raise ModelError(f"the two weights between `{other}` and `{name}` differ", place, fix)


def _both_ways(neurons: Sequence[str], pairs: dict[tuple[str, str], Attributes]) -> Incoming:
    incoming: dict[str, dict[str, Attributes]] = {name: {} for name in neurons}
    for (source, target), own in pairs.items():
        incoming[target][source] = incoming[source][target] = own
    for target, links in incoming.items():
        yield target, list(links), list(links.values())
