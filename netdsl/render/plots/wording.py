"""Words that several plots use, in the language and notation in force."""

import re
from collections.abc import Iterable

from netdsl.errors import percent
from netdsl.learning import rule_title
from netdsl.network.named_numbers import Values
from netdsl.steps.step import Step
from netdsl.style import decimal, language, letter, localized, say, say_as, separated, separator

_PIECE = re.compile(r"[^\W\d]\w*|\d+\.\d+|, ")


def set_name(name: str) -> str:
    """Only the usual names are ours to translate."""
    usual = {
        "train": say_as("data set", "train"),
        "validation": say_as("data set", "validation"),
        "test": say_as("data set", "test"),
    }
    return usual.get(name, name)


def set_phrase(name: str) -> str:
    usual = {"train": say("train set"), "validation": say("validation set"), "test": say("test set")}
    return usual.get(name) or say("{name} set", name=name)


def error_name() -> str:
    return say("{E} per pattern", E=letter("error"))


def in_percent(number: str) -> str:
    """From `12.5` to `12.5%`."""
    return language().percent_pattern.replace("#", localized(number))


def share_text(share: float) -> str:
    """Never 100% or 0% by rounding."""
    return in_percent(percent(share).removesuffix("%"))


def rule_name(name: str) -> str:
    """Its translation, or else as a model spells it."""
    if all(word in _step_words() for word in name.split(" ")):  # a way to prune
        return " ".join(map(_step_words().__getitem__, name.split(" ")))
    title = rule_title(name)
    return name if title == name.replace("_", " ") else title


def step_title(step: Step) -> str:
    on = getattr(step, "on", None)
    name = rule_name(step.name)
    return say("{rule} on {set}", rule=name, set=set_name(on)) if on else name


def _step_words() -> dict[str, str]:
    return {
        "prune": say_as("pruning", "prune"),
        "magnitude": say_as("pruning", "magnitude"),
        "obd": say_as("pruning", "obd"),
        "obs": say_as("pruning", "obs"),
        "centers": say_as("pruning", "centers"),
        "evolve": say_as("pruning", "evolve"),
        "decay": say_as("option", "decay"),
        "epochs": say_as("option", "epochs"),
        "until": say_as("option", "until"),
        "correct": say_as("option", "correct"),
        "batch": say_as("option", "batch"),
        "online": say_as("option", "online"),
        "patience": say_as("option", "patience"),
        "restarts": say_as("option", "restarts"),
        "radius": say_as("option", "radius"),
        "cooling": say_as("option", "cooling"),
        "fraction": say_as("option", "fraction"),
        "l1": say_as("option", "l1"),
        "clip": say_as("option", "clip"),
        "through_time": say_as("option", "through_time"),
    }


def step_words(text: str) -> str:
    """Steps as a model spells them, such as `backprop: rate 0.1`, with the class's letters and numbers."""

    def worded(piece: re.Match[str]) -> str:
        if piece[0] in ("rate", "momentum"):
            return letter(piece[0])
        if piece[0] == ", ":
            return separator()
        if piece[0] in (words := _step_words()):
            return words[piece[0]]
        return localized(piece[0]) if piece[0][0].isdigit() else rule_name(piece[0])

    return _PIECE.sub(worded, text)


def settings_text(values: Values) -> str:
    """`n = 8`, for the named numbers that are swept."""
    return separated(f"{name} = {decimal(value, '.10g')}" for name, value in values.items())


def in_turn(names: Iterable[str]) -> str:
    """`kmeans, then rprop`"""
    first, *rest = list(names) or [""]
    for name in rest:
        first = say("{first}, then {second}", first=first, second=name)
    return first
