"""Languages for tests: one with longer words in other letters, and English with decimal commas."""

import math
import re
from functools import cache
from string import ascii_lowercase

from babel.messages import Catalog
from babel.messages.pofile import write_po

from netdsl.style import Style
from netdsl.style.template import template

_CYRILLIC = "абцдефгхийклмнопярстувшжыз"
_LETTERS = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), _CYRILLIC + _CYRILLIC.upper())
_FUNCTIONS = {"exp", "ln", "min", "max", "sign", "tanh"}


def _translated(english):
    """Each word grows by a third. Fields and single letters stay."""

    def longer(match):
        word = match[0]
        return word if word[0] == "{" else (word + word[-math.ceil(len(word) / 3) :]).translate(_LETTERS)

    return re.sub(r"\{\w+\}|[A-Za-z]{2,}", longer, english)


@cache
def _messages():
    return [message for message in template() if message.id]


def _language(path, messages):
    catalog = Catalog(locale="fi", fuzzy=False)  # no point even between thousands
    for message in messages:
        forms = tuple(map(_translated, message.id)) if message.pluralizable else _translated(message.id)
        catalog.add(message.id, forms, context=message.context)
    with path.open("wb") as file:
        write_po(file, catalog)
    return Style(str(path))


def made_up_language(folder):
    return _language(folder / "made-up.po", _messages())


def decimal_commas(folder):
    return _language(folder / "commas.po", [])


def english_in(text, own=()):
    """The words that bypass the catalogue and the numbers with a decimal point. `own` are the user's."""
    return set(re.findall(r"[A-Za-z]{2,}|\d\.\d+", text)) - _FUNCTIONS - set(own)
