"""The routes. Each takes all that it needs in the request, and changes nothing on the server."""

import asyncio
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import Field

from golfsim.advice.hints import searched_hint
from golfsim.errors import Face, GolfError, quoted
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.web import form, screens, strategy
from golfsim.web.form import RuleChoice
from golfsim.web.guard import Guard
from golfsim.web.inputs import Strict
from golfsim.web.limits import LONGEST_WAIT, SEARCHES_AT_ONCE
from golfsim.web.positions import position_screen, read_link, view_in
from golfsim.web.saved import Keeper, SavedGame, Step, read_saved, stored_key
from golfsim.web.warmup import CompilerWatch, watching_the_compiler

Json = dict[str, Any]

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

api = APIRouter(prefix="/api")


class _PageFiles(StaticFiles):
    """Python would ask the system for each type. Windows may give a wrong one, and browsers then refuse the file."""

    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        response.headers["content-type"] = f"{_TYPES[Path(full_path).suffix]}; charset=utf-8"
        return response


def make_app(hosts: Collection[str], token: str | None) -> FastAPI:
    handlers: Any = {GolfError: _refuse, RequestValidationError: _refuse_shape}
    app = FastAPI(openapi_url=None, exception_handlers=handlers, lifespan=watching_the_compiler)
    app.state.compiler = CompilerWatch()
    app.state.keeper = Keeper(stored_key())
    app.state.searches = asyncio.Semaphore(SEARCHES_AT_ONCE)
    app.include_router(api)
    app.mount("/", _PageFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, hosts=hosts, token=token)
    return app


async def _refuse(_: Request, error: GolfError) -> Response:
    return JSONResponse({"detail": error.worded(Face.PAGE).encode(errors="replace").decode()}, 400)


async def _refuse_shape(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return await _refuse(request, GolfError(f"The request's {quoted(first['loc'][-1])} is wrong: {first['msg']}."))


class Table(RuleChoice):
    players: int


class NewGame(RuleChoice):
    followed: bool
    opponents: list[str] = Field(min_length=1, max_length=MAX_PLAYERS - 1)
    seat: int


class Game(Strict):
    game: Any


class Tap(Game):
    step: Step | None = None  # a step of the session, "undo", or "go on" for an agent's turn
    hint: bool = False


class Hole(Game):
    hole: int


class Query(Strict):
    """One or the other."""

    game: Any = None
    position: Json | None = None


@api.get("/status")
async def status(request: Request) -> Json:
    return {"compiling": request.app.state.compiler.is_compiling}


@api.get("/options")
def options() -> Json:
    return form.options()


@api.post("/rules")
def rules(table: Table) -> Json:
    return form.described(table.rules(), table.players)


@api.get("/card")
def card(preset: str, players: int) -> Response:
    return HTMLResponse(strategy.card_page(RuleChoice(preset=preset, settings=[]).rules(), players))


@api.get("/card.css")
def card_style() -> Response:
    return Response(strategy.stylesheet(), media_type="text/css")


@api.post("/start")
def start(new: NewGame, request: Request) -> SavedGame:
    return _keeper(request).start(new.rules(), new.followed, new.opponents, new.seat)


@api.post("/game")
async def game(tap: Tap, request: Request) -> Json:
    saved = read_saved(tap.game)
    keeper = _keeper(request)

    def after_tap() -> Json:
        with keeper.opened(saved) as session:
            if tap.step == "undo":
                session.undo()
            elif tap.step == "go on":
                session.play_agents_turn()
            elif tap.step is not None and session.awaits_agent:
                raise GolfError("It is not your turn.")
            elif tap.step is not None:
                session.play(tap.step)
            screen = screens.game_screen(session, saved.names, tap.hint)
            return screen | {"game": keeper.saved(saved, session).model_dump()}

    is_search = tap.step == "go on" and "montecarlo" in saved.opponents
    return await (_search(request, after_tap) if is_search else run_in_threadpool(after_tap))


@api.post("/position")
def position(link: Json) -> Json:
    return position_screen(read_link(link))


@api.post("/advice")
async def advice(query: Query, request: Request) -> Json:
    def search() -> Json:
        if query.position is not None:
            view = view_in(read_link(query.position))[0]
            seat = 0
        else:
            with _keeper(request).opened(read_saved(query.game)) as session:
                if not session.awaits_my_move:
                    raise GolfError("It is not your turn.")
                view = session.view()
                seat = session.me
        return screens.shown_hint(searched_hint(view, screens.search_config(view)), seat)

    return await _search(request, search)


@api.post("/review")
async def review(wanted: Hole, request: Request) -> Json:
    saved = read_saved(wanted.game)

    def search() -> Json:
        with _keeper(request).opened(saved) as session:
            return screens.review_screen(session, saved.names, wanted.hole)

    return await _search(request, search)


@api.post("/record")
def record(wanted: Game, request: Request) -> Response:
    saved = read_saved(wanted.game)
    with _keeper(request).opened(saved) as session:
        return Response(screens.record_of(session, saved), media_type="application/jsonl")


def _keeper(request: Request) -> Keeper:
    return request.app.state.keeper  # type: ignore[no-any-return]


async def _search(request: Request, work: Callable[[], Json]) -> Json:
    """Waits its turn, and is dropped if the browser has moved on by then."""
    searches = request.app.state.searches
    try:
        async with asyncio.timeout(LONGEST_WAIT):
            await searches.acquire()
    except TimeoutError:
        raise HTTPException(503, "golfsim is busy with other searches. Try again in a moment.") from None
    try:
        return {} if await request.is_disconnected() else await run_in_threadpool(work)
    finally:
        searches.release()
