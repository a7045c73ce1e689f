"""Offering our fonts to Graphviz, beside the system's own, without installing them."""

import html
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from netdsl.render import fonts

_CONFIG = """<fontconfig>
<dir>{folder}</dir>
<include ignore_missing="yes">{system}</include>
<cachedir prefix="xdg">fontconfig</cachedir>
<selectfont><rejectfont>{rejected}</rejectfont></selectfont>
</fontconfig>"""


@contextmanager
def fonts_offered() -> Iterator[None]:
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
