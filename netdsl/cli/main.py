"""The entry point: finds the command, and turns each fault into a message and an exit status."""

import codecs
import errno
import gc
import importlib
import io
import logging
import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from netdsl.cli.arguments import with_option_groups
from netdsl.cli.printing import remark, say
from netdsl.errors import ModelError, NetError, UsageError

# Each command is the function of its name in this module.
COMMANDS = {
    **{name: name for name in ("live", "new", "check", "run", "train", "draw", "slides", "exercise", "plot")},
    **dict.fromkeys(("compare", "lesion"), "experiments"),
    **dict.fromkeys(("logic", "convert", "examples"), "models"),
}

_ASCII = dict(zip("−·×≥≤→′…²∂‖√½≈±", "- * x >= <= -> ' ... ^2 d | sqrt 0.5 ~ +-".split(), strict=True))  # noqa: SIM905


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"netdsl {version('netdsl')}")
        raise typer.Exit


def _netdsl(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    """Describe a neural network in a few lines; then check, run, train and draw it.

    Start with: netdsl live
    """


class _Command(TyperCommand):
    """Refuses a second value for an option that takes one, where typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            repeatable = option.multiple or getattr(option, "is_flag", False)
            if count > 1 and not repeatable and not ctx.resilient_parsing:
                raise UsageError(
                    f"{'/'.join(option.opts)} is given {count} times, but takes one value",
                    fix="keep one, and run the command again for each of the others",
                )
        return super().parse_args(ctx, args)


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """With only the command that is asked for, if one is: the others would cost start-up time."""
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_netdsl)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = getattr(importlib.import_module(f"netdsl.cli.{COMMANDS[name]}"), name)
        app.command(name, cls=_Command)(with_option_groups(command))
    return app


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """For a terminal that cannot show a character: `theta` for θ, and so on."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    words = unicodedata.name(character, "").split()
    if words[:1] == ["GREEK"]:
        return (words[-1].title() if "CAPITAL" in words else words[-1].lower()), error.start + 1
    return _ASCII.get(character) or character.encode("ascii", "backslashreplace").decode(), error.start + 1


def _complain(message: str, fix: str) -> None:
    remark(str(NetError(message, fix=fix)))


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls writing to one an invalid argument."""
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL)


def execute(arguments: Sequence[str]) -> int:
    """Carry out a command line, and return its exit status."""
    try:
        try:
            application(arguments)(list(arguments), prog_name="netdsl")
        finally:
            sys.stdout.flush()
    except SystemExit as exit:
        return exit.code if isinstance(exit.code, int) else 1
    except NetError as error:
        remark(str(error))
        in_argument = isinstance(error, ModelError) and str(error.place).startswith("<")
        return 2 if isinstance(error, UsageError) or in_argument else 1
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        _complain("this job needs more memory than there is", "use a smaller network or fewer patterns")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails again
        if not _is_closed_pipe(error):
            _complain(f"cannot write the output: {error.strerror}", "make room, or send it elsewhere")
    return 1


def start(arguments: Sequence[str]) -> int:
    """`execute`, for a process that does nothing else."""
    codecs.register_error("spell_out", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spell_out")
    logging.basicConfig(format="%(message)s")
    application(arguments)  # imports the command while the collector is still off
    gc.freeze()
    gc.enable()
    return execute(arguments)
