"""Writes options.md from the options as the steps declare them."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from netdsl.learning import RULES
from netdsl.learning.gradient import GradientRule
from netdsl.options import declared
from netdsl.pruning import METHODS
from netdsl.pruning.method import Prune
from netdsl.steps.iterative import Iterative

_INTRODUCTION = """# Options of the steps

[The rules](rules.md), [RBF networks](rbf.md) and [pruning](pruning.md) give the formulas. An empty default
means that the option is off, or is chosen to suit the network and its data; `train` prints the values used.
This page is written by `python docs/options.py`.
"""
_FAMILIES = {
    Iterative: "Every rule that learns in epochs",
    GradientRule: "Every gradient rule",
    Prune: "Every pruning method",
}


def _section(title: str, step: type) -> Iterator[str]:
    """The step's own options, and links to those that it inherits."""
    families = [family for family in _FAMILIES if family is not step and issubclass(step, family)]
    inherited = [field for family in families for field in declared(family).values()]
    own = {word: field for word, field in declared(step).items() if field not in inherited}
    yield f"## {title}\n"
    if families:
        names = [_FAMILIES[family].lower() for family in families]
        links = " and ".join(f"[{name}](#{name.replace(' ', '-')})" for name in names)
        yield f"The options of {links}{', and:' if own else '.'}\n"
    if own:
        yield "| option | default | range | meaning |\n|---|---|---|---|"
        for word, field in own.items():
            about = field.metadata["about"]
            default = "" if field.default is None or field.default is False else f"{field.default:g}"
            meaning = about.meaning.replace("|", r"\|")
            yield f"| `{word}` | {default} | {about.bounds} | {meaning} |"
        yield ""


def page() -> str:
    steps = {step: f"`{step.verb} {step.name}`" for step in (*RULES.values(), *METHODS.values())}
    sections = (_section(title, step) for step, title in (_FAMILIES | steps).items())
    return "\n".join(chain([_INTRODUCTION], *sections))


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
