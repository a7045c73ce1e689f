"""The exact minimum of E + λ·Σw² for linear outputs.

w = (XᵀX + 2λ·I)⁻¹·Xᵀy,  θ = mean(x)·w − mean(y)

X has a row per pattern and a column per source; where θ is free, X and y are taken about their means.
Forming XᵀX would lose half the digits, so w comes from the singular values: X = U·diag(s)·Vᵀ gives
w = V·diag(s / (s² + 2λ))·Uᵀy.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from netdsl.arithmetic.numbers import VAST, dot_product, moderate, number, symbol
from netdsl.arithmetic.symbols import notated, parameter_symbol
from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.scaling import is_scaled
from netdsl.engine.circuit import Circuit
from netdsl.limits import SYSTEM_CELLS
from netdsl.network.kinds import GAUSSIAN, VETO_LEVEL, reaches
from netdsl.options import option
from netdsl.steps.output_rule import LINEAR_KINDS, require_squared_error, trained_outputs
from netdsl.steps.session import Session
from netdsl.steps.step import Learn, Outcome
from netdsl.steps.targets import extremes, required_targets
from netdsl.style import say

_ILL = 1e7  # a condition number from which about half the digits are noise
_LARGE = 1e3  # columns beyond this are scaled down, or beside them the others would pass for rounding
_PENCIL = 10  # unknowns whose equations a trace writes out


@dataclass(frozen=True, eq=False)
class System:
    """Outputs that learn from the same sources. Where thresholds are free, X and y have lost their means."""

    neurons: Ints
    sources: Ints
    weights: Ints  # their parameters, as [source, neuron]
    x: Floats  # [pattern, source]
    y: Floats  # [pattern, neuron]: the targets, less what fixed values contribute
    means: tuple[Floats, Floats] | None  # of x and y; None if the thresholds are fixed


def systems(session: Session, name: str, targets: Floats, free: Mask) -> Iterator[System]:
    """For the outputs with free values, on the patterns in which they have a target and are not vetoed."""
    circuit, values = session.circuit, session.values
    weight, counts = circuit.parameters.of_link, session.patterns(name).weights
    alike: dict[tuple[bytes, bytes, bytes, bool], list[int]] = {}
    for column, n in enumerate(circuit.outputs.tolist()):
        links = slice(circuit.start[n], circuit.start[n + 1])
        sources, own = circuit.source[links][free[weight[links]]], bool(free[circuit.parameters.of_neuron[n]])
        if sources.size or own:
            absent = np.flatnonzero(np.isnan(targets[:, column]))
            key = sources.tobytes(), _vetoers(session, n).tobytes(), absent.tobytes(), own
            alike.setdefault(key, []).append(column)
    heard = np.zeros(len(circuit.names), bool)
    heard[circuit.source[np.isin(circuit.target, circuit.outputs)]] = heard[circuit.vetoes[:, 0]] = True
    SYSTEM_CELLS.check(len(targets) * int(heard.sum()))
    seen, place = moderate(session.activity(name, np.flatnonzero(heard))), np.cumsum(heard) - 1

    for (*_, own), columns in alike.items():
        neurons, y, learned = circuit.outputs[columns], targets[:, columns], []
        moderate(np.array(extremes(y)))
        for column, n in enumerate(neurons):
            entering = np.arange(circuit.start[n], circuit.start[n + 1])
            fixed = entering[~free[weight[entering]]]
            y[:, column] -= seen[:, place[circuit.source[fixed]]] @ values[weight[fixed]]
            y[:, column] -= 0.0 if own else values[circuit.parameters.of_neuron[n]]
            learned.append(entering[free[weight[entering]]])
        sources = circuit.source[learned[0]]
        vetoes = reaches(seen[:, place[_vetoers(session, neurons[0])]], VETO_LEVEL, 1.0)  # type: ignore[arg-type]
        rows = np.flatnonzero(~np.any(vetoes, axis=1) & ~np.isnan(y[:, 0]) & (counts is None or counts > 0))
        if rows.size:
            x, y = seen[np.ix_(rows, place[sources])], y[rows]
            f = None if counts is None else counts[rows]
            means = (_centre(x, f), _centre(y, f)) if own else None
            if f is not None:  # a row times √f counts f times in a sum of squares
                x, y = x * np.sqrt(f)[:, None], y * np.sqrt(f)[:, None]
            yield System(neurons, sources, weight[np.column_stack(learned)], x, y, means)


def _vetoers(session: Session, n: int) -> Ints:
    vetoes = session.circuit.vetoes
    return vetoes[vetoes[:, 1] == n, 0]


def _centre(table: Floats, frequencies: Floats | None) -> Floats:
    """Take each column's mean from it, and return the means. A constant column becomes exactly 0."""
    first = table[0].copy()
    table -= first
    mean = table.mean(axis=0) if frequencies is None else frequencies @ table / frequencies.sum()
    table -= mean
    return first + mean


def solve(x: Floats, y: Floats, decay: float) -> tuple[Floats, int, float]:
    """The weights (the smallest, where many fit as well), how many of them X settles, and its condition."""
    scale = np.ones(x.shape[1]) if decay else np.maximum(1, np.abs(x).max(axis=0) / _LARGE)
    u, s, vt = np.linalg.svd(x / scale, full_matrices=False)
    rounding = s.max(initial=0) * max(x.shape) * np.finfo(float).eps
    rank = int(np.count_nonzero(s > max(rounding, 1 / VAST)))
    u, s, vt = u[:, :rank], s[:rank], vt[:rank]
    damped = s + 2 * decay / s
    w = vt.T @ (u.T @ y / damped[:, None]) / scale[:, None]
    return w, x.shape[1] if decay else rank, float(s[0] / damped.min()) if rank else 1.0


@dataclass(frozen=True, kw_only=True)
class LeastSquares(Learn):
    name = "least_squares"

    decay: float | None = option(None, "λ: adds λ·Σw² over the links to the error", least=0)

    def rehearse(self, session: Session) -> None:
        session.mark_trained(self.trains(session))

    def trains(self, session: Session) -> Mask:
        outputs = self._outputs(session.circuit)
        required_targets(self, session, outputs)
        return self.free_values(session.circuit, outputs)

    def carry_out(self, session: Session) -> Outcome:
        free = self.trains(session)
        session.expect(2 * len(session.patterns(self.set_name)))
        session.observer.began(session, self)
        if self.decay:  # the solution for an output that is always vetoed, and so has no system
            session.values[free & session.circuit.decayed] = 0.0
        unsettled, condition, worked = 0, 1.0, list[str]()
        for system in self.systems(session, free):
            rank, its_condition = self.fit(session, system)
            unsettled += (len(system.sources) - rank) * len(system.neurons)
            condition = max(condition, its_condition)
            if session.observer.every_update:
                worked += self._worked(session, system)
        session.mark_trained(free)
        session.observer.acted(session, "\n".join([say("Solved for the links into the outputs."), *worked]))
        notes = list(self._notes(session.circuit, unsettled, condition))
        return Outcome(self, notes=notes, details={"condition": condition})

    def systems(self, session: Session, free: Mask) -> Iterator[System]:
        targets = session.patterns(self.set_name).targets
        assert targets is not None
        return systems(session, self.set_name, targets, free)

    def fit(self, session: Session, system: System) -> tuple[int, float]:
        """Set the system's values; returns its rank and its condition."""
        w, rank, condition = solve(system.x, system.y, self.decay or 0.0)
        session.values[system.weights] = w
        if system.means:
            mean_x, mean_y = system.means
            session.values[session.circuit.parameters.of_neuron[system.neurons]] = mean_y - mean_x @ w
        return rank, condition

    def _outputs(self, circuit: Circuit) -> Mask:
        self.refuse_settling(circuit)
        outputs = trained_outputs(self, circuit, LINEAR_KINDS)
        require_squared_error(self, circuit, outputs)
        learning = outputs & circuit.parameters.entered_by(circuit.free)
        self._check_apart(circuit, learning)
        links = np.array([circuit.source, circuit.target])[:, ~circuit.delayed]
        source, target = np.concatenate([links, circuit.vetoes.T], axis=1)
        onward = circuit.layer[source] >= circuit.layer[learning].min(initial=circuit.layer.max())
        fed_by: dict[int, int] = {}
        for b, a in sorted(zip(target[onward].tolist(), source[onward].tolist(), strict=True)):
            if learning[a] or a in fed_by:
                fed_by[b] = fed_by.get(a, a)
                if learning[b]:
                    first, second = circuit.names[fed_by[b]], circuit.names[b]
                    raise self.refuse(
                        f"cannot solve for `{first}` and `{second}` at once, as the first feeds the second",
                        f"solve in turn, with `only {first}` and then `only {second}`, or use `learn rprop`",
                    )
        return outputs

    def _check_apart(self, circuit: Circuit, learning: Mask) -> None:
        """Each output must be a sum of its own weights times what is known beforehand."""
        fix = "use `learn adam` or `learn backprop`"
        free = circuit.free & circuit.parameters.entering(learning)
        self.refuse_sharing(circuit, free, "solves for each output by itself", fix)
        self.refuse_dropout(circuit, "solves once, with every neuron present", fix)
        if circuit.delayed.any():
            self.refuse_delays(
                circuit, learning[circuit.target], "solves for plain links into the outputs", fix
            )
            after, before = (circuit.reach(learning, backward=way, vetoes=True) for way in (False, True))
            loops = after[circuit.source] & before[circuit.target]
            self.refuse_delays(circuit, loops, "cannot solve for outputs that are fed back", fix)

    def _notes(self, circuit: Circuit, unsettled: int, condition: float) -> Iterator[str]:
        if condition > _ILL:
            if GAUSSIAN in circuit.kind:
                cure = "narrower or fewer Gaussians"
            elif circuit.layer.max() > 1:
                cure = "fewer hidden neurons"
            elif all(map(is_scaled, circuit.nodes[: circuit.inputs])):
                cure = "leaving out inputs that follow from the others"
            else:
                cure = "`scale standard`"
            yield (
                f"The solve is ill-conditioned (condition number {condition:.0e}): a small change in the "
                f"data would change the weights a lot. Try {cure}, or `decay 1e-6`."
            )
        elif unsettled:
            yield "Other weights would fit these patterns just as well; the smallest were taken."

    def _worked(self, session: Session, system: System) -> Iterator[str]:
        """The normal equations with the solution put in."""
        circuit, x = session.circuit, system.x
        for column, n in enumerate(system.neurons):
            weights, threshold = system.weights[:, column], circuit.parameters.of_neuron[n]
            w, theta = session.values[weights], -session.values[threshold]
            offset = parameter_symbol(circuit, threshold)
            yield from (f"{symbol(circuit, i)} = {number(session.values[i])}" for i in weights)
            own = f"−{offset}" if offset.letter == "b" else str(offset)
            if len(weights) > _PENCIL:
                yield f"{own} = {number(theta)}"
                continue
            normal = notated("(XᵀX + 2λ·I)·w = Xᵀy" if self.decay else "(XᵀX)·w = Xᵀy")
            if system.means:
                yield say(
                    "These meet {formula}, with X and {y} taken about their means:",
                    formula=normal,
                    y=notated("y"),
                )
            else:
                yield say("These meet {formula}:", formula=normal)
            left = x.T @ x + 2 * (self.decay or 0.0) * np.eye(len(weights))
            for row, right in zip(left, x.T @ system.y[:, column], strict=True):
                yield f"  {dot_product(row, w, right)}"
            if system.means:
                sums = dot_product(system.means[0], w, theta, system.means[1][column])
                yield f"{own} = {notated('mean(x)·w − mean(y)')} = {sums}"
