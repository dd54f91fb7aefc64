from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_and_show, sample_note, say, show_table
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
    from golfsim.runs.config import RunConfig, check_count, check_outputs, seating

    seats = seating(agents or [], players)
    config = RunConfig.checked(options.load_rules(rules, settings), len(seats), seed, threads)
    check_count(holes, games)
    check_outputs(out, parquet, record, overwrite)
    arguments = options.run_arguments(config, seed, cluster)
    run_and_show(
        "Playing",
        lambda progress: golfsim.simulate(
            seats,
            **arguments,
            holes=holes,
            games=games,
            out=out,
            parquet=parquet,
            record=record,
            overwrite=overwrite,
            progress=progress,
        ),
        lambda result: _show(result, str(replace(config, seed=result.seed)), [path for path in (out, record) if path]),
        as_json,
        resumable=out is not None,
    )


def _show(simulation: "Simulation", config: str, written: list[Path]) -> None:
    result = simulation.to_dict()
    columns = {"Strokes": ("strokes", False), "Holes won": ("win", True)}
    columns |= {"Total": ("total", False), "Games won": ("game_win", True)} if simulation.games else {}
    columns |= {} if simulation.games else {"Closed": ("closes", True)}
    say(config, "bold")
    show_table(
        ["Seat", "Agent", *columns],
        [
            [seat["seat"], seat["agent"], *(shown(seat, name, percent=percent) for name, percent in columns.values())]
            for seat in result["seats"]
        ],
        text_columns=2,
    )
    say(f"{sample_note(result)} A hole takes {shown(result, 'turns')} turns.")
    for path in written:
        say(f"Wrote {path}")
    say(f"Played in {simulation.seconds:.2f} s: {result['holes_per_second']:,.0f} holes a second.")
