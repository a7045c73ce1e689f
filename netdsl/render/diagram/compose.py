"""A frame's items, in the order that they are painted."""

from netdsl.render.diagram import captions, marks
from netdsl.render.diagram.arithmetic import arithmetic
from netdsl.render.diagram.draw_grids import grid_items
from netdsl.render.diagram.draw_links import band_items, link_items
from netdsl.render.diagram.draw_neurons import body_items
from netdsl.render.diagram.footnotes import footnote_rows
from netdsl.render.diagram.layout import Layout
from netdsl.render.diagram.legend import ROW, legend
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.passing import passing_text
from netdsl.render.scene import Item


def items_of(layout: Layout, moment: Moment) -> tuple[tuple[Item, ...], int]:
    """And how many rows of footnotes they need."""
    theme, page, spots = layout.theme, layout.page, layout.places.spots
    passing = passing_text(layout, moment)
    under, over, labels = link_items(layout, moment, passing.labels)
    items = [*band_items(layout, moment), *under]
    haloed = (spot for body, spot in spots.items() if body.form == "neuron" and body.name in moment.haloed)
    items += [marks.halo(spot.centre, spot.radius, theme) for spot in haloed]
    items += over
    for body in spots:
        items += (
            grid_items(layout, moment, body)
            if body.form == "grid"
            else body_items(layout, moment, body, passing)
        )
    items += [*labels, *layout.heading]
    if layout.counts_height:
        row = complex(page.real, layout.arrangement.area.bottom + 0.6 * layout.counts_height)
        items += captions.counts(layout.wording, moment, layout.places, row, theme)
    rows = footnote_rows(layout, moment, items)
    items += legend(rows, page.real, page.imag - layout.footnotes_bottom - ROW / 2, theme)
    if moment.frame.lines:
        items += arithmetic(moment.frame, page, layout.box_height, theme)
    else:
        items += legend(layout.legend, page.real, page.imag - 25, theme)
    return tuple(items), len(rows)
