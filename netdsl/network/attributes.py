"""Which names, attributes and values a neuron or a link may have."""

import difflib
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from numbers import Integral, Real
from typing import Any

import numpy as np

from netdsl.errors import ModelError, Place, listed, offer
from netdsl.network.error_functions import ERROR_NAMES, unsuited
from netdsl.network.graph import RESERVED, ROLES, is_name, member_name, split_name
from netdsl.network.kinds import KINDS, KindOption, kind_options
from netdsl.network.settling import Settle
from netdsl.network.windows import Window

Check = tuple[Callable[[Any], bool], str]  # a test, and what it asks for

FITTED = {"standard": ("mean", "sd"), "range": ("min", "max"), "length": (), "none": ()}
STATEMENT_KEYS = ("role", "kind", "by", "winners", "error", "caption", "scale")  # one value for a statement
_LARGEST = sys.float_info.max
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f]")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Fault:
    """A broken rule. It names the neuron, attribute or links, so that a file's reader can find the place."""

    message: str
    fix: str
    neuron: str | None = None
    attribute: str | None = None
    links: tuple[tuple[str, str], ...] = ()

    def error(self, place: Place | None = None) -> ModelError:
        return ModelError(self.message, place, self.fix)


def _is_number(value: Any) -> bool:
    if isinstance(value, np.floating):
        value = float(value)
    is_real = type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))
    return is_real and -_LARGEST <= value <= _LARGEST


def _is_whole(value: Any) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and not _SURROGATE.search(value)


def _is_color(value: Any) -> bool:
    from PIL.ImageColor import colormap  # the names of CSS

    return isinstance(value, str) and bool(value in colormap or re.fullmatch("#[0-9a-fA-F]{6}", value))


def _are_windows(value: Any) -> bool:
    return isinstance(value, tuple) and all(isinstance(one, Window) for one in value)


def _one_of(*words: str) -> Check:
    return lambda value: isinstance(value, str) and value in words, f"one of {listed(words, most=20)}"


_NUMBER: Check = (_is_number, "a finite number")
_POSITIVE: Check = (lambda value: _is_number(value) and value > 0, "a number above 0")
_FLAG: Check = (lambda value: isinstance(value, bool | np.bool_), "True or False")
_LINE: Check = (lambda value: _is_text(value) and not _CONTROL.search(value), "one line of printable text")
_COLOR: Check = (_is_color, 'a colour of CSS in small letters, such as "teal", or a code such as "#1f77b4"')

_WHOLE: Check = (_is_whole, "a whole number")

PRECISIONS = ("single", "double")  # float32 and float64
GRAPH_RULES: dict[str, Check] = {
    "title": _LINE,
    "settle": (lambda value: isinstance(value, Settle), "a `Settle`"),
    "precision": _one_of(*PRECISIONS),
    "windows": (_are_windows, "a tuple of `Window`s"),
}
LINK_RULES = {"weight": _NUMBER, "fixed": _FLAG, "veto": _FLAG, "shared": _WHOLE, "delayed": _FLAG}
_NEURON_RULES: dict[str, Check] = {
    "role": _one_of(*ROLES),
    "statement": _WHOLE,
    "threshold": _NUMBER,
    "as_bias": _FLAG,
    "fixed_threshold": _FLAG,
    "width": _POSITIVE,
    "fixed_width": _FLAG,
    "by": _one_of("distance", "dot"),
    "winners": (lambda value: _is_whole(value) and value > 0, "a whole number, 1 or more"),
    "error": _one_of(*ERROR_NAMES),
    "label": _LINE,
    "caption": _LINE,
    "scale": _one_of(*FITTED),
    "mean": _NUMBER,
    "sd": (lambda value: _is_number(value) and value >= 0, "a number, 0 or more"),
    "min": _NUMBER,
    "max": _NUMBER,
    "class": (_is_text, "text"),
    "low_class": (_is_text, "text"),
    "color": _COLOR,
    "low_color": _COLOR,
    "fill": _NUMBER,
    "strict": _FLAG,
    "shared_threshold": _FLAG,
    "dropout": (lambda value: _is_number(value) and 0 <= value < 1, "a number, at least 0 and below 1"),
    "start": (lambda value: _is_number(value) or _is_text(value), "a number, or the name of an input"),
}
FLAGS = frozenset(key for key, rule in (_NEURON_RULES | LINK_RULES).items() if rule is _FLAG)


def neuron_rules() -> dict[str, Check]:
    """For the kinds that are known by now."""
    return _rules_for(tuple(KINDS.values()))


@lru_cache(maxsize=1)
def _rules_for(_: object) -> dict[str, Check]:
    own = {option.word: _within(option) for option in kind_options()}
    return _NEURON_RULES | {"kind": _one_of(*KINDS)} | own


def _within(option: KindOption) -> Check:
    about = option.about
    return lambda value: _is_number(value) and not about.broken_by(value), f"a number {about.bounds}".strip()


def bad_value(
    attributes: Mapping[Any, Any], rules: dict[str, Check], owner: str
) -> tuple[str, str, str] | None:
    """The first attribute that breaks its rule: a message, a fix and its key. Users' own keys are free."""
    for key, value in attributes.items():
        if key in rules:
            test, wanted = rules[key]
            if not test(value):
                shown = "too long" if _is_whole(value) and abs(value) > _LARGEST else f"{value!r:.60}"
                return f"the {key} of {owner} is {shown}", f"it must be {wanted}", key
        elif meant := _slip_for(key, tuple(rules)):
            fix = "set `threshold` to minus the bias" if key == "bias" else f"did you mean `{meant}`?"
            return f"`{key}` on {owner} would have no effect", fix, key
    return None


@lru_cache(maxsize=256)
def _slip_for(key: Any, known: tuple[str, ...]) -> str | None:
    if (meant := {"bias": "threshold", "fixed": "fixed_threshold"}.get(key)) in known:
        return meant
    return next(iter(difflib.get_close_matches(str(key).lower(), known, n=1, cutoff=0.85)), None)


def neuron_faults(name: str, node: Mapping[str, Any]) -> Iterator[Fault]:
    if bad := bad_value(node, neuron_rules(), f"`{name}`"):
        yield Fault(bad[0], bad[1], name, bad[2])
        return
    for message, fix, key in _misfits(node.get("role"), node.get("kind"), node.get("scale"), tuple(node)):
        if key not in FLAGS or node[key]:
            yield Fault(f"`{name}` {message}", fix, name, key)
    if "error" in node and node.get("role") == "output" and (why := unsuited(node)):
        yield Fault(f"`{name}` cannot have `error {node['error']}`", why, name, "error")
    if "min" in node and "max" in node and node["min"] > node["max"]:
        yield Fault(f"the min of `{name}` is above its max", "swap the two", name, "min")


@lru_cache(maxsize=256)  # the neurons of a group all ask the same question
def _misfits(
    role: str | None, kind: str | None, scale: str | None, keys: tuple[str, ...]
) -> tuple[tuple[str, str, str], ...]:
    if role is None:
        return (("has no role", f"set `role` to one of {listed(ROLES)}", "role"),)
    if role != "input" and kind is None:
        return (("has no kind", offer("", KINDS), "kind"),)
    found = [
        (f"cannot have {_SHOWN.get(key, f'`{key}`')}", why, key)
        for key in keys
        if (why := _why_not(key, role, kind, scale))
    ]
    if kind == "mcp" and "threshold" not in keys:
        fix = "say how many active inputs make it fire: `mcp, threshold 1`"
        found.append(("is an mcp neuron without a threshold", fix, "kind"))
    fitted = FITTED.get(scale or "", ())
    if sum(key in keys for key in fitted) == 1:
        fix = "give both, or leave both to be fitted on the training set"
        found.append((f"has only one of `{fitted[0]}` and `{fitted[1]}`", fix, "scale"))
    return tuple(found)


_SHOWN = {
    "as_bias": "`bias`",
    "class": "`classes`",
    "low_class": "`classes`",
    "color": "`colors`",
    "low_color": "`colors`",
    "threshold": "a threshold or bias",
}


def suits(key: str, role: str, kind: str | None) -> bool:
    """Whether such a neuron may have the attribute."""
    is_fitted = any(key in keys for keys in FITTED.values())
    return _why_not("scale" if is_fitted else key, role, kind, None) is None


def _why_not(key: str, role: str, kind: str | None, scale: str | None) -> str | None:
    own = KINDS[kind] if kind and role != "input" else None
    kinds_with_it = [word for word, other in KINDS.items() if key in other.options]
    if (
        key in ("kind", "threshold", "as_bias", "fixed_threshold", "shared_threshold", "start")
        or kinds_with_it
    ):
        if own is None:
            return "an input only passes its value on; remove this"
        if kinds_with_it and key not in own.options:
            return f"that is for {listed(kinds_with_it)} neurons, not {kind}; remove it"
        if not kinds_with_it and key not in ("kind", "start") and not own.has_threshold:
            return f"a {kind} neuron has no threshold; remove it"
    if key in ("class", "low_class") and role == "hidden":
        return "only inputs and outputs stand for classes; move it to the outputs"
    if key in ("color", "low_color") and role != "output":
        return "colours are for the classes of outputs; move it to the outputs"
    if key == "dropout" and (role == "output" or kind == "mcp" or (own and own.pooled)):
        return "that is for inputs and hidden neurons, but not mcp, softmax or winner ones; remove it"
    if key == "fill" and role != "input":
        return "only an input's empty cells are filled; remove it"
    if key == "strict" and kind not in ("mcp", "step", "sign"):
        return "that is for mcp, step and sign neurons, which fire at a threshold; remove it"
    if key == "error" and role != "output":
        return "only outputs have targets to be measured against; move it to the outputs"
    if key == "scale" and role == "hidden":
        return "only inputs and outputs are scaled; remove it"
    if key == "scale" and role == "output" and scale == "length":
        return "`scale length` is for inputs; outputs take `scale standard` or `scale range`"
    return next(
        (f"it goes with `scale {way}`" for way in FITTED if key in FITTED[way] and way != scale), None
    )


@lru_cache(maxsize=8)  # a graph is checked on every call, and its names seldom change
def name_faults(names: tuple[str, ...]) -> tuple[Fault, ...]:
    return tuple(_name_faults(names))


def _name_faults(names: tuple[str, ...]) -> Iterator[Fault]:
    indices: dict[str, list[tuple[int, ...]]] = {}
    for name in names:
        group, index = split_name(name) if isinstance(name, str) else ("", ())
        if (group in indices or is_name(group)) and all(index) and member_name(group, index) == name:
            indices.setdefault(group, []).append(index)
        else:
            why = "starts a statement, so it " if group.casefold() in RESERVED else ""
            fix = "use names like x1, h[2] or px[2,3], counting from 1; `networkx.relabel_nodes` renames"
            yield Fault(f"{name!r} {why}cannot be the name of a neuron", fix, name)
    for group, members in indices.items():
        last = member_name(group, members[-1])
        if len(set(map(len, members))) > 1:
            message = f"`{group}` names two different things, as in `{member_name(group, members[0])}`"
            yield Fault(message, "give each neuron, group and grid a name of its own", last)
        elif len(members[0]) > 1 and not _is_whole_grid(members):
            fix = "keep all its neurons, row by row; to put one out of use, remove its links"
            yield Fault(f"the grid `{group}` has gaps, or is out of order", fix, last)


def _is_whole_grid(members: list[tuple[int, ...]]) -> bool:
    shape = members[-1]
    return len(members) == math.prod(shape) and members == list(product(*(range(1, n + 1) for n in shape)))
