"""Writing slides as a PDF, PowerPoint, a GIF, a folder, or a web page that needs no network."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from netdsl.errors import UsageError
from netdsl.files import PathLike, check_writable, write_file
from netdsl.limits import GIF_PIXELS
from netdsl.render.pictures import pictures as printed
from netdsl.render.scene import Scene
from netdsl.render.slides.folder import FORMATS, check_folder, write_folder
from netdsl.render.slides.web import web_page
from netdsl.render.theme import Look

_FILES = ("pdf", "pptx", "html", "gif")
_CLEAR = 255  # the palette's entry for transparency
_LAST_SECONDS = 3.0  # before a GIF starts over


@dataclass(frozen=True)
class Deck:
    """Where slides are written, and in what form."""

    path: Path
    form: str  # one of _FILES, or "folder"
    format: str  # of the pages

    @classmethod
    def at(cls, path: PathLike, format: str | None) -> "Deck":
        """Refuses now what could not be written after the work."""
        target, form = Path(path), Path(path).suffix.lower().removeprefix(".")
        form = "html" if form == "htm" else form
        if not form or os.fspath(path).endswith(("/", os.sep)) or (target.is_dir() and form not in _FILES):
            if format not in (None, *FORMATS):
                raise UsageError(f"frames cannot be `{format}`", fix=f"choose from {', '.join(FORMATS)}")
            check_folder(target)
            return cls(target, "folder", format or "png")
        if form not in _FILES:
            raise UsageError(
                f"cannot tell how to write slides to {os.fspath(path)}",
                fix="end the name with .pdf, .pptx, .html or .gif, or with / for a folder of pictures",
            )
        if format is not None:
            raise UsageError(
                "`format` is for the pictures in a folder", fix="end the name with /, or leave it out"
            )
        check_writable(target)
        return cls(target, form, {"pdf": "pdf", "pptx": "png", "html": "svg", "gif": "png"}[form])

    def write_scenes(self, scenes: Sequence[Scene], look: Look, title: str, seconds: float) -> None:
        if self.form == "pptx":
            from netdsl.render.printers.pptx import presentation_of_scenes

            write_file(self.path, presentation_of_scenes(scenes, title))
        else:
            self.write(printed(scenes, self.format, look), look, title, seconds)

    def write(self, pictures: Iterable[bytes], look: Look, title: str, seconds: float) -> None:
        """`seconds` is how long a GIF shows each frame."""
        if self.form == "folder":
            write_folder(self.path, pictures, self.format)
        elif self.form == "html":
            write_file(self.path, web_page([svg.decode() for svg in pictures], title, look))
        elif self.form == "pptx":
            from netdsl.render.printers.pptx import presentation_of_pictures

            write_file(self.path, presentation_of_pictures(pictures, look.page, title))
        elif self.form == "pdf":
            write_file(self.path, _pdf(pictures, title))
        else:
            write_file(self.path, _gif(pictures, look, seconds))


def _pdf(pictures: Iterable[bytes], title: str) -> bytes:
    from pypdf import PdfReader, PdfWriter

    writer, file = PdfWriter(), io.BytesIO()
    for picture in pictures:
        writer.add_page(PdfReader(io.BytesIO(picture)).pages[0])
    writer.add_metadata({"/Title": title})
    writer.write(file)
    return file.getvalue()


def _gif(pictures: Iterable[bytes], look: Look, seconds: float) -> bytes:
    first, *others = _indexed(pictures, look)
    times, file = [1000 * seconds] * len(others) + [1000 * max(seconds, _LAST_SECONDS)], io.BytesIO()
    clear = {"transparency": _CLEAR, "disposal": 2} if look.transparent else {}
    first.save(
        file, "gif", save_all=True, append_images=others, duration=times, loop=0, optimize=False, **clear
    )
    return file.getvalue()


def _indexed(pictures: Iterable[bytes], look: Look) -> Iterator[Any]:
    """A GIF has 256 colours, and its pixels are either clear or not: edges are blended with the paper."""
    from PIL import Image

    for count, picture in enumerate(pictures, 1):
        image = Image.open(io.BytesIO(picture)).convert("RGBA")
        GIF_PIXELS.check(count * image.width * image.height)
        solid = Image.alpha_composite(Image.new("RGBA", image.size, look.colours.paper), image).convert("RGB")
        indexed = solid.quantize(_CLEAR, Image.Quantize.MEDIANCUT)
        if look.transparent:
            indexed.putpalette((indexed.getpalette() or []) + [0] * (768 - len(indexed.getpalette() or [])))
            indexed.paste(_CLEAR, mask=image.getchannel("A").point(lambda alpha: 255 * (alpha < 32)))
        yield indexed
