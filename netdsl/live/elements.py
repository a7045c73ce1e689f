"""Buttons, menus, sliders and notices. An attribute `data-…` holds the message that an event sends."""

from typing import Any

from netdsl.live.markup import Markup, joined, tag

Message = dict[str, Any]

_ICONS = {  # paths in a square of 24
    "play": "M8 5.5v13l11-6.5z",
    "pause": "M7.5 6h2v12h-2zM14.5 6h2v12h-2z",
    "back": "M6 6v12M18 6.5v11L9.5 12z",
    "restart": "M5.5 9A7 7 0 1 1 5 13.5M5 4.5V9.5h5",
    "dice": "M7 4h10a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3zM8.5 8.5h.1M12 12h.1"
    "M15.5 15.5h.1",
    "moon": "M19.5 14.5A8 8 0 0 1 9.5 4.5a8 8 0 1 0 10 10z",
    "previous": "M14.5 6l-6 6 6 6",
    "next": "M9.5 6l6 6-6 6",
    "close": "M7 7l10 10M17 7L7 17",
    "up": "M6 14.5l6-6 6 6",
    "down": "M6 9.5l6 6 6-6",
}


def icon(name: str) -> Markup:
    return tag("svg", tag("path", d=_ICONS[name]), viewBox="0 0 24 24", class_="icon", aria_hidden="true")


def button(label: str, message: Message, pressed: bool | None = None, **more: Any) -> Markup:
    state = None if pressed is None else str(pressed).lower()
    return tag("button", label, type="button", data_click=message, aria_pressed=state, **more)


def icon_button(name: str, label: str, message: Message, class_: str = "round", **more: Any) -> Markup:
    return button(icon(name), message, class_=class_, aria_label=label, title=label, **more)


def menu(label: str, *content: str | None, key: str | None = None) -> Markup:
    return tag("details", tag("summary", label, data_key=key), tag("div", *content, class_="menu"))


def slider(label: str, message: Message, value: float, low: float, high: float, **more: Any) -> Markup:
    share = min(max((value - low) / (high - low), 0), 1) if high > low else 0
    more = {"min": low, "max": high, "step": (high - low) / 200, "style": f"--filled:{share:.1%}"} | more
    return tag("input", type="range", **more, value=value, aria_label=label, data_slide=message)


def number_field(label: str, message: Message, text: str, **more: Any) -> Markup:
    more |= {"class_": "number", "inputmode": "decimal"}
    return tag("input", value=text, aria_label=label, data_change=message, **more)


def swatch(colour: str) -> Markup:
    return tag("span", class_="swatch", style=f"background:{colour}")


def waiting(text: str) -> Markup:
    """In place of a picture."""
    return tag("div", text, class_="waiting")


def with_code(text: str) -> Markup:
    """A message's `words in backticks` as code."""
    return joined(tag("code", part) if n % 2 else part for n, part in enumerate(text.split("`")))


def notice(text: str, *buttons: str, fix: str | None = None, kind: str = "fault") -> Markup:
    return tag(
        "div",
        tag("p", with_code(text)),
        tag("p", with_code(fix), class_="fix") if fix else None,
        tag("div", *buttons, class_="row") if buttons else None,
        class_=f"notice {kind}",
        role="alert" if kind == "fault" else "status",
    )
