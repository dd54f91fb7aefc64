"""The `golfsim` command, and the one place where errors become messages and exit statuses."""

import atexit
import contextlib
import gc
import io
import os
import sys
from typing import Annotated

import typer

from golfsim.cli import (
    advise,
    agents,
    card,
    check,
    compare,
    play,
    replay,
    review,
    rules,
    score,
    simulate,
    study,
    sweep,
    tournament,
    train,
)
from golfsim.cli.output import complain
from golfsim.errors import GolfError
from golfsim.version import __version__

_MISTAKE, _FAILURE = 2, 1
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(
    help="Play millions of holes of the card game Golf: benchmark strategies, and learn when to knock.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help pages would double the wait
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (simulate.simulate, compare.compare, tournament.tournament, sweep.sweep, study.study, card.card):
    app.command()(_command)
# A grid may start with a minus sign, which is not an option.
app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})(score.score)
for _other in (
    advise.advise,
    play.play,
    review.review,
    train.train,
    train.exploit,
    rules.rules,
    agents.agents,
    check.check,
    replay.replay,
):
    app.command()(_other)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"golfsim {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # BLAS threads would spin beside ours, and take a while to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Numba makes many lasting objects. Searching them for garbage would add a fifth to a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="golfsim")
    except GolfError as error:
        complain(f"Error: {error}")
        sys.exit(_MISTAKE)
    except OSError as error:
        with contextlib.suppress(OSError):
            complain(f"Error: {error.filename or 'A file'} could not be used: {error.strerror or error}.")
        sys.exit(_MISTAKE if error.filename else _FAILURE)
