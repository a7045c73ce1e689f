"""The function `slides`: checks its options, and has the frames of the chosen show made and written."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from netdsl.errors import PictureError, UsageError, listed, offer
from netdsl.experiments.variation import Steps, style_for, varied
from netdsl.files import PathLike, check_not_read, name_of
from netdsl.limits import FRAMES, UPDATES
from netdsl.network.checks import check_graph
from netdsl.network.graph import has_delays
from netdsl.render.plots import FILMS, film
from netdsl.render.plots.request import Range, Words
from netdsl.render.scene import Scene
from netdsl.render.slides.deck import Deck
from netdsl.render.slides.forward import forward_scenes
from netdsl.render.slides.history import action_scenes, training_scenes
from netdsl.render.slides.learning import learning_scenes
from netdsl.render.theme import Look
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer
from netdsl.steps.step import Learn
from netdsl.studies.choosing import choose
from netdsl.studies.study import Study
from netdsl.style import using

_FILM_OPTIONS = ("frames", "set", "range", "neurons", "view", "title", "xlabel", "ylabel")
_OPTIONS = {
    "forward": ("input", "pattern", "set"),
    "settling": ("input", "pattern", "set", "frames"),
    "learning": ("pattern", "update", "updates"),
    "training": ("frames",),
    "pruning": ("frames",),
    **dict.fromkeys(FILMS, _FILM_OPTIONS),
}
SHOWS = tuple(_OPTIONS)
_FRAMES, _ACTION_FRAMES = 30, 60
_GIF_DPI = 96.0
_FILM_SECONDS, _READING_SECONDS = 0.25, 3.0


def slides(
    model: Study,
    path: PathLike,
    *,
    show: str = "forward",
    input: Any = None,
    pattern: int | str | None = None,
    set: str | None = None,
    update: int | None = None,
    updates: int | None = None,
    frames: int | None = None,
    learn: Steps = None,
    seed: int | None = None,
    data: Any = None,
    language: str | None = None,
    style: PathLike | None = None,
    range: Range = None,
    neurons: Words = None,
    view: Words = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    format: str | None = None,
    seconds: float | None = None,
    force: bool = False,
    observer: Observer | None = None,
    **look_options: Any,
) -> None:
    """Write slides to a `.pdf`, `.pptx`, `.html` or `.gif`, or to a folder of pictures in the given `format`.

    `forward` and `settling` follow one `input` or `pattern`, or the ticks of a sequence.
    `learning` works the `update`th update, or the first on `pattern`, and goes on for `updates` in all.
    The others show training in at most `frames` frames; the plots among them take `range`, `neurons`,
    `view` and their own words. A GIF shows a frame for `seconds`.
    `language` and `style` are as `--language` and `--style`, and `data` is as in `train`.
    The other options are those of `Look`. Only `force` replaces a file of the model's own data.
    """
    counts: dict[str, Any] = {"pattern": pattern, "update": update, "updates": updates, "frames": frames}
    words = {"title": title, "xlabel": xlabel, "ylabel": ylabel}
    plotted: dict[str, Any] = {"set": set, "range": range, "view": view, **words}
    _check(model, show, counts, {"input": input, "neurons": neurons, **plotted})
    if not force:
        check_not_read(name_of(path), model.data_files, "write the slides under another name")
    look, deck = Look(**look_options), Deck.at(path, format)
    is_gif = deck.form == "gif"
    if seconds is not None and not (is_gif and isinstance(seconds, Real) and 0.02 <= seconds <= 600):
        raise UsageError("`seconds` is how long a GIF shows each frame", fix="give 0.02 to 600, and a .gif")
    if is_gif and look.resolution == Look().resolution and look.dpi is None:
        look = replace(look, dpi=_GIF_DPI)
    study, observer = varied(model, learn, seed, data), observer or Observer()
    name = title or study.graph.graph.get("title") or (study.path.stem if study.path else "netdsl")
    usual = _FILM_SECONDS if show in (*FILMS, "training") else _READING_SECONDS
    with using(style_for(model.style, language, style)):
        if show in FILMS:
            from netdsl.render.plots.style import check_format, figure_bytes

            check_format(deck.format)
            figures = film(
                show, study, frames=frames or _FRAMES, look=look, show=neurons, observer=observer, **plotted
            )
            pages = (figure_bytes(figure, deck.format, look) for figure in figures)
            deck.write(pages, look, name, seconds or usual)
        else:
            if show in ("forward", "settling"):
                most = frames or _ACTION_FRAMES
                scenes = forward_scenes(study, look, input, pattern, set, bool(learn), observer, most)
            else:
                scenes = _scenes_of_steps(study, show, look, observer, counts)
            deck.write_scenes(scenes, look, name, seconds or usual)


def _check(model: Study, show: str, counts: dict[str, int | None], others: dict[str, Any]) -> None:
    if not isinstance(model, Study):
        raise UsageError(
            "slides are of a model", fix='get one with `netdsl.load("xor")`, or take `result.model`'
        )
    if show not in SHOWS:
        raise UsageError(f"slides cannot show `{show}`", fix=offer(str(show), SHOWS))
    for word, value in (counts | others).items():
        if value is not None and word not in _OPTIONS[show]:
            takers = [other for other in SHOWS if word in _OPTIONS[other]]
            raise UsageError(
                f"`{word}` means nothing to `--show {show}`", fix=f"it is for {listed(takers, 8)}"
            )
    for word, count in counts.items():
        is_name = word == "pattern" and isinstance(count, str)
        if count is not None and not is_name and not (isinstance(count, Integral) and count >= 1):
            raise UsageError(f"`{word}` cannot be {count!r:.40}", fix="give a whole number, 1 or more")
    FRAMES.check(counts["frames"] or 0)
    UPDATES.check(counts["updates"] or 0)
    check_graph(model.graph)
    if show == "settling" and not ("settle" in model.graph.graph and has_delays(model.graph)):
        raise PictureError(
            "`--show settling` needs a network that settles",
            model.place,
            "`--show forward` follows a pattern or a sequence; `settle` makes delayed links settle",
        )


def _scenes_of_steps(
    study: Study, show: str, look: Look, observer: Observer, counts: dict[str, Any]
) -> list[Scene]:
    pattern, update, updates, frames = (counts[word] for word in ("pattern", "update", "updates", "frames"))
    verb, example = ("prune", "prune obs") if show == "pruning" else ("learn", "learn rprop")
    if not any(step.verb == verb or show == "training" for step in study.steps):
        raise PictureError(
            f"`--show {show}` needs a `{verb}` step, and the model has none",
            study.place,
            f"add `{example}` to the file, or give the steps with `--learn`",
        )
    if show == "training":
        return training_scenes(study, look, frames or _FRAMES, observer)
    if show == "learning":
        if isinstance(pattern, str):
            taught = next((step.set_name for step in study.steps if isinstance(step, Learn)), None)
            pattern = choose(study, set=taught, pattern=pattern).first + 1
        if pattern or update or updates or any(isinstance(step, Iterative) for step in study.steps):
            return learning_scenes(study, look, update, pattern, updates or 1)
        study = replace(study, steps=tuple(step for step in study.steps if step.verb == "learn"))
    return action_scenes(study, look, frames or _ACTION_FRAMES, observer, verb)
