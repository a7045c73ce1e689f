"""The one remark on a poor result: what is wrong, its likely cause, and a cure. A good result gets none."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.engine.simulator import Simulator
from netdsl.errors import listed, percent
from netdsl.network.graph import groups
from netdsl.network.kinds import KINDS
from netdsl.steps.init import Init
from netdsl.steps.iterative import PENCIL_PATTERNS, Iterative
from netdsl.steps.noise import noise_share
from netdsl.steps.session import Score, Session
from netdsl.steps.step import Step
from netdsl.steps.tries import GOAL_MET

# A shortfall is the share of plain guessing's squared error, or of its mistakes, that a network still makes.
_GUESSING = 0.95  # as good as all of it
_LOOSE = 0.05  # more than this, and than the noise accounts for, is a poor fit of the training set
_GAP = 0.2  # held-back patterns that fall less than this further short show no overfitting
_POOR = 0.7  # for classes, of which a sound network often gets its whole training set right
_JUDGED = 20  # patterns; on fewer, a gap may well be chance
_FAR = 3  # a root mean square beyond which an input holds back the default rate, or saturates its targets
_FLAT = 0.02  # of its range: this near to an end, a neuron passes hardly any gradient
_SAMPLE = 1000  # patterns


def remark(session: Session, written: Step, used: Step, stopped: str, sets: dict[str, Score]) -> str | None:
    """On the last step, as it was written and with its defaults. Only gradient rules are judged."""
    if not (isinstance(written, Iterative) and isinstance(used, Iterative) and used.follows_gradient):
        return None
    if stopped == "interrupted" or used.only or used.set_name != "train" or not used.epochs:
        return None
    case = _Case(session, written, used, stopped, sets)
    return case.underfitted() or case.overfitted()


def _is_balanced(patterns: PatternSet) -> bool:
    counts = 1 if patterns.frequency is None else patterns.frequency
    return patterns.weights is not None and bool(np.any(patterns.weights != counts))


def _figure(score: Score) -> str:
    return f"RMSE {score.rmse:.3g}" if score.accuracy is None else f"accuracy {percent(score.accuracy)}"


@dataclass(frozen=True, eq=False)
class _Case:
    session: Session
    written: Iterative
    used: Iterative
    stopped: str
    sets: dict[str, Score]

    def _shortfall(self, name: str) -> float | None:
        score, patterns = self.sets[name], self.session.sets[name]
        if score.baseline is None:
            return None
        if score.accuracy is None:
            if score.rmse is None or score.r2 is None or not score.baseline:
                return None
            return min(score.rmse / score.baseline, 1e6) ** 2
        recall = score.recall or {}
        if _is_balanced(patterns) and len(recall) > 1:  # it gives up accuracy on purpose
            return (len(recall) - sum(recall.values())) / (len(recall) - 1)
        return (1 - score.accuracy) / (1 - score.baseline) if score.baseline < 1 else None

    def underfitted(self) -> str | None:
        patterns, shortfall = self.session.patterns("train"), self._shortfall("train") or 0.0
        is_exercise = self.written.epochs is not None and len(patterns) <= PENCIL_PATTERNS
        if self.stopped in GOAL_MET or is_exercise or shortfall <= _LOOSE:
            return None
        if shortfall >= _GUESSING:
            return (
                f"This is no better than guessing, even on the training set. {self._fault() or self._doubt()}"
            )
        # Noise that is a share of the variance causes up to twice that share of guessing's mistakes.
        noise = self._noise * (1 if self.sets["train"].accuracy is None else 2)
        if shortfall > _LOOSE + noise and (fault := self._fault()):
            return f"The training set is fitted poorly. {fault}"
        return None

    def overfitted(self) -> str | None:
        name = "test" if "test" in self.sets else "validation"
        if name not in self.sets or self.sets[name].patterns < _JUDGED:
            return None
        train, held_back = self.sets["train"], self.sets[name]
        fitted, shortfall = self._shortfall("train"), self._shortfall(name)
        if fitted is None or shortfall is None or shortfall < fitted + _GAP:
            return None
        is_poor = shortfall >= 2 * fitted and (train.accuracy is None or shortfall >= _POOR)
        if shortfall < _GUESSING and (self.used.patience or not is_poor):
            return None
        if self.used.patience:
            return (
                f"On the {name} set this is no better than guessing, though it stopped early."
                " The inputs may say too little about the targets: it takes other inputs, or more patterns."
            )
        stops = [f"`{word}`" for word in ("epochs", "until") if getattr(self.written, word) is not None]
        cures = [f"leave out {' and '.join(stops)}"] if stops else []
        if "validation" not in self.sets:
            cures.insert(0, "write `split 60 20 20` on the data")
        return (
            f"Overfitted: {_figure(train)} on the training set, but {_figure(held_back)} on the {name} set."
            f" A validation set would stop it in time: {', and '.join(cures) or 'give that set targets'}."
        )

    @cached_property
    def _noise(self) -> float:
        """Ticks with the same inputs may rightly differ in their targets, so there it is not known."""
        session = self.session
        return 0.0 if session.circuit.has_sequences else noise_share(session.patterns("train"))

    def _fault(self) -> str | None:
        return self._dead() or self._unscaled() or self._saturated()

    @property
    def _written_rate(self) -> float | None:
        rate: float | None = vars(self.written).get("rate")
        return None if rate == getattr(type(self.written), "rate", None) else rate

    @cached_property
    def _hidden(self) -> Ints:
        circuit = self.session.circuit
        heard = circuit.reach(circuit.outputs, backward=True) & self.session.trained & ~circuit.silenced
        return np.setdiff1d(np.flatnonzero(heard), circuit.outputs)

    @cached_property
    def _sample(self) -> PatternSet:
        """Ticks must follow on one another."""
        patterns = self.session.patterns("train")
        step = 1 if self.session.circuit.has_sequences else 1 + len(patterns) // _SAMPLE
        return patterns.take(np.arange(0, len(patterns), step)[:_SAMPLE])

    def _activity(self, neurons: Ints) -> Floats:
        session, sample = self.session, self._sample
        simulator = partial(Simulator, session.circuit, session.values, compiled=session.compiled or None)
        return simulator(sample.inputs, starts=sample.starts, shown=neurons)().table

    def _names(self, neurons: Ints) -> str:
        return listed(self.session.circuit.names[n] for n in neurons)

    def _dead(self) -> str | None:
        circuit = self.session.circuit
        relu = np.flatnonzero(circuit.where(lambda kind: kind is KINDS["relu"]) & self.session.trained)
        dead = relu[~self._activity(relu).any(axis=0)] if relu.size else relu
        if not np.isin(dead, circuit.outputs).any() and 3 * len(dead) < max(1, len(relu)):
            return None
        cure = "Use more `relu` neurons, or `tanh`, which cannot die."
        if np.isin(dead, circuit.outputs).any():
            cure = "Make the outputs `linear`, which cannot die."
        return f"A dead neuron fires for no pattern, and so learns no more; here: {self._names(dead)}. {cure}"

    def _unscaled(self) -> str | None:
        circuit, size = self.session.circuit, np.sqrt(np.square(self._sample.inputs).mean(axis=0))
        far = [n for n in np.flatnonzero(size > _FAR) if circuit.nodes[n].get("scale", "none") == "none"]
        if not far or not circuit.free.all():
            return None
        names = listed(f"`{name}`" for name in groups(circuit.names[n] for n in far))
        largest = np.abs(self._sample.inputs[:, far]).max()
        return f"Inputs as large as {largest:g} slow learning down: write `scale standard` on {names}."

    def _saturated(self) -> str | None:
        circuit = self.session.circuit
        bounded = np.array([n for n in self._hidden if circuit.kinds[n].saturates], np.int64)
        if not bounded.size:
            return None
        low, high = np.array([circuit.kinds[n].reach for n in bounded]).T
        share = (self._activity(bounded) - low) / (high - low)
        stuck = bounded[(np.minimum(share, 1 - share) < _FLAT).mean(axis=0) > 0.95]
        if 2 * len(stuck) <= len(bounded):
            return None
        if self.session.init != Init():
            cure = "Start from smaller weights: leave out `init`."
        elif self._written_rate:
            cure = "Leave out `rate`, for one that suits the network."
        else:
            cure = "`decay 0.001` keeps the weights small."
        return f"A saturated neuron passes hardly any gradient; here: {self._names(stuck)}. {cure}"

    def _doubt(self) -> str:
        """The likeliest cause, where no neuron shows one."""
        if self.session.init.zero and self._hidden.size:
            return "Hidden neurons that start alike stay alike: leave out `init`."
        if self.written.epochs is not None or self._written_rate:
            return f"It may need more epochs or another rate: try `learn {self.used.name}` with no options."
        if self.sets["train"].recall and not _is_balanced(self.session.sets["train"]) and self._noise:
            return "It favours the commonest class: `balanced` on the data makes each class count the same."
        if self.session.circuit.linear[self._hidden].all():
            return "The network can only draw a straight line: give it a hidden layer of `tanh` neurons."
        if self.stopped == "patience":
            return "It stopped on a plateau, or the inputs say too little: try a larger `patience`."
        return "It is stuck on a plateau or in a local minimum: try `restarts 5`, or more hidden neurons."
