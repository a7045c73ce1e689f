"""Several steps on one command line: which follow each other, and which are tried side by side."""

from collections.abc import Hashable, Sequence
from itertools import groupby, product

from netdsl.learning.competition import Competition
from netdsl.learning.placement import Placement
from netdsl.learning.step import Learn, Step
from netdsl.options import spelled


def _job(step: Step) -> Hashable:
    if not isinstance(step, Learn):
        return step.verb
    return isinstance(step, Placement), isinstance(step, Competition), step.set_name, step.only


def alternatives(steps: Sequence[Step]) -> list[tuple[str, tuple[Step, ...]]]:
    """Neighbours that do the same job are alternatives. Each way through, with what sets it apart."""
    jobs = [list(rivals) for _, rivals in groupby(steps, _job)]
    named = [list(zip(_differences(rivals), rivals, strict=True)) for rivals in jobs]
    return [
        (", then ".join(name for name, _ in way if name), tuple(step for _, step in way))
        for way in product(*named)
    ]


def _differences(rivals: list[Step]) -> list[str]:
    """Their names, with the options that they do not all share."""
    if len(rivals) == 1:
        return [""]
    options = [spelled(step).split(", ") for step in rivals]
    own = ([one for one in ones if one and not all(one in other for other in options)] for ones in options)
    return [
        f"{step.name}: {', '.join(ones)}".removesuffix(": ") for step, ones in zip(rivals, own, strict=True)
    ]
