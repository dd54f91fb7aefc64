"""`load_records`: a checked record file as dataframes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from golfsim.errors import GolfError, quoted
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.records.format import RecordFile
from golfsim.records.replay import replay_file
from golfsim.rules.deal import Deal
from golfsim.rules.model import Rules

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Records:
    """A checked record file as dataframes. `index` counts its holes from 1, as `replay --hole` does."""

    holes: "pd.DataFrame"
    """A row for each hole and seat."""
    moves: "pd.DataFrame"
    """A row for each decision."""
    rules: list[Rules]
    """The rules of each hole."""
    cut_off: int | None
    """The number of an unfinished last line, which was left out."""

    def deal(self, index: int) -> Deal:
        """The cards of a hole, to play them again."""
        seats = self.holes[self.holes["index"] == index]
        if seats.empty:
            raise GolfError(f"There is no hole {quoted(index)}: the record has holes 1 to {len(self.rules):,}.")
        moves = self.moves.loc[self.moves["index"] == index, "move"]
        drawn = [move.split()[1] for move in moves if move.startswith("stock")]
        rules = self.rules[index - 1]
        before_reshuffle = None if rules.endless else sum(rules.counts(len(seats))) - len(seats) * rules.slots - 1
        return Deal(list(seats["grid"]), seats["discard"].iloc[0], drawn[:before_reshuffle])


def load_records(path: StrPath) -> Records:
    """Reads the record file at `path`, checking every move and score."""
    file = RecordFile(path)
    holes: list[dict[str, Any]] = []
    moves: dict[str, list[Any]] = {name: [] for name in ("index", "number", "seat", "phase", "move")}
    rules = []
    for index, hole in enumerate(replay_file(file), start=1):
        record = hole.record
        rules.append(record.rules)
        shared = {"index": index} | record.model_dump(include={"seed", "deal", "game", "hole", "starter", "discard"})
        holes += [
            shared
            | {
                "seat": seat,
                "agent": record.agents and record.agents[seat],
                "grid": grid,
                "strokes": record.strokes[seat],
                "total_before": record.totals and record.totals[seat],
                "closed": hole.closer == seat,
                "capped": hole.capped,
            }
            for seat, grid in enumerate(record.grids)
        ]
        parts = [index] * len(hole.steps), range(1, len(hole.steps) + 1), *zip(*hole.steps, strict=True)
        for column, part in zip(moves.values(), parts, strict=True):
            column.extend(part)
    return Records(frame(holes), frame(moves), rules, file.cut_off)
