from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import golfsim
from golfsim.cli import options
from golfsim.cli.output import complain, run_and_show, safe, say, show_table
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.advice.review import Review

_MOST_HOLES_SHOWN = 18
_JUDGES = {
    "optimal": "by the solution of the game, so each loss is exact",
    "learned": "by the values of learned's network, so learned itself loses nothing",
    "expert": "by expert's playouts, whose noise can make a small loss negative",
}


def review(
    file: Annotated[Path, typer.Argument(help="A record, from play --record or simulate --record.")],
    seat: Annotated[int | None, typer.Option(metavar="N", help="The seat to grade.  [default: yours, or 0]")] = None,
    mistakes: Annotated[int, typer.Option(metavar="N", help="How many of the worst to show.")] = 5,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the tables here.")] = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Grade a seat's decisions in a record, and split its result into luck and skill."""
    run_and_show(
        "Grading",
        lambda progress: golfsim.review(
            file,
            seat=seat,
            mistakes=mistakes,
            seed=seed,
            threads=threads,
            out=out,
            overwrite=overwrite,
            progress=progress,
        ),
        _show,
        as_json,
    )


def _show(graded: "Review") -> None:
    from golfsim.rules.wording import counted, listed

    facts = graded.to_dict()
    if facts["cut_off_line"]:
        complain(f"Warning: line {facts['cut_off_line']} is cut off, and was left out.")
    who, count = f"Seat {facts['seat']}" + f" ({facts['agent']})" * bool(facts["agent"]), facts["holes"]
    is_sample = count > _MOST_HOLES_SHOWN  # a game or two is told as it happened, in totals
    span = "a hole" if is_sample else f"in {counted(count, 'hole')}"

    def amount(row: dict[str, Any], name: str, signed: bool = False) -> str:
        return shown(row, name, signed) if is_sample else f"{row[name] * count:{'+' * signed}z.1f}"

    loss, others = amount(facts, "loss"), amount(facts, "others_loss")
    say(f"{who} lost {loss} strokes {span} to mistakes, and the others {others}.", "bold")
    margin, skill, luck = (amount(facts, name, signed=True) for name in ("margin", "skill", "luck"))
    say(f"The margin of {margin} was {skill} from skill, and {luck} from luck.")
    kinds = [[row["kind"], f"{row['decisions']:,}", amount(row, "loss")] for row in facts["kinds"]]
    show_table(["Decision", "Made", f"Strokes lost {span}"], kinds)
    holes = facts["by_hole"]
    if is_sample:
        say(f"The {_MOST_HOLES_SHOWN // 2} holes that lost most (--json and --out have them all):")
        holes = sorted(holes, key=lambda row: -row["loss"])[: _MOST_HOLES_SHOWN // 2]
    show_table(
        ["Hole", "Strokes", "Lost", "Margin", "Skill", "Luck"],
        [
            [
                row["hole"],
                row["strokes"],
                f"{row['loss']:z.1f}",
                *(f"{row[key]:+z.1f}" for key in ("margin", "skill", "luck")),
            ]
            for row in holes
        ],
    )
    for mistake in facts["mistakes"]:
        cost = shown(mistake, "loss") if mistake["loss_se"] else f"{mistake['loss']:.2f}"
        place = f"Hole {mistake['hole']}, move {mistake['move_number']}"
        say(f"{place}: {mistake['played']} lost {cost} strokes. Better was {mistake['better']}.", "bold")
        say(f"  {mistake['position']}")
        print(f"  {safe(mistake['command'])}\n")  # never wrapped, so that it can be copied
    judges = listed([_JUDGES[judge] for judge in facts["judges"]])
    say(f"{counted(facts['holes'], 'hole')}, judged {judges}. ± is the 95% interval. Seed {facts['seed']}.")
