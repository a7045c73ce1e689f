"""Rewriting Graphviz's SVG, so that it looks right in viewers that lack our fonts."""

import html
import re

from netdsl.render import fonts
from netdsl.render.printers.dot import pieces
from netdsl.render.scene import BASELINE, DASH, Scene, Text, TextRun

_FAMILIES = {
    "sans": f"'{fonts.FAMILIES['sans']}', Verdana, sans-serif",
    "serif": f"'{fonts.FAMILIES['serif']}', Cambria, 'Times New Roman', serif",
}
_GROUP = re.compile(
    r'<g id="\w+" class="(?:node|edge)">\s*<title>n(\d+)[^<]*</title>\s*(.*?)</g>\s*', re.DOTALL
)


def portable(svg: str, scene: Scene) -> str:
    """Graphviz pins each stretch of a line where it falls in DejaVu; here a line flows from its anchor.

    Node ids go too: they would show as tooltips, and clash between pictures on one web page.
    """
    items = list(pieces(scene))

    def rewritten(group: re.Match[str]) -> str:
        item = items[int(group[1])]
        return _text(item, scene) if isinstance(item, Text) else group[2]

    svg = re.sub(r'<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*| id="graph0"', "", svg, flags=re.DOTALL)
    svg = svg.replace('stroke-dasharray="5,2"', f'stroke-dasharray="{DASH:g}"')
    return _GROUP.sub(rewritten, svg)


def _text(text: Text, scene: Scene) -> str:
    y = text.at[1] + BASELINE * text.size - scene.height
    return (
        f'<text xml:space="preserve" x="{text.at[0]:.2f}" y="{y:.2f}" text-anchor="{text.anchor}" '
        f'font-family="{_FAMILIES[text.face]}" font-size="{text.size:g}" fill="{text.colour}">'
        f"{''.join(map(_run, text.line))}</text>\n"
    )


def _run(run: TextRun) -> str:
    words = html.escape(run.text, quote=False)
    if run.kind != "name":
        return words
    return (
        f'<tspan font-family="{_FAMILIES["serif"]}" font-style="italic">{words}</tspan>{fonts.subscript(run)}'
    )
