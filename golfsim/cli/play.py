import sys
from pathlib import Path
from typing import Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import INTERRUPTED, safe


def play(
    agents: Annotated[
        list[str] | None, typer.Argument(help=f"Your opponents: by default learned, or expert. {options.AGENT_HELP}")
    ] = None,
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: Annotated[int | None, typer.Option(metavar="N", help="2 to 8, with you.")] = None,
    seat: Annotated[int, typer.Option(metavar="N", help="Your seat. Seat 0 starts.")] = 0,
    holes: Annotated[int | None, options.count_option("Holes to play.  [default: as the rules have it]")] = None,
    remember: Annotated[
        bool, typer.Option("--remember", help="Keep showing the face-down cards that you know.")
    ] = False,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep each finished hole, for review.")] = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    overwrite: options.OverwriteOption = False,
) -> None:
    """Play a game at the terminal."""
    try:
        golfsim.play(
            agents or [],
            rules=options.load_rules(rules, settings),
            players=players,
            seat=seat,
            holes=holes,
            remember=remember,
            record=record,
            overwrite=overwrite,
            seed=seed,
            threads=threads,
            ask=_ask,
            show=lambda text: print(safe(text)),
        )
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None


def _ask(prompt: str) -> str:
    line = input(prompt)
    if not sys.stdin.isatty():  # nothing echoes a script's moves
        print(safe(line.strip()[:20]))
    return line
