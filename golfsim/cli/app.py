"""The `golfsim` command, and the one place where errors become messages and exit statuses."""

import atexit
import contextlib
import errno
import functools
import gc
import io
import itertools
import os
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from golfsim.cli import (
    advise,
    agents,
    benchmark,
    card,
    check,
    collect,
    compare,
    decisions,
    play,
    replay,
    review,
    rules,
    score,
    serve,
    simulate,
    solve,
    study,
    sweep,
    tournament,
    train,
)
from golfsim.cli.options import StrictCommand
from golfsim.cli.output import PLAIN_SIGNS, OutputError, complain, write
from golfsim.cli.stopping import ending_on_second_press
from golfsim.errors import Face, GolfError
from golfsim.files import noting_inputs
from golfsim.version import __version__

_MISTAKE, _FAILURE = 2, 1
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

_SECTIONS: dict[str, list[Callable[..., None]]] = {
    "Play better": [serve.serve, advise.advise, card.card, play.play, review.review, score.score, rules.rules],
    "Compare strategies": [
        simulate.simulate,
        compare.compare,
        tournament.tournament,
        sweep.sweep,
        study.study,
        decisions.decisions,
        agents.agents,
        check.check,
        replay.replay,
    ],
    "Train agents, and measure them": [train.train, train.exploit, solve.solve, benchmark.benchmark, collect.collect],
}
# A grid may start with a minus sign, which is not an option.
_WITH_A_GRID = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class _InSections(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, functions in _SECTIONS.items():
            names = [function.__name__ for function in functions]
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self.commands[name].get_short_help_str(200)) for name in names])


app = typer.Typer(
    cls=_InSections,
    help="Play millions of holes of the card game Golf: benchmark strategies, and learn when to knock.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Rich's help pages would double the wait
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in itertools.chain(*_SECTIONS.values()):
    app.command(cls=StrictCommand, context_settings=_WITH_A_GRID if _command is score.score else None)(_command)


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
    _prepare_streams()
    try:
        with ending_on_second_press(), noting_inputs(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _complain_once.cache_clear()
            try:
                app(prog_name="golfsim")
            finally:
                write()
    except GolfError as error:
        _fail(error.worded(Face.TERMINAL), _MISTAKE)
    except OutputError as error:
        sys.stdout = io.StringIO()  # or Python would try again as it exits
        _fail(f"The output could not be written: {error}.", _FAILURE)
    except OSError as error:
        is_mistake = (error.filename and error.errno not in _DISK_FAULTS) or error.errno == errno.ENOENT
        _fail(" ".join([_sentence(error), *getattr(error, "__notes__", ())]), _MISTAKE if is_mistake else _FAILURE)
    except MemoryError:
        _fail("There is not enough memory. Try fewer --threads, or close other programs.", _FAILURE)


def _prepare_streams() -> None:
    for name, errors in (("stdin", "replace"), ("stdout", PLAIN_SIGNS), ("stderr", PLAIN_SIGNS)):
        stream = getattr(sys, name)
        if stream is None:  # the shell closed it
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


_complain_once = functools.cache(complain)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    _complain_once(f"Warning: {message}")


def _sentence(error: OSError) -> str:
    try:
        os.getcwd()
    except FileNotFoundError:
        return "The working folder has been removed. Change to another."
    doing = "written" if error.errno in _DISK_FAULTS else "used"
    return f"{error.filename or 'The output or a file'} could not be {doing}: {error.strerror or error}."


def _fail(message: str, status: int) -> NoReturn:
    with contextlib.suppress(OSError):
        complain(f"Error: {message}")
    sys.exit(status)
