"""Writes options.md from the options as the steps declare them."""

from collections.abc import Iterator
from dataclasses import Field
from pathlib import Path
from typing import Any

from netdsl.learning import RULES
from netdsl.options import declared
from netdsl.pruning import METHODS
from netdsl.steps.iterative import Iterative

_INTRODUCTION = """# Options of the steps

[The rules](rules.md), [RBF networks](rbf.md) and [pruning](pruning.md) give the formulas. An empty default
means that the option is off, or is chosen to suit the network and its data; `train` prints the values used.
This page is written by `python docs/options.py`.
"""


def _table(options: dict[str, Field[Any]]) -> Iterator[str]:
    yield "| option | default | range | meaning |\n|---|---|---|---|"
    for word, field in options.items():
        about = field.metadata["about"]
        bounds = {"≥": about.least, ">": about.above, "≤": about.most, "<": about.below}
        limits = ", ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)
        default = "" if field.default is None or field.default is False else f"{field.default:g}"
        yield f"| `{word}` | {default} | {limits} | {about.meaning} |"
    yield ""


def page() -> str:
    shared = declared(Iterative)
    lines = [_INTRODUCTION, "## Every rule that learns in epochs\n", *_table(shared)]
    for step in (*RULES.values(), *METHODS.values()):
        inherited = shared if issubclass(step, Iterative) else {}
        own = {word: field for word, field in declared(step).items() if word not in inherited}
        lines += [f"## `{step.verb} {step.name}`\n", *_table(own)]
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
