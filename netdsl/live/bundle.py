"""The page's script and style sheet as one JavaScript module, for a browser and for Jupyter alike."""

import json
from importlib import resources

_SHARED = ("morph.js", "channel.js", "editor.js", "events.js", "mount.js")


def module(entry: str) -> str:
    """The files share one scope, so they need no imports and no build step."""
    folder = resources.files("netdsl.live") / "web"
    style = json.dumps((folder / "page.css").read_text(encoding="utf-8"))
    scripts = ((folder / name).read_text(encoding="utf-8") for name in (*_SHARED, entry))
    return "\n".join([f"const STYLE = {style};", *scripts])
