"""`review`: a seat's decisions in a record, graded from what that player knew."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from golfsim.advice.advise import advice_on
from golfsim.advice.question import Question
from golfsim.advice.wording import summary
from golfsim.errors import whole_number
from golfsim.files import StrPath, noting_inputs
from golfsim.frames import frame
from golfsim.records.format import HUMAN, RecordFile
from golfsim.rules.moves import Phase
from golfsim.runs.config import Progress, RunConfig
from golfsim.shell import command_line
from golfsim.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

    from golfsim.advice.grading import Suspect

_FILES = ("holes.csv", "kinds.csv", "mistakes.csv")
_MOST_MISTAKES = 100
_CANDIDATES = 2  # for each mistake shown, as a closer look clears some
_SECONDS = 0.3  # for the closer look
_KINDS = [phase.name.lower() for phase in Phase]


@dataclass(frozen=True, repr=False)
class Review:
    """The result of `review`. Its figures are strokes a hole."""

    _facts: dict[str, Any]

    @property
    def loss(self) -> float:
        """What the seat's decisions gave away."""
        return float(self._facts["loss"])

    @property
    def loss_se(self) -> float:
        return float(self._facts["loss_se"])

    @cached_property
    def holes(self) -> "pd.DataFrame":
        """A row for each hole: the margin, its split into skill and luck, and the loss by kind of decision."""
        return frame(self._facts["by_hole"])

    @cached_property
    def kinds(self) -> "pd.DataFrame":
        """A row for each kind of decision."""
        return frame(self._facts["kinds"])

    @cached_property
    def mistakes(self) -> "pd.DataFrame":
        """The worst, each with the `advise` command that shows it."""
        return frame(self._facts["mistakes"])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._facts

    def __repr__(self) -> str:
        return f"<Review of seat {self._facts['seat']}: {self.loss:.2f} strokes lost a hole>"


@noting_inputs()
def review(
    path: StrPath,
    *,
    seat: int | None = None,
    mistakes: int = 5,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Review:
    """Grades one seat's decisions in a record, from what that player knew.

    Args:
        path: The record file.
        seat: By default, the person's in a record from `play`, and otherwise 0.
        mistakes: How many of the worst to put to the adviser.
        seed: Repeats the review exactly. By default, a new one is drawn.
        threads: By default, every core.
        out: A folder for the tables.
        overwrite: Whether earlier results there may be replaced.
        progress: Called with the work done and the work in all.
    """
    file, mistakes = RecordFile(path), whole_number("mistakes", mistakes, 0, _MOST_MISTAKES)
    first = next(iter(file))
    config = RunConfig.checked(first.rules, len(first.grids), seed, threads, out=out, overwrite=overwrite)
    config.check_out(_FILES)

    from golfsim.runs.runner import runner_for  # only now, so that a mistake does not wait for Numba

    with runner_for(config, [], {"command": "review"}) as runner:
        result = _reviewed(file, path, first, seat, mistakes, config, progress)
        if out is not None:
            facts = {
                key: value for key, value in result.to_dict().items() if key not in ("kinds", "mistakes", "by_hole")
            }
            runner.save(
                {"command": "review", **facts},
                dict(zip(_FILES, (result.holes, result.kinds, result.mistakes), strict=True)),
            )
    return result


def _reviewed(
    file: RecordFile,
    path: StrPath,
    first: Any,
    seat: int | None,
    mistakes: int,
    config: RunConfig,
    progress: Progress | None,
) -> Review:
    from golfsim.advice.grading import Grader
    from golfsim.engine.features.margins import margins
    from golfsim.records.replay import replay_file

    # A first reading finds any fault before the slow part starts.
    sizes = np.array([(len(hole.record.grids), len(hole.steps)) for hole in replay_file(file)])
    names = first.agents or []
    seat = (names.index(HUMAN) if HUMAN in names else 0) if seat is None else seat
    seat = whole_number("seat", seat, 0, int(sizes[:, 0].min()) - 1)

    grader, rows, index_of = Grader(seat, _CANDIDATES * mistakes, int(sizes[:, 1].sum()), progress), [], {}
    for index, hole in enumerate(replay_file(file, grader), start=1):
        index_of[hole.record.line] = index
        strokes = hole.record.strokes
        row = {"hole": index, "strokes": strokes[seat], "margin": float(margins(np.array(strokes))[seat])}
        rows.append(row | _split(row["margin"], seat, grader.lost.pop(hole.record.line)))

    def mean(name: str, called: str) -> dict[str, float]:
        values = np.array([row[name] for row in rows])
        error = float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else math.nan
        return Estimate(float(values.mean()), error, len(values)).columns(called)

    facts = config.to_dict() | {"seat": seat, "agent": names[seat] if names else None, "holes": len(rows)}
    facts |= {
        "judges": sorted(grader.judges),
        "decisions": sum(grader.decisions.values()),
        "cut_off_line": file.cut_off,
    }
    for name in ("loss", "others_loss", "margin", "skill", "luck"):
        facts |= mean(name, name)
    kinds = [
        {"kind": _KINDS[phase], "decisions": count} | mean(_KINDS[phase], "loss")
        for phase, count in grader.decisions.items()
        if count
    ]
    result = Review(
        facts
        | {"kinds": kinds, "mistakes": _confirmed(grader.suspects, mistakes, config, path, index_of), "by_hole": rows}
    )
    return result


def _split(margin: float, seat: int, lost: Any) -> dict[str, float]:
    """Skill is what the others gave away less what this seat did. Luck is the rest, the first move included."""
    loss = float(lost[seat].sum())
    others = (float(lost.sum()) - loss) / (len(lost) - 1)
    row = {"loss": loss, "others_loss": others, "skill": others - loss, "luck": margin - others + loss}
    return row | dict(zip(_KINDS, lost[seat].tolist(), strict=True))


def _confirmed(
    suspects: list["Suspect"], most: int, config: RunConfig, path: StrPath, index_of: dict[int, int]
) -> list[dict[str, Any]]:
    """The worst that the adviser agrees with. Its figures are the ones given, so each command repeats them."""
    mistakes: list[dict[str, Any]] = []
    for suspect in sorted(suspects, reverse=True):
        if len(mistakes) == most:
            break
        game, hole = suspect.game, index_of[suspect.line]
        advice = advice_on(game, config.under(game.rules, game.players), Question(seconds=_SECONDS))
        played = next(move for move in advice.to_dict()["moves"] if move["move"] == suspect.move)
        if played["gap_low"] > 0:
            options = {
                "record": Path(path).as_posix(),
                "hole": hole,
                "move": suspect.number,
                "seconds": _SECONDS,
                "seed": config.seed,
            }
            words = [word for name, value in options.items() for word in (f"--{name}", str(value))]
            mistakes.append(
                {"hole": hole, "move_number": suspect.number, "kind": _KINDS[game.phase]}
                | {"played": suspect.move, "better": advice.best}
                | {f"loss{end}": played[f"gap{end}"] for end in ("", "_se", "_low", "_high")}
                | {"position": summary(game), "command": command_line("advise", *words)}
            )
    return sorted(mistakes, key=lambda mistake: -mistake["loss"])
