"""The language and notation in force, and the words and numbers that follow from them."""

from netdsl.style.current import Style, current_style, language, notation, using
from netdsl.style.numbers import decimal, localized, percent, separated, separator
from netdsl.style.options import Notation
from netdsl.style.phrases import all_of, any_of, letter, phrase, say, say_as, say_count, say_parts

__all__ = [
    "Notation",
    "Style",
    "all_of",
    "any_of",
    "current_style",
    "decimal",
    "language",
    "letter",
    "localized",
    "notation",
    "percent",
    "phrase",
    "say",
    "say_as",
    "say_count",
    "say_parts",
    "separated",
    "separator",
    "using",
]
