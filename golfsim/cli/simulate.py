from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, sample_note, say, show_table
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.arena.simulation import Simulation


def simulate(
    agents: Annotated[
        list[str] | None, typer.Argument(help=f"One for each seat, or one for all. {options.AGENT_HELP}")
    ] = None,
    holes: Annotated[int | None, options.count_option("Single holes to play.  [default: suits the agents]")] = None,
    games: Annotated[int | None, options.count_option("Play whole games instead.")] = None,
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: Annotated[int | None, typer.Option(metavar="N", help="2 to 8.  [default: one for each agent]")] = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    cluster: options.ClusterOption = None,
    out: options.OutOption = None,
    parquet: Annotated[bool, typer.Option("--parquet", help="With --out: a row for each hole and seat.")] = False,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep every move of every hole.")] = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Play many holes, and report each seat's strokes and wins."""
    run_command("Playing", golfsim.simulate, locals(), partial(_show, record=record), agents=agents or [])


def _show(simulation: "Simulation", record: Path | None) -> None:
    result = simulation.to_dict()
    columns = {"Strokes": ("strokes", False), "Holes won": ("win", True)}
    columns |= {"Total": ("total", False), "Games won": ("game_win", True)} if simulation.games else {}
    columns |= {} if simulation.games else {"Closed": ("closes", True)}
    say(str(simulation.config), "bold")
    show_table(
        ["Seat", "Agent", *columns],
        [
            [seat["seat"], seat["agent"], *(shown(seat, name, percent=percent) for name, percent in columns.values())]
            for seat in result["seats"]
        ],
        text_columns=2,
    )
    say(f"{sample_note(result)} A hole takes {shown(result, 'turns')} turns.")
    for path in filter(None, [simulation.config.out, record]):
        say(f"Wrote {path}")
    say(f"Played in {simulation.seconds:.2f} s: {result['holes_per_second']:,.0f} holes a second.")
