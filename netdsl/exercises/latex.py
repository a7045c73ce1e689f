"""Formulas as LaTeX, and papers as documents for pdflatex."""

from collections.abc import Callable, Iterable, Iterator, Sequence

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
    Words,
)
from netdsl.render.printers.tikz import MACROS, escaped, latex, tikz_pictures
from netdsl.render.scene import Scene, TextRun
from netdsl.style import say

_OPERATORS = {
    "−": "-",
    "·": r"\cdot",
    "≥": r"\geq",
    "≤": r"\leq",
    "←": r"\gets",
    "→": r"\to",
    "Σ": r"\sum\nolimits",
    "′": r"\prime",
    "∂": r"\partial",
    "√": r"\surd",
    "½": r"\tfrac{1}{2}",
    "…": r"\dots",
}
_PACKAGES = r"\usepackage{amsmath,array,longtable,tikz}"
_OPENING = rf"""\documentclass[10pt,a4paper]{{article}}
\usepackage[T1]{{fontenc}}
\usepackage{{lmodern}}
\usepackage[margin=20mm,headsep=5mm]{{geometry}}
{_PACKAGES}
\pagestyle{{myheadings}}
\begin{{document}}"""
# Each is provided only if the document has not defined its own.
# \netdslGap lets a page end early, so that a group of boxes stays together and under its heading.
_MACROS = r"""\providecommand\netdslheight{56mm}%
\providecommand\netdslTitle[2]{\par{\Large\bfseries#1\par}\nobreak\smallskip#2\par\nobreak\kern2pt\hrule\medskip}%
\providecommand\netdslGap[1]{\par\ifnum\lastpenalty=10000 \vskip#1\relax
\else\addvspace{#1}\vskip0pt plus15mm\penalty-200\vskip0pt plus-15mm\fi\relax}%
\providecommand\netdslHeading[1]{\netdslGap{8pt}{\large\bfseries#1\par}\nobreak}%
\providecommand\netdslStep[1]{\netdslGap{4pt}{\itshape#1\par}\nobreak}%
\providecommand\netdslLine[1]{{\leftskip1em\hangindent2em\parskip2pt\lineskiplimit2pt\lineskip2pt#1\par}}%
\providecommand\netdslShrink[2]{\sbox0{#2}\ifdim\wd0>\dimexpr#1\relax\resizebox{\dimexpr#1\relax}{!}{\usebox0}\else\usebox0\fi}%
\providecommand\netdslEquation[2]{\makebox[0.125\linewidth][r]{\netdslShrink{0.12\linewidth}{#1}}\makebox[0.124\linewidth][l]{#2}}%
\providecommand\netdslBlank[1]{{\fboxsep0pt\fbox{\rule[-2.2mm]{0pt}{7mm}\makebox[0.115\linewidth]{\netdslShrink{0.11\linewidth}{#1}}}}}%
\providecommand\netdslRow[1]{{\parskip1pt\lineskiplimit2pt\lineskip2pt\leavevmode#1\par}}%
\raggedright\parindent0pt\parskip4pt\relpenalty3000\binoppenalty4000\frenchspacing"""


def tex_name(text: str) -> str:
    """In math mode. Indices and pairs of them, such as `ij`, are letters side by side."""
    if text in ("ij", "ji") or text.replace(",", "").isdecimal():
        return text
    return latex((TextRun("name", text),))[1:-1]


def tex(formula: Formula, name: Callable[[str], str] = tex_name, small: bool = False) -> str:
    """Without its dollars. Brackets are no groups, so that a long line may break within them."""

    def inner(part: Formula, small: bool = small) -> str:
        return tex(part, name, small)

    parts = []
    for part in formula:
        match part:
            case MathToken("name", text):
                parts.append(name(text))
            case MathToken("function", text):
                parts.append(rf"\operatorname{{{text}}}" if text.isascii() else name(text))
            case MathToken("number", text):
                parts.append(_OPERATORS.get(text, text.replace(",", "{,}")))
            case MathToken("operator", "," | ";" as text) if not small:
                parts.append(rf"{text}\allowbreak")
            case MathToken(_, text):
                parts.append(_OPERATORS.get(text, text))
            case Scripted(base, below, above):
                scripts = (("_", below), ("^", above))
                head = (
                    inner(base)
                    if len(base) == 1 and not isinstance(base[0], Scripted)
                    else f"{{{inner(base)}}}"
                )
                parts.append(head + "".join(f"{mark}{{{inner(one, True)}}}" for mark, one in scripts if one))
            case Fraction(top, bottom) if small:
                parts.append(
                    "/".join(inner(one if len(one) == 1 else (Enclosed("(", one),)) for one in (top, bottom))
                )
            case Fraction(top, bottom):
                parts.append(rf"\dfrac{{{inner(top)}}}{{{inner(bottom)}}}")
            case Enclosed("√", body):
                parts.append(rf"\sqrt{{{inner(body)}}}")
            case Enclosed(mark, body):
                left, right = ("(", ")") if mark == "(" else (r"\lvert ", r"\rvert ")
                if is_tall(body) and not small:
                    left, right = rf"\biggl{left}", rf"\biggr{right}"
                parts.append(f"{left}{inner(body)}{right}")
    return " ".join(parts)


def document(papers: Sequence[tuple[Paper, Scene]], solved: bool, bare: bool) -> str:
    """The sheets, or their solutions. A `bare` one is a piece to `\\input`."""
    pictures = tikz_pictures([scene for _, scene in papers])
    pages = [
        "\n".join(_page(paper, picture, solved, bare))
        for (paper, _), picture in zip(papers, pictures, strict=True)
    ]
    between = "\n\\bigskip\n" if bare else "\n\\clearpage\\setcounter{page}{1}\n"
    body = f"\\begingroup\n{MACROS}\n{_MACROS}\n{between.join(pages)}\n\\par\\endgroup\n"
    if bare:
        return f"% Made by netdsl. Needs {_PACKAGES}; then \\input this file.\n{body}"
    return f"% Made by netdsl. Compile it with pdflatex.\n{_OPENING}\n{body}\\end{{document}}\n"


def _page(paper: Paper, picture: str, solved: bool, bare: bool) -> Iterator[str]:
    variant = escaped(paper.variant)
    if not bare:
        yield rf"\thispagestyle{{plain}}\markright{{{variant}}}"
        aside = escaped(say("Solution")) if solved else escaped(say("Name:")) + r" \rule[-2pt]{70mm}{0.4pt}"
        yield rf"\netdslTitle{{{escaped(paper.title)}}}{{\rule{{0pt}}{{6mm}}{variant}\hfill {aside}}}"
    elif variant:
        yield rf"\netdslHeading{{{variant}}}"
    yield f"{{\\centering\n{picture}\\par}}"
    yield from _blocks(paper.blocks(solved), solved)


def _blocks(blocks: Iterable[Block], solved: bool) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield rf"\netdslHeading{{{escaped(text)}}}"
            case Subheading(text):
                yield rf"\netdslStep{{{escaped(text)}}}"
            case Paragraph(words):
                yield rf"{_words(words)}\par"
            case Lines(lines):
                for line in lines:
                    yield r"\netdslLine{" + r"\hskip2em\relax ".join(map(_words, line)) + "}"
            case Equations(rows):
                texts = ("".join(_equation(left, right, solved) for left, right in row) for row in rows)
                yield "\\penalty9000\n".join(rf"\netdslRow{{{text}}}" for text in texts)
            case Grid():
                yield from _grid(block, solved)


def _words(words: Words) -> str:
    return "".join(
        escaped(word.replace("'", "’")) if isinstance(word, str) else f"${tex(word)}$" for word in words
    )


def _cell(cell: Cell, solved: bool) -> str:
    if isinstance(cell, Answer):
        return _words([cell.formula]) if solved else ""
    return _words(cell)


def _equation(left: Formula, right: Cell, solved: bool) -> str:
    value = _cell(right, solved)
    if isinstance(right, Answer):
        value = rf"\netdslBlank{{{value}}}"
    return rf"\netdslEquation{{${tex(left)} = {{}}$}}{{{value}}}"


def _grid(grid: Grid, solved: bool) -> Iterator[str]:
    """Its columns are equally wide, and a cell that is wider is shrunk."""
    count = len(grid.header)
    width = rf"{min(0.13, 0.995 / count):.4f}\linewidth-2\tabcolsep-\arrayrulewidth"
    to_fill = any(isinstance(cell, Answer) for row in grid.rows for cell in row) and not solved
    yield rf"{{\tabcolsep2pt\LTpre4pt\LTpost0pt\def\arraystretch{{{1.5 if to_fill else 1.15}}}%"
    yield rf"\edef\netdslWide{{\the\dimexpr{width}\relax}}%"
    yield r"\def\netdslCell#1{\makebox[\netdslWide]{\netdslShrink\netdslWide{#1}}}%"
    yield rf"\begin{{longtable}}{{|*{{{count}}}{{c|}}}}\hline"
    for number, row in enumerate([grid.header, *grid.rows]):
        cells = " & ".join(rf"\netdslCell{{{_cell(cell, solved)}}}" for cell in row)
        yield cells + (r"\\\hline" if number else r"\\\hline\hline\endhead")
    yield r"\end{longtable}}"
