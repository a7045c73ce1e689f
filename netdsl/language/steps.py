"""Reads `learn` and `prune` steps."""

from netdsl.errors import NetError, listed
from netdsl.language.data import set_name
from netdsl.language.options import read_options
from netdsl.language.selection import Names
from netdsl.language.slips import suggestion
from netdsl.language.syntax import Atom, Statement
from netdsl.learning import RULES
from netdsl.pruning import METHODS
from netdsl.steps.step import Step

VERBS = {"learn": RULES, "prune": METHODS}
_NOUNS = {"learn": "learning rule", "prune": "pruning method"}
TRAINED_BY = "# Trained by these steps:"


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
