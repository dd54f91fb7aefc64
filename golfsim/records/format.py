"""Records: JSON Lines with one hole a line, written as they are played and read as people save them."""

import difflib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from golfsim.errors import GolfError, check_format, quoted, warn
from golfsim.files import StrPath, open_text
from golfsim.rules.fields import Whole
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules, from_keys

RECORD_FORMAT = 1
HUMAN = "you"  # the name of a person's seat
_LONGEST_LINE = 2_000_000  # the longest possible hole takes about a seventh of this


def record_lines(holes: Iterable[Mapping[str, Any]], rules: Rules, names: Sequence[str]) -> bytes:
    head = json.dumps({"format": RECORD_FORMAT, "rules": rules.model_dump(), "agents": list(names)})[:-1]
    return "".join(f"{head}, {json.dumps(hole)[1:]}\n" for hole in holes).encode()


class Record(BaseModel):
    """One line of a record, well formed but not yet replayed."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    line: int
    rules: Rules
    grids: list[str] = Field(min_length=MIN_PLAYERS, max_length=MAX_PLAYERS)
    discard: str
    moves: list[str]
    strokes: list[Whole]
    starter: Whole = Field(0, ge=0)
    agents: list[str] | None = None
    seed: Whole | None = Field(None, ge=0)
    deal: Whole | None = Field(None, ge=0)
    game: Whole | None = Field(None, ge=0)
    hole: Whole | None = Field(None, ge=0)
    totals: list[Whole] | None = None

    @model_validator(mode="after")
    def _check_seats(self) -> "Record":
        for key in ("strokes", "agents", "totals"):
            if (entries := getattr(self, key)) is not None and len(entries) != len(self.grids):
                raise GolfError(f"it has {len(self.grids)} grids, but {key} has {len(entries)} entries.")
        if self.starter >= len(self.grids):
            raise GolfError(f"starter is {self.starter}, but the seats are 0 to {len(self.grids) - 1}.")
        if len({self.game is None, self.hole is None, self.totals is None}) > 1:
            raise GolfError("a hole of a whole game needs all of game, hole and totals.")
        if self.deal is not None and self.game is not None:
            game, hole = divmod(self.deal, MAX_GAME_HOLES)
            if (game, hole) != (self.game, self.hole):
                raise GolfError(f"deal {self.deal} is hole {hole} of game {game}, but game and hole say otherwise.")
        return self


_FIELDS = {"format", *Record.model_fields} - {"line"}


class RecordFile:
    """The records of a file, one at a time. `cut_off` is then the number of an unfinished last line."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self.cut_off: int | None = None
        self._rules: tuple[Any, Rules] | None = None
        self._strays: set[str] = set()

    def __iter__(self) -> Iterator[Record]:
        found, unfinished = False, None
        with open_text(self.path) as file:
            for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), start=1):
                if len(line) == _LONGEST_LINE:
                    raise self.error(number, f"it is longer than the limit of {_LONGEST_LINE:,} characters.")
                # Joined files carry a mark at each join, and a crash can leave zeros or half a character.
                if not (text := line.strip().strip("\ufeff\0\x1a\ufffd").strip()):
                    continue
                if unfinished:
                    raise unfinished
                try:
                    fields = json.loads(text, object_pairs_hook=_without_repeats)
                except GolfError as error:
                    raise self.error(number, error) from None
                except (ValueError, RecursionError) as error:
                    unfinished = self.error(number, f"it is not one whole JSON object on one line ({error}).")
                    if not (found and _is_cut_short(text, error)):
                        raise unfinished from None
                    self.cut_off = number
                    continue
                found = True
                yield self._record(number, fields)
        if not found:
            raise GolfError(f"{self.path} holds no holes. Make a record with: golfsim simulate --record FILE")

    def error(self, line: int, cause: object, move: int | None = None) -> GolfError:
        return GolfError(f"{self.path}, line {line}{f', move {move}' if move else ''}: {cause}")

    def _record(self, line: int, fields: Any) -> Record:
        if not isinstance(fields, dict) or not isinstance(fields.get("rules"), dict) or "format" not in fields:
            raise self.error(line, "it is no record of a hole, which is an object with format, rules and moves.")
        try:
            check_format(fields["format"], RECORD_FORMAT)
            self._check_names(fields)
        except GolfError as error:
            raise self.error(line, str(error).replace("It ", "it ", 1)) from None
        try:
            if not self._rules or self._rules[0] != fields["rules"]:
                self._rules = fields["rules"], from_keys(fields["rules"])
            return Record.model_validate(fields | {"line": line, "rules": self._rules[1]})
        except GolfError as error:
            raise self.error(line, f"rules: {error}") from None
        except ValidationError as failure:
            first = failure.errors()[0]
            place = first["loc"][1] + 1 if first["loc"][:1] == ("moves",) and first["loc"][1:] else None  # type: ignore[operator]
            cause = first.get("ctx", {}).get("error") or f"{first['loc'][0]}: {first['msg']}."
            raise self.error(line, cause, place) from None

    def _check_names(self, fields: Mapping[str, Any]) -> None:
        """A slip for a field that is missing is refused. Anything else is taken for a user's own note."""
        for name in sorted(fields.keys() - _FIELDS - self._strays):
            if meant := difflib.get_close_matches(name.strip().lower(), _FIELDS - fields.keys(), n=1, cutoff=0.8):
                raise GolfError(f"a record has no field {quoted(name)}. Did you mean '{meant[0]}'?")
            if not self._strays:
                warn(f"{self.path} has fields that are no part of a record, such as {quoted(name)}. They are not read.")
            self._strays.add(name)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise GolfError(f"{quoted(name)} is given twice. Keep one.")
    return fields


def _is_cut_short(text: str, error: Exception) -> bool:
    """Whether a line is a good start that stops early, and not damaged in its middle."""
    if not (isinstance(error, json.JSONDecodeError) and text.startswith("{") and text.count("{") > text.count("}")):
        return False
    return error.msg.startswith("Unterminated string") or (error.msg != "Extra data" and len(text) - error.pos < 6)
