from typing import TYPE_CHECKING, Annotated, Any

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, sample_note, say, show_table
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.arena.sweeps import Sweep


def sweep(
    varied: Annotated[
        str,
        typer.Argument(
            metavar="KEY=VALUES",
            help="A parameter of the agent, a rule, or players: knock_at=0..20:2, penalty=none,10,double.",
        ),
    ],
    agent: Annotated[str, typer.Argument(help=options.AGENT_HELP)] = "greedy",
    opponent: Annotated[str | None, typer.Argument(help="By default, the agent unchanged.")] = None,
    holes: Annotated[int | None, options.count_option("Holes for each value.  [default: suits the agents]")] = None,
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
    """Vary one parameter or rule, on the same deals."""
    run_command("Sweeping", _sweep, locals(), _show)


def _sweep(varied: str, **arguments: Any) -> "Sweep":
    from golfsim.arena.variation import parse_range

    return golfsim.sweep(*parse_range(varied), **arguments)


def _show(swept: "Sweep") -> None:
    result = swept.to_dict()
    say(f"{swept.agents[0]} against {swept.agents[1]}: {swept.config}", "bold")
    show_table(
        [swept.key, "Margin", "Strokes", "Holes won", "Turns"],
        [
            [
                row["value"],
                shown(row, "margin", signed=True),
                shown(row, "strokes"),
                shown(row, "win", percent=True),
                shown(row, "turns"),
            ]
            for row in result["points"]
        ],
    )
    say(f"{sample_note(result)} Every value played the same deals.")
