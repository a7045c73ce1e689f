"""The statements that a file has at most once: `format`, `title`, `seed` and `init`."""

from typing import Any

from netdsl.language.option_reader import read_options
from netdsl.language.syntax import Statement
from netdsl.language.values import singly, text_of, whole_number
from netdsl.steps.session import Init

FORMAT = 2
TRAINED_BY = "# Trained by these steps:"
SETTINGS = {
    "format": f"format {FORMAT}",
    "title": 'title "Two spirals"',
    "seed": "seed 7",
    "init": "init: uniform -0.5 0.5",
}


def read_setting(statement: Statement) -> Any:
    word, atoms = statement.first.word, singly(statement.rest)
    fix = f"write it as in `{SETTINGS[word]}`"
    statement.refuse_block()
    if word == "init":
        if atoms:
            raise statement.missing_colon(atoms[0])
        if not statement.options:
            raise statement.error(
                "`init` does not say how to start", f"{fix}, `init: normal 0.1` or `init: zero`"
            )
        return Init(**read_options(Init, statement.options, "`init`"))
    if statement.options:
        raise statement.error(f"`{word}` takes no colon", fix)
    if word == "title":
        if len(atoms) != 1 or atoms[0].kind != "TEXT":
            raise statement.error("`title` takes one text, in quotes", fix)
        return text_of(atoms[0])
    number = whole_number(atoms[0]) if len(atoms) == 1 and atoms[0].kind == "NUMBERS" else None
    least = int(word == "format")
    if number is None or number < least:
        raise statement.error(f"`{word}` takes one whole number, {least} or more", fix)
    return number
