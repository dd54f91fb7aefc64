"""The strategy card of a table: one that ships, or one that is made here for house rules, and kept."""

import hashlib
import json
import shutil
import threading
from pathlib import Path
from typing import Any

from golfsim.agents.card.file import CARD_FORMAT, read_card, shipped_card
from golfsim.agents.card.numbers import Card
from golfsim.errors import GolfError
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import Rules
from golfsim.studies import api
from golfsim.studies.card_page import page_of
from golfsim.studies.request import CARD_FILE
from golfsim.web.house_rules import game_name
from golfsim.web.limits import MOST_CARDS, spare_threads

_SEED = 1


class _StoppedError(Exception):
    """The server is closing."""


class Cards:
    """It makes one at a time. Each has a folder, from whose checkpoint a card that was stopped carries on."""

    def __init__(self, folder: Path, holes: int | None = None) -> None:
        self._folder = folder
        self._holes = holes
        self._lock = threading.Lock()
        self._maker: threading.Thread | None = None
        self._making: Path | None = None
        self._done = 0.0  # the share of it
        self._failed: Path | None = None
        self._is_closing = False

    def card(self, rules: Rules, players: int) -> Card | None:
        path = self._folder_for(rules, players) / CARD_FILE
        return shipped_card(rules, players) or (read_card(path) if path.exists() else None)

    def page(self, rules: Rules, players: int) -> str:
        if (card := self.card(rules, players)) is None:
            raise GolfError("No strategy card has been made for these rules yet.")
        return page_of(card, game_name(card.rules)).html(stylesheet="card.css")  # as the page allows no inline style

    def state(self, rules: Rules, players: int) -> dict[str, Any]:
        folder = self._folder_for(rules, players)
        done = self._done if self._making == folder else None
        return {"done": done, "failed": self._failed == folder, "is_ready": bool(self.card(rules, players))}

    def make(self, rules: Rules, players: int) -> None:
        """Starts it, unless it is made or under way."""
        folder = self._folder_for(rules, players)
        with self._lock:
            if self._making == folder or self.card(rules, players):
                return
            if self._making:
                raise GolfError("A card for other rules is being made. Try again in a few minutes.")
            if not folder.exists() and len(list(self._folder.glob("*"))) >= MOST_CARDS:
                raise GolfError(f"The page keeps at most {MOST_CARDS} cards. Delete some from {self._folder}.")
            self._making, self._done, self._failed = folder, 0, None
            self._maker = threading.Thread(target=self._make, args=(rules, players, folder))
            self._maker.start()

    def close(self) -> None:
        self._is_closing = True
        if self._maker:
            self._maker.join()

    def _make(self, rules: Rules, players: int, folder: Path) -> None:
        def note(done: int, total: int) -> None:
            if self._is_closing:
                raise _StoppedError
            self._done = max(self._done, done / total)

        try:
            api.card(
                rules=rules,
                players=players,
                holes=self._holes,
                seed=_SEED,
                threads=spare_threads(),
                out=folder,
                progress=note,
            )
        except _StoppedError:
            pass
        except (GolfError, OSError):
            # Its checkpoint may be the cause, as when an earlier release made it.
            shutil.rmtree(folder, ignore_errors=True)
            self._failed = folder
        finally:
            self._making = None

    def _folder_for(self, rules: Rules, players: int) -> Path:
        """Keys at their defaults are left out, so that a key which a later release adds moves no card.

        A card of an earlier format has no page, so it is left where it is, and a new one is offered.
        """
        keys = json.dumps(rules.model_dump(exclude=BETWEEN_HOLES, exclude_defaults=True), sort_keys=True)
        return self._folder / f"{hashlib.sha256(keys.encode()).hexdigest()[:16]}.{players}.format-{CARD_FORMAT}"
