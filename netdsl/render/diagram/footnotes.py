"""What has no room at its neuron or link is listed under the picture, so that nothing is dropped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from netdsl.render import notation
from netdsl.render.diagram.layout import Layout
from netdsl.render.diagram.legend import ROW, Key, in_rows
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.typeset import wrapped
from netdsl.render.diagram.view import Body, Column
from netdsl.render.diagram.wording import Wording
from netdsl.render.notation import formula, plain
from netdsl.render.scene import SMALLEST_TEXT, Item, Line, Text

_FEW_NOTES = 12


def footnote_rows(layout: Layout, moment: Moment, drawn: Iterable[Item]) -> list[list[Key]]:
    """They take at most a quarter of the page, and then say how many more there are."""
    width, most = layout.page.real, max(1, int(layout.page.imag / 4 // ROW))
    keys = [
        Key(row)
        for line in (*moment.frame.footnotes, *_left_out(layout, moment, drawn))
        for row in wrapped(line, width - 40, SMALLEST_TEXT, "sans", 2)
    ]
    kept, rest = min(len(keys), 10 * most), []
    while True:
        if kept < len(keys):
            rest = [Key(formula("… + ") + layout.wording.count(len(keys) - kept, "more note"))]
        rows = in_rows([*layout.deck_keys, *keys[:kept], *rest], width)
        if len(rows) <= most or not kept:
            return rows
        kept -= 1


def _left_out(layout: Layout, moment: Moment, drawn: Iterable[Item]) -> Iterator[Line]:
    """Judged by the text that is on the page, whatever the layout meant to put there."""
    wording, written = layout.wording, defaultdict[tuple[str, ...], str](str)
    for item in drawn:
        if isinstance(item, Text):
            written[item.owner] += _letters(item.line)
    for column in wording.view.columns:
        if missing := list(_of_column(wording, column, written)):
            yield _entry(
                notation.name(column.neurons[0]) + formula(" …" if column.neurons[1:] else ""), missing
            )
    for body in wording.view.bodies:
        for name in [body.name] if body.form == "neuron" else body.members:
            lines = [wording.title(name, without_name=True), wording.class_of(moment, name)]
            missing = [line for line in lines if _letters(line) not in written[name,]]
            if body.form == "neuron":
                missing += _numbers(layout, moment, body, written[name,])
            if missing:
                yield _entry(notation.name(name), missing)
    for link in layout.links:
        source, target = link.source.name, link.target.name
        lit = link.pairs[0] in moment.lit and not written[source, target]
        if lit and (weight := wording.weight(moment, link)):
            yield _entry(notation.name(source) + formula(" → ") + notation.name(target), [weight])


def _entry(whose: Line, parts: list[Line]) -> Line:
    return whose + formula(": ") + tuple(run for part in parts for run in formula(", ") + part)[1:]


def _of_column(wording: Wording, column: Column, written: dict[tuple[str, ...], str]) -> Iterator[Line]:
    """Its caption; in a worked example its kinds; and the names that say more than `h3`, from the top."""
    kinds = wording.kinds(column) if wording.noted and not wording.bare else ""
    yield from (line for line in (plain(column.caption), formula(kinds)) if _letters(line) not in written[()])
    for body in column.bodies:
        if body.form == "neuron" and "[" not in body.name and "label" not in wording.graph.nodes[body.name]:
            name = notation.name(body.name)
            if len(_letters(name)) > 1 and _letters(name) not in written[body.name,]:
                yield name


def _numbers(layout: Layout, moment: Moment, body: Body, written: str) -> Iterator[Line]:
    """Of many notes, only those that this frame works with."""
    dress = layout.dresses[body]
    if (parameter := dress.spare_parameter(moment)) and _letters(parameter) not in written:
        yield parameter
    few = len(layout.wording.noted) <= _FEW_NOTES
    if few or body.name in moment.haloed or any(body.name in pair for pair in moment.frame.links):
        yield from (note for note in layout.wording.notes(moment, body.name) if _letters(note) not in written)


def _letters(line: Line) -> str:
    """Without spaces, since a line may be broken at any of them."""
    return "".join("".join(run.text for run in line).split())
