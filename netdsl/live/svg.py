"""Pixels as an SVG element."""

import base64
import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from netdsl.live.markup import Markup, tag


def image(pixels: NDArray[np.uint8], x: float, y: float, width: float, height: float, **more: Any) -> Markup:
    """`pixels` are by row, column and colour channel."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    address = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    return tag(
        "image", href=address, x=x, y=y, width=width, height=height, preserveAspectRatio="none", **more
    )
