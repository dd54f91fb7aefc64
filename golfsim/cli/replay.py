from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from golfsim.cli import options
from golfsim.cli.output import complain, say, show_json
from golfsim.errors import GolfError

if TYPE_CHECKING:
    from golfsim.records.replay import Replayed


def replay(
    file: Annotated[Path, typer.Argument(help="A record, as simulate --record writes it.")],
    hole: Annotated[int | None, options.count_option("Draw this hole of the file, counting from 1.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Check a record, and draw a hole turn by turn."""
    from golfsim.records.format import RecordFile

    records = RecordFile(file)
    next(iter(records))

    from golfsim.records.narration import narrate
    from golfsim.records.replay import replay_file
    from golfsim.rules.wording import counted

    holes = moves = capped = 0
    gap = None
    chosen: Replayed | None = None
    for holes, checked in enumerate(replay_file(records), start=1):
        moves += len(checked.steps)
        capped += checked.capped
        gap = gap or (checked.record.line if checked.after_a_gap else None)
        if holes == (1 if hole is None else hole):
            chosen = checked
    if chosen is None:
        raise GolfError(f"There is no hole {hole}: {file} has holes 1 to {holes:,}.")
    story = narrate(chosen) if hole or holes == 1 else []
    if records.cut_off:
        complain(
            f"Warning: {file}, line {records.cut_off} is cut off, and was left out. The lines before it are whole."
        )
    if gap:
        complain(f"Warning: {file}, line {gap}: the hole before it in its game is missing, so totals went unchecked.")
    if as_json:
        show_json({"holes": holes, "moves": moves, "capped": capped, "cut_off_line": records.cut_off, "story": story})
        return
    if story:
        say("\n".join(story) + "\n")
    checked_in_all = f"{counted(holes, 'hole')} ({capped:,} capped) and {counted(moves, 'move')}"
    say(f"Checked {checked_in_all}: all legal, and rightly scored.")
    if not story:
        say("To see one turn by turn, add --hole 1.")
