"""The routes of a game. A change names the revision that it was made to, so two tabs never overwrite each other."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from golfsim.advice.hints import searched_hint
from golfsim.agents.default import default_agent
from golfsim.errors import GolfError
from golfsim.interactive import mending
from golfsim.interactive.following import FollowedGame
from golfsim.interactive.session import Session
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.web import review, screens
from golfsim.web.house_rules import RuleChoice, check_table
from golfsim.web.inputs import Strict
from golfsim.web.limits import LONGEST_RULES_NAME
from golfsim.web.saved import SavedGame, Step, read_saved
from golfsim.web.services import Services, Shared
from golfsim.web.setup import STRONGEST
from golfsim.web.store import Json, OutdatedError

api = APIRouter(prefix="/games")


class NewGame(RuleChoice):
    followed: bool
    opponents: list[str] = Field(min_length=1, max_length=MAX_PLAYERS - 1)
    seat: int
    rules_name: str = Field(default="", max_length=LONGEST_RULES_NAME)


class BrowsersGame(Strict):
    """One that release 0.3.0 kept in the browser."""

    game: Any
    time: float = Field(ge=0, lt=1e11)


class AtRevision(Strict):
    """A request about a game as the page last saw it."""

    revision: int


class Tap(AtRevision):
    step: Step  # a step of the session, "undo", "redo", or "go on" for an agent's turn


class Mend(AtRevision):
    step: int
    rank: Step


class TypedScores(AtRevision):
    hole: int  # from 1
    strokes: list[int] = Field(max_length=MAX_PLAYERS)


@api.get("")
def games(services: Shared) -> list[Json]:
    return services.store.games()


@api.post("")
def start(new: NewGame, services: Shared) -> Json:
    rules, players = new.rules(), len(new.opponents) + 1
    check_table(rules, players)
    is_chosen = [new.followed or name != STRONGEST for name in new.opponents]
    opponents = [
        name if chosen else default_agent(rules, players) for name, chosen in zip(new.opponents, is_chosen, strict=True)
    ]
    fields = new.model_dump(include={"followed", "seat", "rules_name"})
    return _add(services.keeper.start(SavedGame(rules=rules.model_dump(), opponents=opponents, **fields)), services)


@api.post("/import")
def import_game(old: BrowsersGame, services: Shared) -> Json:
    return _add(read_saved(old.game), services, old.time)


def _add(saved: SavedGame, services: Services, time: float | None = None) -> Json:
    with services.keeper.opened(saved) as session:
        services.store.add_game(saved.model_dump(), screens.about(session, saved), time)
    return {"id": saved.id}


@api.post("/{game_id}/delete")
def delete(game_id: str, services: Shared) -> Json:
    services.store.delete_game(game_id)
    return {}


@api.get("/{game_id}/revision")
def revision(game_id: str, services: Shared) -> Json:
    return {"revision": services.store.game(game_id)[1]}


@api.get("/{game_id}")
def game(game_id: str, services: Shared, hint: bool = False) -> Json:
    saved, revision = _load(game_id, services)
    with services.keeper.opened(saved) as session:
        return screens.game_screen(session, saved, hint) | {"revision": revision}


@api.post("/{game_id}/tap")
async def tap(game_id: str, tap: Tap, request: Request, services: Shared) -> Json:
    saved, _ = await run_in_threadpool(_load, game_id, services, tap.revision)

    def take_step(session: Session) -> Session:
        if tap.step == "undo":
            saved.undone.append(session.undo())
        elif tap.step == "go on":
            session.play_agents_turn()
        else:
            _play_own(session, tap.step, saved.undone)
        return session

    def work() -> Json:
        return _change(saved, tap.revision, services, take_step)

    is_search = tap.step == "go on" and "montecarlo" in saved.opponents
    return await (services.search(request, work) if is_search else run_in_threadpool(work))


def _play_own(session: Session, step: str, undone: list[str]) -> None:
    """What was undone can be redone for as long as the game goes the same way."""
    if session.awaits_agent:
        raise GolfError("It is not your turn.")
    if step == "redo" and not undone:
        raise GolfError("There is nothing to redo.")
    is_redone = bool(undone) and step in ("redo", undone[-1])
    session.play(undone.pop() if is_redone else step)
    if not is_redone:
        undone.clear()


@api.post("/{game_id}/mend")
def mend(game_id: str, mend: Mend, services: Shared) -> Json:
    saved, _ = _load(game_id, services, mend.revision)

    def with_card(session: Session) -> Session:
        return mending.with_card(_followed(session), mend.step, mend.rank, saved.names)

    return _change(saved, mend.revision, services, with_card)


@api.post("/{game_id}/scores")
def scores(game_id: str, scores: TypedScores, services: Shared) -> Json:
    saved, _ = _load(game_id, services, scores.revision)

    def with_scores(session: Session) -> Session:
        return mending.with_scores(_followed(session), scores.hole - 1, scores.strokes, saved.names)

    return _change(saved, scores.revision, services, with_scores)


@api.get("/{game_id}/holes/{hole}/cards")
def cards(game_id: str, hole: int, services: Shared) -> list[mending.Entry]:
    saved, _ = _load(game_id, services)
    with services.keeper.opened(saved) as session:
        if not 1 <= hole <= len(session.holes):
            raise GolfError(f"Hole {hole} has not been reached.")
        return mending.entries(_followed(session), hole - 1, saved.names)


@api.post("/{game_id}/advice")
async def advice(game_id: str, seen: AtRevision, request: Request, services: Shared) -> Json:
    def search() -> Json:
        with services.keeper.opened(_load(game_id, services, seen.revision)[0]) as session:
            if not session.awaits_my_move:
                raise GolfError("It is not your turn.")
            view, seat = session.view(), session.me
        return screens.shown_hint(searched_hint(view, screens.search_config(view)), seat)

    return await services.search(request, search)


@api.get("/{game_id}/holes/{hole}/review")
async def review_hole(game_id: str, hole: int, request: Request, services: Shared) -> Json:
    def search() -> Json:
        saved, _ = _load(game_id, services)
        with services.keeper.opened(saved) as session:
            return review.review_screen(session, saved.names, hole)

    return await services.search(request, search)


@api.get("/{game_id}/record")
def record(game_id: str, services: Shared) -> Response:
    saved, _ = _load(game_id, services)
    with services.keeper.opened(saved) as session:
        return Response(review.record_of(session, saved), media_type="application/jsonl")


def _load(game_id: str, services: Services, seen: int | None = None) -> tuple[SavedGame, int]:
    stored, revision = services.store.game(game_id)
    if seen not in (None, revision):
        raise OutdatedError
    return read_saved(stored), revision


def _change(saved: SavedGame, revision: int, services: Services, change: Callable[[Session], Session]) -> Json:
    """It is kept before any hint is worked out, which is all that can take long."""
    with services.keeper.opened(saved) as before:
        session = change(before)
        saved = services.keeper.saved(saved, session)
        services.store.change_game(saved.model_dump(), screens.about(session, saved), revision)
        screen = screens.game_screen(session, saved, with_hint=False)
    if session is not before:
        services.keeper.keep_at_hand(saved, session)
    return screen | {"revision": revision + 1}


def _followed(session: Session) -> FollowedGame:
    if not isinstance(session, FollowedGame):
        raise GolfError("Only a real game can be put right.")
    return session
