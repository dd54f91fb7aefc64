import math
from typing import TYPE_CHECKING, Annotated

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command, sample_note, say, show_table
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.arena.tournaments import Tournament


def tournament(
    agents: Annotated[list[str], typer.Argument(help=f"Two or more. {options.AGENT_HELP}")],
    holes: Annotated[int | None, options.count_option("Holes for each pairing or group.  [default: suits it]")] = None,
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
    """Rank agents, by every pairing or at mixed tables."""
    run_command("Playing", golfsim.tournament, locals(), _show)


def _duration(seconds: float) -> str:
    if math.isnan(seconds):
        return "?"
    unit, size = ("ms", 1e-3) if seconds >= 1e-3 else ("us", 1e-6) if seconds >= 1e-6 else ("ns", 1e-9)
    return f"{seconds / size:.{int(seconds < 10 * size)}f} {unit}"


def _show(played: "Tournament") -> None:
    result = played.to_dict()
    say(str(played.config), "bold")
    show_table(
        ["Rank", "Agent", "Margin", "Strokes", "Holes won"],
        [
            [
                row["rank"],
                row["agent"],
                shown(row, "margin", True),
                shown(row, "strokes"),
                shown(row, "win", percent=True),
            ]
            for row in result["agents"]
        ],
        text_columns=2,
    )
    show_table(
        ["Style", "Takes discard", "Closes", "Penalised", "A move"],
        [
            [
                row["agent"],
                *(shown(row, name, percent=True) for name in ("takes", "closes", "penalised")),
                _duration(row["seconds_per_move"]),
            ]
            for row in result["agents"]
        ],
    )
    show_table(
        ["Agent", "Opponent", "Margin", "Holes"],
        [[row["agent"], row["opponent"], shown(row, "margin", True), f"{row['holes']:,}"] for row in result["pairs"]],
        text_columns=2,
    )
    say(sample_note(result))
