"""Parses text into statements. Lark takes each on its own, so that one slip hides no other."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput

from netdsl.errors import ModelError
from netdsl.language.slips import explain, explain_character
from netdsl.language.syntax import Atom, Line, Phrase, Report, Statement
from netdsl.network.graph import is_word

_STARTS_ROW = re.compile(r'\s*([-−–+]?[.0-9]|[-−–]>|---|[→}@"])')


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark")
    # Building its tables is a seventh of a small job. Beside the bytecode, they can be trusted as that is.
    tables = str(grammar.parent / "__pycache__" / "grammar.tables")
    return Lark(grammar.read_text("utf-8"), start="statement", parser="lalr", lexer="basic", cache=tables)


@cache
def _not_code() -> re.Pattern[str]:
    text, comment = (_lark().get_terminal(name).pattern.to_regexp() for name in ("TEXT", "COMMENT"))
    return re.compile(f'{text}|(?P<comment>{comment})|(?P<unclosed>["“”„]).*')


def parse_all(lines: list[Line], report: Report) -> tuple[list[Statement], list[Line]]:
    """The statements that parse, and the first lines of those that do not."""
    statements, broken = [], []
    for part, fault in _cut(lines):
        try:
            if fault:
                raise fault
            statements.append(parse_statement(part))
        except ModelError as error:
            report.add(error)
            broken.append(part[0])
    return statements, broken


def _cut(lines: list[Line]) -> Iterator[tuple[list[Line], ModelError | None]]:
    """Each statement's lines, and what is wrong with its braces."""
    braces = [_braces(line.text) for line in lines]
    start = 0
    while start < len(lines):
        end = start + 1
        if not braces[start] and end < len(lines) and lines[end].text.lstrip().startswith("{"):
            end += 1
        fault = None
        if braces[end - 1].endswith("{"):
            end, fault = _end_of_block(lines, braces, end)
        elif not braces[start]:
            end, fault = _end_of_strays(lines, start)
        yield lines[start:end], fault
        start = end


def _end_of_block(lines: list[Line], braces: list[str], first_row: int) -> tuple[int, ModelError | None]:
    closing = next((at for at in range(first_row, len(lines)) if braces[at]), None)
    if closing is not None and braces[closing].startswith("}"):
        return closing + 1, None
    opening, end = lines[first_row - 1], _end_of_rows(lines, first_row)
    place = opening.place(_code(opening.text).rindex("{"))
    return end, ModelError("this `{` is never closed", place, f"add `}}` after line {lines[end - 1].number}")


def _end_of_strays(lines: list[Line], start: int) -> tuple[int, ModelError | None]:
    """Lines that were meant to carry on a statement go with it, so that they make one error and not many."""
    text, end = lines[start].text, _end_of_rows(lines, start + 1)
    is_row = _STARTS_ROW.match(text)
    if end > start + 1 and (is_row or re.match(r"(?i)\s*data\b|.*(->|→)", text)):
        fix = "put rows between braces, as in `data {` … `}` or `x -> y {` … `}`"
        return end, ModelError("these rows are not inside a block", lines[start + (not is_row)].whole, fix)
    end = start + 1
    if _code(text).endswith((":", ",")):
        while end < len(lines) and lines[end].indent > lines[start].indent:
            end += 1
    return end, None


def _end_of_rows(lines: list[Line], start: int) -> int:
    return next((at for at in range(start, len(lines)) if not _STARTS_ROW.match(lines[at].text)), len(lines))


def _code(text: str) -> str:
    """The line without its comment, and with quoted text blanked out, as neither can hold a mark."""

    def blanked(found: re.Match[str]) -> str:
        return "" if found["comment"] else (found["unclosed"] or "").ljust(len(found[0]), "\0")

    is_all_code = text.isascii() and '"' not in text and "#" not in text
    return (text if is_all_code else _not_code().sub(blanked, text)).rstrip()


def _braces(text: str) -> str:
    return "".join(re.findall("[{}]", _code(text))) if "{" in text or "}" in text else ""


def parse_statement(lines: list[Line]) -> Statement:
    try:
        head, options, block = _lark().parse("\n".join(line.text for line in lines)).children
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        line = lines[error.line - 1]
        code = _code(line.text)
        ended = token is not None and token.type in ("$END", "_NEWLINE")
        raise explain(line, code, len(code) if ended else error.column - 1, in_block=error.line > 1) from None
    return _statement(head, options, block, lines)


def _statement(head: Any, options: Any, block: Any, lines: list[Line]) -> Statement:
    def atom(token: Token) -> Atom:
        made = Atom(token.type, token.value, lines[(token.line or 1) - 1], (token.column or 1) - 1)
        if made.kind == "WORD" and not made.text.isidentifier() and not is_word(made.name):
            raise explain_character(made)
        return made

    def phrases(tree: Any) -> list[Phrase]:
        return [list(map(atom, phrase.children)) for phrase in tree.children]

    return Statement(
        stages=[phrases(stage) for stage in head.children[::2]],
        arrows=[atom(arrow) for arrow in head.children[1::2]],
        options=phrases(options) if options else [],
        block=phrases(block) if block else None,
    )
