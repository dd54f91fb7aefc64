from typing import TYPE_CHECKING, Annotated, Any

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_and_show, sample_note, say, show_table
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.benchmarking.scores import Benchmark


def benchmark(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)],
    suite: Annotated[
        str, typer.Option(metavar="NAME", help="The suite of matches: v2, which ranks strong agents truly, or v1.")
    ] = "v1",
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GAME", help="Enter only this game, such as four-card-open, six-card or six-card-knock. Repeatable."
        ),
    ] = None,
    holes: Annotated[int | None, options.count_option("For a slow agent: only the first N of each match.")] = None,
    threads: options.ThreadsOption = None,
    cluster: options.ClusterOption = None,
    out: options.OutOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Score an agent on fixed rules, deals and opponents."""
    given: dict[str, Any] = {name: value for name, value in locals().items() if name != "as_json"}
    run_and_show("Playing", lambda progress: golfsim.benchmark(**given, progress=progress), _show, as_json, bool(out))


def _show(benchmark: "Benchmark") -> None:
    result = benchmark.to_dict()
    say(benchmark.verdict, "bold")
    scores = {row["game"]: shown(row, "score", signed=True) for row in result["game_scores"]}
    show_table(
        ["Game", "Opponent", "Margin", "Won", "The game's score"],
        [
            [
                row["game"],
                row["opponent"],
                shown(row, "margin", True),
                shown(row, "win", percent=True) + (" of games" if "games" in row else " of holes"),
                scores.pop(row["game"], ""),
            ]
            for row in result["matches"]
        ],
        text_columns=2,
    )
    for row in result["matches"]:
        if "loss" in row:
            say(f"In {row['game']} it gives up {shown(row, 'loss')} strokes a hole against perfect play.")
    if result["left_out"]:
        say(f"It did not enter {', '.join(result['left_out'])}. Compare it with others game by game.")
    say(f"{sample_note(result)} The deals are the suite's own. golfsim {result['version']}")
