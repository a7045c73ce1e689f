"""Chooses the plots that suit a model, and draws the one that is wanted."""

from functools import cached_property

from netdsl.engine.simulator import Gradient
from netdsl.live import tiles
from netdsl.live.axes import Axes, Size
from netdsl.live.bench import Workbench
from netdsl.live.elements import Message, button, swatch, waiting
from netdsl.live.inside import Codes, code_layer, gradients_plot
from netdsl.live.markup import Markup, joined, tag
from netdsl.live.plane import Plane, class_colour, fit_plot
from netdsl.live.sequence import Stretch
from netdsl.live.settling import settling_plot, turn_controls
from netdsl.live.surface import MOST_PATTERNS, Surface
from netdsl.live.windows import KernelTiles, PlaneTiles, Tiled
from netdsl.network.graph import groups, split_name, with_role
from netdsl.network.kinds import MCP
from netdsl.render.plots.request import suited_kinds
from netdsl.render.plots.windows import shared_windows
from netdsl.render.theme import Theme
from netdsl.style import say

_MOST_TABS = 3
_DEEP = 4  # hidden layers
# The nearest that `netdsl plot` has to the page's own plots.
EXPORTED_AS = {"settling": "energy", "kernels": "weights", "planes": "patterns"}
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
        "settling": say("Settling"),
        "sequence": say("Sequence"),
        "kernels": say("Kernels"),
        "planes": say("Planes"),
        "codes": say("Codes"),
        "tree": say("Tree"),
        "gradients": say("Gradients"),
    }[kind]


class Plots:
    def __init__(self, bench: Workbench) -> None:
        self.bench, self.study = bench, bench.study
        self.suited = suited_kinds(bench.playback.snapshot)  # those that `netdsl plot` can draw
        self._surface: Surface | None = None
        self._codes = Codes()
        self._tiled: dict[tuple[str | None, str], Tiled] = {}
        windows = [one for one in self.study.graph.graph.get("windows", ()) if not one.pools]
        self._windows = shared_windows(bench.playback.snapshot, ()) if windows else []
        fed = {split_name(one.targets[0])[0] for one in windows}
        self._planes = [one for one in groups(self.study.graph).values() if one.name in fed]

    @cached_property
    def kinds(self) -> list[str]:
        """The most telling first."""
        playback = self.bench.playback
        snapshot, circuit, count = playback.snapshot, playback.first_circuit, len(self.bench.patterns)
        learns_only = {step.verb for step in playback.study.steps} == {"learn"}
        is_plain, code = not circuit.delayed.any(), code_layer(snapshot, None)
        hidden = circuit.layer[circuit.numbers(with_role(self.study.graph, "hidden"))]
        has_codes = bool(code) and (len(code) < circuit.inputs or circuit.has_sequences)
        has_names, has_few = bool(self.bench.patterns.names), count <= _FEW_PATTERNS
        gives_images = bool(snapshot.grid) and len(snapshot.outputs) > _MOST_CLASSES
        has_weights = circuit.links > 0 and bool((circuit.kind[circuit.inputs :] != MCP).any())
        wanted = {
            "settling": bool(circuit.settle),
            "sequence": circuit.has_sequences,
            "kernels": bool(self._windows),
            "planes": bool(self._planes) and len(self._planes[0].shape) > 1,
            "gradients": len(set(hidden.tolist())) >= _DEEP,
            "map": True,
            "surface": learns_only and is_plain and 1 <= circuit.free.sum() <= 2 and count <= MOST_PATTERNS,
            "boundary": is_plain and MCP not in circuit.kind,
            "fit": is_plain and not circuit.competes,
            "tree": has_codes and has_names and has_few,
            "confusion": not has_few and len(snapshot.classes) <= _MOST_CLASSES,
            "codes": has_codes and (not has_few or has_names or len(code) == 2),
            "patterns": has_few and not circuit.has_sequences and not gives_images,
            "weights": has_weights and not self._windows,
        }
        # These need no data, as the truth table will do.
        suited = [*self.suited, "patterns", *EXPORTED_AS]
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
        if self.kind == "settling" and bench.recall:
            return turn_controls(bench.recall, bench.replay)
        if self.kind != "boundary" or not classes:
            return Markup("")
        can_add, entries = bool(bench.playback.study.steps), []
        for number, name in enumerate(classes):
            colour = class_colour(bench.playback.snapshot, number, theme)
            label = joined(
                [swatch(colour), name if len(classes) <= _MOST_NAMED or number == bench.brush else ""]
            )
            pressed = number == bench.brush if can_add else None
            entries.append(
                button(label, {"do": "brush", "class": number}, pressed, title=name, aria_label=name)
            )
        return joined([tag("small", say("A click adds") if can_add else ""), *entries])

    def axes(self, size: Size, theme: Theme) -> Axes:
        """Those on which points are added and moved."""
        assert self.bench.box
        return Axes.of(size, self.bench.box[0], self.bench.box[1], theme, square=self.kind != "fit")

    def tiled(self) -> Tiled:
        """The kernels or the planes, of the chosen neuron's group or else of the first."""
        chosen = self.bench.chosen[-1:]
        group = next((one for one in self._planes if set(chosen) & set(one.members)), self._planes[0])
        if (key := (self.kind, group.name)) not in self._tiled:
            if self.kind == "planes":
                self._tiled[key] = PlaneTiles(group)
            else:
                own = shared_windows(self.bench.playback.snapshot, group.members)
                self._tiled[key] = KernelTiles(own or self._windows)
        return self._tiled[key]

    def choose_tick(self, size: Size, message: Message) -> None:
        bench = self.bench
        bench.pattern = Stretch(bench.patterns, bench.row, size, Theme()).row_at(message["x"])
        bench.own_inputs = bench.playback.last_update = None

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
            case "settling" if recall := bench.recall:
                return settling_plot(recall, bench.replay.position(recall), size, theme)
            case "sequence":
                return Stretch(bench.patterns, bench.row, size, theme).plot(snapshot, bench.set_name)
            case "kernels" | "planes":
                return self.tiled().plot(bench, size, theme)
            case "codes":
                return self._codes.plot(snapshot, code_layer(snapshot, chosen), size, theme)
            case "tree":
                return self._codes.tree(snapshot, code_layer(snapshot, chosen), size, theme)
            case "gradients" if playback.compilation.can_present(snapshot.session.circuit, Gradient):
                return gradients_plot(snapshot, bench.set_name, bench.step, size, theme)
            case "confusion" if snapshot.can_score:
                return tiles.confusion_plot(snapshot, size, theme)
            case "confusion" | "gradients":
                return waiting(say("Compiling…"))
            case "patterns":
                return tiles.outputs_plot(snapshot, bench.patterns, size, theme)
            case "weights":
                return tiles.weights_plot(snapshot, size, theme)
        return waiting(say("There is nothing to plot without data."))
