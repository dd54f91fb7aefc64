"""The page in Chromium, as a person would use it."""

import json
import re

import numpy as np
import pytest

import golfsim
from golfsim.rules.cards import REMOVED
from golfsim.rules.model import PRESETS
from golfsim.rules.moves import slot_name
from tests.interactive.reporting import Reporter, recorded
from tests.support import SAMPLES
from tests.web.browser import (
    NEEDS_CHROMIUM,
    SEARCHES,
    SIZES,
    TAP_EACH,
    cards,
    expect,
    followed,
    key,
    press,
    scrolls_sideways,
    selector_of,
    tap,
)

pytestmark = NEEDS_CHROMIUM
MARKUP = "<b>Ann</b>"


def choose(page, name, choice):
    """`name` is a question about the rules, or the form's own name for a control."""
    control = f'select[data-focus="{name}"]'
    menu = page.wait_for_selector(control)
    menu.select_option(label=choice)
    # The server's answer draws the form anew, even if the choice is the same, and a tap on the old form would be lost.
    page.wait_for_function("menu => !menu.isConnected", arg=menu)
    expect(page.locator(f"{control} [selected]")).to_have_text(choice)


def set_table(page, door, game, players):
    page.get_by_role("link", name=door).click()
    choose(page, "game", game)
    tap(page, "#house summary")
    choose(page, "How long is a game?", "1 hole")
    choose(page, "players", str(players))


def downloaded(page, label, path):
    with page.expect_download() as download:
        press(page, label)
    download.value.save_as(path)
    return path.read_text()


@pytest.mark.parametrize(
    ("size", "preset", "game", "players"),
    [("phone", "six-card-knock", "Six-card Golf with knocking", 4), ("desktop", "four-card", "Four-card Golf", 2)],
)
def test_following_a_real_game(visit, folder, size, preset, game, players):
    page, selectors = visit(size), []
    holes = recorded("r.jsonl", "greedy:knock_at=30", golfsim.Rules.load(preset, game_holes=1), players)
    Reporter(holes, 0, lambda game, step: selectors.append(selector_of(game, step)))
    set_table(page, "Follow a real game", game, players)
    page.get_by_label("Opponent 1").fill(MARKUP)
    press(page, "Start following")
    page.wait_for_selector(".keys")
    page.keyboard.press("1")
    expect(page.locator(".last")).to_have_text("The first discard: a 10.")
    press(page, "Undo")
    is_refined = False
    for selector in selectors:
        tap(page, selector)
        if not is_refined and page.locator(".hand-pile .known").count() and page.locator(".hint").count():
            expect(page.locator(".card.advised .mark")).to_have_attribute("data-words", "★ Best")
            before, is_refined = cards(page), True
            page.wait_for_selector(".hint button")
            controls = page.query_selector_all(".view button:not(.hint *)")
            places = [control.bounding_box() for control in controls]
            page.unroute(SEARCHES)
            for _ in range(10):  # the server is busy for as long as an earlier test's searches take
                if page.locator(".hint button").count():
                    press(page, "Try again")
                    page.wait_for_selector(".chance, .hint button")
            expect(page.locator(".chance")).to_contain_text("Chance of winning the hole")
            assert [control.bounding_box() for control in controls] == places
            page.route(SEARCHES, lambda route: route.abort())
            page.reload()
            assert cards(page) == before
    assert is_refined
    record = holes[0][0].record
    expect(page.locator(".result td:last-child")).to_have_text([str(strokes) for strokes in record.strokes])
    expect(page.locator(".name").first).to_have_text(MARKUP)
    tap(page, "#reviews summary")
    assert json.loads(downloaded(page, "Download the record", folder / "mine.jsonl"))["grids"] == record.grids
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
def test_a_recorded_game_tapped_in_gives_the_engines_view_at_each_decision(visit, server, folder, preset):
    players = 3 if preset.startswith("four") else 2  # two would have the server solve four-card-open
    holes = recorded("r.jsonl", "greedy", golfsim.Rules.load(preset, game_holes=1, target=0), players)
    selectors, views = [], {}
    reporter = Reporter(
        holes,
        0,
        before=lambda game, step: selectors.append(selector_of(game, step)),
        deciding=lambda _, view: views.update({len(selectors): view}),
    )
    page = visit("phone", followed(server, preset, ["Ann", "Bo"][: players - 1]))
    page.wait_for_selector(".felt")
    tables = page.evaluate(TAP_EACH, selectors)
    assert views
    for number, view in views.items():
        assert as_shown(view).items() <= tables[number].items()
    expect(page.locator(".result td:last-child")).to_have_text([str(strokes) for strokes in reporter.game.totals])


@pytest.mark.parametrize("size", SIZES)
def test_playing_and_reviewing(visit, folder, size):
    page = visit(size)
    set_table(page, "Play against agents", "Six-card Golf", 2)
    choose(page, "opponent 0", "A beginner (greedy)")
    press(page, "Deal")
    dealt = cards(page)
    page.locator('button[data-spot="0 c2"]').press("Enter")
    expect(page.locator(".mine .up")).to_have_count(1)
    expect(page.locator(".mine :focus")).to_have_count(1)
    page.keyboard.press("u")
    expect(page.locator(".mine .up")).to_have_count(0)
    assert cards(page) == dealt
    expect(page.locator(".hint")).to_have_count(0)
    press(page, "Hint")
    page.wait_for_timeout(400)  # or it would be taken for the last Enter's bounce
    page.locator("button.advised").press("Enter")
    expect(page.locator(".mine .up")).to_have_count(1)
    page.wait_for_timeout(400)
    page.keyboard.press("Enter")
    page.wait_for_selector('button[data-spot="pile"]')
    expect(page.locator(".bar :focus")).to_have_count(0)
    for _ in range(4):  # which takes whatever lies there, so some of it is wrong
        if page.wait_for_selector('button[data-spot="pile"], .result').get_attribute("data-spot"):
            tap(page, 'button[data-spot="pile"]')
            tap(page, ".mine button.down")
    expect(page.locator(".prompt")).to_contain_text("the game, with a total of")

    tap(page, "a.review")
    expect(page.locator(".decisions li")).to_have_count(10)
    assert {mark.get_attribute("data-words") for mark in page.locator(".mark").all()} == {"★ Better", "Played"}
    losses = [float(text.split()[1]) for text in page.locator(".loss").all_inner_texts()]
    downloaded(page, "Download the record", folder / "mine.jsonl")
    # Each is from playouts of its own, and is rounded.
    assert sum(losses) == pytest.approx(golfsim.review("mine.jsonl", mistakes=0, seed=1).loss, rel=0.15, abs=1)
    assert not scrolls_sideways(page)


def test_games_and_rules_that_a_browser_kept_move_to_the_server(visit):
    page = visit("phone")
    stored = [
        json.loads((SAMPLES / "page" / f"{kind}-game-format-1.json").read_text()) for kind in ("followed", "played")
    ]
    setup = {
        "format": 1,
        "preset": "nine-card",
        "settings": ["jokers=2"],
        "players": 3,
        "seat": 1,
        "names": [None, "Bo"],
    }
    items = {f"golfsim.game.{each['game']['id']}": json.dumps(each) for each in stored}
    items |= {"golfsim.setup": json.dumps(setup), "golfsim.game.1": '{"format": 1, "ga'}
    page.evaluate("items => Object.assign(localStorage, items) && null", items)
    page.reload()
    expect(page.locator(".games")).to_contain_text("A game in this browser that is damaged")
    for each, scores in zip(stored, (["5", "22", "19"], ["13", "20"]), strict=True):
        other = visit("desktop", f"#game/{each['game']['id']}")
        expect(other.locator(".result td:last-child")).to_have_text(scores)
    other = visit("phone", "#new/follow")
    expect(other.get_by_label("Opponent 2")).to_have_value("Bo")
    expect(other.get_by_label("Game").first).to_have_value("kept Earlier house rules")
    expect(other.get_by_label("Any jokers?")).to_have_value("2")


def test_a_restarted_server_loses_no_game(visit, server):
    page = visit("phone", followed(server, "six-card", ["Ann"], ["card 5", "open a1"]))
    page.wait_for_selector(".felt")
    server.stop()
    try:
        tap(page, key("K"))
        expect(page.get_by_role("alert")).to_contain_text("nothing is lost")
    finally:
        server.start()
    press(page, "Try again")
    expect(page.locator(".last")).to_have_text("You turn up a K in a1.")


def test_it_says_why_it_waits_and_no_wait_lasts_for_ever(visit, server):
    page, held = visit("phone", followed(server, "six-card", ["Ann"], ["card 5", "open a1"])), []
    page.wait_for_selector(".felt")
    page.route("**/tap", lambda route: held.append(route), times=1)
    page.route("**/api/status", lambda route: route.fulfill(json={"compiling": True}))
    page.locator(key("K")).evaluate("key => key.click()")
    expect(page.get_by_role("status")).to_contain_text("Getting ready")
    page.route("**/api/status", lambda route: route.fulfill(json={"measuring": True}))
    expect(page.get_by_role("status")).to_contain_text("Getting to know this table")
    page.route("**/api/status", lambda route: route.fulfill(json={"compiling": False}))
    expect(page.get_by_role("status")).to_have_text("Thinking…")
    page.wait_for_timeout(1500)
    press(page, "Undo")
    expect(page.locator(".last")).to_have_text("The first discard: a 5.")
    expect(page.locator("#status")).to_be_hidden()

    page.route("**/tap", lambda route: held.append(route), times=1)
    page.clock.install()
    page.locator(".near .seat .move").first.evaluate("card => card.click()")
    page.clock.fast_forward(30_000)
    expect(page.get_by_role("alert")).to_contain_text("not answering")


def test_two_tabs_keep_up_and_never_overwrite_each_other(visit, server):
    address = followed(server, "six-card", ["Ann"])
    page, other = visit("desktop", address), visit("phone", address)
    page.route("**/revision", lambda route: route.abort())
    page.wait_for_selector(".felt")
    tap(other, key("7"))
    tap(page, key("8"))
    expect(page.locator(".last")).to_contain_text("had moved on")
    assert "Pile: 7 face up" in cards(page)
    press(page, "Undo")
    expect(other.locator(".last")).to_have_text("The cards are dealt. First to play: You.")


def test_a_position_is_set_up_and_linked_to(visit):
    page = visit("phone")
    set_table(page, "Set up a position", "Six-card Golf", 4)
    press(page, "Lay out the cards")
    tap(page, key("K"))
    for spot in ("0 a1", "1 a1", "2 a1", "3 a1"):
        tap(page, f'[data-spot="{spot}"]')
        if spot != "3 a1":
            tap(page, key("K"))
    expect(page.locator('.key[data-rank="K"]')).to_be_disabled()
    expect(page.locator(".why-not")).to_have_text("No K is left: every one is on the table.")
    tap(page, key("9"))
    expect(page.locator(".headline")).to_contain_text("Take the K for")

    page.get_by_label("Your turn number").press_sequentially("3")
    page.keyboard.press("Tab")
    page.keyboard.type("J 10 Z", delay=60)
    page.keyboard.press("Tab")
    expect(page.locator(".prompt")).to_contain_text("'Z' is not a card")
    expect(page.get_by_label("Buried discards")).to_have_value("J 10 Z")
    link = "#" + page.get_by_label("Link to this position").input_value().partition("#")[2]
    for ending in (f"{link}.", link.replace("#", "%23")):
        assert cards(visit("desktop", ending)) == cards(page)
    expect(visit("phone", link.rpartition("&grid=")[0]).get_by_role("alert")).to_contain_text("cut short")


def test_damage_gives_a_message_and_a_way_to_start_again(visit, server):
    link = (SAMPLES / "page" / "link-format-1.txt").read_text().strip()
    page = visit("phone", link)
    assert cards(page)[-2:] == ["You b2: K face down and looked at", "You c2: 2 face up"]
    for ending in (link[: link.rindex("grid=") + 5], "#game/1", "#elsewhere"):
        page.goto(server.address + ending)
        expect(page.get_by_role("alert")).to_contain_text(re.compile("cannot be opened|no such game"))
        tap(page, "text=Back to the first screen")
        page.wait_for_selector(".door")


def test_rules_are_named_kept_and_downloaded(visit, folder):
    page = visit("phone")
    set_table(page, "Follow a real game", "Nine-card Golf with lines", 2)
    choose(page, "What does a beaten knocker get?", "Double the score")
    expect(page.locator("#read")).to_contain_text("has a positive score doubled")
    press(page, "Keep these rules")
    page.get_by_label("Name").fill(MARKUP)
    press(page, "Keep them")
    expect(page.get_by_label("Game").first).to_have_value(f"kept {MARKUP}")
    downloaded(page, "Download as a rule file", folder / "mine.toml")
    assert golfsim.Rules.load("mine.toml") == golfsim.Rules.load("nine-card-lines", penalty="double", game_holes=1)
    press(page, "Start following")
    expect(page.locator(".titles p")).to_have_text(MARKUP)


@pytest.mark.parametrize("size", SIZES)
def test_the_strategy_card_is_shown_or_offered(visit, server, size):
    page = visit(size, followed(server, "six-card-knock", ["Ann"], settings=["jokers=3"]))
    page.route("**/card/make", lambda route: route.fulfill(json={"is_ready": False, "done": 0.25, "failed": False}))
    tap(page, "#strategy summary")
    press(page, "Make the card")
    expect(page.locator("#strategy")).to_contain_text("Making the card: 25%")

    page = visit(size, followed(server, "six-card-knock", ["Ann", "Bo"]))
    tap(page, "#strategy summary")
    card = page.locator(".strategy")
    expect(card).to_contain_text("Basic strategy: Six-card Golf with knocking, 3 to 8 players")
    expect(card.locator("figure")).to_have_count(3)
    assert not scrolls_sideways(page)
    tap(page, key("5"))
    expect(card).to_be_visible()

    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open it to print").click()
    expect(opened.value.locator(".strategy i").first).to_have_css("display", "grid")
    assert not scrolls_sideways(opened.value)
    assert len(re.findall(rb"/Type\s*/Page\b", opened.value.pdf(format="Letter"))) == 1
