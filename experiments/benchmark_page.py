"""The figures in docs/page.md. It needs Playwright, and Chromium on the PATH.

python experiments/benchmark_page.py [latency|crowd ...]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from golfsim.web.saved import read_saved
from golfsim.web.services import Services
from golfsim.web.store import data_folder

PLAYER = Path(__file__).with_name("page_player.js")
PHONE = {"width": 390, "height": 720}
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
BROWSERS = 8


@contextmanager
def serving() -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "golfsim", "serve", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0], psutil.Process(server.pid)
        finally:
            server.terminate()


def seated(browser: Browser, address: str, purpose: str, **setup: object) -> Page:
    """A new browser profile, with a game begun."""
    page = browser.new_context(viewport=PHONE, reduced_motion="reduce").new_page()
    page.set_default_timeout(0)
    page.add_init_script(path=PLAYER)
    page.request.post(f"{address}api/setup", data={"players": 2} | setup)
    page.goto(f"{address}#new/{purpose}")
    page.locator(".footer .primary").click()
    page.wait_for_selector(".felt")
    return page


def processor_seconds(server: psutil.Process) -> float:
    return sum(server.cpu_times()[:2])


def latency(browser: Browser, address: str, server: psutil.Process) -> None:
    """From a tap to the frame that shows its advice: with the server idle, and while it still refines the last."""
    for preset, players in (("six-card", 2), ("six-card-knock", 4), ("skyjo", 8)):
        for manner, pause in (("at rest", 0), ("during a search", 400)):
            page = seated(browser, address, "follow", game=preset, players=players)
            before = processor_seconds(server)
            played = page.evaluate("play", {"seed": 1, "holes": 1 if pause else 3, "pause": pause})
            waits, each = played["waits"], 1000 * (processor_seconds(server) - before) / played["taps"]
            print(
                f"{preset}, {players} players, {manner}: median {np.median(waits):.0f} ms, "
                f"longest {max(waits):.0f} ms, of {len(waits)} hints. The server works {each:.0f} ms a tap"
            )
            page.context.close()


def crowd(browser: Browser, address: str, server: psutil.Process) -> None:
    """Whole games at once, half followed and half against agents. Each waits for one search in every hole."""
    pages = [
        seated(browser, address, ("follow", "play")[number % 2], game="six-card", names=[f"Table {number}"])
        for number in range(BROWSERS)
    ]
    ids = [page.url.rpartition("/")[2] for page in pages]
    started, before, memory = time.monotonic(), processor_seconds(server), []
    for seed, page in enumerate(pages):
        options = {"seed": seed + 1, "holes": 9, "searches": True}
        page.evaluate("options => { window.game = play(options).finally(() => (window.ended = true)) }", options)
    while not all(page.evaluate("window.ended") for page in pages):
        memory.append(server.memory_info().rss / 1e6)
        time.sleep(1)
    games = [page.evaluate("window.game") for page in pages]  # which raises any error that a page met
    seconds, worked = time.monotonic() - started, processor_seconds(server) - before
    mixed = sum(not is_its_own(page, id_, game["taps"]) for page, id_, game in zip(pages, ids, games, strict=True))
    taps, searches = (sum(game[count] for game in games) for count in ("taps", "searches"))
    print(f"{BROWSERS} games: {taps:,} taps, {searches} searches, no error, {mixed} mixed")
    print(f"{seconds:.0f} s, of which the server worked {worked:.0f}")
    print(
        "Its most memory in each fifth of that time, in MB:",
        *(f"{max(some):.0f}" for some in np.array_split(memory, 5)),
    )


def is_its_own(page: Page, game_id: str, taps: int) -> bool:
    """Whether the game that the server has kept, played again alone, ends as its screen does."""
    services = Services(data_folder())
    saved = read_saved(services.store.game(game_id)[0])
    shown = [int(total) for total in page.locator(".result td:last-child").all_inner_texts()]
    with services.keeper.opened(saved) as session:
        has_every_tap = len(saved.steps) == taps or not saved.followed
        return has_every_tap and session.game_is_over and shown == session.totals


def main(names: list[str]) -> None:
    parts = {"latency": latency, "crowd": crowd}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GOLFSIM_DATA_DIR"] = folder
        with serving() as (address, server), sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
            warming = seated(browser, address, "follow", game="six-card")
            warming.evaluate("play", {"seed": 9, "holes": 1, "searches": True})
            warming.context.close()
            for name in names or parts:
                parts[name](browser, address, server)


if __name__ == "__main__":
    main(sys.argv[1:])
