"""A language: its translations and its way with numbers, read from a gettext catalogue."""

import gettext
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from netdsl.errors import FileError, Place, UsageError, listed
from netdsl.files import read_bytes
from netdsl.limits import Limit

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

BUNDLED = ("en", "de", "fi")
CATALOGUES = Path(__file__).with_name("catalogues")
FIELD = re.compile(r"\{(\w+)\}")
_ANY_BRACES = re.compile(r"\{([^{}]*)\}")
_BYTES = Limit(5_000_000, "bytes in a catalogue", "name a .po file that was made for netdsl")
_START = "`python -m netdsl.style sv sv.po` starts a catalogue"


@dataclass(frozen=True, eq=False)
class Language:
    """The defaults are English. `messages` has each translation's plural forms, by context and English."""

    code: str = "en"
    decimal_mark: str = "."
    thousands_mark: str = ","
    percent_pattern: str = "#%"
    messages: Mapping[tuple[str | None, str], tuple[str, ...]] = field(default_factory=dict)
    plural_form: Callable[[int], int] = lambda count: int(count != 1)


ENGLISH = Language()


def find_language(name: str, place: Place | None = None) -> Language:
    """A bundled language by its code, or a user's by its `.po` file. `place` is where it is named."""
    if name == "en":
        return ENGLISH
    if name not in BUNDLED and not name.lower().endswith(".po"):
        fix = f'choose from {listed(BUNDLED)}, or name a catalogue such as "sv.po"; {_START}'
        raise UsageError(f"`{name}` is not a language that netdsl has", place, fix)
    path = CATALOGUES / f"{name}.po" if name in BUNDLED else name
    return _read(read_bytes(path, _BYTES, place), str(path))


@lru_cache(maxsize=8)
def _read(content: bytes, file: str) -> Language:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    catalog = _parsed(content, file)
    if (locale := catalog.locale) is None:
        fix = f'write a code such as "Language: sv\\n" in its header; {_START}'
        raise FileError("the catalogue names no known language", Place(file), fix)
    messages = {}
    for message in catalog:
        english, forms = _forms(message.id), _forms(message.string or "")
        if english[0] and all(forms) and not message.fuzzy:
            _check_fields(message, file)
            messages[message.context, english[0]] = forms
    return Language(
        str(locale),
        get_decimal_symbol(locale),
        get_group_symbol(locale),
        re.sub(r"[#,0]+", "#", locale.percent_formats[None].pattern.partition(";")[0]),
        messages,
        _plural_form(catalog, file),
    )


def _parsed(content: bytes, file: str) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(BytesIO(content.removeprefix(b"\xef\xbb\xbf")), abort_invalid=True)
    except PoFileError as error:
        place = Place(file, error.lineno + 1, text=error.line)
        fix = 'an entry is a line `msgid "English"` and a line `msgstr "translation"`'
        raise FileError("this is not a line of a .po catalogue", place, fix) from None
    except (ValueError, LookupError) as error:
        fix = 'save it as UTF-8, with "Content-Type: text/plain; charset=utf-8\\n" in its header'
        raise FileError(f"the catalogue cannot be read: {error}", Place(file), fix) from None


def _forms(text: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def _check_fields(message: "Message", file: str) -> None:
    """A translation has the fields of the English and no others, or a figure would go missing."""
    english = _forms(message.id)
    wanted = set(_ANY_BRACES.findall(english[-1]))
    optional = {"count"} if message.pluralizable else set()
    for form in _forms(message.string or ""):
        found = set(_ANY_BRACES.findall(form))
        for names, fault in ((found - wanted, "has the unknown"), (wanted - found - optional, "lacks the")):
            if names:
                raise FileError(
                    f'the translation of "{english[0]}" {fault} field {{{min(names)}}}',
                    Place(file, message.lineno),
                    "keep what stands in braces just as the English has it",
                )


def _plural_form(catalog: "Catalog", file: str) -> Callable[[int], int]:
    """gettext admits only arithmetic on n in the header's formula."""
    try:
        form = gettext.c2py(catalog.plural_expr)
        if all(0 <= form(count) < catalog.num_plurals for count in range(200)):
            return form
    except (ValueError, ArithmeticError):
        pass
    fix = 'write, for instance, "Plural-Forms: nplurals=2; plural=(n != 1);\\n"'
    raise FileError("the catalogue's Plural-Forms does not pick one of its forms", Place(file), fix)
