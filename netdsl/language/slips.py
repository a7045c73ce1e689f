"""Says what went wrong where a line does not parse, by recognising the slips that people make."""

import re
import unicodedata

from netdsl.errors import ModelError
from netdsl.language.syntax import Atom, Line, shortened
from netdsl.network.names import is_word

_NEAR = 80  # characters searched on either side of the fault
_NO_ARROW = "`{0}` is not an arrow of this language"
_NO_NUMBER = "`{0}` is not a number"
_SHAPE = "a statement reads `head: option, option`, as in `learn backprop: rate 0.2, epochs 50`"

# A pattern that covers the faulty spot, the cause and the fix. `{0}` is the match, `{1}` its first group.
_SLIPS = (
    (
        r"(?i)(?<=\bfrom )\s*([^\s\"'‘:]+(?::[\\/][^\s:]*)?)",
        "a file's name needs quotes",
        'write `from "{1}"`',
    ),
    (r"(?i)(?<=^title )\s*([^\"'‘“=]+)", "a title needs quotes", 'write `title "{1}"`'),
    (r"(?i)(?<=\bencoding )\s*([\w-]+)", "an encoding's name needs quotes", 'write `encoding "{1}"`'),
    (r"['‘‚«]([^'‘’»]*)['‘’»]", "text goes in double quotes", 'write `"{1}"`'),
    (
        r"[\"“”„].*",
        "this text has no closing quote",
        'end it with `"`; a backslash before that is written `\\\\`',
    ),
    (r"<[-=]+>?|←", _NO_ARROW, "links run from left to right: `source -> target`"),
    (r"[-=]{2,}\||- \||=\||-o\b", _NO_ARROW, "a veto is written `-|`"),
    (r"(?:[-=—–]+ *)?>+|[⇒⟶➔➜]", _NO_ARROW, "write `->`"),
    (r"//|/\*|^\s*(?:%|--|;)", "`{0}` does not start a comment", "comments start with `#`"),
    (r"([^\W\d]\w*) *= *([^\s,]*)", "values follow their word without `=`", "write `{1} {2}`"),
    (r"\b[1-9]\d{0,2}(?:,\d{3}){2,}\b", "numbers have no thousands separators", "leave out the commas"),
    (
        r"(?<![\d.,])([-+]?[1-9]\d{0,2}),(\d{3})(?![\d.]|,\d)",
        "`{0}` could be read in three ways",
        "write `{1}{2}` for a whole number, `{1}.{2}` for a fraction, or `{1}, {2}` for two numbers",
    ),
    (
        r"(?<![\d.,])([-−–+]?\d+),(\d+)(?![\d.]|,[-\d])",
        "`{0}` could be one number or two",
        "write `{1}.{2}` for one, or `{1}, {2}` for two",
    ),
    (
        r"[-−–+]?[\d.]+(?:,[-−–+]?[\d.]+)+",
        "`{0}` needs a space after each comma",
        "write numbers as `1, 0` or `1 0`",
    ),
    (
        r"([-+]?[\d.]+) *%",
        "numbers are written without `%`",
        "write `split 80 20`, or a share such as `density 0.2`",
    ),
    (r"\d+(?:[/:]\d+)+", _NO_NUMBER, "write a fraction as `0.5`, and shares as `split 80 20`"),
    (r"[\d.]+ *(?:\^|\*\*?) *[-+]?[\d.]+", _NO_NUMBER, "write it out, or as in `1e-3`"),
    (r"([-+]?[\d.]*\d)([-−–+][\d.]+)", _NO_NUMBER, "write `{1} {2}` for two numbers, or a range as `2..14`"),
    (r"(?<![\w.])0[01]+\b", _NO_NUMBER, "put spaces between the values: `0 1 1 1 0`"),
    (
        r"([^\W\d]\w*)(-\d[\d.]*)",
        "`{0}` is neither a name nor a number",
        "write `{1} {2}`; names have no `-`",
    ),
    (
        r"[^\W\d]\w*(?:-\w+)+",
        "`{0}` has a hyphen",
        'join the parts of a word with `_`, as in `fan_in`; a class or a header goes in quotes: `"{0}"`',
    ),
    (r"([-−–+]) +([\d.]+)", "the sign stands apart from its number", "write `{1}{2}`"),
    (
        r"(?<![\w.])[-−–+]?\.?\d[\w.]*",
        _NO_NUMBER,
        "numbers look like `2`, `-0.5` or `1e-3`; names start with a letter",
    ),
    (r"(\w+)\[(\d+)\] *\[(\d+)\]", "a grid takes one pair of brackets", "write `{1}[{2}, {3}]`"),
    (
        r"(\w+) *\((\d+(?:, *\d+)?)\)",
        "round brackets have no meaning here",
        "a group is written `{1}[{2}]`; an option's value follows after a space",
    ),
    (r"(?<=\w)\[[^\]]*$", "this `[` is never closed", "add `]`, as in `h[3]`"),
    (r"[()]", "round brackets have no meaning here", _SHAPE),
    (r"[][]", "`{0}` has no meaning here", "lists need no brackets: `a, b -> y: 0.3 -0.7`"),
    (r"; *$", "statements end without `;`", "remove it"),
    (
        r";",
        "`;` has no meaning here",
        "put each statement or row on its own line, and commas between options",
    ),
    (r"\|", "`|` has no meaning here", "a veto is written `-|`, and a pattern `0 1 -> 1`"),
    (r"[-−–—]+", _NO_ARROW, "a link is written `->`, and a veto `-|`"),
)


def explain(line: Line, code: str, spot: int, in_block: bool) -> ModelError:
    """The error for a line whose `code`, the part outside quotes and comments, goes wrong at `spot`."""
    if spot >= len(code):
        return _unfinished(line, code)
    return (
        _misplaced(line, code, spot, in_block)
        or _known_slip(line, code, spot, max(0, spot - _NEAR))
        or _stray(line, spot, "remove it, or put it in quotes if it is text")
    )


def _known_slip(line: Line, code: str, spot: int, start: int) -> ModelError | None:
    for pattern, cause, fix in _SLIPS:
        for found in re.compile(pattern).finditer(code, start, spot + _NEAR):
            if found.start() <= spot < found.end():
                spans = map(found.span, range(len(found.groups()) + 1))
                parts = [shortened(line.text[begin:end].strip()) for begin, end in spans]
                place = line.place(found.start(), len(found[0]))
                return ModelError(cause.format(*parts), place, fix.format(*parts))
    return None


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
    spot = word.start + next((at for at, c in enumerate(word.text) if not is_word("x" + c if at else c)), 0)
    fix = "names have letters, digits and `_`; remove it, or retype the word"
    return _known_slip(word.line, word.line.text, spot, spot) or _stray(word.line, spot, fix)


def _stray(line: Line, spot: int, fix: str) -> ModelError:
    character = line.text[spot]
    shown = f"`{character}`" if character.isprintable() else "an invisible character"
    if not (character.isascii() and character.isprintable()):
        shown += f" ({unicodedata.name(character, f'U+{ord(character):04X}').lower()})"
    return ModelError(f"{shown} has no meaning here", line.place(spot), fix)
