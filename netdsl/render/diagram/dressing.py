"""Choosing, for each neuron of a column, the most that its circle can hold."""

from dataclasses import replace

from netdsl.network.kinds import INPUT, KINDS
from netdsl.render import notation
from netdsl.render.diagram.dress import Dress, Part, Setting
from netdsl.render.diagram.typeset import extent
from netdsl.render.diagram.view import Body, Column
from netdsl.render.diagram.wording import GATES, Wording

_TRAILER_GAP = 14.0


def dress_column(wording: Wording, column: Column, setting: Setting) -> dict[Body, Dress]:
    """Neurons of one kind and stem (x₉, x₁₀) are dressed alike."""
    families: dict[object, dict[Body, Dress]] = {}
    for body in column.bodies:
        if body.form == "neuron":
            labelled = "label" in wording.graph.nodes[body.name]
            stem = notation.name(body.name)[0].text
            stem = "" if len(stem) == 1 else "any name" if labelled else stem
            alone = not setting.numbers and any(body.name in moment.focus for moment in wording.moments)
            key = wording.kind(body.name), wording.as_bias(body.name), stem, alone
            families.setdefault(key, {})[body] = Dress(wording, body.name, setting)
    dresses = {
        body: dress for family in families.values() for body, dress in _dressed(family, setting).items()
    }
    titles = [dress.title for dress in dresses.values()]
    longest = extent(titles, 18, "serif").real
    size = min(setting.outer_size, 24 if longest < 60 else 18 if longest < 1.5 * setting.hang_room else 16)
    size = min(size, 18) if wording.noted else size
    sized = {body: replace(dresses[body], hang_size=size) for body in column.bodies if body in dresses}
    widest = max((dress.hang_width for dress in sized.values()), default=0.0)
    beside = {body: replace(dress, indent=widest and widest + _TRAILER_GAP) for body, dress in sized.items()}
    stacked = {body: replace(dress, stacked=all(dress.heights)) for body, dress in sized.items()}
    too_wide = any(dress.hung_width > 2 * setting.hang_room for dress in beside.values())
    return (
        stacked
        if too_wide and all(one.hung_height < setting.pitch - 8 for one in stacked.values())
        else beside
    )


def _dressed(family: dict[Body, Dress], setting: Setting) -> dict[Body, Dress]:
    for head, under in _choices(list(family.values())):
        most = min(26, round(0.72 * setting.radius)) - 2 * (head != "name") if under == "nothing" else 20
        for size in range(max(most, 16), 15, -1):
            if all(replace(dress, head=head, under=under, size=size).fits() for dress in family.values()):
                return {
                    body: replace(dress, head=head, under=under, size=size) for body, dress in family.items()
                }
    return family


def _choices(family: list[Dress]) -> list[tuple[Part, Part]]:
    """What the inside might hold, best first."""
    wording, setting, names = family[0].wording, family[0].setting, {dress.name for dress in family}
    kind, tight = wording.kind(family[0].name), setting.tight
    own = KINDS.get(kind or "", INPUT)
    glyphs: list[Part] = ["sum"] if own.linear else ["graph"] if own.mark else []
    glyph_first = kind == "gaussian" or own.linear if setting.hang_room else kind == "gaussian" and not tight
    noted = not names.isdisjoint(wording.noted)  # footnotes may refer to it by name
    glyph_first = glyph_first and not noted
    heads: list[Part] = [*glyphs, "name"] if glyph_first else ["name", *glyphs]
    choices: list[tuple[Part, Part]] = []
    if all(dress.ever("gate") for dress in family):
        choices.append(("gate", "nothing"))
    graded = kind not in (None, *GATES, "winner") and any(dress.ever("value") for dress in family)
    around_winner = any(not names.isdisjoint(moment.frame.neighbourhood or ()) for moment in wording.moments)
    if around_winner or (graded and tight and not setting.hang_room and setting.lower_half == "output"):
        choices.append(("name", "value"))
        if around_winner or not noted:
            choices.append(("value", "nothing"))
    stepped_through = any(not names.isdisjoint(moment.frame.biases) for moment in wording.moments)
    as_pill = not (tight or setting.plan.tucked) and (wording.as_bias(family[0].name) or stepped_through)
    for head in heads:
        if (
            not as_pill
            and (setting.numbers or not stepped_through)
            and any(dress.ever("parameter") for dress in family)
        ):
            if wording.weights == "symbols" or setting.lower_half == wording.parameter_word(family[0].name):
                choices.append((head, "parameter"))
            if setting.crowded and not setting.hang_room and wording.has_legend and not wording.bare:
                choices.append(("parameter", "nothing"))
        choices.append((head, "nothing"))
    return choices
