"""From text to statements. Lark parses each on its own, so that one slip hides no other."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput

from netdsl.errors import ModelError
from netdsl.language.report import Report
from netdsl.language.slips import explain, explain_character
from netdsl.language.syntax import Atom, Line, Phrase, Statement
from netdsl.network.names import is_word

_STARTS_ROW = re.compile(r"\s*[-−–+.0-9→}]")


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="statement", parser="lalr", lexer="basic")


@cache
def _text_or_comment() -> re.Pattern[str]:
    return re.compile(
        "|".join(_lark().get_terminal(name).pattern.to_regexp() for name in ("TEXT", "COMMENT"))
    )


def parse_statements(text: str, name: str = "<text>") -> list[Statement]:
    """The statements of a text, checked for their shape only."""
    report = Report()
    statements, _ = parse_all(text, name, report)
    report.finish()
    return statements


def parse_all(text: str, name: str, report: Report) -> tuple[list[Statement], list[Line]]:
    """The statements that parse, and the first lines of those that do not."""
    rows = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [Line(name, number, row) for number, row in enumerate(rows, 1) if row.lstrip()[:1] not in "#"]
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
        end, fault = start + 1, None
        if not braces[start] and end < len(lines) and lines[end].text.lstrip().startswith("{"):
            end += 1
        if braces[end - 1].endswith("{"):
            closing = next((at for at in range(end, len(lines)) if braces[at]), None)
            if closing is not None and braces[closing].startswith("}"):
                end = closing + 1
            else:
                opening, end = lines[end - 1], _end_of_rows(lines, end)
                place = opening.place(_masked(opening.text).rindex("{"))
                fault = ModelError(
                    "this `{` is never closed", place, f"add `}}` after line {lines[end - 1].number}"
                )
        elif not braces[start] and (rows_end := _end_of_rows(lines, end)) > end:
            if re.match(r"(?i)\s*data\b|.*(->|→)", lines[start].text) or _STARTS_ROW.match(lines[start].text):
                first_row = lines[start if _STARTS_ROW.match(lines[start].text) else end]
                fix = "put rows between braces, as in `data {` … `}` or `x -> y {` … `}`"
                end, fault = rows_end, ModelError("these rows are not inside a block", first_row.whole, fix)
        yield lines[start:end], fault
        start = end


def _end_of_rows(lines: list[Line], start: int) -> int:
    return next((at for at in range(start, len(lines)) if not _STARTS_ROW.match(lines[at].text)), len(lines))


def _masked(text: str) -> str:
    return _text_or_comment().sub(lambda found: " " * len(found[0]), text)


def _braces(text: str) -> str:
    return "".join(re.findall("[{}]", _masked(text))) if "{" in text or "}" in text else ""


def parse_statement(lines: list[Line]) -> Statement:
    try:
        head, options, block = _lark().parse("\n".join(line.text for line in lines)).children
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        line = lines[error.line - 1]
        ended = token is not None and token.type in ("$END", "_NEWLINE")
        spot = len(_without_comment(line.text).rstrip()) if ended else error.column - 1
        raise explain(line, _without_comment(line.text), spot, in_block=error.line > 1) from None
    return _statement(head, options, block, lines)


def _without_comment(text: str) -> str:
    return _text_or_comment().sub(lambda found: "" if found[0][0] == "#" else found[0], text)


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
