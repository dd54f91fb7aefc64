"""`review`: a seat's decisions in a record, graded from what that player knew."""

import heapq
import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from golfsim.advice.advise import advice_on
from golfsim.advice.grading import judge_for, losses
from golfsim.advice.loading import position_of
from golfsim.advice.position import Position
from golfsim.engine.batch import Decision
from golfsim.engine.exchange import Ints
from golfsim.errors import GolfError, whole_number
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.records.format import HUMAN, Record, RecordFile
from golfsim.records.replay import Replayed, replay_file
from golfsim.rules.moves import Phase, move_name
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.folder import check_folder, is_unfinished, save_folder
from golfsim.search.values import margins
from golfsim.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

_FILES = ("holes.csv", "kinds.csv", "mistakes.csv")
_MOST_MISTAKES = 100
_CANDIDATES = 2  # for each mistake shown, as a closer look clears some
_SLIGHT = 0.05  # strokes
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


@dataclass(order=True, frozen=True)
class _Suspect:
    loss: float
    line: int
    number: int  # of the move, from 1
    move: str = field(compare=False)
    position: Position = field(compare=False)


class _Grader:
    """Follows a replay. Every seat is graded, as skill is the difference between them."""

    def __init__(self, seat: int, keep: int, holes: int, progress: Progress | None) -> None:
        self._seat, self._keep, self._holes, self._progress = seat, keep, holes, progress
        self.lost: dict[int, Any] = {}  # by line: (players, kinds)
        self.decisions = dict.fromkeys(_KINDS, 0)
        self.suspects: list[_Suspect] = []
        self.judges: set[str] = set()
        self._graded = 0

    def __call__(self, decision: Decision, actions: Ints, holes: Sequence[Replayed]) -> None:
        view, seat = decision.view, decision.seat
        judge = judge_for(view.rules, view.players)
        self.judges.add(judge.name)
        self.decisions[_KINDS[view.phase]] += view.n * (seat == self._seat)
        for index, (hole, loss) in enumerate(zip(holes, losses(view, actions, judge).tolist(), strict=True)):
            line = hole.record.line
            self.lost.setdefault(line, np.zeros((view.players, len(_KINDS))))[seat, view.phase] += loss
            is_full = len(self.suspects) == self._keep
            if seat == self._seat and self._keep and loss > (self.suspects[0].loss if is_full else _SLIGHT):
                move = move_name(int(actions[index]), view.phase, view.rules.columns)
                suspect = _Suspect(loss, line, len(hole.steps), move, position_of(view[index]))
                (heapq.heapreplace if is_full else heapq.heappush)(self.suspects, suspect)
        self._graded += view.n
        if self._progress:
            self._progress(self._graded, self._holes)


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
    """Grades `seat`, which by default is the person's in a record from `play`, and otherwise 0."""
    file, mistakes = RecordFile(path), whole_number("mistakes", mistakes, 0, _MOST_MISTAKES)
    first = next(iter(file))
    config = RunConfig.checked(first.rules, len(first.grids), seed, threads)
    if is_unfinished(out):
        raise GolfError(f"{out} holds an unfinished run. Choose another folder.")
    if out is not None:
        check_folder(out, overwrite, _FILES)
    # A first reading finds any fault before the slow part starts.
    sizes = np.array([(len(hole.record.grids), len(hole.steps)) for hole in replay_file(file)])
    names = first.agents or []
    seat = (names.index(HUMAN) if HUMAN in names else 0) if seat is None else seat
    seat = whole_number("seat", seat, 0, int(sizes[:, 0].min()) - 1)

    grader, rows, index_of = _Grader(seat, _CANDIDATES * mistakes, int(sizes[:, 1].sum()), progress), [], {}
    for index, hole in enumerate(replay_file(file, grader), start=1):
        index_of[hole.record.line] = index
        rows.append({"hole": index} | _hole_row(hole.record, seat, grader.lost.pop(hole.record.line)))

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
        {"kind": kind, "decisions": count} | mean(kind, "loss") for kind, count in grader.decisions.items() if count
    ]
    result = Review(
        facts | {"kinds": kinds, "mistakes": _confirmed(grader.suspects, mistakes, config, index_of), "by_hole": rows}
    )
    if out is not None:
        contents = dict(zip(_FILES, (result.holes, result.kinds, result.mistakes), strict=True))
        save_folder(out, {"command": "review", **facts}, contents, overwrite)
    return result


def _hole_row(record: Record, seat: int, lost: Any) -> dict[str, float]:
    """Skill is what the others gave away less what this seat did. Luck is the rest, the first move included."""
    margin, loss = float(margins(np.array(record.strokes))[seat]), float(lost[seat].sum())
    others = (float(lost.sum()) - loss) / (len(lost) - 1)
    row = {"strokes": record.strokes[seat], "margin": margin, "loss": loss, "others_loss": others}
    return (
        row
        | {"skill": others - loss, "luck": margin - others + loss}
        | dict(zip(_KINDS, lost[seat].tolist(), strict=True))
    )


def _confirmed(
    suspects: list[_Suspect], most: int, config: RunConfig, index_of: dict[int, int]
) -> list[dict[str, Any]]:
    """The worst that the adviser agrees with. Its figures are the ones given, so each command repeats them."""
    mistakes: list[dict[str, Any]] = []
    for suspect in sorted(suspects, reverse=True):
        if len(mistakes) == most:
            break
        position = suspect.position
        advice = advice_on(position, replace(config, rules=position.rules, players=position.players), seconds=_SECONDS)
        played = next(move for move in advice.to_dict()["moves"] if move["move"] == suspect.move)
        if played["gap_low"] > 0:
            words = ["golfsim", "advise", *position.words(), "--seconds", str(_SECONDS), "--seed", str(config.seed)]
            mistakes.append(
                {"hole": index_of[suspect.line], "move_number": suspect.number, "kind": _KINDS[position.phase]}
                | {"played": suspect.move, "better": advice.best}
                | {f"loss{end}": played[f"gap{end}"] for end in ("", "_se", "_low", "_high")}
                | {"position": position.summary(), "command": shlex.join(words)}
            )
    return sorted(mistakes, key=lambda mistake: -mistake["loss"])
