"""What the text of one cell means: a number, a class, or nothing."""

import math
import re
import unicodedata

_PLAIN = re.compile(r"[-+]?(?:[0-9]++(?:\.[0-9]*+|,[0-9]++)?|[.,][0-9]++)(?:[eE][-+]?[0-9]++)?")
_SPACED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[ \u00a0\u2009\u202f'’][0-9]{3})++(?:[.,][0-9]++)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:(?:\.[0-9]{3})++(?:,[0-9]++)?|(?:,[0-9]{3})++(?:\.[0-9]++)?)")
_SPACE = re.compile(r"[^\S \u3000]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_UNIT = re.compile(r"[(\[] *+[^\d()\[\]][^()\[\]]*+[)\]]\s*+$")
_MISSING = frozenset(("", "?", "na", "n/a", "nan", "null"))
_TRUTH = {"false": 0.0, "true": 1.0}
_TYPED = str.maketrans("−–－．０１２３４５６７８９", "---.0123456789", "\u200b\u200e\u200f\ufeff")

SHEET_ERROR = re.compile(r"#[A-Z][A-Z0-9/]{1,12}[!?]|#N/?[AV]\b")  # #DIV/0!, #N/A and their like


def number(cell: str) -> float | None:
    """The finite number that a cell spells, with a decimal point or comma."""
    text = cell.translate(_TYPED).strip()
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^-+0-9.,]", "", text)
    elif not _PLAIN.fullmatch(text):
        return None
    result = float(text.replace(",", "."))
    return result if math.isfinite(result) else None


def value(cell: str) -> float | None:
    """As `number`, but TRUE and FALSE count as 1 and 0."""
    result = number(cell)
    return _TRUTH.get(cell.strip().lower()) if result is None else result


def is_grouped(cell: str) -> bool:
    """Whether points or commas may be marking thousands, as in 1.234,5."""
    return bool(_GROUPED.fullmatch(cell.strip()))


def is_numeric(cell: str) -> bool:
    """Whether it was meant as a number, readable or not."""
    return value(cell) is not None or is_grouped(cell)


def is_missing(cell: str) -> bool:
    text = cell.strip()
    return text.lower() in _MISSING or bool(SHEET_ERROR.fullmatch(text))


def class_name(label: str | float) -> str:
    """One spelling for each class: `1`, `1.0` and `1,0` are all "1"."""
    if not isinstance(label, str):
        return repr(label + 0.0).removesuffix(".0")
    text = plain(label)
    spelled = number(text)
    return text if spelled is None or abs(spelled) >= 1e15 else class_name(spelled)  # longer ones would merge


def folded(name: str) -> str:
    """A name without its letter case and spacing."""
    return "".join(unicodedata.normalize("NFC", name).translate(_TYPED).casefold().split())


def plain(cell: str) -> str:
    """A cell's text on one line, and harmless on a terminal."""
    return _CONTROL.sub("\ufffd", _SPACE.sub(" ", unicodedata.normalize("NFC", cell))).strip()


def quoted(cell: str) -> str:
    text = plain(cell)
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'


def loose(name: str) -> tuple[str, ...]:
    """A name's words and numbers alone, so that `x[1]`, `X1`, `x_1` and `x1 (cm)` are alike."""
    text = _UNIT.sub("", unicodedata.normalize("NFKC", name).casefold())
    return tuple(re.findall(r"[^\W\d_]+|\d+", text)) or (name,)
