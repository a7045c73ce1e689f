"""Papers as Markdown, with mathematics between dollars."""

import re
from collections.abc import Iterable, Iterator, Sequence

from netdsl.exercises.latex import tex, tex_name
from netdsl.exercises.paper import (
    Answer,
    Block,
    Cell,
    Equations,
    Grid,
    Heading,
    Lines,
    Paper,
    Paragraph,
    Subheading,
)
from netdsl.exercises.web import embedded
from netdsl.render.scene import Scene
from netdsl.style import say

_BLANK = r"\_" * 8
_GAP = " &emsp; "


def document(papers: Sequence[tuple[Paper, Scene]], solved: bool) -> str:
    """The sheets, or their solutions. The diagrams are within the file."""
    parts = ["<!-- Made by netdsl. -->"]
    for paper, scene in papers:
        parts.append(f"# {_text(paper.title)}")
        aside = _text(say("Solution")) if solved else f"{_text(say('Name:'))} {_BLANK * 3}"
        parts.append(_GAP.join(filter(None, [_text(paper.variant), aside])))
        parts.append(f"![{_text(say('The network'))}]({embedded(scene)})")
        parts += _blocks(paper.blocks(solved), solved)
    return "\n\n".join(parts) + "\n"


def _blocks(blocks: Iterable[Block], solved: bool) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield f"## {_text(text)}"
            case Subheading(text):
                yield f"### {_text(text)}"
            case Paragraph(words):
                yield _cell(words, solved)
            case Lines(lines):
                yield "\n".join("- " + _GAP.join(_cell(part, solved) for part in line) for line in lines)
            case Equations(rows):
                for row in rows:
                    yield _GAP.join(
                        f"{_cell([left], solved)} = {_cell(right, solved)}" for left, right in row
                    )
            case Grid(header, rows):
                head, *body = (" | ".join(_cell(cell, solved) for cell in row) for row in (header, *rows))
                yield "\n".join(f"| {row} |" for row in (head, " | ".join([":-:"] * len(header)), *body))


def _cell(cell: Cell, solved: bool) -> str:
    if isinstance(cell, Answer):
        return _cell([cell.formula], solved) if solved else _BLANK
    return "".join(_text(word) if isinstance(word, str) else _mathematics(tex(word, _name)) for word in cell)


def _mathematics(source: str) -> str:
    """Without the commands that only steer LaTeX's lines."""
    return "$" + re.sub(r"\\allowbreak|\\nolimits", "", source).strip() + "$"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>#|$&~!]", r"\\\g<0>", " ".join(text.splitlines()))


def _name(text: str) -> str:
    """A viewer has none of the macros that spell unusual characters for pdflatex."""
    if re.fullmatch(r"[A-Za-z0-9,α-ωΑ-Ω∂]+", text):
        return tex_name(text)
    return "".join(
        rf"\text{{{c}}}" if c.isalnum() or not c.isascii() else rf'{{\char"{ord(c):X}}}' for c in text
    )
