"""Papers as one offline web page, which checks each number that a student types."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template

from netdsl.exercises.mathematics import Enclosed, Formula, Fraction, MathToken, Scripted, is_tall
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
from netdsl.render.pictures import picture
from netdsl.render.scene import Scene
from netdsl.style import language, say


def document(papers: Sequence[tuple[Paper, Scene]]) -> str:
    page = Template(files(__package__).joinpath("sheet.html").read_text("utf-8"))
    choices = "".join(f"<option>{escape(paper.variant)}</option>" for paper, _ in papers)
    words = {
        "title": papers[0][0].title,
        "language": language().code.replace("_", "-"),
        "right": say("right"),
        "wrong": say("wrong"),
        "unreadable": say("not a number"),
        "score": say("{right} of {all} right", right="{right}", all="{all}"),
    }
    return page.substitute(
        {name: escape(text) for name, text in words.items()},
        choice=f'<select aria-label="{escape(say("Variant"))}">{choices}</select>' if len(papers) > 1 else "",
        sheets="\n".join(line for paper, scene in papers for line in _sheet(paper, scene)),
    )


def embedded(scene: Scene) -> str:
    """An address that holds the picture itself."""
    return "data:image/svg+xml;base64," + b64encode(picture(scene, "svg")).decode()


def _sheet(paper: Paper, scene: Scene) -> Iterator[str]:
    yield f'<article><img alt="{escape(say("The network"))}" src="{embedded(scene)}">'
    yield from _blocks(paper.blocks(False), solved=False)
    yield f'<p class="score" role="status"></p><details><summary>{escape(say("Solution"))}</summary>'
    yield from _blocks([*paper.blanks, *paper.solution], solved=True)
    yield "</details></article>"


def _blocks(blocks: Iterable[Block], solved: bool) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield f"<h2>{escape(text)}</h2>"
            case Subheading(text):
                yield f"<h3>{escape(text)}</h3>"
            case Paragraph(words):
                yield f"<p>{_cell(words, solved)}</p>"
            case Lines(lines):
                for line in lines:
                    parts = " ".join(f"<span>{_cell(part, solved)}</span>" for part in line)
                    yield f'<p class="line">{parts}</p>'
            case Equations(rows):
                for row in rows:
                    cells = (
                        f"<label><span>{_cell([left], solved)} =</span>"
                        f"<span>{_cell(right, solved)}</span></label>"
                        for left, right in row
                    )
                    yield f'<div class="equations">{"".join(cells)}</div>'
            case Grid(header, rows):
                yield '<div class="grid"><table><tr>' + "".join(f"<th>{_cell(one, solved)}" for one in header)
                for entries in rows:
                    yield "<tr>" + "".join(f"<td>{_cell(cell, solved)}" for cell in entries)
                yield "</table></div>"


def _cell(cell: Cell, solved: bool) -> str:
    if not isinstance(cell, Answer):
        return "".join(escape(word) if isinstance(word, str) else _breakable(word) for word in cell)
    if solved:
        return _breakable(cell.formula)
    figures = f'data-value="{cell.value!r}" data-tolerance="{cell.tolerance!r}"'
    return f'<input name="{escape(cell.name)}" {figures} autocomplete="off"><output></output>'


def _breakable(formula: Formula) -> str:
    """Browsers break no formula, so a long one is cut into several, after its loosest operators."""
    pieces: list[Formula] = [()]
    for part in formula:
        pieces[-1] += (part,)
        if isinstance(part, MathToken) and part.kind == "operator" and part.text in "=+−,":
            pieces.append(())
    return "<wbr>".join(f'<math displaystyle="true">{_mathml(piece)}</math>' for piece in pieces if piece)


def _mathml(formula: Formula) -> str:
    parts = []
    for part in formula:
        match part:
            case MathToken("name", text) if text.replace(",", "").isdecimal():
                parts.append(f"<mn>{text}</mn>")
            case MathToken("name", text):
                parts.append(f'<mi class="{"word" if len(text) > 1 else "letter"}">{escape(text)}</mi>')
            case MathToken("function", text):
                parts.append(f"<mi>{escape(text)}</mi>")
            case MathToken("number", text):
                parts.append(f"<mn>{escape(text)}</mn>")
            case MathToken(kind, text):
                form = "prefix" if kind == "sign" or text in "Σ∂" else "infix"
                parts.append(f'<mo form="{form}" largeop="false">{escape(text.replace("Σ", "∑"))}</mo>')
            case Scripted(base, below, above):
                tag = "msubsup" if below and above else "msub" if below else "msup"
                scripts = "".join(_mathml(one) for one in (below, above) if one)
                parts.append(f"<{tag}>{_mathml(base)}{scripts}</{tag}>")
            case Fraction(top, bottom):
                parts.append(f"<mfrac>{_mathml(top)}{_mathml(bottom)}</mfrac>")
            case Enclosed("√", body):
                parts.append(f"<msqrt>{_mathml(body)}</msqrt>")
            case Enclosed(mark, body):
                fence = f'<mo stretchy="{str(is_tall(body)).lower()}" lspace="0" rspace="0">{{}}</mo>'
                closing = ")" if mark == "(" else mark
                parts.append(f"<mrow>{fence.format(mark)}{_mathml(body)}{fence.format(closing)}</mrow>")
    return f"<mrow>{''.join(parts)}</mrow>"
