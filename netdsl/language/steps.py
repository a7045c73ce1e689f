"""Reads how to train: `learn` and `prune` steps, and the settings, such as `title`, `seed` and `init`."""

from pathlib import Path
from typing import Any

from netdsl.errors import NetError, listed
from netdsl.language.data import set_name
from netdsl.language.options import read_options
from netdsl.language.selection import Names
from netdsl.language.slips import suggestion
from netdsl.language.style import read_language, read_notation
from netdsl.language.syntax import Atom, Statement
from netdsl.language.values import singly, text_of, whole_number
from netdsl.learning import RULES
from netdsl.network.attributes import PRECISIONS
from netdsl.network.settling import Settle
from netdsl.pruning import METHODS
from netdsl.steps.init import Init
from netdsl.steps.step import Step

VERBS = {"learn": RULES, "prune": METHODS}
_NOUNS = {"learn": "learning rule", "prune": "pruning method"}
FORMAT = 2
TRAINED_BY = "# Trained by these steps:"
SETTINGS = {
    "format": f"format {FORMAT}",
    "title": 'title "Two spirals"',
    "seed": "seed 7",
    "init": "init: uniform -0.5 0.5",
    "language": "language de",
    "notation": 'notation: rate "η"',
    "settle": "settle: order shuffled",
    "precision": "precision single",
}


def read_step(statement: Statement, verb: str, head: list[Atom], names: Names) -> Step:
    """`head` is what follows the verb."""
    known = VERBS[verb]
    if not head:
        fix = f"write `{verb}` and then, before any colon, one of {listed(known, most=20)}"
        raise statement.first.error(f"`{verb}` needs a {_NOUNS[verb]}", fix)
    word, *more = head
    if word.word not in known:
        other = next((one for one in VERBS if word.word in VERBS[one]), None)
        whole = "_".join(atom.word for atom in head[:2])
        fix = (
            f"write `{other} {word.word}`"
            if other
            else suggestion(whole if whole in known else word.text, known)
        )
        raise word.error(f"{word.shown} is not a {_NOUNS[verb]}", fix)
    if more:
        raise statement.missing_colon(more[0])
    statement.refuse_block()
    options = read_options(known[word.word], statement.options, f"`{word.word}`", names)
    if "on" in options:
        options["on"] = set_name(options["on"])
    return known[word.word](place=statement.place, **options)


def read_any_step(statement: Statement, names: Names) -> Step:
    """As commands take a step, where `learn` may be left out."""
    verb, head = statement.first.word, statement.rest
    if verb not in VERBS:
        verb, head = "learn", [statement.first, *head]
    try:
        return read_step(statement, verb, head, names)
    except NetError as error:
        error.place = error.place or statement.place
        raise


def read_setting(statement: Statement, folder: Path) -> Any:
    word, atoms = statement.first.word, singly(statement.rest)
    if word == "language":
        return read_language(statement, folder)
    if word == "notation":
        return read_notation(statement)
    fix = f"write it as in `{SETTINGS[word]}`"
    statement.refuse_block()
    if word in ("init", "settle") and atoms:
        raise statement.missing_colon(atoms[0])
    if word == "settle":
        return Settle(**read_options(Settle, statement.options, "`settle`"))
    if word == "init":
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
    if word == "precision":
        if len(atoms) != 1 or atoms[0].word not in PRECISIONS:
            fix = "write `precision single` for float32, or `precision double` for float64"
            raise statement.error("`precision` is `single` or `double`", fix)
        return atoms[0].word
    number = whole_number(atoms[0]) if len(atoms) == 1 and atoms[0].kind == "NUMBERS" else None
    least = int(word == "format")
    if number is None or number < least:
        raise statement.error(f"`{word}` takes one whole number, {least} or more", fix)
    return number
