"""Slides: frames that share one layout, as a PDF, a web page, a GIF or a folder."""

from netdsl.render.slides.shows import SHOWS, slides

__all__ = ["SHOWS", "slides"]
