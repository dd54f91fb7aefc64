"""What the page keeps on this computer: games, named house rules, and the table as it was last set."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from golfsim.errors import GolfError
from golfsim.web.limits import MOST_GAMES, MOST_RULE_SETS

Json = dict[str, Any]

STORE_FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS games (id TEXT PRIMARY KEY, revision INTEGER, time REAL, about TEXT, game TEXT);
CREATE TABLE IF NOT EXISTS rule_sets (name TEXT PRIMARY KEY COLLATE NOCASE, choice TEXT);
CREATE TABLE IF NOT EXISTS setup (id INTEGER PRIMARY KEY, setup TEXT);
PRAGMA user_version = {STORE_FORMAT};
"""


class OutdatedError(Exception):
    """The game has changed since the browser last saw it."""


def data_folder() -> Path:
    return Path(os.environ.get("GOLFSIM_DATA_DIR") or platformdirs.user_data_dir("golfsim")).expanduser()


class Store:
    """Each change is one transaction, so several servers may share the file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            with closing(sqlite3.connect(path)) as database:
                if database.execute("PRAGMA user_version").fetchone()[0] > STORE_FORMAT:
                    raise GolfError(f"The page's games, in {path}, are from a newer golfsim.", "Upgrade golfsim.")
                database.executescript(_SCHEMA)
        except (OSError, sqlite3.Error) as error:
            remedy = "Move it away, or set GOLFSIM_DATA_DIR to another folder."
            raise GolfError(f"The page cannot keep its games in {path}: {error}.", remedy) from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with closing(sqlite3.connect(self._path)) as database:
            return database.execute(query, values).fetchall()

    # Games

    def games(self) -> list[Json]:
        """A line about each, the latest first."""
        rows = self._rows("SELECT id, time, about FROM games ORDER BY time DESC")
        return [{"id": id_, "time": changed} | json.loads(about) for id_, changed, about in rows]

    def game(self, game_id: str) -> tuple[Any, int]:
        """With its revision, which counts its changes."""
        for game, revision in self._rows("SELECT game, revision FROM games WHERE id = ?", game_id):
            return json.loads(game), revision
        raise GolfError("There is no such game. It may have been deleted.")

    def add_game(self, game: Json, about: Json, changed: float | None = None) -> None:
        """One that is here already is left as it is."""
        with self._transaction() as database:
            if database.execute("SELECT count(*) FROM games").fetchone()[0] >= MOST_GAMES:
                raise GolfError(f"The page keeps at most {MOST_GAMES:,} games. Delete one, on the first screen.")
            row = (game["id"], changed or time.time(), json.dumps(about), json.dumps(game))
            database.execute("INSERT OR IGNORE INTO games VALUES (?, 0, ?, ?, ?)", row)

    def change_game(self, game: Json, about: Json, revision: int) -> None:
        """Only if it is still at the revision that the change was made to."""
        change = "UPDATE games SET revision = revision + 1, time = ?, about = ?, game = ? WHERE id = ? AND revision = ?"
        row = (time.time(), json.dumps(about), json.dumps(game), game["id"], revision)
        with self._transaction() as database:
            if not database.execute(change, row).rowcount:
                raise OutdatedError

    def delete_game(self, game_id: str) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM games WHERE id = ?", [game_id])

    # Rules

    def rule_sets(self) -> dict[str, Json]:
        return {name: json.loads(choice) for name, choice in self._rows("SELECT * FROM rule_sets ORDER BY name")}

    def keep_rule_set(self, name: str, choice: Json, replace: bool) -> None:
        with self._transaction() as database:
            if database.execute("DELETE FROM rule_sets WHERE name = ?", [name]).rowcount and not replace:
                raise GolfError("You already have rules of that name. Choose another.")
            if database.execute("SELECT count(*) FROM rule_sets").fetchone()[0] >= MOST_RULE_SETS:
                raise GolfError(f"The page keeps at most {MOST_RULE_SETS} sets of rules. Delete one.")
            database.execute("INSERT INTO rule_sets VALUES (?, ?)", [name, json.dumps(choice)])

    def delete_rule_set(self, name: str) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM rule_sets WHERE name = ?", [name])

    def change_setup(self, change: Callable[[Json], Json]) -> Json:
        """`change` is given the latest, so a change in one tab never undoes another's."""
        with self._transaction() as database:
            [stored] = database.execute("SELECT setup FROM setup").fetchone() or ["{}"]
            setup = change(json.loads(stored))
            database.execute("REPLACE INTO setup VALUES (1, ?)", [json.dumps(setup)])
        return setup
