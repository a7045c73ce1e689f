"""Plots of what a network learns. matplotlib is imported only when one is drawn.

making, request, kinds, alternatives    what is asked for, and whether it suits the model
runs, divergence, recording, timeline   the network in training, and moments of it
style, fallback, lettering, scales      the look that all plots share
panels, board                           where things go on the page
error, boundary, fit, and so on         one for each kind
"""

from netdsl.render.plots.kinds import FILMS, KINDS
from netdsl.render.plots.making import film, plot

__all__ = ["FILMS", "KINDS", "film", "plot"]
