"""HTML and SVG as strings, in which anything that is not marked as markup is escaped."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any


class Markup(str):
    """Text that is HTML already."""


def joined(children: Iterable[str | None]) -> Markup:
    return Markup("".join(child if isinstance(child, Markup) else escape(child or "") for child in children))


def tag(element: str, /, *children: str | None, **attributes: Any) -> Markup:
    """`class_` is `class` and `aria_label` is `aria-label`. An attribute of None or False is left out."""
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{_value(value)}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    )
    end = "" if element == "input" else f"{joined(children)}</{element}>"
    return Markup(f"<{element}{written}>{end}")


def _value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, dict):  # the message that an event is to send
        return escape(json.dumps(value))
    return "" if value is True else escape(str(value))
