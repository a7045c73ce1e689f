"""The weights over time: through training, and through the steps that have no epochs, such as pruning."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from netdsl.engine.translation import compile_graph
from netdsl.errors import counted
from netdsl.render.drawing import with_classes
from netdsl.render.notation import formula, number_text
from netdsl.render.plots.recording import Recorder
from netdsl.render.plots.runs import Run, State
from netdsl.render.plots.timeline import moments
from netdsl.render.scene import Line, Scene
from netdsl.render.slides.lettering import mathematics
from netdsl.render.slides.stage import Stage
from netdsl.render.slides.values import Values
from netdsl.render.theme import Look
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step
from netdsl.studies.choosing import data_of
from netdsl.studies.study import Study

_HELD = 12_000_000  # values kept at one time
_DEEDS = 4_000


class _History:
    def __init__(self, study: Study, look: Look, observer: Observer) -> None:
        whole = compile_graph(study.graph)
        self.run = Run(study, "", partial(data_of, study), observer)
        self.stage, self.values = Stage(with_classes(study), whole, look), Values(whole)

    def enter(self, state: State) -> None:
        self.stage.standing, self.run.frames = self.values(state.circuit, state.values), [state]

    def standing(self, when: str) -> Line:
        """E and the accuracy, on the training set."""
        score, worded = self.run.score(self.run.chosen(None)[0]), not self.stage.look.bare
        parts = [] if score.error is None else [f"E = {number_text(score.error, 4)}"]
        if score.accuracy is not None and worded:
            parts.append(f"{round(score.accuracy * score.patterns):,} of {score.patterns:,} right")
        return formula((when + ":    " * bool(parts)) * worded) + mathematics(",    ".join(parts))


def training_scenes(study: Study, look: Look, frames: int, observer: Observer) -> list[Scene]:
    history = _History(study, look, observer)
    for state in moments(history.run, frames):
        history.enter(state)
        history.stage.show([history.standing(state.when)])
    return history.stage.scenes(in_full=False)


@dataclass(frozen=True, eq=False)
class _Deed:
    state: State  # as it left the network
    words: list[str]  # what was done, and then its arithmetic


class _Witness(Recorder[_Deed]):
    def __init__(self, onlooker: Observer, most: int) -> None:
        super().__init__(self._deed, onlooker, most, most)
        self._words: list[str] = []
        self._session: Session | None = None

    @property
    def every_update(self) -> bool:  # type: ignore[override]
        """It brings out the steps' arithmetic, but would slow their retraining down."""
        session = self._session
        return session is not None and not session.retraining and not isinstance(self.last.step, Iterative)

    def began(self, session: Session, step: Step) -> None:
        self._session = session
        super().began(session, step)

    def acted(self, session: Session, what: str) -> None:
        self._words = what.replace(" -> ", " → ").splitlines()
        super().acted(session, what)

    def _deed(self, session: Session) -> _Deed:
        words, self._words = self._words, []
        return _Deed(State(session.circuit, session.values.copy()), words)


def deed_scenes(study: Study, look: Look, frames: int, observer: Observer, verb: str) -> list[Scene]:
    """What the steps with this verb do, one thing after another. The last frame has what they leave."""
    history = _History(study, look, observer)
    stage, values = history.stage, history.values
    witness = _Witness(observer, max(4, min(_DEEDS, _HELD // len(values.whole.written))))
    trails = [trail for trail in witness.kept(history.run.train(witness).steps) if trail.step.verb == verb]
    deeds = [trails[0].notes[0], *(deed for trail in trails for deed in trail.notes if deed.words)]
    foretold = verb == "prune" and 2 * len(deeds) <= frames
    chosen = np.unique(np.linspace(0, len(deeds) - 1, min(len(deeds), frames - 1)).round()).astype(int)
    for deed in (deeds[k] for k in chosen):
        told = deed.words[: 2 if verb == "prune" else 3 if len(deed.words) <= 3 else 1]
        words = [line for text in told for line in stage.letterer.report(text)]
        if foretold and deed.words:
            last = history.run.state
            before, after = (values.weights(one.circuit, one.values) for one in (last, deed.state))
            if words[1:] and (doomed := np.flatnonzero(np.isnan(after) & ~np.isnan(before))).size:
                stage.show(words[1:], links=stage.pairs(doomed))
            words = words[:1]
        history.enter(deed.state)
        stage.show(words or [history.standing(counted(deed.state.circuit.links, "link"))])
    history.enter(history.run.final)
    left = f"{history.run.final.circuit.links:,} of {counted(values.whole.links, 'link')} left"
    stage.show([history.standing(left if verb == "prune" else "in the end")])
    return stage.scenes(in_full=False)
