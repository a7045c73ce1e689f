"""Gathers every phrase of the source into a catalogue, for a translator to fill in."""

from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from netdsl.errors import UsageError
from netdsl.files import PathLike, write_file
from netdsl.style.languages import find_language

_SOURCE = Path(__file__).parents[1]
_FUNCTIONS = {"say": None, "say_parts": None, "phrase": None, "say_count": (1, 2), "say_as": ((1, "c"), 2)}


def template() -> Catalog:
    """A comment that starts with `Translators:`, just above a phrase, goes with it."""
    catalog = Catalog(project="netdsl")
    found = extract_from_dir(_SOURCE, keywords=_FUNCTIONS, comment_tags=["Translators:"])
    for file, _, english, comments, context in found:
        catalog.add(english, locations=[(file, 0)], auto_comments=comments, context=context)
    return catalog


def write_catalogue(code: str, path: PathLike) -> None:
    """Start a catalogue, or add the new phrases to one that exists. No translation is lost."""
    if Path(path).exists():
        find_language(str(path))  # refuses a faulty file in plain words
        catalog = read_po(BytesIO(Path(path).read_bytes().removeprefix(b"\xef\xbb\xbf")))
    else:
        try:
            catalog = Catalog(Locale.parse(code), project="netdsl", header_comment="", fuzzy=False)
        except (ValueError, UnknownLocaleError):
            raise UsageError(f"`{code}` is no language's code", fix="give one such as sv or pt_BR") from None
    catalog.update(template(), no_fuzzy_matching=True, update_creation_date=False)
    content = BytesIO()
    write_po(content, catalog, width=110, include_lineno=False)
    write_file(path, content.getvalue())
