"""Gathers every phrase of the source into a catalogue, for a translator to fill in."""

import ast
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po

from netdsl.errors import UsageError
from netdsl.files import PathLike, write_file
from netdsl.style.languages import find_language

_SOURCE = Path(__file__).parents[1]
_FUNCTIONS: dict[str, Any] = {
    "say": None,
    "say_parts": None,
    "phrase": None,
    "say_count": (1, 2),
    "say_as": ((1, "c"), 2),
}


@cache
def template() -> Catalog:
    """A comment that starts with `Translators:`, just above a phrase, goes with it."""
    catalog = Catalog(project="netdsl")
    for path in sorted(_SOURCE.rglob("*.py")):
        source, file = path.read_bytes(), path.relative_to(_SOURCE).as_posix()
        if b"netdsl.style" not in source:
            continue
        nodes = list(ast.walk(ast.parse(source)))
        functions = _FUNCTIONS if path.parent.name == "style" else _imported(nodes)
        code = BytesIO(source + _fields_of_f_strings(nodes))
        for _, english, comments, context in extract("python", code, functions, ["Translators:"]):
            catalog.add(english, locations=[(file, 0)], auto_comments=comments, context=context)
    return catalog


def _fields_of_f_strings(nodes: list[ast.AST]) -> bytes:
    """Each as a line of code, since before Python 3.12 Babel does not look into f-strings."""
    fields = (node.value for node in nodes if isinstance(node, ast.FormattedValue))
    return "".join(f"\n{ast.unparse(field)}\n" for field in fields).encode()


def _imported(nodes: list[ast.AST]) -> dict[str, Any]:
    """Those of our functions that a file takes from here. Another `say` is none of the catalogue's."""
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    aliases = (
        alias for node in imports if str(node.module).startswith("netdsl.style") for alias in node.names
    )
    return {
        alias.asname or alias.name: _FUNCTIONS[alias.name] for alias in aliases if alias.name in _FUNCTIONS
    }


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
