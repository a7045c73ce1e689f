"""What the rules that place Gaussian neurons share. Each adds only its choice of `centres`.

σ = overlap·√(mean of d²), over the distances d to the nearest other centres (Moody and Darken, 1989)
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arithmetic.numbers import OPERAND, moderate, number, operand
from netdsl.arithmetic.symbols import neuron_symbol, notated
from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.errors import counted
from netdsl.limits import PLACEMENT_CELLS
from netdsl.network.kinds import GAUSSIAN
from netdsl.options import option
from netdsl.steps.session import Session
from netdsl.steps.step import Learn, Outcome
from netdsl.style import say, separated


@dataclass(frozen=True, eq=False)
class Pool:
    """Gaussian neurons that share out one space among them."""

    neurons: Ints
    sources: Ints  # the axes of that space
    weights: Ints  # the parameters of their links
    cells: tuple[Ints, Ints]  # each link's row among the neurons, and its column among the sources


def pools(circuit: Circuit) -> list[Pool]:
    """Neurons with the same sources are a pool, as are those of a layer whose sources are like no other's."""
    alike: dict[tuple[int, bytes], list[int]] = {}
    for n in np.flatnonzero((circuit.kind == GAUSSIAN) & (np.diff(circuit.start) > 0)).tolist():
        sources = circuit.source[circuit.start[n] : circuit.start[n + 1]]
        alike.setdefault((circuit.layer[n], sources.tobytes()), []).append(n)
    for key in [key for key, neurons in alike.items() if len(neurons) == 1]:
        alike.setdefault((key[0], b""), []).extend(alike.pop(key))
    found = []
    for _, neurons in sorted(alike.items()):
        links = np.concatenate([np.arange(circuit.start[n], circuit.start[n + 1]) for n in neurons])
        sources, columns = np.unique(circuit.source[links], return_inverse=True)
        rows = np.searchsorted(neurons, circuit.target[links])
        found.append(Pool(np.array(neurons), sources, circuit.parameters.of_link[links], (rows, columns)))
    return found


@dataclass(frozen=True, kw_only=True)
class Placement(Learn):
    places_centres = True

    neighbours: int = option(2, "an unwritten width follows the distance to this many centres", least=1)
    overlap: float = option(1.5, "and is this many times that distance", above=0)

    def centres(self, session: Session, points: Floats, repeats: Ints, count: int) -> Floats:
        """A row each. `points` are the distinct patterns, and `repeats` how often each occurs."""
        raise NotImplementedError

    def rehearse(self, session: Session) -> None:
        session.patterns(self.set_name)
        session.mark_trained(self._settable(session))

    def _settable(self, session: Session) -> Mask:
        """The free centres, and the widths that the file leaves open."""
        circuit = session.circuit
        self.refuse_settling(circuit)
        fix = "declare some, as in `hidden h[10]: gaussian`; `learn competitive` moves `winner` neurons"
        chosen = self.chosen_of_kind(circuit, GAUSSIAN, "places `gaussian` neurons", fix)
        open_width = np.isnan(circuit.written) & (circuit.free | session.unset)
        settable = circuit.parameters.entering(chosen) & np.where(
            circuit.parameters.is_weight, circuit.free, open_width
        )
        if not settable.any():
            raise self.refuse(
                "finds nothing to place: the centres are fixed and the widths are written",
                "leave this step out, or take `fixed` off the links into the `gaussian` neurons",
            )
        fix = "`learn rprop` and `learn adam` move such centres"
        self.refuse_sharing(circuit, settable, "gives each neuron a centre of its own", fix)
        self.refuse_delays(
            circuit, chosen[circuit.target], "places centres among the outputs of one tick", fix
        )
        return settable

    def carry_out(self, session: Session) -> Outcome:
        circuit, settable = session.circuit, self._settable(session)
        chosen = circuit.parameters.entered_by(settable)
        session.expect(2 * len(session.patterns(self.set_name)))
        session.observer.began(session, self)
        for pool in pools(circuit):
            if chosen[pool.neurons].any():
                self._place(session, pool, settable)
        session.mark_trained(settable)
        widths = np.abs(session.values[circuit.parameters.of_neuron[np.flatnonzero(chosen)]])
        return Outcome(self, details={"widths": widths.tolist()})

    def _place(self, session: Session, pool: Pool, settable: Mask) -> None:
        circuit, values, (rows, _) = session.circuit, session.values, pool.cells
        PLACEMENT_CELLS.check(len(session.patterns(self.set_name)) * len(pool.sources), self.place)
        seen = moderate(session.activity(self.set_name, pool.sources)) + 0.0  # so that −0 is 0
        if (times := session.patterns(self.set_name).weights) is not None:
            seen, times = seen[times > 0], times[times > 0]
        moved = settable[pool.weights]
        moving = np.bincount(rows, moved) > 0
        placed = moving | (np.bincount(rows, (session.unset & circuit.free)[pool.weights]) == 0)
        centres = np.tile(np.average(seen, axis=0, weights=times), (len(pool.neurons), 1))
        centres[pool.cells] = values[pool.weights]
        if moving.any():
            points, repeats = self._vacant(seen, times, centres[placed & ~moving], int(moving.sum()))
            centres[moving] = self.centres(session, points, repeats, int(moving.sum()))
            centres[pool.cells] = np.where(moved, centres[pool.cells], values[pool.weights])
        others, ends = centres[placed], np.searchsorted(rows, np.arange(len(pool.neurons) + 1))
        for row, n in enumerate(pool.neurons):
            weights, axes = pool.weights[ends[row] : ends[row + 1]], pool.cells[1][ends[row] : ends[row + 1]]
            own = circuit.parameters.of_neuron[n]
            if not (moving[row] or settable[own]):
                continue
            values[weights] = centres[row, axes]
            lines = [say("Placed {neuron}.", neuron=neuron_symbol(circuit, n))]
            if session.observer.every_update:
                point = separated(number(w, OPERAND) for w in values[weights])
                lines.append(say("centre = ({point})", point=point))
            if settable[own]:
                values[own], worked = self._width(values[weights], axes, others, seen, times)
                lines.append(worked)
            session.observer.acted(session, "\n".join(lines))

    def _vacant(self, seen: Floats, times: Floats | None, standing: Floats, count: int) -> tuple[Floats, Any]:
        """The distinct patterns on which no centre stands yet, and how often each occurs."""
        points, which = np.unique(seen, axis=0, return_inverse=True)
        repeats = np.bincount(which.ravel(), times)
        if len(standing):
            taken = set(map(tuple, standing.tolist()))
            vacant = np.array([tuple(point) not in taken for point in points.tolist()])
            points, repeats = points[vacant], repeats[vacant]
        if count > len(points):
            patterns = counted(len(points), "distinct pattern")
            if len(standing):
                patterns = f"{patterns} with no centre yet"
            raise self.refuse(
                f"is to place {counted(count, 'centre')}, but their sources show only {patterns}",
                "use fewer `gaussian` neurons, or more patterns",
            )
        return points, repeats

    def _width(
        self, centre: Floats, axes: Ints, others: Floats, seen: Floats, times: Floats | None
    ) -> tuple[float, str]:
        squares = np.square(others[:, axes] - centre).sum(axis=1)
        squares = squares[squares > 0]
        if squares.size:
            nearest = np.sort(squares)[: self.neighbours]
            mean = f"({' + '.join(f'{operand(d)}²' for d in np.sqrt(nearest))}) / {len(nearest)}"
            square, to = nearest.mean(), say("mean d² to the nearest centres")
        else:
            square = np.average(np.square(seen[:, axes] - centre).sum(axis=1), weights=times)
            mean, to = number(square, OPERAND), say("mean d² to the patterns")
        width = self.overlap * float(np.sqrt(square))
        if not width:
            return 1.0, say("σ = 1, as there is no distance to go by")
        sums = f"{operand(self.overlap)}·√({mean}) = {number(width)}"
        return width, f"σ = {notated('overlap')}·√({to}) = {sums}"
