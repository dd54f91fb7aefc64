from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, say

if TYPE_CHECKING:
    from golfsim.arena.collection import Collection


def collect(
    agents: options.SeatedArgument,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The Parquet file to write.")],
    holes: Annotated[int | None, options.count_option("Holes to play.  [default: suits the agents]")] = None,
    observation: Annotated[str, typer.Option(metavar="flat|compact", help="The form of the observations.")] = "flat",
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: options.SeatsOption = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Write every decision of some holes as an offline data set."""
    run_command("Collecting", golfsim.collect, locals(), _show, may_carry_on=False)


def _show(collection: "Collection") -> None:
    say(f"Wrote {collection.steps:,} steps of {collection.holes:,} holes to {collection.path}", "bold")
    say(f"{collection.capped:,} holes were capped. {collection.config}")
