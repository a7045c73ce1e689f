"""The page's skeleton, the bar at its top, and the one at its foot with which a run is played."""

from dataclasses import asdict

from netdsl.live.bench import Workbench
from netdsl.live.documents import Documents
from netdsl.live.elements import button, icon_button, slider
from netdsl.live.markup import Markup, joined, tag
from netdsl.live.pace import Pace
from netdsl.render.theme import THEMES
from netdsl.steps.iterative import Iterative
from netdsl.style import say


def shell() -> Markup:
    """Each element with an id is a part that frames fill."""
    area = tag("textarea", spellcheck="false", autocapitalize="off", aria_label=say("The model's text"))
    sheet = tag(
        "div", tag("div", tag("div", id="colours", aria_hidden="true"), area, class_="layers"), class_="sheet"
    )
    plots = (
        tag("div", id=id, data_measured=id in ("plot", "curves"))
        for id in ("tabs", "plot", "legend", "scores", "curves")
    )
    return joined(
        [
            tag("header", id="top"),
            tag("div", id="lost", class_="notice line", role="alert"),
            tag("div", id="displaced", class_="notice calm line", role="alert"),
            tag("section", tag("div", id="file"), sheet, tag("div", id="remarks"), class_="text"),
            tag("div", id="knobs", data_measured=True),
            tag(
                "main", tag("div", id="network", data_measured=True), tag("div", id="trouble"), class_="stage"
            ),
            tag("section", id="inspector"),
            tag("aside", *plots, class_="plots"),
            tag("footer", id="transport"),
        ]
    )


def warnings() -> dict[str, Markup]:
    """They are sent ahead and hidden, as the line will be down when they are needed."""
    lost = say("netdsl has stopped, or cannot be reached. Your text is still here.")
    displaced = say("This page is now open somewhere else, with all your changes.")
    return {
        "lost": joined([tag("p", lost), tag("button", say("Download the text"))]),
        "displaced": joined([tag("p", displaced), tag("button", say("Use it here"))]),
    }


def colours(theme: str) -> str:
    """As the variables of the style sheet."""
    variables = (
        f"--{name}:{value}" for name, value in asdict(THEMES[theme]).items() if isinstance(value, str)
    )
    return ";".join([f"color-scheme:{theme}", *variables])


def _heading(text: str) -> str:
    """The first comment, without a sentence that only begins there."""
    first, _, rest = text.partition("\n")
    runs_on = rest.startswith("# ") and rest[2:3].islower()
    heading = first.rsplit(". ", 1)[0] if runs_on else first
    return heading.lstrip("# ")[:200] if first.startswith("#") else ""


def _options(names: dict[str, str], chosen: str) -> Markup:
    return joined(tag("option", name, value=key, selected=key == chosen) for key, name in names.items())


def top_bar(documents: Documents, export: Markup | None, theme: str, presenting: bool) -> Markup:
    groups = []
    for label, group in ((say("Your files"), documents.own), (say("Lessons"), documents.lessons)):
        names = {
            key: one.name.removesuffix(".net") + (" •" if one.is_changed else "")
            for key, one in group.items()
        }
        groups += [tag("optgroup", _options(names, documents.key), label=label)] if names else []
    heading = _heading(documents.current.text)
    return joined(
        [
            tag("span", "netdsl", class_="brand"),
            tag("select", *groups, aria_label=say("Lesson"), data_change={"do": "open"}),
            tag("h1", heading, title=heading),
            export,
            button(
                say("Present"), {"do": "present"}, presenting, data_key="p", title=say("Hide the text (P)")
            ),
            icon_button(
                "moon", say("Light") if theme == "dark" else say("Dark"), {"do": "theme"}, data_key="d"
            ),
        ]
    )


def transport(bench: Workbench, pace: Pace) -> Markup:
    playback = bench.playback
    still, at_start = not playback.study.steps, playback.is_at_start
    is_playing = bench.replay.is_playing if bench.only_settles else pace.is_playing
    ended = still or playback.is_over
    play = ("pause", say("Pause")) if is_playing else ("play", say("Play"))
    speeds = {
        "auto": say("Auto speed"),
        "updates": say("Update by update"),
        "1": say("1 epoch a second"),
        "inf": say("Full speed"),
    }
    names = {speed: speeds.get(speed) or say("{count} epochs a second", count=speed) for speed in Pace.SPEEDS}
    end = playback.timeline.end
    at = min((playback.now if pace.is_playing else playback.goal).epochs, end)
    return joined(
        [
            icon_button("restart", say("Restart"), {"do": "restart"}, data_key="r", disabled=still),
            icon_button(
                "dice", say("Restart from a new seed"), {"do": "reseed"}, data_key="n", disabled=still
            ),
            icon_button("back", say("Back"), {"do": "back"}, data_key="ArrowLeft", disabled=at_start),
            icon_button(
                *play, {"do": "play"}, "play", data_key=" ", disabled=still and not bench.only_settles
            ),
            button(say("One update"), {"do": "update"}, data_key="u", disabled=ended),
            button(say("One epoch"), {"do": "epoch"}, data_key="ArrowRight", disabled=ended),
            slider(say("Timeline"), {"do": "seek"}, at, 0, end, step=1, class_="timeline", disabled=not end),
            tag("div", *_status(bench), class_="status"),
            tag(
                "select",
                _options(names, pace.speed),
                aria_label=say("Speed"),
                data_change={"do": "speed"},
                disabled=still,
            ),
        ]
    )


def _status(bench: Workbench) -> tuple[Markup, Markup]:
    playback, steps = bench.playback, bench.playback.study.steps
    (epochs, updates), reports = playback.now, playback.result.steps
    head = say("Epoch {epochs}", epochs=epochs)
    if updates:
        head = say("Epoch {epochs}, update {updates}", epochs=epochs + 1, updates=updates)
    elif bench.step and bench.step.verb == "prune":
        head = say("Links left: {links}", links=playback.snapshot.session.circuit.links)
    elif not isinstance(bench.step, Iterative):
        head = say("Steps done: {done} of {steps}", done=len(reports), steps=len(steps))
    if not steps:
        head, detail = "", ""
    elif playback.is_compiling and playback.is_behind:
        detail = say("Compiling, just this once…")
    elif playback.fault:
        detail = say("Stopped by a fault")
    elif playback.is_over:
        detail = {
            "until": say("Done: the goal is met"),
            "converged": say("Done"),
            "patience": say("Done: no more progress"),
        }.get(reports[-1].stopped, say("Done: no epochs are left"))
    elif len(steps) > 1:
        detail = say(
            "Step {step} of {steps}, seed {seed}",
            step=min(len(reports) + 1, len(steps)),
            steps=len(steps),
            seed=str(bench.study.seed),
        )
    else:
        detail = say("Seed {seed}", seed=str(bench.study.seed))
    return tag("b", head, data_epochs=epochs), tag("small", detail)
