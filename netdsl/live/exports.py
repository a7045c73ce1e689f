"""What can be taken away: the trained model, and pictures as the commands write them."""

from netdsl.language.writer import write_study
from netdsl.live.bench import Workbench
from netdsl.live.elements import button, menu
from netdsl.live.markup import Markup, tag
from netdsl.live.plots import EXPORTED_AS, Plots, title
from netdsl.live.timeline import LONGEST_HISTORY
from netdsl.render.theme import Look
from netdsl.style import say

_FORMATS = {"diagram": ("pptx", "tex", "svg", "pdf", "png"), "plot": ("svg", "pdf", "png")}
_OF_WHOLE_RUNS = ("error", "surface", "gradients")  # `plot` makes these by training from the start


def export_menu(bench: Workbench, plots: Plots) -> Markup:
    playback, suited = bench.playback, plots.suited
    is_plain_run = playback.is_over and bench.follows_options
    rows = [
        _row(say("Trained model"), "model", ("net",)),
        _row(say("Diagram"), "diagram", _FORMATS["diagram"]),
    ]
    for shown in (*plots.kinds, "error"):
        if (kind := EXPORTED_AS.get(shown, shown)) in suited:
            rows.append(
                _row(title(shown), kind, _FORMATS["plot"], kind in _OF_WHOLE_RUNS and not is_plain_run)
            )
    return menu(say("Export"), *rows)


def _row(label: str, what: str, formats: tuple[str, ...], waits: bool = False) -> Markup:
    buttons = (
        button(
            f".{format}",
            {"do": "export", "what": what, "format": format},
            class_="framed",
            disabled=waits,
            aria_label=f"{label} .{format}",
        )
        for format in formats
    )
    why = say("Play a run to its end, with no change by hand on the way.") if waits else None
    return tag("div", tag("span", label, class_="gap"), *buttons, class_="row", title=why)


def exported(bench: Workbench, what: str, format: str, stem: str, theme: str) -> tuple[str, bytes]:
    """A file's name and content. Graphviz and matplotlib are loaded here, and only here."""
    result, look = bench.playback.result, Look(theme)
    if what == "model":
        return f"{stem}-trained.net", write_study(result.model, None).encode()
    if what == "diagram":
        from netdsl.render.diagram.of_model import scene_of
        from netdsl.render.pictures import picture

        return f"{stem}.{format}", picture(scene_of(result.model, look=look), format, look)
    from netdsl.render.plots import plot
    from netdsl.render.plots.style import figure_bytes

    playback = bench.playback
    subject = result if playback.study.steps else result.model
    lacks_history = playback.fault or playback.now.epochs > LONGEST_HISTORY
    figure = plot(what, playback.study if lacks_history and what in _OF_WHOLE_RUNS else subject, theme=theme)
    return f"{stem}-{what}.{format}", figure_bytes(figure, format)
