"""A study's network and patterns as training needs them. Runs that differ only in their seed share one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.patterns import Data, PatternSet
from netdsl.data.scaling import Fitted, Scaling, fit_scaling, offset_and_spread
from netdsl.data.scoring import Judge
from netdsl.engine.circuit import Circuit
from netdsl.engine.translation import compile_graph
from netdsl.steps.default_scaling import default_scaling
from netdsl.steps.session import Score, Session, Spares, score_of
from netdsl.steps.step import Learn
from netdsl.studies.choosing import taught_set
from netdsl.studies.figures import Yardstick
from netdsl.studies.study import Study
from netdsl.studies.units import in_network_units, judge_of, yardstick_of


@dataclass(frozen=True, eq=False)
class Setup:
    study: Study
    data: Data  # in the user's units
    circuit: Circuit
    fitted: Fitted
    scaling: Scaling
    units: Floats | None  # as in a `Session`

    @classmethod
    def of(cls, study: Study, data: Data) -> Self:
        """The graph has been checked."""
        circuit = compile_graph(study.graph, study.seed)
        if not data.sets:
            return cls(study, data, circuit, Fitted(), Scaling(), None)
        train = data.sets[taught_set(study, data)]
        unasked = default_scaling(circuit, train, (study.steps, *study.rivals))
        if fitted := fit_scaling(study.graph, train) | unasked:
            nodes = zip(circuit.names, circuit.nodes, strict=True)
            circuit = replace(circuit, nodes=tuple(node | fitted.get(name, {}) for name, node in nodes))
        outputs = [unasked.get(circuit.names[n], {}) for n in circuit.outputs]
        units = np.array([offset_and_spread(output)[1] for output in outputs]) if any(outputs) else None
        return cls(study, data, circuit, fitted, Scaling.of(study.graph, fitted), units)

    @cached_property
    def sets(self) -> dict[str, PatternSet]:
        """In the network's units."""
        sets = self.data.sets.items()
        return {name: in_network_units(patterns, self.scaling, self.circuit) for name, patterns in sets}

    @cached_property
    def judge(self) -> Judge | None:
        return judge_of(self.data.sets.values(), self.study.graph, self.scaling)

    @cached_property
    def _yardstick(self) -> Yardstick:
        data, train = self.data, self.data.sets.get(taught_set(self.study, self.data))
        return yardstick_of(data.sets.values(), train, self.study.graph, data.classes)

    def session(self, seed: int, spares: Spares | None = None) -> Session:
        """At the start values of this seed."""
        last = next((step for step in reversed(self.study.done) if isinstance(step, Learn)), None)
        given = self.circuit, self.sets, self.judge, seed, self.study.init
        return Session(*given, last_learn=last, units=self.units, spares=spares)

    def score(self, session: Session, name: str) -> Score:
        """Of one of its sessions on a set, with all the figures."""
        response = session.simulator(name)()
        score = score_of(session.circuit, session.judge, session.sets[name], response)
        if session.circuit.competes:
            return score
        return self._yardstick.completed(score, self.data.sets[name], self.scaling.outputs(response.table))
