"""Printing. Users' text is shown as it is, never as markup or control codes."""

import codecs
import contextlib
import errno
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import typer

from golfsim.cli.options import load_rules
from golfsim.errors import Interrupted

INTERRUPTED = 130
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_WIDTH_OF_A_PIPE = 120
PLAIN_SIGNS = "golfsim"  # the name of a codec's error handler
_PLAIN = {"±": "+/-", "\N{EN DASH}": "-", "λ": "lambda"}


class OutputError(Exception):
    """Standard output cannot be written. It is no `OSError`, as Typer would end on a closed pipe with no word."""


def _plain_sign(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return _PLAIN.get(error.object[error.start], "?"), error.start + 1


codecs.register_error(PLAIN_SIGNS, _plain_sign)


def safe(text: object) -> str:
    """As it will be seen, so that tables line up whatever signs the console has."""
    encoding = sys.stdout.encoding or "utf-8"
    escaped = _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(text))
    return escaped.encode(encoding, PLAIN_SIGNS).decode(encoding)


def complain(text: str) -> None:
    print(safe(text), file=sys.stderr)


@contextlib.contextmanager
def _printing() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        raise OutputError(error.strerror or error) from error


def write(text: str = "") -> None:
    """Prints it exactly, along with anything still waiting to be printed."""
    with _printing():
        sys.stdout.write(text)


def _show(shown: object, **style: Any) -> None:
    from rich.console import Console

    class Unquitting(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))

    width = None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE
    with _printing():
        Unquitting(markup=False, emoji=False, highlight=False, width=width).print(shown, **style)


def say(text: str = "", style: str | None = None) -> None:
    _show(safe(text), style=style, soft_wrap=not sys.stdout.isatty())


def show_json(value: Mapping[str, Any]) -> None:
    from golfsim.runs.folder import to_json

    write(to_json(value) + "\n")


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
    """The first columns are text, which may wrap. The rest are figures, which may not."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=False)
    for index, heading in enumerate(headings):
        if index < text_columns:
            table.add_column(safe(heading), overflow="fold")
        else:
            table.add_column(safe(heading), justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(safe, row))
    _show(table)


def sample_note(result: Mapping[str, Any]) -> str:
    games = f"{result['games']:,} games, " if "games" in result else ""
    note = f"{games}{result['holes']:,} holes ({result['capped']:,} capped). ± is the 95% interval."
    if result.get("games_cut_off"):
        from golfsim.rules.limits import MAX_GAME_HOLES

        note += (
            f" {result['games_cut_off']:,} games never reached the target, "
            f"and were cut off and scored after {MAX_GAME_HOLES:,} holes."
        )
    return note


@contextlib.contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def run_and_show(
    label: str, run: Callable[[Any], Any], show: Callable[[Any], None], as_json: bool, resumable: bool = False
) -> None:
    """Runs a job with a progress bar, and prints its result, or as much as there is after Ctrl-C."""
    stopped = False
    try:
        # Whatever a user's agent prints must not end up inside the JSON.
        with _progress_bar(label) as progress, contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
            result = run(progress)
    except KeyboardInterrupt as interruption:
        stopped = True
        result = interruption.result if isinstance(interruption, Interrupted) else None
        complain("Interrupted. Here is what was played." if result else "Interrupted before there was a result.")
        if resumable:
            complain("Run the same command again to carry on.")
    if result and as_json:
        show_json(result.to_dict())
    elif result:
        show(result)
    if stopped:
        raise typer.Exit(INTERRUPTED)


def run_command(
    label: str,
    function: Callable[..., Any],
    options: Mapping[str, Any],
    show: Callable[[Any], None],
    may_carry_on: bool = True,
    **arguments: Any,
) -> None:
    """Calls a command's function with its options, by name. `arguments` replace those that need more work."""
    arguments = {**options, **arguments}
    as_json = arguments.pop("as_json")
    settings = arguments.pop("settings")
    if arguments["rules"] is not None:
        arguments["rules"] = load_rules(arguments["rules"], settings)
    resumable = may_carry_on and arguments["out"] is not None
    run_and_show(label, lambda progress: function(**arguments, progress=progress), show, as_json, resumable)
