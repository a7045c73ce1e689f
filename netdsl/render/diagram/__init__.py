"""Network diagrams, in three steps: `content` (what to show), `layout` (where) and `draw` (how)."""

from netdsl.render.diagram.content.frame import Frame
from netdsl.render.diagram.content.view import Pair
from netdsl.render.diagram.content.wording import Weights
from netdsl.render.diagram.layout.footer import OF_INSIDE
from netdsl.render.diagram.scenes import LaidOut, columns_of, diagram, diagrams

__all__ = ["OF_INSIDE", "Frame", "LaidOut", "Pair", "Weights", "columns_of", "diagram", "diagrams"]
