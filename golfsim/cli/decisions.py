from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, say

if TYPE_CHECKING:
    from golfsim.studies.decisions import DecisionFile


def decisions(
    agents: options.SeatedArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .csv or .parquet file to write.")],
    holes: Annotated[int | None, options.count_option("Holes to play.  [default: 20,000, or fewer if slow]")] = None,
    phase: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only open, draw, place, flip or knock.  [default: all]")
    ] = None,
    play_out: Annotated[
        str | None, typer.Option(metavar="MOVE,MOVE", help="Play two moves out on the same cards, as in take,stock.")
    ] = None,
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: options.SeatsOption = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Write a table with a row for each decision, to ask a question of your own."""
    run_command("Playing", golfsim.decisions, locals(), _show, may_carry_on=False)


def _show(written: "DecisionFile") -> None:
    say(f"Wrote {written.decisions:,} decisions of {written.holes:,} holes to {written.path}", "bold")
    say(f"{written.capped:,} holes were capped. {written.config}")
