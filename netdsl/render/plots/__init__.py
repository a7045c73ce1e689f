"""Plots of what a network learns. matplotlib is imported only when one is drawn.

making, request, alternatives           the entry points; the kinds of plot, and the models that each suits
runs, recording, divergence, timeline   the network in training, and the moments of a film
measures, legs, regions, winners,       the numbers that are drawn
    terrain, inside, slopes, ticks,
    cues, windows
style, scales, panels, tiles,           the parts that plots share
    lettering, placing, fallback,
    wording
hinton, kernels, matrix                 views of `weights`
error, boundary, fit, and so on         one for each kind
"""

from netdsl.render.plots.making import film, plot
from netdsl.render.plots.request import FILMS, KINDS

__all__ = ["FILMS", "KINDS", "film", "plot"]
