from collections.abc import Callable
from functools import partial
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
    run_command("Sweeping", partial(_sweep, settings=settings or []), locals(), _show)


def _sweep(varied: str, settings: list[str], **arguments: Any) -> "Sweep":
    from golfsim.arena.variation import check_not_set, parse_range

    key, values = parse_range(varied)
    check_not_set(key, settings)
    return golfsim.sweep(key, values, **arguments)


def _show(swept: "Sweep") -> None:
    result = swept.to_dict()
    rows = result["points"]
    agent, opponent = swept.agents
    columns: dict[str, Callable[[Any], str]] = {
        "Margin": partial(shown, name="margin", signed=True),
        "Strokes": partial(shown, name="strokes"),
        "Holes won": partial(shown, name="win", percent=True),
        "Turns": partial(shown, name="turns"),
    }
    if mirrored := "first_seat" in rows[0]:
        del columns["Margin"], columns["Holes won"]
        columns["First seat's margin"] = partial(shown, name="first_seat", signed=True)
    say(f"{agent} against {'itself' if mirrored else opponent}: {swept.config}", "bold")
    show_table([swept.key, *columns], [[row["value"], *(cell(row) for cell in columns.values())] for row in rows])
    say(f"{sample_note(result)} Every value played the same deals.")
    if len({(row["margin"], row["strokes"], row["turns"]) for row in rows}) == 1 < len(rows):
        say(f"Every value gave the same result: {swept.key} made no difference on these deals.")
