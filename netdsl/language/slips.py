"""Says what went wrong where a line does not parse, by recognising the slips that people make."""

import re
import unicodedata
from collections.abc import Iterator

from netdsl.errors import ModelError
from netdsl.language.syntax import Atom, Line, shortened
from netdsl.network.names import is_word

_NEAR = 80  # characters searched on either side of the fault
_SHAPE = "a statement reads `head: option, option`, as in `learn backprop: rate 0.2, epochs 50`"

# A pattern that covers the faulty spot, the cause and the fix. `{0}` is the match, `{1}` its first group.
_SLIPS = (
    (r"(?i)(?<=\bfrom )\s*([^\s\"'‘:]+(?::[\\/][^\s:]*)?)", "a file's name needs quotes", 'write `from "{1}"`'),
    (r"(?i)(?<=^title )\s*([^\"'‘“=]+)", "a title needs quotes", 'write `title "{1}"`'),
    (r"(?i)(?<=\bencoding )\s*([\w-]+)", "an encoding's name needs quotes", 'write `encoding "{1}"`'),
    (r"['‘‚«]([^'‘’»]*)['‘’»]", "text goes in double quotes", 'write `"{1}"`'),
    (r"[\"“”„].*", "this text has no closing quote", 'end it with `"`; a backslash before that is written `\\\\`'),
    (r"<[-=]+>?|←", "`{0}` is not an arrow of this language", "links run from left to right: `source -> target`"),
    (r"[-=]{2,}\||- \||=\||-o\b", "`{0}` is not an arrow of this language", "a veto is written `-|`"),
    (r"(?:[-=—–]+ *)?>+|[⇒⟶➔➜]", "`{0}` is not an arrow of this language", "a link is written `->`"),
    (r"//|/\*|^\s*(?:%|--|;)", "`{0}` does not start a comment", "comments start with `#`"),
    (r"([^\W\d]\w*) *= *([^\s,]*)", "values follow their word without `=`", "write `{1} {2}`"),
    (r"\b[1-9]\d{0,2}(?:,\d{3}){2,}\b", "numbers have no thousands separators", "leave out the commas"),
    (
        r"(?<![\d.,])([-+]?[1-9]\d{0,2}),(\d{3})(?![\d.]|,\d)",
        "`{0}` could be read in three ways",
        "write `{1}{2}` or `{1}.{2}` for one number, or `{1}, {2}` for two",
    ),
    (
        r"(?<![\d.,])([-−–+]?\d+),(\d+)(?![\d.]|,[-\d])",
        "`{0}` could be one number or two",
        "write `{1}.{2}` for one, or `{1}, {2}` for two",
    ),
    (r"[-−–+]?[\d.]+(?:,[-−–+]?[\d.]+)+", "`{0}` needs a space after each comma", "write numbers as `1, 0` or `1 0`"),
    (r"([-+]?[\d.]+) *%", "numbers are written without `%`", "write `split 80 20`, or a share such as `density 0.2`"),
    (r"\d+(?:[/:]\d+)+", "`{0}` is not a number", "write a fraction as `0.5`, and shares as `split 80 20`"),
    (r"[\d.]+ *(?:\^|\*\*?) *[-+]?[\d.]+", "`{0}` is not a number", "write it out, or as in `1e-3`"),
    (r"([-+]?[\d.]*\d)([-−–+][\d.]+)", "`{0}` is not a number", "write `{1} {2}` for two numbers, or a range as `2..14`"),
    (r"(?<![\w.])0[01]+\b", "`{0}` is not a number", "put spaces between the values: `0 1 1 1 0`"),
    (r"([^\W\d]\w*)(-\d[\d.]*)", "`{0}` is neither a name nor a number", "write `{1} {2}`; names have no `-`"),
    (r"[^\W\d]\w*(?:-\w+)+", "`{0}` has a hyphen", "join the parts of a word with `_`, as in `fan_in`"),
    (r"([-−–+]) +([\d.]+)", "the sign stands apart from its number", "write `{1}{2}`"),
    (r"(?<![\w.])[-−–+]?\.?\d[\w.]*", "`{0}` is not a number", "numbers look like `2`, `-0.5` or `1e-3`; names start with a letter"),
    (r"(\w+)\[(\d+)\] *\[(\d+)\]", "a grid takes one pair of brackets", "write `{1}[{2}, {3}]`"),
    (r"(\w+) *\((\d+(?:, *\d+)?)\)", "round brackets have no meaning here", "a group is written `{1}[{2}]`, and an option `{1} {2}`"),
    (r"(?<=\w)\[[^\]]*$", "this `[` is never closed", "add `]`, as in `h[3]`"),
    (r"[][()]", "`{0}` has no meaning here", "lists need no brackets: `a, b -> y: 0.3 -0.7`"),
    (r"; *$", "statements end without `;`", "remove it"),
    (r";", "`;` has no meaning here", "put each statement or row on its own line, and commas between options"),
    (r"\|", "`|` has no meaning here", "a veto is written `-|`, and a pattern `0 1 -> 1`"),
    (r"[-−–—]+", "`{0}` is not an arrow of this language", "a link is written `->`, and a veto `-|`"),
)  # fmt: skip


def explain(line: Line, code: str, spot: int, in_block: bool) -> ModelError:
    """The error for a line whose `code`, the part before any comment, stops making sense at `spot`."""
    if spot >= len(code.rstrip()):
        return _unfinished(line, code.rstrip())
    if error := _misplaced(line, code, spot, in_block):
        return error
    for found, cause, fix in _matches(code, spot):
        parts = [shortened(part.strip()) for part in (found[0], *found.groups())]
        return ModelError(cause.format(*parts), line.place(found.start(), len(found[0])), fix.format(*parts))
    return _stray(line, spot, "remove it, or put it in quotes if it is text; " + _SHAPE)


def _matches(code: str, spot: int) -> Iterator[tuple[re.Match[str], str, str]]:
    for pattern, cause, fix in _SLIPS:
        for found in re.compile(pattern).finditer(code, max(0, spot - _NEAR), spot + _NEAR):
            if found.start() <= spot < found.end():
                yield found, cause, fix
        if (found_here := re.compile(pattern).match(code, spot, spot + _NEAR)) and code[spot] in '"“”„':
            yield found_here, cause, fix


def _unfinished(line: Line, code: str) -> ModelError:
    place = line.place(max(0, len(code) - 1))
    if code.endswith(":"):
        if code.strip().casefold() == "data:":
            return ModelError("nothing follows the colon", place, "put the patterns between `data {` and `}`")
        return ModelError(
            "nothing follows the colon", place, "put the options on this same line, or remove it"
        )
    if code.endswith(","):
        return ModelError(
            "nothing follows the comma", place, "a statement stays on one line; or remove the comma"
        )
    if code.endswith((">", "|", "→", "⊣")):
        return ModelError("the arrow points at nothing", place, "name its target: `x -> y`")
    return ModelError("the statement is not complete", place, _SHAPE)


def _misplaced(line: Line, code: str, spot: int, in_block: bool) -> ModelError | None:
    """A mark of the language where it does not belong."""
    before, mark, place = code[:spot].rstrip(), code[spot], line.place(spot)
    if before.endswith("}"):
        return ModelError(
            "the statement goes on after its block", place, "options go before `{`: `x -> y: fixed {`"
        )
    if mark == "}":
        return ModelError("this `}` closes nothing", place, "remove it, or open the block with `{`")
    if mark == "{":
        return ModelError(
            "a block cannot start here", place, "write `data {` or `x -> y {`, with no colon or comma"
        )
    if mark in ":," and (in_block or "{" in before):
        fix = "a row holds numbers, as in `0.1 -0.2`, or a pattern, as in `0 1 -> 1`"
        return ModelError(f"`{mark}` does not belong here in a row", place, fix)
    if mark == ":" and ":" in before:
        found = re.match(
            r"(\w*) *: *([^\s,]*)", code[len(before) - len(re.split(r"\W", before[-_NEAR:])[-1]) :]
        )
        mended = f": `{shortened(found[1])} {shortened(found[2])}`" if found and found[1] else ""
        return ModelError(
            "a statement has only one colon", place, f"values follow their word directly{mended}"
        )
    if mark in ":,":
        return ModelError(f"something is missing before this `{mark}`", place, _SHAPE)
    if re.match(r"[-−–][>|]|[→⊣]", code[spot : spot + 2]) and not before.endswith(("-", "=", "<")):
        if ":" in before:
            fix = "declare neurons on one line and link them on another; a chain's options follow its end"
            return ModelError("an arrow cannot follow the colon", place, fix)
        return ModelError("the arrow starts from nothing", place, "name its source: `x -> y`")
    return None


def explain_character(word: Atom) -> ModelError:
    """The error for a word with a character that no name may have."""
    text = word.text
    offset = next((at for at, c in enumerate(text) if not is_word("x" + c if at else c)), 0)
    for found, cause, fix in _matches(word.line.text, word.start + offset):
        if found.start() == word.start + offset:
            parts = [shortened(part) for part in (found[0], *found.groups())]
            return ModelError(
                cause.format(*parts), word.line.place(found.start(), len(found[0])), fix.format(*parts)
            )
    return _stray(
        word.line, word.start + offset, "names have letters, digits and `_`; remove it, or retype the word"
    )


def _stray(line: Line, spot: int, fix: str) -> ModelError:
    character = line.text[spot]
    shown = f"`{character}`" if character.isprintable() else "an invisible character"
    if not (character.isascii() and character.isprintable()):
        shown += f" ({unicodedata.name(character, f'U+{ord(character):04X}').lower()})"
    return ModelError(f"{shown} has no meaning here", line.place(spot), fix)
