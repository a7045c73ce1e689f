"""Plots of what a network learns. matplotlib is imported only when one is drawn.

making, request                         the entry points; the kinds of plot, and the models that each suits
runs, recording, timeline               the network in training, its errors, and the moments of a film
measures, terrain, inside, slopes,      the numbers that are drawn
    ticks, cues, windows
style, panels, lettering, placing,      the parts that plots share
    fallback, wording
kernels, matrix                         two views of `weights`
error, boundary, fit, and so on         one for each kind
"""

from netdsl.render.plots.making import film, plot
from netdsl.render.plots.request import FILMS, KINDS

__all__ = ["FILMS", "KINDS", "film", "plot"]
