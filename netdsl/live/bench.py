"""A model on the page: its run, and all that the user has chosen or changed by hand."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from netdsl.arrays import Floats
from netdsl.data.builtin import truth_table
from netdsl.data.patterns import Data, PatternSet
from netdsl.engine.trace import Update
from netdsl.errors import Place
from netdsl.language.writer import write_study
from netdsl.live.compiling import Compilation
from netdsl.live.plane import ranges
from netdsl.live.playback import Playback
from netdsl.live.recall import Recall, Replay
from netdsl.live.timeline import Measurement, Moment
from netdsl.network.checks import check_graph
from netdsl.network.kinds import MAX, MCP, WINNER
from netdsl.options import declared, in_force
from netdsl.render.plots.request import Span
from netdsl.steps.step import Step
from netdsl.studies.choosing import TRUTH_TABLE_INPUTS, data_of
from netdsl.studies.study import Study
from netdsl.studies.units import in_network_units

_MANY = 20  # with this many patterns in the plane, neurons show their responses unasked


class Workbench:
    def __init__(self, study: Study) -> None:
        self.written = study  # as the text has it
        self.options: dict[Place | None, dict[str, Any]] = {}  # set by the sliders, for the step at a place
        self.earlier: dict[int, Measurement] = {}  # the last run
        self.chosen: tuple[str, ...] = ()  # a neuron, or a link's source and target
        self.pattern = 0
        self.own_inputs: Floats | None = None  # in place of that pattern's
        self.own_data: Data | None = None  # with the points that were added or moved
        self.plot: str | None = None
        self.brush = 0  # the class of the next point
        self.replay = Replay()
        self._recalled: tuple[object, Recall] | None = None
        self._set_up(study, None, ())
        self.shows_responses = self.can_show_responses and len(self.patterns) >= _MANY

    def _set_up(self, study: Study, own_data: Data | None, silenced: Collection[str]) -> None:
        """Changes nothing if the study has a fault."""
        check_graph(study.graph)
        data = data_of(study)
        compilation = Compilation(study, data)
        self.playback = Playback(self._with_options(study), own_data or data, compilation, silenced)
        self.study, self._data, self.own_data = study, data, own_data  # with the seed and numbers in force
        snapshot = self.playback.snapshot
        circuit = snapshot.session.circuit
        is_plain = not circuit.delayed.any()  # or else the outputs are no function of a place in the plane
        self.box: tuple[Span, ...] | None = ranges(snapshot) if is_plain and circuit.inputs <= 2 else None
        self.can_show_responses = is_plain and circuit.inputs == 2 and not circuit.competes

    def _with_options(self, study: Study) -> Study:
        steps = tuple(replace(step, **self.options.get(step.place, {})) for step in study.steps)
        return replace(study, steps=steps)

    @property
    def only_settles(self) -> bool:
        """With nothing to learn, it is the settling that plays."""
        return bool(self.playback.first_circuit.settle) and not self.study.steps

    @property
    def follows_options(self) -> bool:
        """Whether `train` would repeat this run, given the options that it started with."""
        playback = self.playback
        by_hand = playback.changed_at is not None or playback.timeline.next_change(Moment(-1)) is not None
        return not (by_hand or playback.silenced)

    @property
    def is_touched(self) -> bool:
        has_own_numbers = any(map(self.is_moved, self.study.numbers))
        return bool(self.options or self.own_data or has_own_numbers) or not self.follows_options

    @property
    def step(self) -> Step | None:
        """The one that the next update belongs to, with the sliders' settings."""
        playback = self.playback
        if not playback.training:
            return next(iter(playback.study.steps), None)
        step = playback.training.step
        if not playback.is_over:
            return step
        planned = (one for one in self.planned_steps if one.place == step.place)
        return replace(step, **in_force(next(planned), defaults=True) | self.options.get(step.place, {}))

    @property
    def planned_steps(self) -> tuple[Step, ...]:
        """Those of the next run."""
        return self._with_options(self.study).steps

    @property
    def set_name(self) -> str:
        """Of the set that is learned, if there is data."""
        return self.playback.snapshot.chosen(None, getattr(self.step, "set_name", "train"))[0]

    @property
    def patterns(self) -> PatternSet:
        """Those that the diagram can show."""
        snapshot = self.playback.snapshot
        if snapshot.sets():
            return snapshot.sets()[self.set_name]
        count = len(snapshot.inputs)
        return PatternSet(truth_table(count) if count <= TRUTH_TABLE_INPUTS else np.zeros((1, count)))

    @property
    def shown(self) -> PatternSet:
        """The one that it does show. A tick keeps its history, whatever its own inputs are made."""
        patterns, has_sequences = self.patterns, self.playback.first_circuit.has_sequences
        one = patterns.with_history(self.row) if has_sequences else patterns.take(np.array([self.row]))
        return one if self.own_inputs is None else PatternSet(self.own_inputs[None], history=one.history)

    @property
    def row(self) -> int:
        return self.pattern % len(self.patterns)

    @property
    def recall(self) -> Recall | None:
        """How the shown pattern settles, if the network does."""
        snapshot, circuit = self.playback.snapshot, self.playback.snapshot.session.circuit
        if not circuit.settle:
            return None
        inputs = in_network_units(PatternSet(self.shown.inputs), snapshot.scaling, circuit).inputs
        key = self.playback, self.playback.version, inputs.tobytes()
        if not self._recalled or self._recalled[0] != key:
            self._recalled = key, Recall(snapshot.state, inputs)
        return self._recalled[1]

    @property
    def chosen_neuron(self) -> str | None:
        return self.chosen[0] if len(self.chosen) == 1 else None

    @property
    def chosen_parameter(self) -> int | None:
        """The weight, threshold or width that belongs to what is chosen."""
        circuit = self.playback.snapshot.session.circuit
        if not self.chosen:
            return None
        *source, n = circuit.numbers(self.chosen)
        if not source:
            has_one = n >= circuit.inputs and circuit.kind[n] not in (WINNER, MAX)
            return int(circuit.parameters.of_neuron[n]) if has_one else None
        links = np.flatnonzero((circuit.source == source[0]) & (circuit.target == n))
        has_weight = links.size and circuit.kind[n] not in (MCP, MAX)
        return int(circuit.parameters.of_link[links[0]]) if has_weight else None

    def is_moved(self, name: str) -> bool:
        number = self.study.numbers[name]
        return number.given and number.value != self.written.numbers[name].value

    def is_of(self, study: Study) -> bool:
        """Whether this is the same model, whatever its comments and spacing."""
        return study.numbers == self.written.numbers and _are_alike(study, self.written)

    def follow(self, old: "Workbench") -> None:
        """Go on from the model as it was before an edit."""
        self.earlier = old.earlier
        self._keep_curves(old.playback)
        self.plot = old.plot
        if self.can_show_responses and old.can_show_responses and len(self.patterns) == len(old.patterns):
            self.shows_responses = old.shows_responses

    def show_last_pattern(self) -> None:
        if isinstance(update := self.playback.last_update, Update) and len(update.passes) == 1:
            self.pattern, self.own_inputs = update.passes[0].pattern, None

    def set_option(self, word: str, value: float | None) -> None:
        """It acts from now on, and from the start of every later run."""
        step, option = self.step, dict[str, Any]({word: value})
        assert step
        replace(step, **option)  # refuses options that clash
        self._pass_on(option)
        self.options.setdefault(step.place, {})[word] = value
        self._restart_if_unbegun()

    def set_number(self, name: str, value: float) -> None:
        """In mid-run if it stands only for options of the step in progress; otherwise in a new run."""
        old, new = self.study, self.study.with_values({name: value})
        changes = {
            before.place: {
                word: getattr(after, word)
                for word in declared(after)
                if getattr(after, word) != getattr(before, word)
            }
            for before, after in zip(old.steps, new.steps, strict=True)
            if before != after
        }
        for place, words in changes.items():
            self.options[place] = {
                word: kept for word, kept in self.options.get(place, {}).items() if word not in words
            }
        self.options = {place: words for place, words in self.options.items() if words}
        step = self.step
        own = changes.pop(step.place, {}) if step else {}
        is_too_late = bool(step and set(own) & set(step.settled))
        if changes or is_too_late or not _are_alike(replace(new, steps=old.steps), old):
            self._vary(new)
        elif own:
            self._pass_on(own)
            self.study = new
            self._restart_if_unbegun()
        else:
            self.study = new

    def _pass_on(self, options: dict[str, Any]) -> None:
        if self.playback.training and not self.playback.is_over and not self._is_unbegun:
            self.playback.change(lambda training: training.set_options(**options))

    @property
    def _is_unbegun(self) -> bool:
        return self.playback.is_at_start and not self.playback.fault and self.playback.changed_at is None

    def _restart_if_unbegun(self) -> None:
        if self._is_unbegun:
            self.restart()

    def restart(self) -> None:
        old = self.playback
        study, data = self._with_options(self.study), self.own_data or self._data
        self.playback = Playback(study, data, old.compilation, old.silenced, like=old)
        self._keep_curves(old)

    def reseed(self) -> None:
        self._vary(self.study.reseeded(self.study.seed + 1), keeps_points=not self.study.draws_numbers)

    def undo_changes(self) -> None:
        self.options, self.playback.silenced = {}, frozenset()
        self._vary(self.written)

    def _vary(self, study: Study, keeps_points: bool = False) -> None:
        old = self.playback
        self._set_up(study, self.own_data if keeps_points else None, old.silenced & set(study.graph))
        old.compilation.is_wanted = False
        self._keep_curves(old)
        self.chosen, self.own_inputs, self.brush = (), None, 0
        self.shows_responses = self.shows_responses and self.can_show_responses

    def _keep_curves(self, playback: Playback) -> None:
        if playback.timeline.end:
            self.earlier = playback.timeline.samples


def _are_alike(one: Study, other: Study) -> bool:
    quick = [(study.steps, study.seed, study.init, len(study.graph)) for study in (one, other)]
    return quick[0] == quick[1] and write_study(one, None) == write_study(other, None)
