"""Makes the links of all the bundles, and remembers which statement made each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, repeat

import networkx as nx

from netdsl.errors import ModelError
from netdsl.language.links import Bundle, read_links
from netdsl.language.report import Report
from netdsl.language.selection import Names
from netdsl.language.syntax import Statement
from netdsl.limits import CANDIDATES, LINKS
from netdsl.network.thinning import Thinning


class LinkPattern:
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
        for target, sources, weights in _rows(bundle):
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
            for bundle in read_links(statement, names):
                links += bundle.count
                candidates += len(bundle.sources)
                LINKS.check(links)
                CANDIDATES.check(candidates)
                bundles.append(bundle)
    return bundles


def _rows(bundle: Bundle) -> Iterator[tuple[str, Sequence[str], Sequence[float] | None]]:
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
