"""What a rule asks of the targets, and how near to them is near enough."""

from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.data.scaling import offset_and_spread
from netdsl.data.scoring import Judge
from netdsl.data.storage import Stored, widened
from netdsl.engine.buffers import Margin
from netdsl.engine.circuit import Circuit
from netdsl.network.kinds import KINDS, SOFTMAX
from netdsl.steps.session import Session
from netdsl.steps.step import Learn

_SHORTFALL = 0.4  # of the gap between two target values: the 40-20-40 criterion
_SATURATED = 0.1  # of that gap: outputs that get nearer only by ever larger weights are near enough
_EXACT = 1e-4  # of the targets' range, for all others


def extremes(table: Stored) -> tuple[Floats, Floats]:
    """Each column's least and greatest value. Absent targets are passed over; with none, both are 0."""
    ends = widened(np.array([np.fmin.reduce(table), np.fmax.reduce(table)]))
    least, most = np.where(np.isnan(ends), 0.0, ends)
    return least, most


def required_targets(step: Learn, session: Session, neurons: Mask) -> Floats:
    """The set's targets; those of these neurons must be within their reach."""
    circuit, patterns = session.circuit, session.patterns(step.set_name)
    if (targets := patterns.targets) is None or not patterns.has_target.any():
        raise step.refuse(
            f"needs targets, and the set `{step.set_name}` has none",
            "give each pattern a target after `->`; `hebb`, `competitive` and `kohonen` learn without",
        )
    least, most = extremes(targets)
    for column, n in enumerate(circuit.outputs.tolist()):
        name, kind_name = circuit.names[n], circuit.nodes[n]["kind"]
        kind = KINDS[kind_name]
        low, high = kind.reach
        if not neurons[n] or (kind.smooth and low <= least[column] and most[column] <= high):
            continue
        wanted = targets[~np.isnan(targets[:, column]), column]
        beyond = wanted[
            (wanted < low) | (wanted > high) if kind.smooth else (wanted != low) & (wanted != high)
        ]
        if beyond.size:
            gives = f"{low:g} to {high:g}" if kind.smooth else f"{low:g} or {high:g}"
            node, target = circuit.nodes[n], f"{beyond[0]:g}"
            offset, spread = offset_and_spread(node)
            if (offset, spread) != (0, 1):
                target = f"{beyond[0] * spread + offset:zg}, which is {target} once scaled"
            raise step.refuse(
                f"cannot reach the target {target}: `{name}` is {kind_name}, and gives only {gives}",
                _reaching(kind_name, wanted, node.get("scale", "none")),
            )
    for pool in circuit.pools(SOFTMAX):
        columns = (circuit.outputs >= pool.start) & (circuit.outputs < pool.stop)
        if not (neurons[pool.start] and columns.any()):
            continue
        if (np.abs(targets[:, columns].sum(axis=1) - 1) > 1e-3).any():
            raise step.refuse(
                "cannot reach these targets: softmax outputs sum to 1, and a pattern's targets do not",
                "use `logistic` outputs, or one-hot targets",
            )
    return targets


def _reaching(kind: str, wanted: Floats, scale: str) -> str:
    values, scaled = set(wanted.tolist()), scale != "none"
    if values <= {-1, 1} and not scaled:
        return f"for targets −1 and 1 make it `{'tanh' if KINDS[kind].smooth else 'sign'}`"
    if values <= {0, 1} and not scaled:
        return "for targets 0 and 1 make it `step`, or add `bipolar` to the data"
    if not KINDS[kind].smooth:
        return "make it `linear` and use `learn delta`, or name the two values with `classes`"
    if scale == "range":
        return "make it `linear`, or give it a `min` and a `max` that span all the targets"
    return "make it `linear`, or give it `scale range`"


def correct_margin(step: Learn, session: Session) -> Margin:
    """For `until correct`."""
    judge = _two_values(session)
    if judge is None or session.patterns(step.set_name).targets is None:
        raise step.refuse(
            "can stop at `until correct` only on two-valued targets", "give an error instead: `until 0.01`"
        )
    return Margin(_SHORTFALL * (judge.high - judge.low), judge.low, judge.high)


def _two_values(session: Session) -> Judge | None:
    """A lone pattern has no accuracy, but its outputs can still come near enough to their targets."""
    circuit, sets = session.circuit, [one.targets for one in session.sets.values() if one.targets is not None]
    return session.judge or Judge.of_two_values(sets, [circuit.nodes[n]["kind"] for n in circuit.outputs])


def learned_margin(session: Session, name: str) -> Margin | None:
    """Nothing is left to learn once every output is this near. A plateau is not, however flat."""
    circuit, targets = session.circuit, session.patterns(name).targets
    if targets is None:
        return None
    bounded = np.array([KINDS[circuit.nodes[n]["kind"]].reach[1] == 1 for n in circuit.outputs])
    if judge := _two_values(session):
        return Margin(np.where(bounded, _SATURATED, _EXACT) * (judge.high - judge.low))
    spread = np.ptp(extremes(targets), axis=0)
    return Margin(_EXACT * np.where(spread > 0, spread, 1))


def only_where_swayed(margin: Margin, circuit: Circuit, free: Mask) -> Margin:
    """An output that none of these values leads to cannot miss: the step could do nothing about it."""
    swayed = circuit.reach(circuit.parameters.entered_by(free))
    return replace(margin, tolerance=np.where(swayed[circuit.outputs], margin.tolerance, np.inf))
