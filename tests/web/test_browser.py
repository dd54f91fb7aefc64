"""The page in Chromium, as a person would use it."""

import json
import re
import shutil

import numpy as np
import pytest

import golfsim
from golfsim.rules.cards import REMOVED
from golfsim.rules.model import PRESETS
from golfsim.rules.moves import slot_name
from golfsim.web.offers import offer_in
from tests.interactive.reporting import Reporter, recorded
from tests.support import SAMPLES

playwright = pytest.importorskip("playwright.sync_api", reason="The page's browser tests need Playwright.")
expect = playwright.expect
CHROMIUM = next(filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])), None)
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="The page's browser tests need chromium on the PATH."),
]

SIZES = {"phone": {"width": 390, "height": 750}, "desktop": {"width": 1280, "height": 800}}
LONG_ENOUGH_TO_COMPILE = 240_000  # ms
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
SEARCHES = "**/api/advice"  # which are slow, and so are stopped unless a test is about one
MARKUP = "<b>Ann</b>"
expect.set_options(timeout=LONG_ENOUGH_TO_COMPILE)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, server):
    """Opens the page in a new browser profile. No script may fail, and nothing be asked of another host."""
    contexts, faults = [], []

    def opened(size, ending=""):
        contexts.append(browser.new_context(viewport=SIZES[size], reduced_motion="reduce"))
        page = contexts[-1].new_page()
        page.set_default_timeout(LONG_ENOUGH_TO_COMPILE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: server.address in request.url or faults.append(request.url))
        page.route(SEARCHES, lambda route: route.abort())
        page.goto(server.address + ending)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def tap(page, selector):
    """Without Playwright's own click, which waits for several frames to be painted."""
    page.locator(selector).first.evaluate(TAP)


def cards(page):
    """The table as a screen reader has it, without the marks of a hint."""
    page.wait_for_selector(".felt")
    return page.eval_on_selector_all(".felt .card", "cards => cards.map(card => card.ariaLabel.split(',')[0])")


def set_table(page, door, preset, players, holes=1):
    page.get_by_role("link", name=door).click()
    page.get_by_label("Game").first.select_option(preset)
    page.get_by_text("House rules").click()
    page.get_by_label("Game holes").fill(str(holes))
    page.get_by_label("Players").select_option(str(players))


def selector_of(game, step):
    offer = offer_in(game, ["?"] * game.players)
    if step.startswith("card "):
        return f'.key[data-rank="{step[5:]}"]:enabled'
    spots = [spot for spot, offered in offer.spots.items() if offered == step]
    return f'button[data-spot="{spots[0]}"]' if spots else f'[data-step="{step}"]'


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def downloaded(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the record").click()
    download.value.save_as(path)
    return json.loads(path.read_text())


@pytest.mark.parametrize(("size", "preset", "players"), [("phone", "six-card-knock", 4), ("desktop", "four-card", 2)])
def test_following_a_real_game(visit, folder, size, preset, players):
    page, selectors = visit(size), []
    holes = recorded("r.jsonl", "greedy:knock_at=30", golfsim.Rules.load(preset, game_holes=1), players)
    Reporter(holes, 0, lambda game, step: selectors.append(selector_of(game, step)))
    set_table(page, "Follow a real game", preset, players)
    page.get_by_label("Opponent 1").fill(MARKUP)
    page.get_by_role("button", name="Start following").click()
    page.wait_for_selector(".keys")
    page.keyboard.press("1")
    expect(page.locator('[data-spot="pile"]')).to_have_accessible_name("Pile: 10 face up")
    tap(page, "text=Undo")
    is_refined = False
    for selector in selectors:
        tap(page, selector)
        if not is_refined and page.locator(".hand-pile .known").count() and page.locator(".hint").count():
            expect(page.locator(".card.advised .mark")).to_have_text("★ Best")
            expect(page.locator(".headline")).to_contain_text("knock")
            before, is_refined = cards(page), True
            page.unroute(SEARCHES)
            page.reload()
            assert cards(page) == before
            expect(page.locator(".chance")).to_contain_text("Chance of winning the hole")
            page.route(SEARCHES, lambda route: route.abort())
            assert not scrolls_sideways(page)
            expect(page.locator(".panel")).to_be_in_viewport(ratio=0.99)
    assert is_refined
    record = holes[0][0].record
    expect(page.locator(".panel tbody td:last-child")).to_have_text([str(strokes) for strokes in record.strokes])
    expect(page.locator(".name").first).to_have_text(MARKUP)
    page.get_by_text("Scores and reviews").click()
    assert downloaded(page, folder / "mine.jsonl")["grids"] == record.grids
    assert golfsim.load_records("mine.jsonl").holes["strokes"].tolist() == record.strokes


def as_shown(view):
    """The engine's view from seat 0, in the words of the page's labels."""

    def label(rank, lie):
        return f"{view.ranks[rank] if rank >= 0 else ''} {lie}"

    shown = {"pile": label(view.top[0], "face up" if view.top[0] >= 0 else "empty")}
    shown["hand"] = label(view.held[0], "face up" if view.held[0] >= 0 else "empty")
    for (seat, slot), rank in np.ndenumerate(view.cards[0]):
        down = "face down and looked at" if view.peeked[0, seat, slot] else "face down"
        lie = "removed" if rank == REMOVED else "face up" if view.face_up[0, seat, slot] else down
        shown[f"{seat} {slot_name(slot, view.rules.columns)}"] = label(rank, lie)
    return shown


@pytest.mark.parametrize("preset", PRESETS)
def test_a_recorded_game_tapped_in_gives_the_engines_view_at_each_decision(visit, folder, preset):
    players = 3 if preset.startswith("four") else 2  # two would have the server solve four-card-open
    holes = recorded("r.jsonl", "greedy", golfsim.Rules.load(preset, game_holes=1, target=0), players)
    selectors, views = [], {}
    reporter = Reporter(
        holes,
        0,
        before=lambda game, step: selectors.append(selector_of(game, step)),
        deciding=lambda _, view: views.update({len(selectors): view}),
    )
    page = visit("phone", "#new/follow")
    page.get_by_label("Game").first.select_option(preset)
    page.get_by_label("Players").select_option(str(players))
    tap(page, "text=Start following")
    page.wait_for_selector(".felt")
    tables = page.evaluate(TAP_EACH, selectors)
    assert views
    for number, view in views.items():
        assert as_shown(view).items() <= tables[number].items()
    # What the page does not draw, tests/interactive checks for these same steps.
    stored = page.evaluate("localStorage['golfsim.game.' + location.hash.split('/')[1]]")
    assert json.loads(stored)["game"]["steps"] == reporter.game.steps
    assert not scrolls_sideways(page)


@pytest.mark.parametrize("size", SIZES)
def test_playing_and_reviewing(visit, folder, size):
    page = visit(size)
    set_table(page, "Play against agents", "six-card", 2)
    page.get_by_label("Opponent 1").select_option("greedy")
    page.get_by_role("button", name="Deal").click()
    dealt = cards(page)
    page.locator('button[data-spot="0 c2"]').press("Enter")
    expect(page.locator(".mine .up")).to_have_count(1)
    expect(page.locator(".mine :focus")).to_have_count(1)
    page.keyboard.press("u")
    expect(page.locator(".mine .up")).to_have_count(0)
    assert cards(page) == dealt
    expect(page.locator(".hint")).to_have_count(0)
    tap(page, "button:text-is('Hint')")
    tap(page, "button.advised")
    tap(page, ".mine button")
    for _ in range(4):  # which takes whatever lies there, so some of it is wrong
        if page.wait_for_selector('button[data-spot="pile"], .scorecard').get_attribute("data-spot"):
            tap(page, 'button[data-spot="pile"]')
            tap(page, ".mine button.down")
    expect(page.locator(".prompt")).to_contain_text("the game, with a total of")

    page.get_by_role("link", name="Review this hole").click()
    expect(page.locator(".decisions li")).to_have_count(10)
    expect(page.locator(".mark")).to_have_count(2)
    assert set(page.locator(".mark").all_inner_texts()) == {"★ Better", "Played"}
    losses = [float(text.split()[1]) for text in page.locator(".loss").all_inner_texts()]
    downloaded(page, folder / "mine.jsonl")
    assert sum(losses) == pytest.approx(golfsim.review("mine.jsonl", mistakes=0, seed=1).loss, abs=0.2)
    assert not scrolls_sideways(page)


def test_a_restarted_server_loses_no_game(visit, server):
    pages = []
    for size, name in zip([*SIZES, *SIZES], ["followed"] * 2 + ["played"] * 2, strict=True):
        stored = json.loads((SAMPLES / "page" / f"{name}-game-format-1.json").read_text())
        page = visit(size)
        key = f"golfsim.game.{stored['game']['id']}"
        page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, json.dumps(stored)])
        page.reload()
        tap(page, "text=Carry on")
        pages.append((page, cards(page)))
    server.stop()
    try:
        for page, _ in pages:
            tap(page, '[data-step="next hole"]')
            expect(page.get_by_role("alert")).to_contain_text("nothing is lost")
    finally:
        server.start()
    for page, before in pages:
        tap(page, "text=Try again")
        page.reload()
        expect(page.locator("h1")).to_have_text("Hole 2 of 9")
        tap(page, "text=Undo")
        assert cards(page) == before


def test_it_says_when_it_is_compiling_or_thinking(visit):
    page, held = visit("phone"), []
    page.route("**/api/options", lambda route: held.append(route))
    page.route("**/api/status", lambda route: route.fulfill(json={"compiling": True}))
    tap(page, "text=Follow a real game")
    expect(page.get_by_role("status")).to_contain_text("Compiling")
    page.route("**/api/status", lambda route: route.fulfill(json={"compiling": False}))
    expect(page.get_by_role("status")).to_have_text("Thinking…")
    held[0].continue_()
    expect(page.locator("#status")).to_be_hidden()


def test_a_second_tab_keeps_up_with_the_game(visit):
    page = visit("desktop", "#new/follow")
    tap(page, "text=Start following")
    page.wait_for_selector(".felt")
    other = page.context.new_page()
    other.goto(page.url)
    tap(other, '.key[data-rank="7"]')
    expect(page.locator('[data-spot="pile"]')).to_have_accessible_name("Pile: 7 face up")


def test_a_position_is_set_up_and_linked_to(visit):
    page = visit("phone")
    set_table(page, "Set up a position", "six-card", 4)
    page.get_by_role("button", name="Lay out the cards").click()
    tap(page, '.key[data-rank="K"]')
    for spot in ("0 a1", "1 a1", "2 a1", "3 a1"):
        tap(page, f'[data-spot="{spot}"]')
        tap(page, '.key[data-rank="K"]')
    expect(page.locator('.key[data-rank="K"]')).to_be_disabled()
    expect(page.locator(".why-not")).to_have_text("No K is left: every one is on the table.")
    tap(page, '.key[data-rank="9"]')
    expect(page.locator(".headline")).to_contain_text("Take the K for")
    friend = visit("desktop", "#" + page.get_by_label("Link to this position").input_value().partition("#")[2])
    assert cards(friend) == cards(page)


def test_damage_gives_a_message_and_a_way_to_start_again(visit, server):
    link = (SAMPLES / "page" / "link-format-1.txt").read_text().strip()
    page = visit("phone", link)
    assert cards(page)[-2:] == [
        "You b2: K face down and looked at",
        "You c2: 2 face up",
    ]
    page.evaluate("localStorage.setItem('golfsim.game.1', '{\"format\": 1, \"ga'); localStorage['golfsim.setup'] = 7")
    for ending in (link[:-40], "#game/1", "#elsewhere"):
        page.goto(server.address + ending)
        expect(page.get_by_role("alert")).to_contain_text("cannot be opened")
        page.get_by_role("link", name="Start again").click()
        expect(page.locator(".games")).to_contain_text("A damaged game")
    set_table(page, "Follow a real game", "skyjo", 8)
    page.get_by_label("Rows").fill("7")
    page.get_by_role("button", name="Start following").click()
    expect(page.get_by_role("alert")).to_contain_text("rows should be less than or equal to 3")
    page.get_by_label("Rows").fill("3")
    page.get_by_label("Players").focus()
    page.reload()
    expect(page.get_by_text("You are playing skyjo with game_holes = 1.")).to_be_visible()
    page.get_by_role("button", name="Start following").click()
    expect(page.locator(".seat")).to_have_count(8)
    assert not scrolls_sideways(page)


@pytest.mark.parametrize("size", SIZES)
def test_the_strategy_card_is_shown_where_there_is_one(visit, size):
    page = visit(size)
    set_table(page, "Play against agents", "six-card-knock", 3)
    page.get_by_label("Jokers").fill("2")
    page.get_by_label("Jokers").blur()
    expect(page.get_by_text("You are playing six-card-knock with jokers = 2")).to_be_visible()
    expect(page.get_by_text("Strategy card")).to_have_count(0)
    page.get_by_role("button", name="Back to the preset").click()
    expect(page.get_by_text("Strategy card")).to_have_count(1)
    page.get_by_role("button", name="Deal").click()
    page.wait_for_selector(".felt")
    page.get_by_text("Strategy card").click()
    card = page.locator(".strategy")
    expect(card).to_contain_text("Basic strategy: six-card-knock, 4 players")
    expect(card.locator("figure")).to_have_count(3)
    assert not scrolls_sideways(page)
    tap(page, "button[data-spot]")
    expect(card).to_be_visible()

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open it to print").click()
    expect(opened.value.locator(".strategy i").first).to_have_css("display", "grid")
    assert not scrolls_sideways(opened.value)
    assert len(re.findall(rb"/Type\s*/Page\b", opened.value.pdf(format="Letter"))) == 1
