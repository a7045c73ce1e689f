"""Rebuilds the gallery's pictures by running the commands in gallery.md.

python docs/gallery/build.py [FOLDER]
"""

import re
import shlex
import sys
from contextlib import chdir
from pathlib import Path

from PIL import Image

from netdsl.cli.main import execute

HERE = Path(__file__).resolve().parent
PAGE = HERE.with_suffix(".md")
DPI = {".png": 96, ".gif": 48}  # small enough for a web page
LARGE = 140_000  # bytes; a larger picture is cut to 256 colours


def commands() -> dict[str, list[str]]:
    """Each picture's name, with the arguments that make it."""
    blocks = re.findall(r"^```sh\nnetdsl (.*?)\n```", PAGE.read_text(encoding="utf-8"), re.S | re.M)
    lines = [shlex.split(block.replace("\\\n", " ")) for block in blocks]
    return {arguments[arguments.index("-o") + 1]: arguments for arguments in lines}


def build(name: str, arguments: list[str], folder: Path) -> None:
    picture = folder / name
    with chdir(folder):
        if status := execute([*arguments, "--dpi", str(DPI[picture.suffix])]):
            raise SystemExit(status)
    if picture.suffix == ".png" and picture.stat().st_size > LARGE:
        with Image.open(picture) as image:
            smaller = image.convert("RGB").quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
        smaller.save(picture, optimize=True)


if __name__ == "__main__":
    for name, arguments in commands().items():
        build(name, arguments, Path(sys.argv[1]).resolve() if sys.argv[1:] else HERE)
