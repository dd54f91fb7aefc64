"""Putting every decision of a record to the judge, and the worst of them to the adviser."""

import functools
import heapq
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from golfsim.advice.analysis import analyse
from golfsim.advice.judge import BRISK, THOROUGH, Judge
from golfsim.advice.question import Question
from golfsim.advice.wording import on_one_line
from golfsim.engine.batch import Decision
from golfsim.engine.features.margins import Floats, margins
from golfsim.engine.rows import Ints
from golfsim.engine.view import View
from golfsim.errors import whole_number
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.records.format import HUMAN, RecordFile
from golfsim.records.replay import Replayed, replay_file
from golfsim.rules.moves import Phase, move_name
from golfsim.runs.config import Progress, RunConfig
from golfsim.shell import command_line
from golfsim.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

FEW_HOLES = 18  # a game or two, which is judged thoroughly, and told as it happened
_SUSPECTS = 2  # for each mistake shown, as a closer look clears some
_SLIGHT = 0.05  # strokes
_SLIGHT_CHANCE = 0.0005
_SECONDS = 0.3  # for the closer look
_KINDS = [phase.name.lower() for phase in Phase]


@dataclass(frozen=True)
class GradedHole:
    hole: int  # from 1
    strokes: int
    margin: float
    losses: Floats  # the seat's own, by phase
    others_loss: float  # their mean
    game_loss: float

    @property
    def loss(self) -> float:
        return float(self.losses.sum())

    @property
    def skill(self) -> float:
        return self.others_loss - self.loss

    @property
    def luck(self) -> float:
        """The rest of the margin, the first move included."""
        return self.margin - self.skill


@dataclass(frozen=True)
class Mistake:
    hole: int
    move_number: int
    kind: str
    played: str
    better: str
    position: str
    command: str  # which gives the same figures
    loss: Estimate  # in strokes. It is below 0 where the move was better for the margin, and worse for the game
    game_loss: Estimate | None


@dataclass(frozen=True, repr=False)
class Review:
    """The result of `review`. Its figures are strokes a hole."""

    config: RunConfig
    seat: int
    agent: str | None
    aim: str
    judges: list[str]
    decisions: dict[Phase, int]
    by_hole: list[GradedHole]
    worst: list[Mistake]
    cut_off_line: int | None

    def mean(self, name: str) -> Estimate:
        """Of a figure of `GradedHole`."""
        values = [getattr(hole, name) for hole in self.by_hole]
        return self._as_loss(values) if name in ("loss", "others_loss") else Estimate.of(values)

    def mean_loss(self, phase: Phase) -> Estimate:
        return self._as_loss([hole.losses[phase] for hole in self.by_hole])

    def _as_loss(self, values: list[float]) -> Estimate:
        return Estimate.of(values).as_loss(self.config.rules.card_sd)

    @property
    def loss(self) -> float:
        """What the seat's decisions gave away."""
        return self.mean("loss").mean

    @property
    def loss_se(self) -> float:
        return self.mean("loss").se

    @functools.cached_property
    def holes(self) -> "pd.DataFrame":
        """A row for each hole: the margin, its split into skill and luck, and the loss by kind of decision."""
        return frame(self._hole_rows())

    @functools.cached_property
    def kinds(self) -> "pd.DataFrame":
        """A row for each kind of decision."""
        return frame(self._kind_rows())

    @functools.cached_property
    def mistakes(self) -> "pd.DataFrame":
        """The worst, each with the `advise` command that shows it."""
        return frame(self._mistake_rows())

    @property
    def _figures(self) -> tuple[str, ...]:
        return ("margin", "loss", "others_loss", "skill", "luck", *["game_loss"] * (self.aim == "game"))

    def _hole_rows(self) -> list[dict[str, Any]]:
        return [
            {name: getattr(hole, name) for name in ("hole", "strokes", *self._figures)}
            | dict(zip(_KINDS, hole.losses.tolist(), strict=True))
            for hole in self.by_hole
        ]

    def _kind_rows(self) -> list[dict[str, Any]]:
        return [
            {"kind": _KINDS[phase], "decisions": count} | self.mean_loss(phase).columns("loss")
            for phase, count in self.decisions.items()
        ]

    def _mistake_rows(self) -> list[dict[str, Any]]:
        return [
            {name: value for name, value in asdict(mistake).items() if not name.endswith("loss")}
            | mistake.loss.columns("loss")
            | (mistake.game_loss.columns("game_loss") if mistake.game_loss else {})
            for mistake in self.worst
        ]

    def totals(self) -> dict[str, Any]:
        """The fields of `to_dict` that are not tables."""
        fields = self.config.to_dict() | {"seat": self.seat, "agent": self.agent, "aim": self.aim}
        fields |= {"holes": len(self.by_hole), "judges": self.judges, "decisions": sum(self.decisions.values())}
        for name in self._figures:
            fields |= self.mean(name).columns(name)
        return fields | {"cut_off_line": self.cut_off_line}

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self.totals() | {
            "kinds": self._kind_rows(),
            "mistakes": self._mistake_rows(),
            "by_hole": self._hole_rows(),
        }

    def __repr__(self) -> str:
        return f"<Review of seat {self.seat}: {self.loss:.2f} strokes lost a hole>"


def graded(
    file: RecordFile, seat: int | None, aim: str, mistakes: int, config: RunConfig, progress: Progress | None
) -> Review:
    # A first reading finds any fault before the slow part starts.
    sizes = np.array([(len(hole.record.grids), len(hole.steps)) for hole in replay_file(file)])
    names = next(iter(file)).agents or []
    seat = (names.index(HUMAN) if HUMAN in names else 0) if seat is None else seat
    seat = whole_number("seat", seat, 0, int(sizes[:, 0].min()) - 1)

    worlds = THOROUGH if len(sizes) <= FEW_HOLES else BRISK
    grader = _Grader(seat, aim, config.seed, worlds, _SUSPECTS * mistakes, int(sizes[:, 1].sum()), progress)
    holes = []
    number_of_line = {}
    for number, replayed in enumerate(replay_file(file, grader), start=1):
        record = replayed.record
        number_of_line[record.line] = number
        lost = grader.lost.pop(record.line)
        others_loss = float(lost.sum() - lost[seat].sum()) / (len(lost) - 1)
        margin = float(margins(np.array(record.strokes))[seat])
        game_loss = grader.game_lost.pop(record.line, 0.0)
        holes.append(GradedHole(number, record.strokes[seat], margin, lost[seat], others_loss, game_loss))

    worst: list[Mistake] = []
    for suspect in sorted(grader.suspects, reverse=True):
        if len(worst) < mistakes and (
            mistake := _confirmed(suspect, number_of_line[suspect.line], aim, file.path, config)
        ):
            worst.append(mistake)
    worst.sort(key=lambda mistake: -(mistake.game_loss or mistake.loss).mean)
    decisions = {phase: count for phase, count in grader.decisions.items() if count}
    agent = names[seat] if names else None
    return Review(config, seat, agent, aim, sorted(grader.judges), decisions, holes, worst, file.cut_off)


@dataclass(order=True, frozen=True)
class _Suspect:
    loss: float  # in the review's aim
    line: int
    number: int  # of the move, from 1
    action: int = field(compare=False)
    game: View = field(compare=False)


@dataclass
class _Grader:
    """Follows a replay. Every seat is graded, as skill is the difference between them."""

    seat: int
    aim: str
    seed: int
    worlds: int
    most_suspects: int
    moves: int
    progress: Progress | None
    lost: dict[int, Floats] = field(default_factory=dict)  # by line: (players, phases)
    game_lost: dict[int, float] = field(default_factory=dict)  # by line: the seat's own
    decisions: dict[Phase, int] = field(default_factory=lambda: dict.fromkeys(Phase, 0))
    suspects: list[_Suspect] = field(default_factory=list)
    judges: set[str] = field(default_factory=set)
    _graded: int = 0

    def __call__(self, decision: Decision, actions: Ints, holes: Sequence[Replayed]) -> None:
        view = decision.view
        is_own = decision.seat == self.seat
        judge = Judge(view.rules, view.players, worlds=self.worlds)
        grades = judge.grade(view, actions, self.seed, for_the_game=is_own and self.aim == "game")
        self.judges.add(judge.name)
        self.decisions[view.phase] += view.n * is_own
        at_stake, slight = (grades.game_loss, _SLIGHT_CHANCE) if self.aim == "game" else (grades.loss, _SLIGHT)
        for game, hole in enumerate(holes):
            line = hole.record.line
            lost = self.lost.setdefault(line, np.zeros((view.players, len(Phase))))
            lost[decision.seat, view.phase] += grades.loss[game]
            self.game_lost[line] = self.game_lost.get(line, 0) + float(grades.game_loss[game])
            if is_own and at_stake[game] > slight:
                heapq.heappush(
                    self.suspects, _Suspect(at_stake[game], line, len(hole.steps), actions[game], view[game])
                )
                if len(self.suspects) > self.most_suspects:
                    heapq.heappop(self.suspects)
        self._graded += view.n
        if self.progress:
            self.progress(self._graded, self.moves)


def _confirmed(suspect: _Suspect, hole: int, aim: str, path: StrPath, config: RunConfig) -> Mistake | None:
    """If the adviser agrees. Its figures are the ones given, so that the command repeats them."""
    game = suspect.game
    analysis = analyse(game, Question(aim, _SECONDS), config.under(game.rules, game.players))
    played = analysis.option(suspect.action)
    assert played is not None
    if played.gap.interval[0] <= 0:
        return None
    options = {
        "record": Path(path).as_posix(),
        "hole": hole,
        "move": suspect.number,
        "seconds": _SECONDS,
        "seed": config.seed,
    }
    options |= {"aim": aim} if aim == "game" else {}
    return Mistake(
        hole=hole,
        move_number=suspect.number,
        kind=_KINDS[game.phase],
        played=move_name(suspect.action, game.phase, game.rules),
        better=move_name(analysis.best.action, game.phase, game.rules),
        position=on_one_line(game),
        command=command_line(
            "advise", *(word for name, value in options.items() for word in (f"--{name}", str(value)))
        ),
        loss=played.gap if aim == "margin" else played.strokes_behind,
        game_loss=played.gap if aim == "game" else None,
    )
