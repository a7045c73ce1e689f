"""Painting a Scene with the Graphviz that pygraphviz carries, and lending it our fonts."""

import html
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from netdsl.errors import PictureError
from netdsl.render import fonts
from netdsl.render.printers.dot import dot_source
from netdsl.render.scene import Scene, Text, TextRun
from netdsl.render.theme import DEFAULT_DPI, check_pixels

_PACKAGES = "libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1 zlib1g libstdc++6"
# Graphviz also speaks up about large graphs, and about metrics where text has no width.
_HARMLESS = (b"Fontconfig", b"Pango", b"may take a long time", b"no value for width", b"hard-coded metrics")
_LOCK = threading.Lock()  # Graphviz has global state, and so has standard error
_CONFIG = """<fontconfig>
<dir>{folder}</dir>
<include ignore_missing="yes">{system}</include>
<cachedir prefix="xdg">fontconfig</cachedir>
<selectfont><rejectfont>{rejected}</rejectfont></selectfont>
</fontconfig>"""


def paint(scene: Scene, format: str, dpi: float = DEFAULT_DPI) -> bytes:
    """The scene as `pdf`, `png` or Graphviz's `json`."""
    if format == "png":
        check_pixels(scene.width * scene.scale, scene.height * scene.scale, dpi)
    with _LOCK:
        if format in ("png", "pdf"):
            _require_glyphs(scene)
        return _draw(_graphviz(), dot_source(scene, dpi if format == "png" else 72), format)


@cache
def _graphviz() -> Any:
    with _fonts_offered():
        try:
            import pygraphviz
        except ImportError as error:
            fix = "pip install --force-reinstall pygraphviz"
            if sys.platform == "linux" and not isinstance(error, ModuleNotFoundError):
                fix = f"on Debian or Ubuntu: sudo apt install {_PACKAGES}"
            raise PictureError(f"Graphviz cannot be loaded to paint pictures: {error}", fix=fix) from None
        _draw(pygraphviz, dot_source(_sample("x")), "svg")
    return pygraphviz


def _draw(pygraphviz: Any, source: str, format: str) -> bytes:
    with _complaints_raised():
        graph = pygraphviz.AGraph(string=source)
        try:
            return graph.draw(format=format, prog="nop2")
        finally:
            graph.close()  # under the lock, not whenever it is collected


@contextmanager
def _complaints_raised() -> Iterator[None]:
    """Graphviz reports faults only on file descriptor 2, and paints on regardless."""
    with tempfile.TemporaryFile() as capture:
        saved = os.dup(2)
        os.dup2(capture.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
        capture.seek(0)
        lines = capture.readlines()
    lines = [line for line in lines if line.strip() and not any(noise in line for noise in _HARMLESS)]
    for line in lines:
        if line.startswith((b"Error:", b"Warning:")):
            raise PictureError(
                f"Graphviz could not paint this picture: {line.decode(errors='replace').strip()}"
            )
        os.write(2, line)  # another thread wrote it meanwhile


def _sample(text: str) -> Scene:
    return Scene(72, 72, (Text((36, 36), (TextRun("text", text),), 16, "#000000"),), None)


def _require_glyphs(scene: Scene) -> None:
    runs = [run for item in scene.items if isinstance(item, Text) for run in item.line]
    used = {character for run in runs for part in (run, *run.of) for character in part.text}
    for character in sorted(used):
        if not (character.isascii() or fonts.has(character) or _paintable(character)):
            raise fonts.lacking(character)


@cache
def _paintable(character: str) -> bool:
    """Cairo fills a letter, but strokes the box that stands in for a missing one."""
    if sys.platform == "darwin":  # no cairo, but the system has fonts for every living script
        return True
    return b"stroke-width" not in _draw(_graphviz(), dot_source(_sample(character)), "svg:cairo")


@contextmanager
def _fonts_offered() -> Iterator[None]:
    """Graphviz reads its fonts when it first sets text, which must happen inside this block."""
    for file in fonts.FILES.values():
        _register(fonts.folder() / file)
    before = os.environ.get("FONTCONFIG_FILE")
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "fonts.conf")
        system = html.escape(before or "/etc/fonts/fonts.conf")
        folder = html.escape(str(fonts.folder()))
        rejected = "".join(f"<glob>{pattern}</glob>" for pattern in fonts.STAND_INS)
        config.write_text(_CONFIG.format(folder=folder, system=system, rejected=rejected), "utf-8")
        os.environ["FONTCONFIG_FILE"] = str(config)
        try:
            yield
        finally:
            if before is None:
                del os.environ["FONTCONFIG_FILE"]
            else:
                os.environ["FONTCONFIG_FILE"] = before


def _register(file: Path) -> None:
    """macOS and Windows paint without fontconfig, but lend a font to one process on request."""
    import ctypes

    if sys.platform == "win32":
        private = 0x10
        ctypes.windll.gdi32.AddFontResourceExW(str(file), private, None)
    elif sys.platform == "darwin":
        core = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
        text = ctypes.CDLL("/System/Library/Frameworks/CoreText.framework/CoreText")
        to_url = core.CFURLCreateFromFileSystemRepresentation
        to_url.restype = ctypes.c_void_p
        path = os.fsencode(file)
        url = ctypes.c_void_p(to_url(None, path, ctypes.c_long(len(path)), False))
        this_process = 1
        text.CTFontManagerRegisterFontsForURL(url, this_process, None)
        core.CFRelease(url)
