from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_and_show, sample_note, say, show_table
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
    from golfsim.arena.variation import parse_range, points
    from golfsim.runs.config import RunConfig, check_count, parse_agents

    key, values = parse_range(varied)
    specs = parse_agents([agent, opponent or agent])
    config = RunConfig.checked(options.load_rules(rules, settings), players, seed, threads)
    points(config, specs[0], key, values)
    check_count(holes)
    arguments = options.run_arguments(config, seed, cluster)
    run_and_show(
        "Sweeping",
        lambda progress: golfsim.sweep(
            key, values, *specs, **arguments, holes=holes, out=out, overwrite=overwrite, progress=progress
        ),
        lambda result: _show(result, str(replace(config, seed=result.seed))),
        as_json,
        resumable=out is not None,
    )


def _show(swept: "Sweep", config: str) -> None:
    result = swept.to_dict()
    say(f"{swept.agents[0]} against {swept.agents[1]}: {config}", "bold")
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
