"""From a graph to a Scene: all the geometry of a diagram.

view, elision        what is shown
moment, wording      what is true of it in a frame, and how that is written
planning, layout     where it all goes: arrange, dressing, routes, shortcuts, bands, tags, labels
compose              the items of one frame: passing, draw_*, captions, legend, footnotes, arithmetic
"""

from netdsl.render.diagram.frame import Frame, Pair
from netdsl.render.diagram.scenes import columns_of, diagram, diagrams
from netdsl.render.diagram.wording import Weights

__all__ = ["Frame", "Pair", "Weights", "columns_of", "diagram", "diagrams"]
