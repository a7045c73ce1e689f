"""Which of the steps that a plot is given are alternatives, and what sets each apart."""

from collections.abc import Hashable, Sequence
from itertools import groupby, product

from netdsl.options import spelled
from netdsl.render.plots.wording import in_turn, step_words
from netdsl.steps.competition import Competition
from netdsl.steps.placement import Placement
from netdsl.steps.step import Learn, Step


def _job(step: Step) -> Hashable:
    if not isinstance(step, Learn):
        return step.verb
    return isinstance(step, Placement), isinstance(step, Competition), step.set_name, step.only


def alternatives(steps: Sequence[Step]) -> list[tuple[str, tuple[Step, ...]]]:
    """Neighbours that do the same job are alternatives. Each way through, with what sets it apart."""
    jobs = [list(rivals) for _, rivals in groupby(steps, _job)]
    named = [list(zip(_differences(rivals), rivals, strict=True)) for rivals in jobs]
    return [
        (in_turn(step_words(name) for name, _ in way if name), tuple(step for _, step in way))
        for way in product(*named)
    ]


def _differences(rivals: list[Step]) -> list[str]:
    """Their names, with the options that tell them apart."""
    if len(rivals) == 1:
        return [""]
    options = [[one for one in spelled(step).split(", ") if one] for step in rivals]
    names = []
    for step, own in zip(rivals, options, strict=True):
        kin = [other for rival, other in zip(rivals, options, strict=True) if rival.name == step.name]
        shared = set(own).intersection(*(kin if len(kin) > 1 else options))
        names.append(f"{step.name}: {', '.join(one for one in own if one not in shared)}".removesuffix(": "))
    return names
