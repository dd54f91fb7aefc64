"""The server as a whole: its routes, its files, and how a failure is told."""

import sqlite3
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from golfsim.errors import Face, GolfError
from golfsim.search.measured import is_measuring
from golfsim.solver.solution import is_solving
from golfsim.web import game_routes, table_routes
from golfsim.web.guard import Guard
from golfsim.web.services import Services, Shared
from golfsim.web.store import Json, OutdatedError, data_folder
from golfsim.web.warmup import watching_the_compiler

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_ESCAPED_HASH = "/%23"
_NOT_FOUND = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Golf</title>
<p>This link leads to nothing. <a href="/">Go to the first screen</a>.</p></html>"""

_api = APIRouter()


class _PageFiles(StaticFiles):
    """Python would ask the system for each type. Windows may give a wrong one, and browsers then refuse the file."""

    def file_response(self, full_path: Any, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        response.headers["content-type"] = f"{_TYPES[Path(full_path).suffix]}; charset=utf-8"
        return response


def make_app(hosts: Collection[str], token: str | None) -> FastAPI:
    handlers: Any = {
        GolfError: _refuse,
        RequestValidationError: _refuse_shape,
        OutdatedError: _refuse_outdated,
        sqlite3.Error: _report_store,
        404: _not_found,
    }
    app = FastAPI(openapi_url=None, exception_handlers=handlers, lifespan=_serving)
    app.state.services = Services(data_folder())
    for router in (_api, game_routes.api, table_routes.api):
        app.include_router(router, prefix="/api")
    app.mount("/", _PageFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, hosts=hosts, token=token)
    return app


@asynccontextmanager
async def _serving(app: FastAPI) -> AsyncIterator[None]:
    services = app.state.services
    with watching_the_compiler(services.compiler):
        yield
    await run_in_threadpool(services.cards.close)


@_api.get("/status")
async def status(services: Shared) -> Json:
    return {"compiling": services.compiler.is_compiling, "solving": is_solving(), "measuring": is_measuring()}


def _told(text: str, status_code: int) -> Response:
    return JSONResponse({"detail": text.encode(errors="replace").decode()}, status_code)


async def _refuse(_: Request, error: GolfError) -> Response:
    return _told(error.worded(Face.PAGE), 400)


async def _refuse_shape(*_: object) -> Response:
    return _told("That could not be understood. Reload the page, and try again.", 400)


async def _refuse_outdated(*_: object) -> Response:
    return _told("This game had moved on, perhaps in another tab. Here it is now.", 409)


async def _report_store(_: Request, error: sqlite3.Error) -> Response:
    return _told(f"That could not be saved on the computer: {error}. All that came before it is kept.", 503)


async def _not_found(request: Request, _: Exception) -> Response:
    """Some apps that pass a link on escape its #."""
    path = request.scope["raw_path"].decode("latin-1")
    if path.startswith(_ESCAPED_HASH):
        return RedirectResponse("/#" + path.removeprefix(_ESCAPED_HASH), 303)
    return HTMLResponse(_NOT_FOUND, 404)
