"""`netdsl.exercise`: draws the variants of a model, and writes their sheets and solutions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from netdsl.errors import UsageError, counted, offer
from netdsl.exercises import latex, markdown, web
from netdsl.exercises.blanks import blanks_of
from netdsl.exercises.network_text import refuse_unstated
from netdsl.exercises.paper import Answer, Paper
from netdsl.exercises.rule_text import refuse_unstated_rule
from netdsl.exercises.solution import solution_of
from netdsl.exercises.task import task_of
from netdsl.exercises.variants import Question, drawn, has_dropout
from netdsl.exercises.working import UnsuitableError, Working
from netdsl.experiments.variation import Steps, style_for, varied, whole_number
from netdsl.files import PathLike, check_writable, name_of, write_file
from netdsl.language.writer import write_study
from netdsl.limits import VARIANTS
from netdsl.network.checks import check_graph
from netdsl.network.graph import has_delays
from netdsl.render.diagram import diagram
from netdsl.render.pictures import format_of
from netdsl.render.scene import Scene
from netdsl.render.theme import Look
from netdsl.seeds import stream
from netdsl.studies.study import Study
from netdsl.style import Notation, Style, current_style, say, using

QUESTIONS = ("forward", "settling", "update", "table")
FORMATS = ("tex", "html", "md")
_REPEATS, _PATIENCE = 30, 1000  # the draws end after so many repeats in a row: for each one seen, and at most
_UNSUITABLE = 200  # or after so many unsuitable ones for each that is kept
_DIGITS = (None, 4, 5, 6)
_TRIAL, _ENOUGH = 12, 0.25  # the draws at each of those, and the share of them that should be suitable
_LOOK = Look(theme="print", size="26x11.5cm", transparent=True)


@dataclass(frozen=True)
class Variant:
    model: str  # the text of a model with every value written out, and just the patterns that are worked
    answers: list[Answer]

    def as_json(self) -> dict[str, Any]:
        answers = [{"name": one.name, "value": one.value, "tolerance": one.tolerance} for one in self.answers]
        return {"model": self.model, "answers": answers}


class Exercise:
    """The `variants` of one question."""

    def __init__(self, found: list[tuple[str, Working]]) -> None:
        self._style = current_style()
        self._studies = [working.study for _, working in found]
        self._papers = [
            _paper(working, say("Variant {number}", number=number) if len(found) > 1 else "")
            for number, (_, working) in enumerate(found, 1)
        ]
        self.variants = [
            Variant(text, paper.answers) for (text, _), paper in zip(found, self._papers, strict=True)
        ]

    @cached_property
    def _illustrated(self) -> list[tuple[Paper, Scene]]:
        return list(zip(self._papers, map(_diagram, self._studies), strict=True))

    def text(self, format: str = "tex", *, solutions: bool = False, bare: bool = False) -> str:
        """The sheets, or their `solutions`. A web page has both. `bare` gives a piece to `\\input`."""
        check_format(format, bare)
        with using(self._style):
            if format == "tex":
                return latex.document(self._illustrated, solutions, bare)
            if format == "md":
                return markdown.document(self._illustrated, solutions)
            return web.document(self._illustrated)

    def save(self, path: PathLike, *, bare: bool = False) -> list[Path]:
        """Write the sheets and, beside a .tex or .md file, NAME-solutions. Returns the files."""
        paths, format = files_for(path), format_of(path, FORMATS)
        texts = [self.text(format, solutions=one is not paths[0], bare=bare) for one in paths]
        for one in paths:
            check_writable(one)
        for one, text in zip(paths, texts, strict=True):
            write_file(one, text)
        return paths

    def as_json(self) -> dict[str, Any]:
        return {"variants": [variant.as_json() for variant in self.variants]}

    def __repr__(self) -> str:
        return f"<Exercise in {counted(len(self.variants), 'variant')}>"


def _paper(working: Working, variant: str) -> Paper:
    title = working.study.graph.graph.get("title") or say("Exercise")
    return Paper(title, variant, list(task_of(working)), list(blanks_of(working)), list(solution_of(working)))


def _diagram(study: Study) -> Scene:
    graph = study.graph.copy()
    graph.graph.pop("title", None)
    return diagram(graph, look=_LOOK)


def files_for(path: PathLike) -> list[Path]:
    sheet = Path(name_of(path))
    if format_of(sheet, FORMATS) == "html":
        return [sheet]
    return [sheet, sheet.with_stem(f"{sheet.stem}-solutions")]


def check_format(format: str, bare: bool) -> None:
    if format not in FORMATS:
        raise UsageError(f"there is no format `{format}` for a sheet", fix=offer(str(format), FORMATS))
    if bare and format != "tex":
        raise UsageError(
            f"`bare` makes a piece of LaTeX, not of .{format}", fix="write a .tex file, or leave it out"
        )


def exercise(
    model: Study,
    ask: str | None = None,
    *,
    variants: int = 1,
    updates: int | None = None,
    pattern: int | str | None = None,
    input: Any = None,
    learn: Steps = None,
    seed: int | None = None,
    language: str | None = None,
    style: PathLike | None = None,
) -> Exercise:
    """Exam questions on a model. By default: `settling` if it settles, else an `update`, or `forward`."""
    if not isinstance(model, Study):
        raise UsageError(f"{model!r} is not a model", fix="read one with `netdsl.load`")
    check_graph(model.graph)
    study = varied(model, learn, seed)
    VARIANTS.check(whole_number(variants, "variants"))
    question = _question(study, ask, updates, pattern, input)
    refuse_unstated(study.graph)
    with using(_with_enough_digits(study, question, style_for(study.style, language, style))):
        return Exercise(_suitable(study, question, variants))


def _question(
    study: Study, ask: str | None, updates: int | None, pattern: int | str | None, input: Any
) -> Question:
    settles = "settle" in study.graph.graph and has_delays(study.graph)
    if ask is None:
        ask = "update" if study.steps and (updates or not settles) else "forward"
    if ask not in QUESTIONS:
        raise UsageError(f"an exercise cannot ask for `{ask}`", fix=offer(str(ask), QUESTIONS))
    if ask == "settling" and not settles:
        fix = "`--ask forward` follows a pattern or a sequence; `settle` makes delayed links settle"
        raise UsageError("`--ask settling` needs a network that settles", study.place, fix)
    if ask in ("forward", "settling"):
        ask = "settling" if settles else "forward"
        if updates is not None:
            raise UsageError(f"`{ask}` makes no updates", fix="leave out `--updates`, or use `--ask update`")
        return Question(ask, None, pattern, input)
    if input is not None:
        raise UsageError(f"`{ask}` learns from the model's own patterns", fix="choose one with `--pattern N`")
    if not study.steps:
        fix = "add one such as `learn backprop`, give `--learn backprop`, or use `--ask forward`"
        raise UsageError(f"`{ask}` needs a learning rule, and the model has none", study.place, fix)
    refuse_unstated_rule(study.steps[0])
    if updates is not None:
        return Question(ask, whole_number(updates, "updates"), pattern)
    return Question(ask, 1 if ask == "update" else None, pattern)


def _with_enough_digits(study: Study, question: Question, style: Style) -> Style:
    """Unless the notation has `digits`, the fewest at which enough of the first draws are suitable."""
    best, most = style, 0
    for digits in _DIGITS if style.notation.digits is None else ():
        finer = Style(notation=Notation(digits=digits)).over(style)
        suitable: list[bool] = []
        with using(finer):
            for _, one in islice(_draws(study, question), _TRIAL):
                suitable.append(isinstance(one, Working))
                if sum(suitable) >= _ENOUGH * _TRIAL:
                    break
        if sum(suitable) >= _ENOUGH * len(suitable):
            return finer
        if sum(suitable) > most:
            best, most = finer, sum(suitable)
    return best


def _draws(study: Study, question: Question) -> Iterator[tuple[str, Working | UnsuitableError]]:
    """The distinct variants, in an order that depends on the seed alone. The first has the model's own."""
    seeds, seed = stream(study.seed, "variants"), study.seed
    seen: set[str] = set()
    repeats = 0
    while repeats <= min(_REPEATS * len(seen), _PATIENCE):
        variant = drawn(study.reseeded(seed), question)
        seed, repeats = int(seeds.integers(2**53)), repeats + 1
        key = write_study(variant.reseeded(0), None)
        if key in seen and not has_dropout(variant):
            continue
        try:
            one: Working | UnsuitableError = Working(variant, question)
        except UnsuitableError as fault:
            one = fault
        if isinstance(one, Working) and has_dropout(variant):  # only there does the seed still matter
            key += str([forward.one.dropout.tolist() for forward in one.forwards])
        if key not in seen:
            seen.add(key)
            repeats = 0
            yield write_study(variant, None), one


def _suitable(study: Study, question: Question, wanted: int) -> list[tuple[str, Working]]:
    found: list[tuple[str, Working]] = []
    faults: Counter[tuple[str, str]] = Counter()
    for text, one in _draws(study, question):
        if isinstance(one, Working):
            found.append((text, one))
        else:
            faults[one.reason, one.fix] += 1
        if len(found) == wanted:
            return found
        if faults.total() > _UNSUITABLE * (len(found) + 1):
            break
    reason, fix = max(faults, key=faults.__getitem__, default=("", ""))
    if not found:
        raise UsageError(f"the model makes no exercise: {reason}", study.place, fix)
    message = f"{wanted:,} variants are asked for, but the model gives only {len(found):,}"
    if faults:
        message += f" ({faults.total():,} more will not do, most because {reason})"
    fix = "leave some weights unset, give `init: choose` more numbers, or draw one as in `a = choose 0 1 2`"
    raise UsageError(message, study.place, fix)
