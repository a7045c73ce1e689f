"""Adds the links of a model's statements to its graph, once all have been counted against the limits."""

from collections import defaultdict

import networkx as nx

from netdsl.errors import ModelError
from netdsl.language.bundles import Attributes, Bundle, Bundler, Incoming
from netdsl.language.selection import Names
from netdsl.language.syntax import Report, Statement
from netdsl.network.graph import LinkAdder, split_name
from netdsl.network.thinning import Thinning


class Linker:
    """Adds the links of all the statements to a graph, and remembers which statement made each."""

    def __init__(
        self, graph: nx.DiGraph, statements: list[Statement], names: Names, seed: int, report: Report
    ) -> None:
        self.graph, self._add = graph, LinkAdder(graph)
        self.origin: dict[str, dict[str, Statement]] = defaultdict(dict)  # by target, then unthinned source
        self.thinnings: list[Thinning] = []
        self._mcp = {name for name, kind in graph.nodes(data="kind") if kind == "mcp"}
        self._candidates: dict[str, list[Bundle]] = defaultdict(list)  # the thinned bundles into a target

        bundler = Bundler(names, dict(graph.nodes(data="kind")))
        bundles: list[Bundle] = []
        for statement in statements:
            with report.reading(statement):
                bundles += bundler.read(statement)
        if windows := tuple(bundle.window for bundle in bundles if bundle.window):
            graph.graph["windows"] = windows
        given_up = set()  # one error for a statement is enough
        for bundle in sorted(bundles, key=lambda one: one.incoming is None):
            if bundle.statement not in given_up:
                given_up.add(bundle.statement)
                with report.reading(bundle.statement):
                    if bundle.incoming:
                        self._link(bundle, bundle.incoming())
                    else:
                        self._thin(bundle, seed)
                    given_up.remove(bundle.statement)

    def made_by(self, source: str, target: str) -> Statement:
        drawing = (one.statement for one in self._candidates[target] if source in one.sources)
        return self.origin[target].get(source) or next(drawing)

    def _link(self, bundle: Bundle, incoming: Incoming) -> None:
        for target, sources, own in incoming:
            made = self.origin[target]
            for source in filter(made.__contains__, sources if made else ()):
                raise _twice(source, target, made[source], bundle.statement)
            made.update(dict.fromkeys(sources, bundle.statement))
            common = self._attributes(bundle, target)
            self._add(
                sources, target, [common | link for link in own] if own else [{**common} for _ in sources]
            )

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

    def _attributes(self, bundle: Bundle, target: str) -> Attributes:
        counts_once = target in self._mcp and "veto" not in bundle.attributes
        return {"weight": 1.0} | bundle.attributes if counts_once else bundle.attributes


def _twice(source: str, target: str, one: Statement, other: Statement) -> ModelError:
    first, second = sorted((one, other), key=lambda statement: statement.first.line.number)
    lines = f"on lines {first.first.line.number} and {second.first.line.number}"
    message = f"`{source}` is linked to `{target}` twice, {'in this statement' if one is other else lines}"
    fix = "a pair of neurons has one link or one veto; remove one of the two"
    if len({arrow.is_delayed for arrow in one.arrows + other.arrows}) > 1:
        copy = f"{split_name(source)[0]}_before"
        fix += (
            f", or delay a copy: `hidden {copy}: linear, fixed_threshold`, "
            f"`{source} ~> {copy}: 1, fixed` and `{copy} -> {target}`"
        )
    return second.error(message, fix)
