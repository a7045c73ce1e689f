"""The shows `training` and `pruning`: the diagram as its weights change."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from netdsl.render.notation import formula, number_text
from netdsl.render.plots.recording import Recorder
from netdsl.render.plots.runs import Run, State
from netdsl.render.plots.timeline import MOST_VALUES, moments
from netdsl.render.scene import Line, Scene
from netdsl.render.slides.equations import mathematics
from netdsl.render.slides.storyboard import Storyboard
from netdsl.render.theme import Look
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step
from netdsl.studies.choosing import data_of
from netdsl.studies.study import Study
from netdsl.style import letter, say, say_count, separator

_MOST_ACTIONS = 4_000


class _History(Storyboard):
    """The frames of a training, which it runs."""

    def __init__(self, study: Study, look: Look, observer: Observer) -> None:
        self.run = Run(study, "", partial(data_of, study), observer)
        super().__init__(study, self.run.circuit, look)

    def enter(self, state: State) -> None:
        self.set_parameters(state.circuit, state.values)
        self.run.frames = [state]

    def summary(self, when: str) -> Line:
        """E and the accuracy, on the training set."""
        score, worded = self.run.score(self.run.chosen(None)[0]), not self.look.bare
        parts = [] if score.error is None else [f"{letter('error')} = {number_text(score.error, 4)}"]
        if score.accuracy is not None and worded:
            right = round(score.accuracy * score.patterns)
            parts.append(say("{right} of {total} right", right=right, total=score.patterns))
        lead = "" if not worded else f"{when}:    " if parts else when
        return formula(lead) + mathematics(f"{separator()}   ".join(parts))


def training_scenes(study: Study, look: Look, frames: int, observer: Observer) -> list[Scene]:
    history = _History(study, look, observer)
    for state in moments(history.run, frames):
        history.enter(state)
        history.show([history.summary(state.when)])
    return history.scenes(in_full=False)


@dataclass(frozen=True, eq=False)
class _Action:
    state: State  # as it left the network
    words: list[str]  # what was done, and then its arithmetic


class _ActionRecorder(Recorder[_Action]):
    """Keeps the network after each thing that a step reports, such as the cut of a link."""

    def __init__(self, observer: Observer, most: int) -> None:
        super().__init__(self._action, observer, most, most)
        self._words: list[str] = []
        self._session: Session | None = None

    @property
    def every_update(self) -> bool:  # type: ignore[override]
        """Steps then report their arithmetic. It is off while they retrain, which it would slow down."""
        session = self._session
        return session is not None and not session.retraining and not isinstance(self.last.step, Iterative)

    def began(self, session: Session, step: Step) -> None:
        self._session = session
        super().began(session, step)

    def acted(self, session: Session, what: str) -> None:
        self._words = what.replace(" -> ", " → ").splitlines()
        super().acted(session, what)

    def _action(self, session: Session) -> _Action:
        words, self._words = self._words, []
        return _Action(State(session.circuit, session.values.copy()), words)


def action_scenes(study: Study, look: Look, frames: int, observer: Observer, verb: str) -> list[Scene]:
    """What the steps with this verb do, one thing after another. The last frame has what they leave."""
    history = _History(study, look, observer)
    most = max(4, min(_MOST_ACTIONS, MOST_VALUES // len(history.circuit.written)))
    recorder = _ActionRecorder(observer, most)
    trails = [trail for trail in recorder.kept(history.run.train(recorder).steps) if trail.step.verb == verb]
    actions = [trails[0].notes[0], *(action for trail in trails for action in trail.notes if action.words)]
    two_frames_each = verb == "prune" and 2 * len(actions) <= frames
    chosen = np.unique(np.linspace(0, len(actions) - 1, min(len(actions), frames - 1)).round()).astype(int)
    for action in (actions[k] for k in chosen):
        told = action.words[: 2 if verb == "prune" else 3 if len(action.words) <= 3 else 1]
        words = [line for text in told for line in history.setter.report(text)]
        if two_frames_each and action.words:
            cut = set(history.pruned(action.state.circuit)).difference(history.lasting["pruned"])
            if words[1:] and cut:
                history.show(words[1:], links=cut)
            words = words[:1]
        history.enter(action.state)
        count = say_count("{count} link", "{count} links", action.state.circuit.links)
        history.show(words or [history.summary(count)])
    history.enter(history.run.final)
    kept, links = history.run.final.circuit.links, history.circuit.links
    left = say_count("{kept} of {count} link left", "{kept} of {count} links left", links, kept=kept)
    history.show([history.summary(left if verb == "prune" else say("in the end"))])
    return history.scenes(in_full=False)
