"""Saved games, and the sessions that they open as.

A saved game has the steps that the whole table saw, and no seed. Against agents, the cards come from a key that stays
on this computer, and a seal by that key shows that it is the one that dealt them.
"""

import hmac
import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from golfsim.agents.base import Agent
from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.loader import shared_agent
from golfsim.errors import GolfError, quoted, whole_number
from golfsim.files import atomic
from golfsim.interactive.following import FollowedGame
from golfsim.interactive.narration import YOU, numbered
from golfsim.interactive.session import Session
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.rules.model import Rules, from_keys
from golfsim.solver.scope import solves_readily
from golfsim.web.house_rules import check_table
from golfsim.web.inputs import Strict, check_not_newer, opening
from golfsim.web.limits import GAMES_IN_MEMORY, LONGEST_NAME, LONGEST_RULES_NAME, MOST_STEPS

GAME_FORMAT = 2  # which added fields with defaults, and more kinds of step
Step = Annotated[str, Field(max_length=60)]
_SEALED = {"id", "rules", "followed", "opponents", "seat"}


class SavedGame(Strict):
    format: int = Field(default=GAME_FORMAT, ge=1)
    id: str = Field(default_factory=lambda: secrets.token_hex(8), pattern="^[0-9a-f]{16}$")
    rules: dict[str, Any]
    followed: bool
    opponents: list[str] = Field(min_length=1, max_length=MAX_PLAYERS - 1)  # people's names, or built-in agents
    seat: int
    steps: list[Step] = Field(default=[], max_length=MOST_STEPS)
    seal: str = Field(default="", pattern="^[0-9a-f]*$")
    undone: list[Step] = Field(default=[], max_length=MOST_STEPS)  # the person's own, with the next to redo last
    rules_name: str = Field(default="", max_length=LONGEST_RULES_NAME)

    @property
    def names(self) -> list[str]:
        """By seat."""
        others = self.opponents if self.followed else [name.capitalize() for name in self.opponents]
        return numbered([*others[: self.seat], YOU, *others[self.seat :]])


def read_saved(stored: Any) -> SavedGame:
    check_not_newer("saved game", stored, GAME_FORMAT)
    with opening("saved game"):
        if not isinstance(stored, dict) or not {"format", "id", "steps"} <= stored.keys():
            raise GolfError
        return SavedGame.model_validate(stored).model_copy(update={"format": GAME_FORMAT})


def stored_key(path: Path) -> bytes:
    """Made at the first start, and then kept."""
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

    def start(self, saved: SavedGame) -> SavedGame:
        return self.saved(saved, self._begin(saved))

    def saved(self, earlier: SavedGame, session: Session) -> SavedGame:
        """The same game, as a session now has it."""
        if len(session.steps) > MOST_STEPS:
            raise GolfError(
                f"A game on the page has at most {MOST_STEPS:,} steps. Download the record, and start anew."
            )
        seal = "" if earlier.followed else self._digest(earlier, steps=session.steps)
        return earlier.model_copy(update={"steps": list(session.steps), "seal": seal})

    @contextmanager
    def opened(self, saved: SavedGame) -> Iterator[Session]:
        """A session that no other request has. After an error, it is not used again."""
        digest = self._digest(saved, steps=saved.steps)
        if not (saved.followed or hmac.compare_digest(saved.seal.encode(), digest.encode())):
            raise GolfError("This saved game cannot be opened. It is damaged, or was dealt by another computer.")
        with self._lock:
            session = self._recent.pop(digest, None)
        with opening("saved game"):
            session = session or self._replay(saved)
        yield session
        self.keep_at_hand(saved, session)

    def keep_at_hand(self, saved: SavedGame, session: Session) -> None:
        digest = self._digest(saved, steps=session.steps)
        with self._lock:
            self._recent[digest] = session
            if len(self._recent) > GAMES_IN_MEMORY:
                del self._recent[next(iter(self._recent))]

    def _digest(self, saved: SavedGame, **more: Any) -> str:
        """Of the fields that format 1 had. Stored games are dealt and sealed by it, so it can never change."""
        text = json.dumps(saved.model_dump(include=_SEALED) | {"format": 1} | more, sort_keys=True)
        return hmac.new(self._key, text.encode(), "sha256").hexdigest()

    def _replay(self, saved: SavedGame) -> Session:
        session = self._begin(saved)
        for step in saved.steps:
            session.play(step)
        return session

    def _begin(self, saved: SavedGame) -> Session:
        rules = from_keys(saved.rules)
        players = len(saved.opponents) + 1
        check_table(rules, players)
        seat = whole_number("seat", saved.seat, 0, players - 1)
        if saved.followed:
            _check_names(saved.opponents)
            return FollowedGame(rules, players, seat)
        agents = [_agent(name, rules, players) for name in saved.opponents]
        seed = int(self._digest(saved)[:16], 16)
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
        raise GolfError("There is no such opponent. Choose one from the list.")
    refusal = GolfError(f"The opponent called {name} cannot play at this table. Choose another.")
    if name == "optimal" and not solves_readily(rules, players):
        raise refusal
    try:
        shared_agent(name).policy(rules, players)
    except GolfError:
        raise refusal from None
    return shared_agent(name)
