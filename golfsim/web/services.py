"""What the routes share, for as long as the page is served."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from golfsim.web.limits import LONGEST_WAIT, SEARCHES_AT_ONCE
from golfsim.web.saved import Keeper, stored_key
from golfsim.web.store import Json, Store
from golfsim.web.strategy import Cards
from golfsim.web.warmup import CompilerWatch


class Services:
    def __init__(self, folder: Path) -> None:
        self.store = Store(folder / "page.sqlite")
        self.keeper = Keeper(stored_key(folder / "page.key"))
        self.cards = Cards(folder / "cards")
        self.compiler = CompilerWatch()
        self._searches = asyncio.Semaphore(SEARCHES_AT_ONCE)

    async def search(self, request: Request, work: Callable[[], Json]) -> Json:
        """Waits its turn, and is dropped if the browser has moved on by then."""
        try:
            async with asyncio.timeout(LONGEST_WAIT):
                await self._searches.acquire()
        except TimeoutError:
            raise HTTPException(503, "golfsim is busy with other searches.") from None
        try:
            return {} if await request.is_disconnected() else await run_in_threadpool(work)
        finally:
            self._searches.release()


async def _services(request: Request) -> Services:
    return request.app.state.services  # type: ignore[no-any-return]


Shared = Annotated[Services, Depends(_services)]
