"""Saved games. The browser keeps each, and sends it with every request, so the server has none to lose or to mix up.

A saved game has the steps that the whole table saw, and no seed. Against agents, the cards come from a key that stays
on this computer, and a seal by that key shows that the steps are the ones that were played.
"""

import hmac
import json
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import Field

from golfsim.agents.base import Agent
from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.loader import shared_agent
from golfsim.errors import GolfError, check_format, quoted, unknown, whole_number
from golfsim.files import atomic
from golfsim.interactive.following import FollowedGame
from golfsim.interactive.narration import YOU, numbered
from golfsim.interactive.session import Session
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.rules.model import Rules, from_keys
from golfsim.solver.solution import solves_readily
from golfsim.web.inputs import Strict, opening
from golfsim.web.limits import GAMES_IN_MEMORY, LONGEST_NAME, MOST_STEPS

GAME_FORMAT = 1
Step = Annotated[str, Field(max_length=20)]


class SavedGame(Strict):
    format: int = GAME_FORMAT
    id: str = Field(default_factory=lambda: secrets.token_hex(8), pattern="^[0-9a-f]{16}$")
    rules: dict[str, Any]
    followed: bool
    opponents: list[str] = Field(min_length=1, max_length=MAX_PLAYERS - 1)  # people's names, or built-in agents
    seat: int
    steps: list[Step] = Field(default=[], max_length=MOST_STEPS)
    seal: str = Field(default="", pattern="^[0-9a-f]*$")

    @property
    def names(self) -> list[str]:
        """By seat."""
        return numbered([*self.opponents[: self.seat], YOU, *self.opponents[self.seat :]])


def read_saved(stored: Any) -> SavedGame:
    with opening("saved game"):
        if not isinstance(stored, dict) or not {"id", "steps"} <= stored.keys():
            raise GolfError("It is damaged.")
        check_format(stored.get("format"), GAME_FORMAT)
        return SavedGame.model_validate(stored)


def stored_key() -> bytes:
    """Made at the first start, and then kept."""
    folder = os.environ.get("GOLFSIM_DATA_DIR") or platformdirs.user_data_dir("golfsim")
    path = Path(folder).expanduser() / "page.key"
    if not path.exists():
        with atomic(path) as partial:
            partial.touch(0o600)
            partial.write_text(secrets.token_hex(32))
    return path.read_bytes()


class Keeper:
    """Turns saved games into sessions, and back. The latest sessions are kept, which only saves time."""

    def __init__(self, key: bytes) -> None:
        self._key = key
        self._recent: dict[str, Session] = {}
        self._lock = threading.Lock()

    def start(self, rules: Rules, followed: bool, opponents: list[str], seat: int) -> SavedGame:
        saved = SavedGame(rules=rules.model_dump(), followed=followed, opponents=opponents, seat=seat)
        return self.saved(saved, self._begin(saved))

    def saved(self, earlier: SavedGame, session: Session) -> SavedGame:
        """The same game, as a session now has it."""
        if len(session.steps) > MOST_STEPS:
            raise GolfError(
                f"A game on the page has at most {MOST_STEPS:,} steps. Download the record, and start anew."
            )
        saved = earlier.model_copy(update={"steps": list(session.steps)})
        return saved if saved.followed else saved.model_copy(update={"seal": self._digest(saved, "seal")})

    @contextmanager
    def opened(self, saved: SavedGame) -> Iterator[Session]:
        """A session that no other request has. After an error, it is not used again."""
        digest = self._digest(saved, "seal")
        with opening("saved game"):
            if not (saved.followed or hmac.compare_digest(saved.seal.encode(), digest.encode())):
                raise GolfError("It is damaged, or was dealt by another computer.")
            with self._lock:
                session = self._recent.pop(digest, None)
            session = session or self._replay(saved)
        yield session
        digest = self._digest(saved.model_copy(update={"steps": session.steps}), "seal")
        with self._lock:
            self._recent[digest] = session
            if len(self._recent) > GAMES_IN_MEMORY:
                del self._recent[next(iter(self._recent))]

    def _digest(self, saved: SavedGame, *leaving_out: str) -> str:
        text = json.dumps(saved.model_dump(exclude=set(leaving_out)), sort_keys=True)  # browsers reorder ranks
        return hmac.new(self._key, text.encode(), "sha256").hexdigest()

    def _replay(self, saved: SavedGame) -> Session:
        session = self._begin(saved)
        for step in saved.steps:
            session.play(step)
        return session

    def _begin(self, saved: SavedGame) -> Session:
        rules = from_keys(saved.rules)
        players = len(saved.opponents) + 1
        rules.counts(players)
        seat = whole_number("seat", saved.seat, 0, players - 1)
        if saved.followed:
            _check_names(saved.opponents)
            return FollowedGame(rules, players, seat)
        agents = [_agent(name, rules, players) for name in saved.opponents]
        seed = int(self._digest(saved, "seal", "steps")[:16], 16)
        return Session(rules, [*agents[:seat], None, *agents[seat:]], seat, seed)


def _check_names(names: list[str]) -> None:
    for name in names:
        if not (name.strip() and len(name) <= LONGEST_NAME and name.isprintable()):
            raise GolfError(f"A name has 1 to {LONGEST_NAME} letters or signs, unlike {quoted(name)}.")
        if name.strip().lower() == YOU.lower():
            raise GolfError(f"{quoted(name)} is what the page calls you. Give that player another name.")


def _agent(name: str, rules: Rules, players: int) -> Agent:
    """Only a built-in one, by its bare name: anything more could name a file, or think without limit."""
    if name not in BUILT_IN:
        raise unknown("agent", name, BUILT_IN)
    if name == "optimal" and not solves_readily(rules, players):
        raise GolfError("optimal plays only a game that is solved, such as four-card-open with 2 players.")
    return shared_agent(name)
