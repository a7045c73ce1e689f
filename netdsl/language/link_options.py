"""Reads what follows the colon of a link statement, and refuses what does not go together."""

from dataclasses import dataclass

from netdsl.errors import ModelError
from netdsl.language.options import joined, read_options
from netdsl.language.syntax import Atom, Statement, spanning
from netdsl.language.values import numbers
from netdsl.options import declared, option


@dataclass(frozen=True, kw_only=True)
class LinkOptions:
    fixed: bool = option(False, "never learned or pruned")
    shortcuts: bool = option(False, "also from each stage of a chain to every later one")
    one_to_one: bool = option(False, "the first source to the first target, and so on")
    fan_in: int | None = option(None, "so many sources for each target, at random", least=1)
    density: float | None = option(None, "this share of all the links, at random", above=0, most=1)
    window: tuple[int, ...] | None = option(None, "the rows and columns that each target sees", least=1)
    stride: tuple[int, ...] | None = option(None, "how far the window moves at a time", least=1)
    pad: tuple[int, ...] | None = option(None, "how far the window reaches past the edges", least=0)
    shared: bool | str = option(
        False, "a kernel for each plane, or one weight, which a name gives to other lines"
    )

    def __post_init__(self) -> None:
        patterns = [word for word in ("one_to_one", "fan_in", "density", "window") if getattr(self, word)]
        if (self.one_to_one or self.window) and self.shortcuts:
            patterns.append("shortcuts")
        if len(patterns) > 1:
            raise ModelError(
                f"`{patterns[0]}` and `{patterns[1]}` do not go together", fix="keep one of the two"
            )
        for word in ("window", "stride", "pad"):
            if getattr(self, word) and not self.window:
                raise ModelError(f"`{word}` goes with `window`", fix="add it, as in `window 3 3`")
            if len(getattr(self, word) or ()) > 2:
                raise ModelError(f"`{word}` takes rows and columns", fix="give one number for both, or two")
        if self.shared == "" or (self.window and isinstance(self.shared, str)):
            raise ModelError("`shared` cannot have this name", fix="write `shared` alone")


def read_link_options(statement: Statement) -> tuple[LinkOptions, list[float], list[Atom]]:
    """The options, the weights that stand before them, and where those are written."""
    phrases = joined(statement.options)
    written = phrases.pop(0) if phrases and phrases[0][0].kind != "WORD" else []
    for word, *_ in phrases:
        if word.word in ("weight", "weights", "w"):
            raise word.error(
                f"{word.shown} is not needed", "weights stand straight after the colon: `x -> y: 0.3`"
            )
    for atom in written[1:]:
        if atom.word in declared(LinkOptions):
            raise atom.error(f"a comma is missing before {atom.shown}", f"write `…, {atom.text}`")
    weights = numbers(written, "weights are numbers; to leave out a link, use `.` in a `{ … }` block")
    options = LinkOptions(**read_options(LinkOptions, phrases, "a link"))
    _refuse_clashes(statement, options, written, len(weights))
    _refuse_clashes_with_sharing(statement, options)
    return options, weights, written


def _refuse_clashes(statement: Statement, options: LinkOptions, written: list[Atom], weights: int) -> None:
    vetoes = [arrow for arrow in statement.arrows if arrow.is_veto]
    has_block, is_chain = statement.block is not None, len(statement.arrows) > 1
    if len(vetoes) == len(statement.arrows) and (weights or has_block or options.fixed):
        fix = "it silences its target outright; to inhibit by degrees, write `->` with a negative weight"
        raise statement.error("a veto has no weight to give or to fix", fix)
    if options.shortcuts and vetoes:
        raise vetoes[0].error("a chain with `shortcuts` cannot hold a veto", "give the veto its own line")
    if options.shortcuts and not is_chain:
        fix = "write the whole chain on one line: `x -> h -> y: shortcuts`"
        raise statement.error("`shortcuts` needs a chain of three or more stages", fix)
    if is_chain and (weights > 1 or has_block):
        raise statement.error("a chain takes at most one weight", "give each arrow its own line and weights")
    if has_block and weights:
        raise ModelError("there are weights both here and in the block", spanning(written), "keep the block")
    if has_block and (options.one_to_one or options.fan_in or options.density):
        raise statement.error(
            "a block already says which links there are", "write `.` where there is no link"
        )
    if weights > 1 and (options.fan_in or options.density):
        fix = "give one weight for all, or choose the links yourself in a `{ … }` block"
        raise ModelError("links drawn at random cannot each have a weight", spanning(written), fix)


def _refuse_clashes_with_sharing(statement: Statement, options: LinkOptions) -> None:
    for arrow in statement.arrows:
        if arrow.is_veto and (options.shared or options.window):
            word = "shared" if options.shared else "window"
            raise arrow.error(f"a veto does not go with `{word}`", "give the veto a line of its own")
        if arrow.is_two_way and (options.window or options.fan_in or options.density):
            fix = "write `~>`, or choose the pairs yourself in a `{ … }` block"
            raise arrow.error("two-way links cannot be drawn at random or by a window", fix)
        if options.shortcuts and arrow.is_delayed != statement.arrows[0].is_delayed:
            fix = "give the delayed links a line of their own"
            raise arrow.error("a chain with `shortcuts` cannot mix plain and delayed links", fix)
