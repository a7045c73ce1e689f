"""The working of a solution: the trace, set as mathematics."""

from collections.abc import Iterator

from netdsl.arithmetic.symbols import Symbol
from netdsl.arithmetic.worked import Row, Section, Worked
from netdsl.exercises.mathematics import Formula, MathToken, indexed, read
from netdsl.exercises.paper import Block, Heading, Lines, Paragraph, Subheading, Words
from netdsl.exercises.stages import change_stage, pattern_stage, presented_stage
from netdsl.exercises.symbols import formula_of, general, index_of, quantity
from netdsl.exercises.working import Working
from netdsl.style import say, say_parts


def solution_of(working: Working) -> Iterator[Block]:
    """With one pattern its phases have headings; with several, the patterns have."""
    is_single = len(working.forwards) == 1
    yield Heading(say("Working"))
    for title, sections in _stages(working):
        if title and not is_single:
            yield Subheading(title)
        for section in (section for section in sections if section.rows):
            if section.title and is_single:
                yield Subheading(section.title)
            yield Lines([_line(row) for row in section.rows])
    if working.settling:
        yield Paragraph([working.settling.verdict])


def _stages(working: Working) -> Iterator[tuple[str, list[Section]]]:
    if not working.examples:
        for p, forward in enumerate(working.forwards, 1):
            yield pattern_stage(working, p).title, forward.sections
    for example in working.examples:
        for visit in example.visits:
            title = presented_stage(working, example, visit.presented).title
            if visit.returning:
                title = say("{pattern}: back from the next tick", pattern=title)
            yield title, visit.sections
        yield change_stage(working, example).title if len(example.patterns) > 1 else "", example.change


def _line(row: Row) -> list[Words]:
    parts = [_step(step, row.subject) for step in row.steps]
    return [*parts, [f"({row.remark})"]] if row.remark else parts


def _step(step: Worked, subject: Symbol | None) -> Words:
    equation = _label(step.name, subject)
    for side in dict.fromkeys(str(side) for side in (step.formula, step.result) if side):
        equation += (MathToken("operator", "="), *read(side))
    words: Words = [equation]
    if step.reason:
        words = say_parts("{equation}, as {reason}", equation=equation, reason=read(str(step.reason)))
    return [*words, f" ({step.remark})"] if step.remark else words


def _label(name: str, subject: Symbol | None) -> Formula:
    index = index_of(subject) if subject else ()
    if subject and name == "Δw":
        return general("Δ(−{value})" if subject.letter == "θ" else "Δ{value}", value=formula_of(subject))
    if name.endswith("∂E/∂o"):
        return indexed(general(name.replace("∂E/∂o", "(∂{E})/(∂{o})")), index)
    if name.endswith(("′", "²")):
        return indexed(read(name), index)
    return indexed(quantity("net" if name == "count" else name), index)
