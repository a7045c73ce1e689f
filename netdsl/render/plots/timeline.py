"""The moments of a training that a film shows."""

from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats
from netdsl.engine.trace import Update
from netdsl.render.plots.recording import Recorder, Trail, first_updates
from netdsl.render.plots.runs import Run, State
from netdsl.render.plots.wording import rule_name, step_title
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Session
from netdsl.studies.training import train_study
from netdsl.style import say, say_count

MOST_VALUES = 12_000_000  # held at one time
_Moment = tuple[float, State]  # with its time in epochs


def moments(run: Run, frames: int) -> list[State]:
    """At most this many, from the start to the weights that are kept, spaced so that the action shows."""
    size = run.study.graph.number_of_edges() + len(run.study.graph)
    most = max(MOST_VALUES // size, min(frames, 10 * MOST_VALUES // size), 4)
    recorder = Recorder(_copy, run.observer, max(40, frames), most)
    reports = run.train(recorder).steps
    states: list[State] = []
    progress: list[float] = []
    for number, (report, trail) in enumerate(zip(reports, recorder.kept(reports), strict=True)):
        prefix = f"{step_title(trail.step)}, " if len(reports) > 1 else ""
        timed = [
            (time, replace(state, when=prefix + _when(trail, time, state)))
            for time, state in zip(trail.times, trail.notes, strict=True)
        ]
        if number == 0 and report.details.get("kept_try", 1) == 1:
            early = _updates(run, prefix, max(40, frames), most)
            timed = timed[:1] + early + [one for one in timed[1:] if not early or one[0] > early[-1][0]]
        timed = _changes(timed, states[-1] if states else None)
        weight = 1.0 if len(timed) > 2 else 1 / frames
        progress += list((progress[-1] if progress else 0) + weight * _progress(timed))
        states += [state for _, state in timed]
    best, epochs = reports[-1].details.get("best_epoch", reports[-1].epochs), reports[-1].epochs
    if not states or not (run.diverged or np.array_equal(states[-1].values, run.final.values)):
        if not isinstance(reports[-1].used, Iterative):
            when = say("after {rule}", rule=rule_name(reports[-1].step))
        elif best != epochs:
            when = say("back to epoch {epoch}", epoch=best)
        else:
            when = say("epoch {epoch}", epoch=epochs)
        states.append(replace(run.final, when=when))
        progress.append(progress[-1] if progress else 0)
    return [states[n] for n in _evenly(np.array(progress), frames)]


def _copy(session: Session) -> State:
    return State(session.circuit, session.values.copy())


def _when(trail: Trail[State], time: float, state: State) -> str:
    if not time:
        return say("start")
    if isinstance(trail.step, Iterative):
        return say("epoch {epoch}", epoch=round(time))
    if trail.step.verb == "prune":
        return say_count("{count} link", "{count} links", state.circuit.links)
    return say("done")


def _updates(run: Run, prefix: str, detail: int, most: int) -> list[_Moment]:
    found: list[_Moment] = []
    last = 0

    def note(time: float, update: Update) -> None:
        nonlocal last
        count = update.number + 1
        if count - last > (count - 1) / min(detail, most / 8):
            inputs = run.data.sets[update.rule.set_name].inputs
            number = update.number % len(inputs) + 1
            when = say("epoch {epoch}, pattern {number}", epoch=update.epoch + 1, number=number)
            when = prefix + (when if len(inputs) > 1 else say("epoch {epoch}", epoch=count))
            found.append((time, State(update.circuit, update.after, when, inputs[update.passes[0].pattern])))
            last = count

    first_updates(lambda observer: train_study(run.study, run.data, observer), note)
    return found


def _changes(timed: list[_Moment], before: State | None) -> list[_Moment]:
    """Without the moments at which nothing has moved."""
    earlier = [before, *(state for _, state in timed)]
    return [
        one
        for one, last in zip(timed, earlier, strict=False)
        if not (last and np.array_equal(one[1].values, last.values))
    ]


def _progress(timed: list[_Moment]) -> Floats:
    """Up to 1: a blend of time, its logarithm, and how near the values have come to where they end."""
    if len(timed) < 3:
        return np.arange(1, len(timed) + 1) / max(1, len(timed))
    times, end = np.array([time for time, _ in timed]) - timed[0][0], timed[-1][1].values
    measures = [times, np.log1p(times / times[1])]
    if len(timed[0][1].values) == len(end) and timed[0][1].circuit is timed[-1][1].circuit:
        away = np.minimum.accumulate([np.linalg.norm(state.values - end) for _, state in timed])
        if away[0]:
            measures.append(away[0] - away)
    return np.mean([measure / measure[-1] for measure in measures], axis=0)


def _evenly(progress: Floats, frames: int) -> list[int]:
    """A different moment for each frame, if there are enough; the first and the last among them."""
    count = min(frames, len(progress))
    wanted = np.searchsorted(progress, np.linspace(progress[0], progress[-1], count))
    wanted[-1], order = len(progress) - 1, np.arange(count)
    return (np.minimum(np.maximum.accumulate(wanted - order), len(progress) - count) + order).tolist()
