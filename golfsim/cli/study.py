from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, say
from golfsim.errors import checked_choice

if TYPE_CHECKING:
    from golfsim.studies.report import Report

AgentOption = Annotated[
    str | None,
    typer.Option("--agent", metavar="AGENT", help=f"Who plays. {options.AGENT_HELP}  [default: learned or expert]"),
]
AgainstOption = Annotated[
    str | None,
    typer.Option("--against", metavar="AGENT", help="Who plays the opponents, such as casual.  [default: --agent]"),
]
HolesOption = Annotated[int | None, options.count_option("Holes for each experiment. More buy precision.")]


def study(
    name: Annotated[str, typer.Argument(help="knock, source, claims or table.")],
    rules: Annotated[
        str | None,
        typer.Option("--rules", metavar="PRESET|FILE", help="A preset or a file.  [default: the study's own]"),
    ] = None,
    settings: options.SetOption = None,
    players: options.PlayersOption = 2,
    agent: AgentOption = None,
    against: AgainstOption = None,
    holes: HolesOption = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    cluster: options.ClusterOption = None,
    out: options.OutOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Answer a question of strategy, such as when to knock."""
    rules = rules or (_own_rules(name) if settings else None)
    run_command("Studying", golfsim.study, locals(), partial(show_report, page=out and out / "report.html"))


def _own_rules(name: str) -> str:
    from golfsim.studies.request import STUDIES

    return STUDIES[checked_choice("study", name, STUDIES)]


def show_report(report: "Report", page: Path | None) -> None:
    say(report.title, "bold")
    for line in report.answer.splitlines():
        say(f"\n{line}")
    say(f"\nA figure that is rough has its 95% interval beside it. {report.method}")
    say(f"Wrote {page}" if page else "For the page with its tables, add --out DIR.")
