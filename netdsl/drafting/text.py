"""Writes a plan as a short model, with each choice explained in a comment."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from netdsl.data.cells import gist, loose, number
from netdsl.data.readers.sheet import consecutive
from netdsl.drafting.plan import TablePlan, called
from netdsl.drafting.settings import Settings, settings_for
from netdsl.drafting.survey import SurveyedColumn
from netdsl.errors import counted, listed, printable
from netdsl.language.values import quoted
from netdsl.network.graph import is_name

_WIDTH = 100
_MOST_NAMED = 20  # columns of numbers; more become one group
_MOST_LINES = 8  # of inputs; beyond that, classes are left to the table where it can tell them
_MOST_CODES = 100  # a target with more different whole numbers is surely an amount
_LONGEST_NAME = 32
_OPTION_WORDS = ("scale", "label", "caption")  # among names, they would be taken for a missing colon
_SPLITS = {
    0: "There are too few rows to hold any back, so nothing tests the network.",
    2: "{}% of the rows train and {}% test; there are too few for a validation set.",
    3: "{}% of the rows train, {}% validate and {}% test.",
}


@dataclass(frozen=True, eq=False)
class _Input:
    name: str
    columns: list[SurveyedColumn]
    size: str = ""  # as it stands after the name
    classes: tuple[str, ...] = ()
    is_pixels: bool = False

    @property
    def declared(self) -> str:
        return self.name + self.size


def model_text(
    plan: TablePlan, origin: str, options: Sequence[str], by_default: bool, spell_out: bool
) -> str:
    """`origin` and `options` are for the data statement. `spell_out` lists every input's classes."""
    taken: set[str] = set()
    output = _name(plan.target.header, "y", taken)
    inputs = _inputs(plan, taken)
    hidden = _name("h", "h", taken)
    width = sum(len(one.classes) if len(one.classes) > 2 else len(one.columns) for one in inputs)
    settings = settings_for(plan.patterns, width)
    paragraphs = [
        _summary(plan, by_default),
        [
            *_declarations(inputs, spell_out),
            f"hidden {hidden}[{settings.hidden}]: relu",
            _output(plan, output),
        ],
        [*(f"{names} -> {hidden}" for names in _lines(one.name for one in inputs)), f"{hidden} -> {output}"],
        _data(plan, inputs, origin, options, settings.split),
        _learning(settings),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs) + "\n"


def _comment(text: str) -> list[str]:
    return textwrap.wrap(printable(text), _WIDTH, initial_indent="# ", subsequent_indent="# ")


def _lines(names: Iterable[str]) -> list[str]:
    return [line.rstrip(",") for line in textwrap.wrap(", ".join(names), _WIDTH - 22, break_long_words=False)]


def _name(header: str, otherwise: str, taken: set[str]) -> str:
    """A valid name that is not yet taken, and if possible one by which the header is found."""
    text = unicodedata.normalize("NFKC", header)
    bare = re.sub(r"\s*[(\[].*[)\]]$", "", text)
    text = bare if loose(bare) == loose(text) else text
    name = "_".join("".join(c if f"a{c}".isidentifier() else " " for c in text).split())[:_LONGEST_NAME]
    if not name.strip("_") or not name.isidentifier():
        name = f"_{name}" if name.strip("_") else otherwise
    while not is_name(name) or name.casefold() in taken or (taken and name.casefold() in _OPTION_WORDS):
        name = unicodedata.normalize("NFC", name) + "_"
    taken.add(name.casefold())
    return name


def _inputs(plan: TablePlan, taken: set[str]) -> list[_Input]:
    """In the table's order, except that a group stands where its first column does."""
    numeric = [column for column in plan.inputs if column not in plan.worded]
    unnamed = len(numeric) > 1 and not plan.worded and not any(column.header for column in numeric)
    grouped = set(numeric) if len(numeric) > _MOST_NAMED or unnamed else set()
    inputs = []
    for column in plan.inputs:
        if column not in grouped:
            name = _name(column.header, f"x{column.number}", taken)
            classes = column.classes if column in plan.worded else ()
            if len(classes) - len(column.slips) > 1:
                classes = tuple(name for name in classes if name not in column.slips)
            if len(classes) == 1:  # its other cells are empty
                classes = (f"not {classes[0]}", *classes)
            inputs.append(_Input(name, [column], f"[{len(classes)}]" if len(classes) > 2 else "", classes))
        elif column is numeric[0]:
            side = math.isqrt(len(numeric))
            is_pixels = plan.is_picture
            size = f"[{side}, {side}]" if is_pixels else f"[{len(numeric)}]"
            inputs.append(_Input(_name("px" if is_pixels else "x", "x", taken), numeric, size, (), is_pixels))
    return inputs


def _classes(names: Sequence[str]) -> str:
    spelled = (name if re.fullmatch("0|[1-9][0-9]*", name) else quoted(name) for name in names)
    return " ".join(["classes", *spelled])


def _needs_listing(names: Sequence[str]) -> bool:
    """Whether a reader could not tell these classes from the column alone."""
    return any(number(name) is not None for name in names) or _has_twins(names)


def _has_twins(names: Sequence[str]) -> bool:
    return len(set(map(gist, names))) < len(names)


def _declarations(inputs: list[_Input], spell_out: bool) -> Iterator[str]:
    def is_listed(one: _Input, roomy: bool) -> bool:
        column = one.columns[0]
        if not one.classes:
            return False
        needed = _needs_listing(one.classes) or not column.starts_with_words or column.different == 1
        return spell_out or needed or (roomy and len(one.declared + _classes(one.classes)) < _WIDTH - 8)

    def statements(roomy: bool) -> Iterator[str]:
        for alone, run in groupby(inputs, lambda one: is_listed(one, roomy) or one.is_pixels):
            ones = list(run)
            if alone:
                yield from map(_declaration, ones)
                continue
            numeric = {one.declared for one in ones if not one.classes}
            for line in _lines(one.declared for one in ones):
                yield f"input {line}" + ("" if numeric.isdisjoint(line.split(", ")) else ": scale standard")

    lines = list(statements(roomy=True))
    if len(lines) > _MOST_LINES:
        lines = list(statements(roomy=False))
    if any(one.classes for one in inputs):
        yield from _comment("A column of words has a neuron for each word, or one neuron for two words.")
    if codes := [one.name for one in inputs if one.classes and one.columns[0].is_numeric]:
        yield from _comment(f"The numbers of {listed(codes)} are taken for codes, not for amounts.")
    if slips := [one.name for one in inputs if not one.columns[0].slips.issubset(one.classes)]:
        yield from _comment(
            f"In {listed(slips)}, words that differ only in case, spacing or a period count as one."
        )
    yield from lines


def _declaration(one: _Input) -> str:
    if one.is_pixels:
        return f"input {one.declared}  # taken for a picture, so that all its pixels share one scale"
    return f"input {one.declared}: {_classes(one.classes)}"


def _output(plan: TablePlan, output: str) -> str:
    if not plan.has_classes:
        return f"output {output}: linear, scale standard"
    names = plan.target.classes
    line = f"output {output}[{len(names)}]: softmax"
    if plan.target.slips:  # unlisted, they are refused with their row
        return line
    listing = f"{line}, {_classes(names)}"
    return listing if len(listing) <= _WIDTH or _has_twins(names) else line


def _summary(plan: TablePlan, by_default: bool) -> list[str]:
    target = plan.target
    kind = f"one of {target.different:,} classes" if plan.has_classes else "a number"
    which = f"{called(target)}, the last column," if by_default else called(target)
    text = f"Learns {which} as {kind}, from {counted(len(plan.inputs), 'column')} and {target.rows:,} rows."
    if by_default:
        text += " `--target` names another."
    if target.is_whole and plan.has_classes and target.different > 2:
        text += " If its values are amounts, draft it again with `--number`."
    elif target.is_whole and not plan.has_classes and target.different <= _MOST_CODES:
        text += " If its values are codes, draft it again with `--classes`."
    lines = _comment(text)
    reasons: dict[str, list[str]] = {}
    for column, why in plan.left_out.items():
        reasons.setdefault(why, []).append(called(column))
    if reasons:
        parts = (f"{listed(columns, 4)} ({why})" for why, columns in reasons.items())
        lines += _comment(f"Left out: {listed(parts, 8)}.")
    return lines


def _data(
    plan: TablePlan, inputs: list[_Input], origin: str, given: Sequence[str], split: Sequence[int]
) -> list[str]:
    everything = [*plan.inputs, plan.target, *plan.left_out, *filter(None, [plan.names])]
    headers = [loose(column.header) for column in everything]

    def spelled(column: SurveyedColumn) -> str:
        is_clear = column.header and headers.count(loose(column.header)) == 1
        return quoted(column.header) if is_clear else str(column.number)

    options, notes = [*given], []
    by_name = all(
        len(one.columns) == 1 and loose(one.name) == loose(one.columns[0].header) for one in inputs
    ) and len(set(headers)) == len(headers)
    if not by_name:
        options.append(f"inputs {_ranges([column.number for one in inputs for column in one.columns])}")
    options.append(f"targets {spelled(plan.target)}")
    if by_name and 0 < len(plan.left_out) <= 4:
        options.append(" ".join(["ignore", *map(spelled, plan.left_out)]))
    if plan.names:
        options.append(f"names {spelled(plan.names)}")
        notes.append(f"{called(plan.names).replace('column', 'Column')} only names the patterns.")
    if gaps := [column for column in plan.inputs if plan.has_gaps(column)]:
        options.append("fill_incomplete")
        if not plan.worded.issuperset(gaps):
            notes.append("A missing number gets the training set's median.")
        if not plan.worded.isdisjoint(gaps):
            notes.append("A missing word counts as none of the others.")
    if plan.has_gaps(plan.target):
        options.append("skip_incomplete")
        notes.append("Rows without a target are left out.")
    if split:
        options.append(" ".join(["split", *map(str, split)]))
    notes.append(_SPLITS[len(split)].format(*split))
    return [*_comment(" ".join(notes)), f"data from {origin}: {', '.join(options)}"]


def _ranges(numbers: list[int]) -> str:
    runs = consecutive(numbers)
    return " ".join(f"{run[0]}..{run[-1]}" if len(run) > 2 else " ".join(map(str, run)) for run in runs)


def _learning(settings: Settings) -> list[str]:
    about = "Weights start small, and `decay` keeps them so, against overfitting."
    step = f"learn adam: rate {settings.rate}, decay {settings.decay}, epochs {settings.epochs}"
    if settings.patience:
        about += (
            f" Learning stops after {settings.patience} epochs with no better validation error,"
            " and keeps the best weights."
        )
        step += f", patience {settings.patience}"
    return [*_comment(about), f"init: normal {settings.deviation}", step]
