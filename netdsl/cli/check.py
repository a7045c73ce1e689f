"""The command `check`: reports a model's errors, or says what it holds."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from netdsl.cli.arguments import Json, ModelName, With, given_values
from netdsl.cli.printing import figure, say, say_json
from netdsl.cli.scores import lacks_targets
from netdsl.data.patterns import PatternSet
from netdsl.errors import counted, listed
from netdsl.experiments.separability import TOO_LARGE, Separation
from netdsl.model import load
from netdsl.network.graph import with_role

_SPELLED_OUT = 12  # inputs, outputs or layers; more would not be read


def check(
    model: ModelName,
    values: With = None,
    json: Json = False,
    any_size: Annotated[bool, Option("--any-size", help="Decide separability even for a large set.")] = False,
) -> None:
    """Report all of a model's errors, or else say what it holds."""
    loaded = load(model, given_values(values))
    summary = loaded.check(any_size)
    if json:
        return say_json(summary.as_json())
    size = f"{counted(summary.neurons, 'neuron')} in {counted(summary.layers, 'layer')}"
    say(f"{size} ({'-'.join(map(str, summary.layer_sizes))})" if summary.layers <= _SPELLED_OUT else size)
    links = counted(summary.links, "link")
    if summary.delayed:
        links += f", {summary.delayed:,} delayed"
    if summary.shortcuts:
        links += f", {summary.shortcuts:,} skipping a layer"
    say(f"{links}; {counted(summary.vetoes, 'veto', 'vetoes')}" if summary.vetoes else links)
    say(counted(summary.parameters, "parameter"))
    if summary.unset:
        say(f"{counted(summary.unset, 'value')} unset, to be learned")
    for name, patterns in summary.data.sets.items():
        say(f"{name}: {_contents(patterns, summary.has_sequences)}")
    outputs, classes = with_role(loaded.graph, "output"), summary.data.classes
    if classes:
        say(f"classes: {listed(classes, most=30)}")
    for line in (*summary.data.notes, *map(str, loaded.steps)):
        say(line)
    if undecided := [one.reason for one in summary.separations if one.separable is None]:
        way_out = " Ask for it with --any-size." if undecided[0] == TOO_LARGE else ""
        say(f"Separability is not decided: {undecided[0]}.{way_out}")
    decided = [one for one in summary.separations if one.separable is not None]
    if len(classes) == len(outputs):
        decided = [replace(one, output=f"class {classes[outputs.index(one.output)]}") for one in decided]
    for one in decided[: 2 * _SPELLED_OUT]:
        say(_verdict(one, with_role(loaded.graph, "input"), summary.data.sets["train"]))
    if rest := decided[2 * _SPELLED_OUT :]:
        say(f"{sum(bool(one.separable) for one in rest)} of the other {len(rest)} are linearly separable.")
    return None


def _contents(patterns: PatternSet, are_ticks: bool) -> str:
    size = counted(len(patterns), "pattern")
    if are_ticks:
        size = f"{counted(int(patterns.firsts.sum()), 'sequence')}, {counted(len(patterns), 'tick')}"
    labels = "classes" if patterns.classes else "no targets" if patterns.targets is None else "targets"
    if lacks_targets(patterns):
        return f"{size}, {patterns.has_target.sum():,} of them with {labels}"
    return f"{size} with {labels}"


def _verdict(one: Separation, inputs: list[str], patterns: PatternSet) -> str:
    few = len(inputs) <= _SPELLED_OUT
    if one.separable:
        if not few:
            return f"{one.output} is linearly separable (--json gives the plane)"
        terms = " + ".join(
            f"{figure(w, 15)}·{name}" for w, name in zip(one.weights, inputs, strict=True) if w
        )
        plane = f"{terms or 0} ≥ {figure(one.threshold, 15)}".replace("+ -", "− ").replace("-", "−")
        return f"{one.output} is linearly separable: it is high where {plane}"

    def named(numbers: tuple[int, ...]) -> str:
        if patterns.names and len(numbers) <= 3:
            return ", ".join(patterns.names[p] for p in numbers)
        if few and len(numbers) <= 3:
            return ", ".join(f"({' '.join(figure(x, 6) for x in patterns.inputs[p])})" for p in numbers)
        which = listed(str(p + 1) for p in numbers)
        return f"patterns {which}" if len(numbers) > 1 else f"pattern {which}"

    return f"{one.output} is not linearly separable: no plane parts {named(one.high)} from {named(one.low)}"
