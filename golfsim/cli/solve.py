from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, say, show_table

if TYPE_CHECKING:
    from golfsim.studies.solving.solved import Solved


def solve(
    agents: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT]...", help=f"Agents to grade. {options.AGENT_HELP}")
    ] = None,
    holes: Annotated[int | None, options.count_option("Holes for each agent.  [default: suits the agent]")] = None,
    rules: options.RulesOption = "four-card-open",
    settings: options.SetOption = None,
    players: Annotated[int, typer.Option(metavar="N", help="Players at the table. Only 2 can be solved.")] = 2,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    cluster: options.ClusterOption = None,
    out: options.OutOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Solve a game with an endless pack, and grade agents against perfect play."""
    run_command("Solving", golfsim.solve, locals(), _show, agents=agents or ())


def _show(solved: "Solved") -> None:
    out = solved.config.out
    say(solved.verdict, "bold")
    for line in solved.report.answer.splitlines()[1:] if out else ():
        say(line)
    if grades := solved.grades:
        say("\nStrokes given up in a hole against perfect play:")
        show_table(list(grades[0]), [list(row.values()) for row in grades])
    for row in solved.to_dict()["agents"]:
        if row["worst"]:
            say(f"The worst positions of {row['agent']}:")
            show_table(
                ["Position", "Played", "Better", "Loss"],
                [[slip["position"], slip["played"], slip["better"], f"{slip['loss']:.2f}"] for slip in row["worst"]],
                text_columns=3,
            )
    for line in solved.method:
        say(line)
    say(f"± is the 95% interval. {solved.config}")
    say(f"Wrote {out / 'report.html'}" if out else "For the chart and tables of when to close, add --out DIR.")
