"""What the parts of an exercise are called: on paper, and in the names of their answers."""

from typing import NamedTuple

from netdsl.exercises.paper import Subheading
from netdsl.exercises.working import Working
from netdsl.explain.update import Presented, WorkedUpdate
from netdsl.style import say


class Stage(NamedTuple):
    title: str
    prefix: str = ""  # of its answers' names, in every language

    @property
    def heading(self) -> Subheading:
        return Subheading(self.title)


def tick_stage(tick: int) -> Stage:
    return Stage(say("Tick {tick}", tick=str(tick)), f"tick {tick}: ")


def pattern_stage(working: Working, pattern: int) -> Stage:
    if working.circuit.has_sequences:
        return tick_stage(pattern)
    return Stage(say("Pattern {pattern}", pattern=pattern), f"pattern {pattern}: ")


def presented_stage(working: Working, example: WorkedUpdate, presented: Presented) -> Stage:
    """One pattern of an update."""
    update, pattern = working.examples.index(example) + 1, presented.forward.one.pattern + 1
    if len(working.examples) == 1:
        is_alone = len(example.patterns) == len(working.patterns) == 1
        return Stage(say("Neurons")) if is_alone else pattern_stage(working, pattern)
    if working.circuit.has_sequences:
        title = say("Update {update}: tick {tick}", update=update, tick=pattern)
        return Stage(title, f"update {update}, tick {pattern}: ")
    title = say("Update {update}: pattern {pattern}", update=update, pattern=pattern)
    return Stage(title, f"update {update}, pattern {pattern}: ")


def change_stage(working: Working, example: WorkedUpdate) -> Stage:
    """The end of an update."""
    if len(working.examples) == 1:
        return Stage(say("New values"))
    update = working.examples.index(example) + 1
    return Stage(say("Update {update}: new values", update=update), f"update {update}: ")
