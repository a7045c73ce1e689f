"""A run: one model with one list of steps, trained when a plot first asks for its values."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.fields import Field, fields_of
from netdsl.data.patterns import Data, PatternSet, has_sequences
from netdsl.data.scaling import Scaling
from netdsl.data.scoring import Judge
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Simulator
from netdsl.engine.speed.tiers import is_big
from netdsl.engine.translation import compile_graph
from netdsl.errors import DivergenceError, PictureError, UsageError, offer
from netdsl.experiments.variation import named_neurons
from netdsl.network.graph import Group, class_colors, classes, groups, with_role
from netdsl.network.kinds import KINDS, Kind
from netdsl.render.notation import number_text
from netdsl.render.plots.divergence import before_divergence
from netdsl.render.plots.lettering import Kept, neuron_text
from netdsl.render.plots.wording import rule_name
from netdsl.steps.session import Observer, Score
from netdsl.studies.result import Result
from netdsl.studies.running import Runner, score_with
from netdsl.studies.study import Study
from netdsl.studies.training import train_study
from netdsl.studies.units import in_network_units, judge_of
from netdsl.style import say

MOST_CELLS = 4_000_000  # of activity, held at one time
Made = TypeVar("Made")


@dataclass(frozen=True, eq=False)
class State:
    """The network at one moment."""

    circuit: Circuit
    values: Floats
    when: str = ""  # in a film: "epoch 12"
    pattern: Floats | None = None  # the inputs that it has just learned from

    def activity(self, inputs: Floats, neurons: Ints | None = None, nets: bool = False) -> Floats:
        """Of these neurons, by default the outputs. All is in the network's units."""
        return Simulator(self.circuit, self.values, inputs, shown=neurons, nets=nets)().table

    def activity_in(self, patterns: PatternSet, rows: Ints, neurons: Ints, nets: bool = False) -> Floats:
        """The same for some rows of a set. Where they are ticks, all that came before is presented too."""
        if not self.circuit.has_sequences:
            return self.activity(patterns.inputs[rows], neurons, nets)
        end = int(rows.max()) + 1
        inputs, starts = patterns.inputs[:end], None if patterns.starts is None else patterns.starts[:end]
        stride = max(1, 8 * MOST_CELLS // end)
        parts = (neurons[first : first + stride] for first in range(0, len(neurons), stride))
        simulator = partial(Simulator, self.circuit, self.values, inputs, starts=starts, nets=nets)
        return np.hstack([simulator(shown=part)().table[rows] for part in parts])

    def activities(self, inputs: Floats, neurons: Ints) -> Iterator[tuple[slice, Floats]]:
        """The same for some rows at a time."""
        stride = max(1, MOST_CELLS // len(neurons))
        for first in range(0, len(inputs), stride):
            rows = slice(first, first + stride)
            yield rows, self.activity(inputs[rows], neurons)

    def weights(self, targets: Ints, sources: Ints) -> Floats:
        """A row per target and a column per source; NaN where there is no link."""
        circuit, (row, column) = self.circuit, np.full((2, len(self.circuit.names)), -1)
        row[targets], column[sources] = np.arange(len(targets)), np.arange(len(sources))
        links = np.flatnonzero((row[circuit.target] >= 0) & (column[circuit.source] >= 0))
        matrix = np.full((len(targets), len(sources)), np.nan)
        weights = self.values[circuit.parameters.of_link[links]]
        matrix[row[circuit.target[links]], column[circuit.source[links]]] = weights
        return matrix


@dataclass(eq=False)
class Run:
    """One model with one list of steps."""

    study: Study
    name: str  # what sets it apart from the others in the plot
    load: Callable[[], Data]
    observer: Observer
    result: Result[Any] | None = None
    may_diverge: bool = False  # the plot can show it
    diverged: bool = False
    frames: list[State] = field(default_factory=list)  # of a film
    frame: int = 0

    @cached_property
    def data(self) -> Data:
        return self.load()

    @cached_property
    def circuit(self) -> Circuit:
        """As the model is written, before any training."""
        return compile_graph(self.study.graph, self.study.seed)

    @cached_property
    def has_sequences(self) -> bool:
        return has_sequences(self.study.graph)

    @cached_property
    def _kept_for_frames(self) -> dict[Hashable, Any]:
        return {}

    def kept(self, make: Callable[..., Made], *arguments: Hashable, **options: Hashable) -> Made:
        """`make(run, …)`, made once for all the frames of a film."""
        key = make, arguments, *options.items()
        if key not in self._kept_for_frames:
            self._kept_for_frames[key] = make(self, *arguments, **options)
        made: Made = self._kept_for_frames[key]
        return made

    def train(self, observer: Observer | None = None) -> Result[Any]:
        try:
            self.result = train_study(self.study, self.data, observer or self.observer)
        except DivergenceError:
            if not self.may_diverge or not (result := before_divergence(self.study, self.data)):
                raise
            self.result, self.diverged = result, True
        return self.result

    @property
    def title(self) -> str:
        """Its name and, once it is trained, whether it diverged."""
        if not (self.result and self.diverged):
            return self.name
        last = self.result.steps[-1]
        name = self.name or rule_name(last.step)
        return say("{name} (diverges in epoch {epoch})", name=name, epoch=last.epochs + 1)

    @cached_property
    def _ready(self) -> tuple[State, Scaling]:
        if not self.study.steps:
            runner = Runner(self.study)
            return State(runner.circuit, runner.circuit.written), runner.scaling
        result = self.result or self.train()
        return State(result.session.circuit, result.session.values), result.scaling

    @property
    def final(self) -> State:
        return self._ready[0]

    @property
    def scaling(self) -> Scaling:
        return self._ready[1]

    @property
    def scales_outputs(self) -> bool:
        """If so, E is not in the user's units."""
        outputs = np.ones((1, len(self.outputs)))
        return self.scaling.outputs(outputs) is not outputs

    @property
    def state(self) -> State:
        """The one to draw."""
        return self.frames[min(self.frame, len(self.frames) - 1)] if self.frames else self.final

    @property
    def states(self) -> list[State]:
        """All that will be drawn, for scales that hold through a film."""
        return self.frames or [self.final]

    @cached_property
    def inputs(self) -> list[str]:
        return with_role(self.study.graph, "input")

    @cached_property
    def outputs(self) -> list[str]:
        return with_role(self.study.graph, "output")

    @cached_property
    def grid(self) -> Group | None:
        """The first grid among the inputs."""
        return next((group for group in groups(self.inputs).values() if len(group.shape) == 2), None)

    def text(self, neuron: str) -> str:
        return neuron_text(neuron, self.study.graph.nodes[neuron])

    def captions(self, neurons: Iterable[str]) -> str:
        return Kept(", ".join(self.words("caption", neurons)))

    def known_as(self, neuron: str) -> str:
        """Its label and its class, or else its name."""
        node = self.study.graph.nodes[neuron]
        own_class = self._input_words.get(neuron, node.get("class"))
        if node["role"] == "output" and self.study.steps and 1 < len(self.outputs) == len(self.classes):
            own_class = self.classes[self.outputs.index(neuron)]
        words = dict.fromkeys(w for w in (node.get("label"), own_class) if w and w != neuron_text(neuron))
        return Kept(", ".join(words)) if words else self.text(neuron)

    def words(self, key: str, neurons: Iterable[str]) -> list[str]:
        """The labels or captions that the user gave these neurons, each once."""
        nodes, spare = self.study.graph.nodes, self._input_words if key == "label" else {}
        found = (nodes[name].get(key) or spare.get(name) for name in neurons)
        return list(dict.fromkeys(filter(None, found)))

    @cached_property
    def _fields(self) -> tuple[Field, ...]:
        """Until it is trained, only the data may know an input's words."""
        sets = self.sets().values() if self.study.steps else ()
        return next((one.fields for one in sets if one.fields), fields_of(self.study.graph))

    @cached_property
    def _input_words(self) -> dict[str, str]:
        """For each input that stands for words, the one that turns it on."""
        words: dict[str, str] = {}
        for one in self._fields:
            if one.is_group:
                words |= zip(one.neurons, one.classes, strict=False)
            elif one.classes:
                words[one.name] = f"{self.text(one.name)}: {one.classes[-1]}"
        return words

    @cached_property
    def worded_ends(self) -> list[dict[float, str]]:
        """For each input: if it stands for two words, where they lie on its axis."""
        pairs = {one.name: one.classes for one in self._fields if one.classes and not one.is_group}
        lows = [
            min((one.inputs[:, n].min() for one in self.sets().values()), default=0)
            for n in range(len(self.inputs))
        ]
        return [
            dict(zip((-1.0 if low == -1 else 0.0, 1.0), pairs.get(name, ()), strict=False))
            for name, low in zip(self.inputs, lows, strict=True)
        ]

    def axis_text(self, neuron: str) -> str:
        """An input's name, or for one of a group its word."""
        in_group = any(one.is_group and neuron in one.neurons for one in self._fields)
        return self.known_as(neuron) if in_group else self.text(neuron)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Those that the model gives its classes."""
        chosen = class_colors(self.study.graph)
        return dict(zip(self.classes, chosen, strict=False)) if chosen else {}

    def units(self, scaling: Scaling) -> str:
        """A remark for numbers that exist only inside the network, such as weights."""
        inputs, outputs = np.ones((1, len(self.inputs))), np.ones((1, len(self.outputs)))
        raw = scaling.inputs(inputs) is inputs and scaling.outputs(outputs) is outputs
        return "" if raw else say("in scaled units")

    def neurons(self, names: Sequence[str]) -> list[str]:
        return named_neurons(names, self.study)

    def kind(self, neuron: str) -> Kind:
        return KINDS[self.study.graph.nodes[neuron]["kind"]]

    def sets(self, only: str | None = None) -> dict[str, PatternSet]:
        """In the user's units."""
        sets = self.data.sets
        if only is not None and only not in sets:
            fix = offer(only, sets) if sets else "the model has no data"
            raise UsageError(f"there is no data set `{only}`", fix=fix)
        return sets if only is None else {only: sets[only]}

    def chosen(self, only: str | None, usual: str = "train") -> tuple[str, PatternSet]:
        """The set that is asked for, or the usual one, or the first."""
        sets = self.sets(only)
        name = next(name for name in (usual, "train", *sets) if name in sets)
        return name, sets[name]

    def with_targets(self, only: str | None, usual: str = "train") -> tuple[str, PatternSet]:
        """As `chosen`, for the plots that need targets."""
        name, patterns = self.chosen(only, usual)
        if patterns.targets is None:
            fix = "choose another with `--set`"
            raise PictureError(f"the set `{name}` has no targets", self.study.place, fix)
        return name, patterns

    @cached_property
    def scaled(self) -> dict[str, PatternSet]:
        """The sets in the network's units."""
        return {
            name: in_network_units(one, self.scaling, self.final.circuit) for name, one in self.sets().items()
        }

    @cached_property
    def judge(self) -> Judge | None:
        """For outputs in the user's units."""
        return judge_of(self.sets().values(), self.study.graph)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """What the outputs choose between, if they choose one thing."""
        if named := classes(self.study.graph) or self.data.classes:
            return tuple(map(Kept, named))
        if self.judge and len(self.outputs) == 1:
            return tuple(number_text(end[0], 6) for end in (self.judge.low, self.judge.high))
        return tuple(map(self.text, self.outputs)) if self.judge and self.judge.one_hot else ()

    def answers(self, inputs: Floats) -> Floats:
        """The outputs, from and to the user's units."""
        return self.scaling.outputs(self.state.activity(self.scaling.inputs(inputs)))

    def answers_in(self, name: str) -> Floats:
        """The same for a whole set, whose patterns may be ticks."""
        rows, state = np.arange(len(self.scaled[name])), self.state
        return self.scaling.outputs(state.activity_in(self.scaled[name], rows, state.circuit.outputs))

    def score(self, name: str) -> Score:
        circuit, patterns = self.state.circuit, self.scaled[name]
        judge = judge_of(self.sets().values(), self.study.graph, self.scaling)
        compiled = is_big(circuit, len(patterns) * len(self.states))
        return score_with(circuit, self.state.values, judge, patterns, compiled)
