"""`review`: a seat's decisions in a record, graded from what that player knew."""

from typing import TYPE_CHECKING

from golfsim.advice.question import read_aim
from golfsim.errors import whole_number
from golfsim.files import StrPath, noting_inputs
from golfsim.records.format import RecordFile
from golfsim.runs.config import Progress, RunConfig

if TYPE_CHECKING:
    from golfsim.advice.grading import Review

_FILES = ("holes.csv", "kinds.csv", "mistakes.csv")
_MOST_MISTAKES = 100


@noting_inputs()
def review(
    path: StrPath,
    *,
    seat: int | None = None,
    aim: str | None = None,
    mistakes: int = 5,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Review":
    """Grades one seat's decisions in a record, from what that player knew.

    Args:
        path: The record file.
        seat: By default, the person's in a record from `play`, and otherwise 0.
        aim: `"game"` finds mistakes by the chance of winning the game, and `"margin"` by strokes. By default it is the
            game, if the record is of whole games.
        mistakes: How many of the worst to put to the adviser.
        seed: Repeats the review exactly. By default, a new one is drawn.
        threads: By default, every core.
        out: A folder for the tables.
        overwrite: Whether earlier results there may be replaced.
        progress: Called with the work done and the work in all.
    """
    file = RecordFile(path)
    first = next(iter(file))
    mistakes = whole_number("mistakes", mistakes, 0, _MOST_MISTAKES)
    aim = read_aim(aim or ("margin" if first.hole is None else "game"), ("margin", "game"))
    config = RunConfig.checked(first.rules, len(first.grids), seed, threads, out=out, overwrite=overwrite)
    config.check_out(_FILES)

    from golfsim.advice.grading import graded  # only now, so that a mistake does not wait for Numba
    from golfsim.runs.runner import runner_for

    with runner_for(config, [], {"command": "review"}) as runner:
        result = graded(file, seat, aim, mistakes, config, progress)
        if out is not None:
            tables = dict(zip(_FILES, (result.holes, result.kinds, result.mistakes), strict=True))
            runner.save({"command": "review", **result.totals()}, tables)
    return result
