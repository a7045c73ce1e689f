"""Damages a text at random, in the ways that typing and copying do."""

import re

_MARKS = r"""-> -| → ⊣ : , . .. { } [ ] " “ ” \ # = ; ( ) ' - + | % é ² 𝑥 "a" "" "~" "\u{d800}" "\u{0}" """
_NUMBERS = "0 1 2 -1 0.5 -0 1e-320 1e400 007 0,5 99999999999999999999 2..3 3..2"
_INDICES = "[1] [2,2] [1..2] [0] [9999999]"
_WORDS = """input hidden output data from learn prune title seed init format test fixed shortcuts one_to_one
    fan_in density mcp softmax winner gaussian threshold bias width label classes scale length only"""
_UNSEEN = "   \n\n\n\r\t\u00a0\u200b\ufeff\0\x0b\u0301"
PIECES = [*_MARKS.split(), *_NUMBERS.split(), *_INDICES.split(), *_WORDS.split(), *_UNSEEN]


def mutated(text, rng, others=()):
    for _ in range(rng.choice([1, 1, 1, 2, 3, 6])):
        lines = text.split("\n")
        parts = lines if rng.random() < 0.3 else re.findall(r"(?s)[\w.]+|.", text) or [""]
        at, other = rng.randrange(len(parts)), rng.randrange(len(parts))
        piece = rng.choice(rng.choice([text, *others]).split("\n") if parts is lines else PIECES)
        match rng.randrange(8):
            case 0 | 1:
                del parts[at]
            case 2:
                parts[at], parts[other] = parts[other], parts[at]
            case 3:
                parts[at] = parts[other]
            case 4:
                parts.insert(at, piece)
            case 5 | 6:
                parts[at] = piece
            case _:
                parts[at:] = parts[at:] * 2 if rng.random() < 0.5 else []
        text = ("\n" if parts is lines else "").join(parts)
    return text
