from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, sample_note, say, show_table
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.arena.comparison import Comparison


def compare(
    first: Annotated[str, typer.Argument(metavar="A", help=options.AGENT_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help="Its opponent, who fills every other seat.")],
    holes: Annotated[int | None, options.count_option("Holes in all.  [default: suits the agents]")] = None,
    games: Annotated[int | None, options.count_option("Compare over whole games instead.")] = None,
    precision: Annotated[
        float | None,
        typer.Option(metavar="X", help="Play until the margin is known to ±X. --holes or --games is then a limit."),
    ] = None,
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: options.PlayersOption = 2,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    cluster: options.ClusterOption = None,
    out: options.OutOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Play two agents head to head, on duplicate deals."""
    run_command("Comparing", golfsim.compare, locals(), _show)


def _show(comparison: "Comparison") -> None:
    result = comparison.to_dict()
    say(comparison.verdict, "bold")
    show_table(
        ["Agent", "Margin", "Strokes", "Games won" if comparison.games else "Holes won"],
        [
            [row["agent"], shown(row, "margin", signed=True), shown(row, "strokes"), shown(row, "win", percent=True)]
            for row in result["summary"]
        ],
    )
    say(f"{sample_note(result)} Each deal was played from every seat.")
    if result.get("precision_reached") is False:
        say(f"The run ended before the margin was known to ±{comparison.precision}.")
    say(str(comparison.config))
