"""Recognises the slips that people make, and words from other programs, so that an error can give the fix."""

import re
import unicodedata
from collections.abc import Collection

from netdsl.errors import ModelError, listed, nearest
from netdsl.language.syntax import Atom, Line, shortened
from netdsl.network.graph import is_word
from netdsl.network.kinds import KINDS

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
    (r"<[-=~]*>|⇔|⇄", _NO_ARROW, "a two-way link is written `<->`"),
    (r"[-~]*~[-~]* *>+", _NO_ARROW, "a delayed link is written `~>`"),
    (r"<[-=~]+|←", _NO_ARROW, "links run from left to right: `source -> target`"),
    (r"[-=]{2,}\||- \||=\||-o\b", _NO_ARROW, "a veto is written `-|`"),
    (r"(?:[-=—–]+ *)?>+|[⇒⟶➔➜]", _NO_ARROW, "write `->`"),
    (
        r"[-−–+]?(?:[\w.]+ *[-+*/^] *)?@\w+ *[-+*/^] *[\w.@]+|(?:[\w.]+ *[+*/^] *|[-−–+])@\w+",
        "there are no expressions",
        "give this number a name and a line of its own",
    ),
    (r"@\W*\d*", "`@` needs a number's name", "write `n = 5` on a line of its own, and then `@n`"),
    (r"//|/\*|^\s*(?:%|--|;)", "`{0}` does not start a comment", "comments start with `#`"),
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
    (r"([^\W\d]\w*) *= *([^\s,]*)", "values follow their word without `=`", "write `{1} {2}`"),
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
    (r"[-−–—]+", _NO_ARROW, "a link is written `->`, a delayed one `~>`, and a veto `-|`"),
)

# What people call things elsewhere, so that an error can offer this language's word.
_ALSO_CALLED = {
    "input": "in",
    "hidden": "layer neuron neurons unit units",
    "output": "out",
    "data": "patterns dataset load",
    "learn": "train fit learning",
    "title": "name",
    "threshold": "theta θ",
    "width": "sigma σ",
    "scale": "normalize normalise standardize standardise",
    "standard": "z zscore",
    "range": "minmax",
    "backprop": "bp sgd gd gradient_descent momentum",
    "delta": "adaline lms widrow_hoff",
    "conjugate_gradient": "cg",
    "kohonen": "som",
    "rate": "lr eta η alpha α learning learning_rate learnrate",
    "epochs": "iterations iters steps cycles max_iter passes",
    "until": "goal error tolerance tol stop",
    "decay": "weight_decay l2 lambda λ",
    "batch": "batch_size minibatch",
    "order": "shuffle shuffled",
    "shortcuts": "skip",
    "window": "kernel kernel_size filter conv",
    "pad": "padding",
    "shared": "tied",
    "fixed": "frozen constant",
    "fixed_threshold": "fixed",
    "colors": "color colour colours",
    "xor": "parity",
    "digits": "mnist",
}


def explain(line: Line, code: str, spot: int, in_block: bool) -> ModelError:
    """The error for a line whose `code`, the part outside quotes and comments, goes wrong at `spot`."""
    if spot >= len(code):
        return _unfinished(line, code)
    if found := _misplaced(code, spot, in_block):
        return ModelError(found[0], line.place(spot), found[1])
    slip = _known_slip(line, code, spot, max(0, spot - _NEAR))
    return slip or _stray(line, spot, "remove it, or put it in quotes if it is text")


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
    if code.strip().casefold() == "data:":
        cause, fix = "nothing follows the colon", "put the patterns between `data {` and `}`"
    elif code.endswith(":"):
        cause, fix = "nothing follows the colon", "put the options on this same line, or remove it"
    elif code.endswith(","):
        cause, fix = "nothing follows the comma", "a statement stays on one line; or remove the comma"
    elif code.endswith("="):
        cause, fix = "nothing follows the `=`", "give the number: `n = 5`"
    elif code.endswith((">", "|", "→", "⊣", "⇝", "↔")):
        cause, fix = "the arrow points at nothing", "name its target: `x -> y`"
    else:
        cause, fix = "the statement is not complete", _SHAPE
    return ModelError(cause, line.place(max(0, len(code) - 1)), fix)


def _misplaced(code: str, spot: int, in_block: bool) -> tuple[str, str] | None:
    """The cause and the fix, where a mark of the language stands out of place."""
    before, mark = code[:spot].rstrip(), code[spot]
    if before.endswith("}"):
        return "the statement goes on after its block", "options go before `{`: `x -> y: fixed {`"
    if mark == "}":
        return "this `}` closes nothing", "remove it, or open the block with `{`"
    if mark == "{":
        return "a block cannot start here", "write `data {` or `x -> y {`, with no colon or comma"
    if mark in ":," and (in_block or "{" in before):
        fix = "a row holds numbers, as in `0.1 -0.2`, or a pattern, as in `0 1 -> 1`"
        return f"`{mark}` does not belong here in a row", fix
    if mark == ":" and ":" in before:
        word_start = len(before) - len(re.split(r"\W", before[-_NEAR:])[-1])
        found = re.match(r"(\w*) *: *([^\s,]*)", code[word_start:])
        mended = f": `{shortened(found[1])} {shortened(found[2])}`" if found and found[1] else ""
        return "a statement has only one colon", f"values follow their word directly{mended}"
    if mark in ":,":
        return f"something is missing before this `{mark}`", _SHAPE
    if re.match(r"[-−–][>|]|~>|<->|[→⊣⇝↔]", code[spot : spot + 3]) and not before.endswith(tuple("-=<~")):
        if ":" in before:
            fix = "declare neurons on one line and link them on another; a chain's options follow its end"
            return "an arrow cannot follow the colon", fix
        return "the arrow starts from nothing", "name its source: `x -> y`"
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


def suggest(word: str, known: Collection[str]) -> str | None:
    """The known word that was probably meant."""
    word = word.casefold()[:100]
    for one in known:
        others = KINDS[one].also_called if one in KINDS else _ALSO_CALLED.get(one, "")
        if word in others.split():
            return one
    # Short words are alike by chance, so a slip must keep one end of the word.
    return nearest(word, (one for one in known if one[0] == word[:1] or one[-2:] == word[-2:]))


def suggestion(word: str, known: Collection[str]) -> str:
    match = suggest(word, known)
    return f"did you mean `{match}`?" if match else f"choose from {listed(known, most=20)}"
