from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import complain, run_and_show, safe, say, show_table
from golfsim.stats.estimates import Estimate, said

if TYPE_CHECKING:
    from golfsim.advice.grading import Review

_WORST_HOLES = 9
_JUDGES = {
    "optimal": "by the solution of the game, so each loss in strokes is exact",
    "learned": "by learned's playouts, whose noise can make a small loss negative",
    "expert": "by expert's playouts, whose noise can make a small loss negative",
}


def review(
    file: Annotated[Path, typer.Argument(help="A record, from play --record or simulate --record.")],
    seat: Annotated[int | None, typer.Option(metavar="N", help="The seat to grade.  [default: yours, or 0]")] = None,
    aim: Annotated[
        str | None, typer.Option(metavar="game|margin", help="What a mistake costs.  [default: game, for whole games]")
    ] = None,
    mistakes: Annotated[int, typer.Option(metavar="N", help="How many of the worst to show.")] = 5,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the tables here.")] = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Grade a seat's decisions in a record, and split its result into luck and skill."""
    given: dict[str, Any] = {name: value for name, value in locals().items() if name not in ("file", "as_json")}
    run_and_show("Grading", lambda progress: golfsim.review(file, **given, progress=progress), _show, as_json)


def _show(graded: "Review") -> None:
    from golfsim.advice.grading import FEW_HOLES
    from golfsim.rules.wording import counted, listed

    if graded.cut_off_line:
        complain(f"Warning: line {graded.cut_off_line} is cut off, and was left out.")
    holes = graded.by_hole
    count = len(holes)
    is_sample = count > FEW_HOLES
    span = "a hole" if is_sample else f"in {counted(count, 'hole')}"

    def amount(mean: Estimate, signed: bool = False, scale: int = 1) -> str:
        return said(mean, signed, scale) if is_sample else f"{mean.mean * count * scale:{'+' * signed}z.1f}"

    who = f"Seat {graded.seat}" + f" ({graded.agent})" * bool(graded.agent)
    loss, others = (amount(graded.mean(name)) for name in ("loss", "others_loss"))
    say(f"{who} lost {loss} strokes {span} to mistakes, and the others {others}.", "bold")
    if graded.aim == "game":
        say(f"That gave up {amount(graded.mean('game_loss'), scale=100)} points of the chance to win the game {span}.")
    margin, skill, luck = (amount(graded.mean(name), signed=True) for name in ("margin", "skill", "luck"))
    say(f"The margin of {margin} was {skill} from skill, and {luck} from luck.")
    kinds = [
        [phase.name.lower(), f"{made:,}", amount(graded.mean_loss(phase))] for phase, made in graded.decisions.items()
    ]
    show_table(["Decision", "Made", f"Strokes lost {span}"], kinds)
    if is_sample:
        say(f"The {_WORST_HOLES} holes that lost most (--json and --out have them all):")
        holes = sorted(holes, key=lambda hole: -hole.loss)[:_WORST_HOLES]
    show_table(
        ["Hole", "Strokes", "Lost", "Margin", "Skill", "Luck"],
        [
            [
                hole.hole,
                hole.strokes,
                f"{hole.loss:z.1f}",
                *(f"{part:+z.1f}" for part in (hole.margin, hole.skill, hole.luck)),
            ]
            for hole in holes
        ],
    )
    for mistake in graded.worst:
        cost = f"{said(mistake.loss)} strokes"
        if mistake.game_loss:
            cost = f"{said(mistake.game_loss, scale=100)} points of the chance to win the game"
        place = f"Hole {mistake.hole}, move {mistake.move_number}"
        say(f"{place}: {mistake.played} lost {cost}. Better was {mistake.better}.", "bold")
        say(f"  {mistake.position}")
        print(f"  {safe(mistake.command)}\n")  # never wrapped, so that it can be copied
    judges = listed([_JUDGES[judge] for judge in graded.judges])
    say(f"{counted(count, 'hole')}, judged {judges}. ± is the 95% interval. Seed {graded.config.seed}.")
