"""From a Scene to the content of a file."""

import os
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from netdsl.errors import UsageError
from netdsl.files import PathLike
from netdsl.render.printers.svg import svg_source
from netdsl.render.scene import Scene
from netdsl.render.theme import Look

FORMATS = ("svg", "pdf", "png", "dot", "tex", "pptx")


def format_of(path: PathLike, formats: Sequence[str] = FORMATS) -> str:
    """The format that a file's name asks for."""
    format = PurePath(path).suffix.lower().removeprefix(".")
    if format not in formats:
        cause = f".{format} is not a format that can be written here" if format else "it has no extension"
        raise UsageError(f"cannot tell how to write {os.fspath(path)}: {cause}", fix=_choices(formats))
    return format


def picture(scene: Scene, format: str, look: Look | None = None) -> bytes:
    (content,) = pictures([scene], format, look)
    return content


def pictures(scenes: Sequence[Scene], format: str, look: Look | None = None) -> Iterator[bytes]:
    if format not in FORMATS:
        raise UsageError(f"there is no picture format `{format}`", fix=_choices(FORMATS))
    if format == "svg":
        return (svg_source(scene).encode() for scene in scenes)
    if format == "dot":
        from netdsl.render.printers.dot import dot_source

        return (dot_source(scene).encode() for scene in scenes)
    if format == "tex":
        from netdsl.render.printers.tikz import tikz_pictures

        return map(str.encode, tikz_pictures(scenes))
    if format == "pptx":
        from netdsl.render.printers.pptx import presentation_of_scenes

        return (presentation_of_scenes([scene]) for scene in scenes)
    from netdsl.render.printers.paint import paint

    return (paint(scene, format, (look or Look()).resolution) for scene in scenes)


def _choices(formats: Sequence[str]) -> str:
    return "end the name with one of " + ", ".join(f".{format}" for format in formats)
