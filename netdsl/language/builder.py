"""Builds a Study from statements. They may stand in any order, so each sort is read in turn."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx

from netdsl.data.source import DataSource
from netdsl.errors import ModelError, ModelErrors, Place
from netdsl.language.data import read_data
from netdsl.language.links import Linker
from netdsl.language.named_numbers import NumberTable, checked_values
from netdsl.language.neurons import Declarations, check_neuron_count
from netdsl.language.parser import parse_all
from netdsl.language.rereading import AnyStudy, carried_over
from netdsl.language.selection import Names
from netdsl.language.settings import FORMAT, SETTINGS, read_setting
from netdsl.language.slips import suggest
from netdsl.language.steps import TRAINED_BY, VERBS, read_step
from netdsl.language.syntax import Line, Report, Statement, numbered_lines, shortened
from netdsl.limits import collector_paused
from netdsl.network.checks import faults
from netdsl.network.graph import RESERVED, ROLES, groups, has_delays, settle_thresholds, with_role
from netdsl.network.named_numbers import Numbers, Values
from netdsl.options import declared
from netdsl.steps.init import Init
from netdsl.studies.study import Study
from netdsl.style import Notation, Style

_FORMAT_LINE = re.compile(r"(?im)^\ufeff?[^\S\r\n]*format[^\S\r\n]+([0-9]{1,9})[^\S\r\n]*(?:#|\r|$)")


class ModelText(NamedTuple):
    """A model's text, its name in messages, and the folder that its paths start from."""

    text: str
    name: str
    folder: Path


def build_study(text: ModelText, values: Values | None = None, seed: int | None = None) -> Study:
    """`values` and `seed` override the file's."""
    _refuse_later_format(text.text, text.name)
    with collector_paused():  # searching a large model for garbage would double the time
        return _Builder(text, values, seed).study()


def build_style(text: ModelText) -> Style:
    builder = _Builder(text)
    builder.report.finish()
    if builder.style == Style():
        fix = 'a style has a line such as `language de` or `notation: rate "η"`'
        raise ModelError("this file sets no language and no notation", Place(text.name), fix)
    return builder.style


@dataclass(frozen=True)
class _Template:
    """Kept by a model that names numbers, to be read again with others."""

    text: ModelText
    numbers: Numbers
    seed: int | None  # None for the file's own

    def varied(self, study: AnyStudy, values: Values, seed: int | None) -> AnyStudy:
        given = {name: number.value for name, number in self.numbers.items() if number.given}
        values = checked_values(values, self.numbers, study.place)
        new = build_study(self.text, {**given, **values}, self.seed if seed is None else seed)
        return carried_over(study, build_study(self.text, given, self.seed), new)


def _refuse_later_format(text: str, name: str) -> None:
    """Before parsing, since a later format's other lines would only give misleading errors."""
    if (found := _FORMAT_LINE.search(text, 0, 10_000)) and int(found[1]) > FORMAT:
        line = Line(name, text.count("\n", 0, found.start()) + 1, found[0].rstrip("#\r"))
        raise ModelErrors([_later_format(int(found[1]), line.whole)])


def _later_format(number: int, place: Place) -> ModelError:
    message = f"this file is in format {number}, but this netdsl reads only formats up to {FORMAT}"
    return ModelError(message, place, "install a newer netdsl")


class _Builder:
    def __init__(self, text: ModelText, values: Values | None = None, seed: int | None = None) -> None:
        self.text, self.file, self.other_seed = text, text.name, seed
        self.report = Report()
        self.graph = nx.DiGraph()
        lines = numbered_lines(text.text, text.name)
        check_neuron_count(lines, text.name)
        statements, self.broken = parse_all(lines, self.report)
        self.sorted: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            try:
                self.sorted[_sort(statement)].append(statement)
            except ModelError as error:
                self.report.add(error)
                self.broken.append(statement.first.line)
        self.table = NumberTable(doubtful=(word for line in self.broken for word in _words(line)[:1]))
        self._put_numbers_in(values)
        self.settings = self._settings()
        self.style = Style(self.settings.get("language"), self.settings.get("notation", Notation()))

    def _put_numbers_in(self, values: Values | None) -> None:
        definitions = self.sorted["numbers"]
        if not self.report.errors:
            values = checked_values(values, (one.first.name for one in definitions), Place(self.file))
        seed = self._seed_for_numbers(values or {}) if self.other_seed is None else self.other_seed
        for statement in definitions:
            with self.report.reading(statement):
                self.table.define(statement, seed, values or {})
        for sort in self.sorted.keys() - {"numbers"}:
            statements, self.sorted[sort] = self.sorted[sort], []
            for statement in statements:
                self.broken.append(statement.first.line)
                with self.report.reading(statement):
                    self.sorted[sort].append(self.table.filled(statement))
                    self.broken.pop()

    def _seed_for_numbers(self, values: Values) -> int:
        """The file's seed, read ahead. Other errors than its being drawn are reported in their turn."""
        if not self.sorted["numbers"] or not self.sorted["seed"]:
            return 0
        table, unheard, statement = NumberTable(), Report(), self.sorted["seed"][0]
        for definition in self.sorted["numbers"]:
            with unheard.reading(definition):
                table.define(definition, 0, values)
        used = {word for word in _words(statement.first.line)[1:2] if word in table.numbers}
        if any(table.numbers[name].is_drawn for name in used):
            self.report.add(statement.error("the seed cannot be drawn by itself", "write a number: `seed 7`"))
        with unheard.reading(statement):
            return read_setting(table.filled(statement), self.text.folder)
        return 0

    def _refuse_stray_options(self) -> None:
        """An unused `rate = 0.2` is an option gone astray, and must not pass as if it were in force."""
        unused = self.table.unused
        for statement in self.sorted["numbers"] if unused and not self.report.failures else ():
            name = statement.first.name
            if name in unused and any(name in declared(rule) for rule in VERBS["learn"].values()):
                fix = f"options stay on their statement's line, as in `learn …: {name} @{name}`"
                self.report.add(statement.first.error(f"`{name}` is given a number, but never used", fix))

    def study(self) -> Study:
        settings = self.settings
        of_the_graph = "title", "settle", "precision"
        self.graph.graph.update({word: settings[word] for word in of_the_graph if word in settings})
        seed = settings.get("seed", 0) if self.other_seed is None else self.other_seed

        declarations = Declarations(self.graph, self.sorted["neurons"], self.report)
        unread = [line for line in self.broken if _may_declare(line)]
        unread += [statement.first.line for statement in declarations.unreadable]
        names = Names(self.graph, (word for line in unread for word in _words(line)))

        failures = self.report.failures
        linker = Linker(self.graph, self.sorted["links"], names, seed, self.report)
        if self.report.failures == failures and not any(map(_may_link, self.broken)):
            self._check_all_linked(declarations, linker, unread)
            if "settle" in settings and not has_delays(self.graph):
                fix = "link the neurons that are to settle with `<->` or `~>`, as in `s <-> s`"
                self.report.add(self.sorted["settle"][0].error("`settle` needs delayed links", fix))
        self._check_graph(declarations, linker, complete=not unread)

        # Without its colon, a statement's options may have been counted as neurons.
        misread = any(not statement.options for statement in declarations.faulty)
        has_ends = all(with_role(self.graph, role) for role in ("input", "output"))
        data = self._data(self.graph if has_ends and not unread and not misread else None)
        steps = []
        for statement in self.sorted["steps"]:
            with self.report.reading(statement):
                steps.append(read_step(statement, statement.first.word, statement.rest, names))
        self._refuse_stray_options()
        self.report.finish()

        settle_thresholds(self.graph)
        for neuron in declarations.unset:
            self.graph.nodes[neuron].pop("threshold", None)
        init = settings.get("init", Init())
        study = Study(self.graph, data, tuple(steps), seed, init, tuple(linker.thinnings), style=self.style)
        if numbers := self.table.numbers:
            study = replace(study, template=_Template(self.text, numbers, self.other_seed))
        if settings.get("format") == 1 and (TRAINED_BY in self.text.text or study.is_trained):
            return study.with_data_pinned()  # in that format, the file's seed is the one that dealt the sets
        return study

    def _settings(self) -> dict[str, Any]:
        values = {}
        for word in SETTINGS:
            for statement in self.sorted[word]:
                with self.report.reading(statement):
                    if statement is not (first := self.sorted[word][0]):
                        message = f"`{word}` is already given, on line {first.first.line.number}"
                        raise statement.error(message, "keep one of the two")
                    values[word] = read_setting(statement, self.text.folder)
                    if word == "format" and values[word] > FORMAT:
                        raise _later_format(values[word], statement.place)
        return values

    def _check_all_linked(self, declarations: Declarations, linker: Linker, unread: list[Line]) -> None:
        maybe_linked = {word for line in self.broken + unread for word in _words(line)}
        source = next(iter(groups(with_role(self.graph, "input"))), "x")
        partly_linked = {declarations.origin[neuron][1] for neuron in linker.origin}
        told = set()
        for neuron, (statement, atom) in declarations.origin.items():
            is_target = neuron in linker.origin or statement.first.word == "input"
            if not (
                is_target or atom in told or statement in declarations.faulty or atom.name in maybe_linked
            ):
                told.add(atom)
                name = neuron if atom in partly_linked else atom.name
                self.report.add(
                    atom.error(f"no link leads to `{name}`", f"add one, as in `{source} -> {name}`")
                )

    def _check_graph(self, declarations: Declarations, linker: Linker, complete: bool) -> None:
        told = set()  # a statement's neurons or links all go wrong in the same way
        for fault in faults(self.graph):
            if fault.links:
                made_by = (linker.made_by(*link) for link in fault.links)
                statement = max(made_by, key=lambda one: one.first.line.number)
                place = statement.place
            elif fault.neuron:
                statement = declarations.origin[fault.neuron][0]
                if statement in declarations.faulty or statement in told:
                    continue
                place = declarations.place(fault.neuron, fault.attribute)
            elif fault.attribute:
                statement = self.sorted[fault.attribute][0]
                place = statement.place
            else:
                if complete:
                    self.report.add(fault.error(Place(self.file)))
                continue
            if statement not in told:
                told.add(statement)
                self.report.add(fault.error(place))

    def _data(self, graph: nx.DiGraph | None) -> tuple[DataSource, ...]:
        sources: dict[str, DataSource] = {}
        for statement in self.sorted["data"]:
            with self.report.reading(statement):
                source = read_data(statement, self.text.folder, graph)
                if (first := sources.setdefault(source.name, source)) is not source:
                    message = (
                        f"there is already a set `{source.name}`, on line {first.place and first.place.line}"
                    )
                    raise statement.error(message, "give each set its own name, as in `data test …`")
        return tuple(sources.values())


def _sort(statement: Statement) -> str:
    first = statement.first
    if statement.arrows and statement.arrows[0].kind == "EQUALS":
        return "numbers"
    if statement.arrows:
        if first.word in RESERVED:
            fix = "links have their own lines and start with a neuron's name: `x -> y`"
            fix = "patterns go between `data {` and `}`" if first.word == "data" else fix
            raise statement.arrows[0].error(
                f"an arrow does not belong in a statement that starts with {first.shown}", fix
            )
        return "links"
    if first.word in RESERVED:
        return "neurons" if first.word in ROLES else "steps" if first.word in VERBS else first.word
    if first.word in SETTINGS:
        return first.word
    if verb := next((verb for verb, known in VERBS.items() if first.word in known), None):
        fix = f"write `{verb} {shortened(first.line.text.strip())}`"
    elif match := suggest(first.name, [*RESERVED, *SETTINGS]):
        fix = f"did you mean `{match}`?" if match != first.name.casefold() else f"add a name: `{match} x[2]`"
    else:
        words = ", ".join(word for word in dict.fromkeys([*RESERVED, *SETTINGS]) if word != "format")
        fix = (
            f"a line is a link, such as `x -> y`, or starts with {words}; "
            "options stay on their statement's line, and comments start with `#`"
        )
    raise first.error(f"{first.shown} does not start a statement", fix)


def _words(line: Line) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFC", line.text))


def _may_declare(line: Line) -> bool:
    """Whether a line that could not be read may have been meant to declare neurons."""
    first = "".join(_words(line)[:1]).casefold()
    return first in ROLES if first in (*RESERVED, *SETTINGS) else not _may_link(line)


def _may_link(line: Line) -> bool:
    return bool(re.search("[<>→←⇒⊣⇝↔|]", line.text))
