"""A slider for each number among the options of the step in progress."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, get_args, get_type_hints

from netdsl.errors import UsageError
from netdsl.live.bench import Workbench
from netdsl.live.elements import Message, button, menu, number_field, slider, with_code
from netdsl.live.hands import typed_number
from netdsl.live.markup import Markup, joined, tag
from netdsl.network.named_numbers import NamedNumber
from netdsl.options import About, declared, in_force
from netdsl.render.plots.wording import step_words
from netdsl.steps.step import Step
from netdsl.style import decimal, language, say

_KNOB_WIDTH, _OTHER_WIDTH = 160, 300  # pixels that one takes, and all else in the strip
_MOST_OPTIONS = 4  # in the strip; the others are in its menu
_STOPS = ("epochs", "until", "patience")
_RANGES = {"rate": (1e-4, 30.0), "decay": (1e-6, 1.0), "epochs": (1.0, 1e6), "until": (1e-6, 10.0)}


@dataclass(frozen=True)
class Knob:
    """A slider's position runs from 0 to 1. Where a number may be left out, 0 leaves it out."""

    word: str
    about: About
    is_whole: bool
    is_optional: bool
    low: float
    high: float

    @property
    def _is_logarithmic(self) -> bool:
        return self.low > 0 and self.high > 20 * self.low

    def position(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self._is_logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, position: float) -> float | None:
        if position == 0 and self.is_optional:
            return None
        places = 2 - math.ceil(math.log10(self.high - self.low))
        if self._is_logarithmic:
            return self.checked(float(f"{self.low * (self.high / self.low) ** position:.2g}"), rounds=True)
        return self.checked(round(self.low + position * (self.high - self.low), places), rounds=True)

    def checked(self, value: float, rounds: bool = False) -> float:
        if self.about.broken_by(value) or (self.is_whole and value % 1 and not rounds):
            fix = f"{self.word}: {self.about.meaning} ({self.about.bounds})"
            raise UsageError(f"`{self.word}` cannot be {value:g}", fix=fix)
        return round(value) if self.is_whole else value


@cache
def _knobs(rule: Any) -> dict[str, Knob]:
    """For a class of step; its own options come first."""
    knobs, hints = {}, get_type_hints(rule)
    own_first = sorted(declared(rule).items(), key=lambda item: item[0] not in rule.__annotations__)
    for word, field in own_first:
        types, about = get_args(hints[word]) or (hints[word],), field.metadata["about"]
        if word in rule.settled or not {int, float} & set(types):
            continue
        whole, optional = float not in types, type(None) in types and word != "epochs"
        if word in _RANGES:
            low, high = _RANGES[word]
        elif not whole and (about.below or about.most):
            low, high = 0.01 if about.above == 0 else about.least or 0, about.most or about.below - 0.01
        elif not whole and about.least == 1:
            low, high = 1, 2
        else:
            low, high = (1, 1000) if whole else (min(1e-3, getattr(rule, word) or 1), 100)
        knobs[word] = Knob(word, about, whole, optional, low, high)
    return knobs


def _named(name: str, written: NamedNumber) -> Knob:
    """With no `range` written, it runs from a tenth to ten times the number, or from 1 to four times it."""
    value = written.value
    if written.range or written.choices:
        ends = written.range or written.choices
    elif written.whole:
        ends = min(1, value), max(8, 4 * value)
    else:
        ends = (value / 10, 10 * value) if value > 0 else (min(-1, 2 * value), max(1, -2 * value))
    return Knob(name, About(name), written.whole, False, min(ends), max(*ends, min(ends) + 1e-9))


def turn(bench: Workbench, message: Message) -> None:
    word, is_named = message["word"].removeprefix("@"), message["word"].startswith("@")
    rule: type = type(bench.step)
    if is_named:
        knob = _named(word, bench.written.numbers[word]) if word in bench.written.numbers else None
    else:
        knob = _knobs(rule).get(word) if bench.step else None
    if knob is None:  # its step has ended meanwhile, or the text has changed
        return
    if message["do"] == "slide":
        value = knob.value(float(message["value"]))
    elif knob.is_optional and not message["value"].strip():
        value = None
    else:
        value = knob.checked(typed_number(message["value"]))
    if not is_named:
        bench.set_option(word, value)
    elif value is not None and value != bench.study.numbers[word].value:
        bench.set_number(word, value)


def _control(word: str, knob: Knob, value: float | str | None, moved: bool, is_known: bool = True) -> Markup:
    """Defaults are known only once a step has begun."""
    if isinstance(value, str | None):
        text, position = value or "", 0.0
    else:
        text, position = str(value) if knob.is_whole else decimal(value), knob.position(value)
    return tag(
        "div",
        tag("span", word if word.startswith("@") else step_words(word)),
        number_field(word, {"do": "type", "word": word}, text, placeholder=say("off") if is_known else "…"),
        slider(word, {"do": "slide", "word": word}, position, 0, 1),
        class_="knob moved" if moved else "knob",
        title=knob.about.meaning if language().code == "en" else None,  # meanings have no translations
    )


def _option_controls(bench: Workbench, step: Step) -> list[Markup]:
    """How it learns comes before when it stops, and what the text sets before the rest."""
    written = [word for one in bench.written.steps if one.place == step.place for word in in_force(one)]
    rule: type = type(step)
    knobs, moved = _knobs(rule), bench.options.get(step.place, ())
    line = " ".join(step.place.text.split()) if step.place else ""

    def rank(word: str) -> tuple[bool, ...]:
        has_own_slider = word in written and f"{word} @" in line
        is_off = getattr(step, word) is None
        return has_own_slider, word != "rate", is_off, word in _STOPS, word not in written

    return [
        _control(word, knobs[word], getattr(step, word), word in moved, bool(bench.playback.training))
        for word in sorted(knobs, key=rank)
    ]


def strip(bench: Workbench, width: int) -> Markup:
    step, numbers = bench.step, bench.study.numbers
    controls = [
        _control(f"@{name}", _named(name, bench.written.numbers[name]), number.value, bench.is_moved(name))
        for name, number in numbers.items()
    ]
    controls += _option_controls(bench, step) if step else []
    room = max(1, min((width - _OTHER_WIDTH) // _KNOB_WIDTH, len(numbers) + _MOST_OPTIONS))
    idle = say("This network does not learn, but you can change all its numbers.")
    if bench.playback.snapshot.session.unset.any():
        idle = say("The weights that the text leaves out are random. Add a `learn` line to train them.")
    reset = button(
        say("Reset"), {"do": "reset"}, title=say("Back to the model as the text has it"), class_="framed"
    )
    return joined(
        [
            tag("code", f"{step.verb} {step.name}", class_="step") if step else tag("small", with_code(idle)),
            *controls[:room],
            menu(say("More…"), *controls[room:]) if controls[room:] else None,
            tag("span", class_="gap"),
            reset if bench.is_touched else None,
        ]
    )
