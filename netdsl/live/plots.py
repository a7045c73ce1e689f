"""Chooses the plots that suit a model, and draws the one that is wanted."""

from functools import cached_property

from netdsl.live import tiles
from netdsl.live.axes import Axes, Size
from netdsl.live.bench import Workbench
from netdsl.live.elements import button
from netdsl.live.markup import Markup, joined, tag
from netdsl.live.plane import Plane, class_colour, fit_plot
from netdsl.live.surface import MOST_PATTERNS, Surface
from netdsl.network.kinds import MCP
from netdsl.render.plots.request import suited_kinds
from netdsl.render.theme import Theme
from netdsl.style import say

_MOST_TABS = 3
_FEW_PATTERNS = 40
_MOST_CLASSES = 30
_MOST_NAMED = 3  # classes in the legend, beyond which only the chosen one is named


def title(kind: str) -> str:
    return {
        "boundary": say("Boundary"),
        "fit": say("Fit"),
        "map": say("Map"),
        "surface": say("Surface"),
        "confusion": say("Confusion"),
        "patterns": say("Activity"),
        "weights": say("Weights"),
        "error": say("Error"),
    }[kind]


class Plots:
    def __init__(self, bench: Workbench) -> None:
        self.bench, self.study = bench, bench.study
        self.suited = suited_kinds(bench.playback.snapshot)  # those that `netdsl plot` can draw
        self._surface: Surface | None = None

    @cached_property
    def kinds(self) -> list[str]:
        """The most telling first."""
        playback = self.bench.playback
        snapshot, circuit, count = playback.snapshot, playback.first_circuit, len(self.bench.patterns)
        learns_only = bool(playback.study.steps) and all(
            step.verb == "learn" for step in playback.study.steps
        )
        wanted = {
            "map": True,
            "surface": learns_only and 1 <= circuit.free.sum() <= 2 and count <= MOST_PATTERNS,
            "boundary": all(kind.code != MCP for kind in circuit.kinds),
            "fit": not circuit.competes,
            "confusion": count > _FEW_PATTERNS and len(snapshot.classes) <= _MOST_CLASSES,
            "patterns": count <= _FEW_PATTERNS
            and not (snapshot.grid and len(snapshot.outputs) > _MOST_CLASSES),
            "weights": circuit.links > 0
            and any(kind.code != MCP for kind in circuit.kinds[circuit.inputs :]),
        }
        suited = [*self.suited, "patterns"]  # the truth table will do for that
        return [kind for kind, tells in wanted.items() if tells and kind in suited][:_MOST_TABS]

    @property
    def kind(self) -> str | None:
        return self.bench.plot if self.bench.plot in self.kinds else next(iter(self.kinds), None)

    def tabs(self) -> Markup:
        return joined(
            button(title(kind), {"do": "plot", "kind": kind}, kind == self.kind) for kind in self.kinds
        )

    def legend(self, theme: Theme) -> Markup:
        """The classes, of which the pressed one is that of the next point."""
        bench, classes = self.bench, self.bench.playback.snapshot.classes
        if self.kind != "boundary" or not classes:
            return Markup("")
        can_add, entries = bool(bench.playback.study.steps), []
        for number, name in enumerate(classes):
            swatch = tag(
                "span",
                class_="swatch",
                style=f"background:{class_colour(bench.playback.snapshot, number, theme)}",
            )
            label = joined([swatch, name if len(classes) <= _MOST_NAMED or number == bench.brush else ""])
            pressed = number == bench.brush if can_add else None
            entries.append(
                button(label, {"do": "brush", "class": number}, pressed, title=name, aria_label=name)
            )
        return joined([tag("small", say("A click adds") if can_add else ""), *entries])

    def axes(self, size: Size, theme: Theme) -> Axes:
        """Those on which points are added and moved."""
        assert self.bench.box
        return Axes.of(size, self.bench.box[0], self.bench.box[1], theme, square=self.kind != "fit")

    def picture(self, size: Size, theme: Theme, plane: Plane | None) -> Markup:
        bench, playback, snapshot = self.bench, self.bench.playback, self.bench.playback.snapshot
        chosen = None if bench.chosen_neuron in snapshot.inputs else bench.chosen_neuron
        match self.kind:
            case "boundary" if plane:
                return plane.plot(
                    size, chosen, bench.shown.inputs if bench.chosen or not bench.shows_responses else ()
                )
            case "fit" if bench.box:
                return fit_plot(snapshot, bench.box, size, theme, chosen)
            case "map":
                return tiles.map_plot(snapshot, bench.box if len(snapshot.inputs) == 2 else None, size, theme)
            case "surface":
                if not self._surface or self._surface.snapshot.data is not snapshot.data:
                    self._surface = Surface(playback)
                return self._surface.plot(playback, size, theme)
            case "confusion" if snapshot.can_score:
                return tiles.confusion_plot(snapshot, size, theme)
            case "confusion":
                return tag("div", say("Compiling…"), class_="waiting")
            case "patterns":
                return tiles.outputs_plot(snapshot, bench.patterns, size, theme)
            case "weights":
                return tiles.weights_plot(snapshot, size, theme)
        return tag("div", say("There is nothing to plot without data."), class_="waiting")
