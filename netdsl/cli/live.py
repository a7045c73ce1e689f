"""The command `live`: serves the page on which a model learns."""

import signal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from netdsl.bundled import example, located
from netdsl.cli import arguments
from netdsl.language.reader import read_study

FIRST_LESSON = "circles"


def live(
    model: Annotated[
        str | None, Argument(help="A .net file, or the name of a bundled model.", show_default=False)
    ] = None,
    port: Annotated[
        int,
        Option(min=0, max=65535, metavar="N", help="The port; by default a free one.", show_default=False),
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    values: arguments.With = None,
    *,
    speech: arguments.Speech,
) -> None:
    """Open a page on which a model learns as you watch, with its text, weights and options at hand."""
    from netdsl.live.page import Page
    from netdsl.live.server import serve_until_interrupted

    first = example(FIRST_LESSON).path if model is None else Path(located(model))
    if given := arguments.given_values(values):
        read_study(first, given)  # refuses a name that the model does not have
    page = Page(first, given, **vars(speech))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve_until_interrupted(page, port, opens_browser=not no_browser)
