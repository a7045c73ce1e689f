"""Slides: frames that share one geometry, as a PDF, a web page, a GIF or a folder.

making                       what is asked for
forward, learning, history   the frames of each show; stage and lettering serve them
deck, web, folder            the files
"""

from netdsl.render.slides.making import SHOWS, slides

__all__ = ["SHOWS", "slides"]
