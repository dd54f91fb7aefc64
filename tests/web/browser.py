"""The page in Chromium with touch: opening it, and tapping as a person would."""

import shutil

import pytest

from golfsim.web.offers import offer_in

playwright = pytest.importorskip("playwright.sync_api", reason="The page's browser tests need Playwright.")
expect = playwright.expect
CHROMIUM = next(filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])), None)
NEEDS_CHROMIUM = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="The page's browser tests need chromium on the PATH."),
]

SIZES = {"phone": {"width": 390, "height": 720}, "desktop": {"width": 1280, "height": 800}}
LONG_ENOUGH_TO_COMPILE = 120_000  # ms
SEARCHES = "**/advice"  # which are slow, and so are stopped unless a test is about one
TAP = """async (target) => {
    target.click();
    while (document.body.ariaBusy) await new Promise((wake) => setTimeout(wake, 5));
}"""
TAP_EACH = f"""async (selectors) => {{
    const tables = [];
    for (const selector of selectors) {{
        const cards = [...document.querySelectorAll(".felt .card")];
        tables.push(Object.fromEntries(cards.map((card) => [card.dataset.spot, card.ariaLabel.split(/: |,/)[1]])));
        await ({TAP})(document.querySelector(selector));
    }}
    return tables;
}}"""
expect.set_options(timeout=LONG_ENOUGH_TO_COMPILE)


def tap(page, selector):
    """From a script, which is quick, and which the page never takes for a finger's bounce."""
    page.locator(selector).first.evaluate(TAP)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).first.evaluate(TAP)


def key(rank):
    return f'.panel .key[data-rank="{rank}"]:enabled'


def cards(page):
    """The table as a screen reader has it, without the marks of a hint."""
    page.wait_for_selector(".felt")
    return page.eval_on_selector_all(".felt .card", "cards => cards.map(card => card.ariaLabel.split(',')[0])")


def selector_of(game, step):
    if step.startswith("card "):
        return key(step[5:])
    spots = [spot for spot, offered in offer_in(game, ["?"] * game.players).spots.items() if offered == step]
    return f'.move[data-spot="{spots[0]}"]' if spots else f'[data-step="{step}"]'


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def followed(server, preset, opponents, steps=(), settings=()):
    """The ending of the address of a new game, after some steps."""
    game = server.ask("games", preset=preset, settings=settings, followed=True, opponents=opponents, seat=0)["id"]
    for revision, step in enumerate(steps):
        server.ask(f"games/{game}/tap", step=step, revision=revision)
    return f"#game/{game}"
