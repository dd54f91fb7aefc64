"""The page at a real table: slips, fingers that bounce, and a small screen."""

import random

import pytest

import golfsim
from golfsim.rules.model import PRESETS
from tests.interactive.reporting import Reporter, recorded
from tests.support import ROOT
from tests.web.browser import (
    NEEDS_CHROMIUM,
    TAP_EACH,
    expect,
    followed,
    key,
    press,
    scrolls_sideways,
    selector_of,
    tap,
)

pytestmark = NEEDS_CHROMIUM
AXE = ROOT / "build" / "axe" / "node_modules" / "axe-core" / "axe.min.js"  # .ci/run installs it
NAMES = ["Alexandra", "Bartholomew", "Christabel", "Dominic", "Eleanor", "Frederick", "Gwendolyn"]


def touch(page, selector, again_after=None):
    """With a finger, which may come down twice."""
    target = page.locator(selector).first
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    # The browser is told when each touch happened, so that a busy computer cannot stretch the gap.
    device = page.context.new_cdp_session(page)
    started = page.evaluate("Date.now()")
    for delay in [0] if again_after is None else [0, again_after]:
        page.wait_for_timeout(delay)
        for kind, points in (("touchStart", [place]), ("touchEnd", [])):
            device.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": (started + delay) / 1000}
            )
    page.wait_for_timeout(30)
    page.wait_for_selector("body:not([aria-busy])")
    page.wait_for_timeout(360 - (again_after or 0) // 2)


def touch_each(page, *selectors):
    for selector in selectors:
        touch(page, selector)


def spot(name):
    return f'[data-spot="{name}"]'


def labelled(label):
    return f'button:text-is("{label}"):visible'


def in_dialog(rank):
    return f'dialog .key[data-rank="{rank}"]'


def enter_scores(page, *strokes):
    for field, score in zip(page.locator("dialog input").all(), strokes, strict=True):
        field.fill(score)
    touch(page, labelled("Keep these scores"))


def test_a_game_with_slips_of_each_kind_ends_with_the_right_winner(visit, server):
    page = visit("phone", followed(server, "four-card", ["Ann"], settings=["game_holes=2"]))
    touch(page, labelled("Scores only"))  # nobody followed the first hole, and its scores are mistyped
    enter_scores(page, "41", " \N{MINUS SIGN}2")
    touch(page, labelled("Next hole"))
    page.evaluate(TAP_EACH, [key("5"), spot("0 a2"), key("2"), spot("0 b2"), key("Q")])  # that 2 is a 9
    touch_each(page, labelled("Another starts"), labelled("You"))
    page.evaluate(TAP_EACH, [key("9"), spot("0 a1"), key("Q"), '[data-step="pass"]'])  # that Q is a Jack
    page.evaluate(TAP_EACH, [spot("1 a1"), key("6"), key("Q")])  # and that 6 is a 5
    page.evaluate(TAP_EACH, [key("K"), spot("0 b2"), '[data-step="pass"]', key("Q")])

    touch(page, key("Q"))  # the fourth Queen is struck out
    expect(page.locator(".entries button")).to_have_count(4)
    touch_each(page, 'dialog button:has-text("your a1, in turn 1")', in_dialog("J"))
    touch(page, key("Q"))
    touch_each(page, labelled("Fix"), spot("1 a1"), in_dialog("5"))
    expect(page.locator(".last")).to_have_text("Put right: 5, not 6 (Ann's draw, in turn 1).")
    touch_each(page, labelled("Undo"), labelled("Redo"), labelled("Discard"), labelled("Knock"))
    expect(page.locator(".last")).to_contain_text("You knock!")
    page.evaluate(TAP_EACH, [key("J"), key("3"), key("4"), key("A"), key("8")])

    expect(page.locator(".result td:nth-child(2)")).to_have_text(["14", "18"])
    touch_each(page, spot("0 a2") + ".to-check", in_dialog("9"), labelled("They are right"))
    expect(page.locator(".prompt")).to_have_text("Ann wins the game, with a total of 16.")
    tap(page, "#scores summary")
    touch(page, '[aria-label="Edit hole 1"]')
    enter_scores(page, "4", "-2")
    expect(page.locator(".prompt")).to_have_text("You win the game, with a total of 7.")


def steps_of(server, page):
    return server.get(f"games/{page.url.rpartition('/')[2]}/revision")["revision"]


@pytest.mark.parametrize(
    ("preset", "changes"), [("four-card", {"flip_on_discard": "optional"}), ("four-card-blind", {})]
)
def test_a_doubled_tap_does_what_one_would(visit, server, folder, preset, changes):
    rules, gaps, selectors = golfsim.Rules.load(preset, game_holes=1, **changes), random.Random(1), []
    holes = recorded("r.jsonl", "greedy:patience=2", rules, 2)
    game = Reporter(holes, 0, lambda game, step: selectors.append(selector_of(game, step))).game
    server.ask("setup", game=preset, settings=[f"{name}={value}" for name, value in changes.items()])
    games = len(server.get("games"))
    page = visit("phone")
    for selector in (".door", labelled("Start following")):
        touch(page, selector, gaps.randint(120, 200))
    page.wait_for_selector(".felt")
    assert len(server.get("games")) == games + 1
    ending = [labelled(label) for label in ("They are right", "Undo", "Redo", "Next hole")]
    for count, selector in enumerate([*selectors, *ending], start=1):
        touch(page, selector, gaps.randint(120, 200))
        assert steps_of(server, page) == count, selector
    assert page.locator("#scores tfoot td").all_text_contents() == [str(total) for total in game.totals]
    for label, title in (("Scores only", "Scores of hole 2"), ("Cancel", None)):
        touch(page, labelled(label), gaps.randint(120, 200))
        assert page.locator("dialog[open] h2").all_inner_texts() == [title] * bool(title)


def test_a_doubled_tap_on_hint_makes_no_move(visit, server):
    game = server.ask("games", preset="four-card-blind", followed=False, opponents=["greedy"], seat=0)["id"]
    page = visit("phone", f"#game/{game}")
    for move in ("0 a2", "0 b2", "stock"):
        page.wait_for_selector(f".move{spot(move)}")
        before = steps_of(server, page)
        touch(page, labelled("Hint"), 160)
        assert (steps_of(server, page), page.locator(".headline").count()) == (before, 1)
        tap(page, f".move{spot(move)}")


def at_my_first_draw(server, preset, players):
    """With a card in hand, so that there is advice, a mark and a button."""
    steps, views = [], []
    holes = recorded("r.jsonl", "greedy", golfsim.Rules.load(preset, game_holes=1, target=0), players)
    Reporter(holes, 0, lambda _, step: steps.append(step), lambda view, _: views.append((len(steps), view.phase)))
    until = next(count for count, phase in views if phase == golfsim.Phase.PLACE)
    return followed(server, preset, NAMES[: players - 1], steps[:until])


@pytest.mark.parametrize("preset", PRESETS)
def test_the_grid_the_advice_and_undo_are_in_view_together(visit, server, folder, preset):
    for players in (3, 8):
        page = visit("phone", at_my_first_draw(server, preset, players))
        page.wait_for_selector(".felt")
        for part in (".near .grid", ".headline", ".keys", labelled("Undo")):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.999, timeout=2000)
        covered = """card => {
            const box = card.getBoundingClientRect();
            return !card.contains(document.elementFromPoint(box.x + box.width / 2, box.bottom - 2));
        }"""
        assert not any(card.evaluate(covered) for card in page.locator(".near .grid .card").all())
        sizes = page.eval_on_selector_all(
            ".view button", "all => all.map(one => Math.min(one.offsetWidth, one.offsetHeight))"
        )
        assert min(sizes) >= 24
        assert min(page.eval_on_selector_all(".name", "all => all.map(name => name.offsetWidth)")) >= 45
        assert not scrolls_sideways(page)
        page.mouse.wheel(0, 500)
        expect(page.locator(labelled("Undo"))).to_be_in_viewport(ratio=0.999)


@pytest.mark.skipif(not AXE.exists(), reason="It needs axe-core, which .ci/run installs.")
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_fault_under_wcag_aa(visit, server, folder, scheme):
    def check(ready):
        page.wait_for_selector(ready)
        page.evaluate("document.querySelectorAll('details:not(#strategy)').forEach(fold => fold.open = true)")
        page.evaluate(AXE.read_text() + "; null")
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
        found = page.evaluate("tags => axe.run({runOnly: tags, resultTypes: ['violations']})", tags)["violations"]
        assert [(fault["id"], [node["html"][:120] for node in fault["nodes"][:3]]) for fault in found] == []

    page = visit("phone", color_scheme=scheme)
    check(".door")
    tap(page, ".door")
    check("#house")
    page.goto(server.address + at_my_first_draw(server, "skyjo", 8))
    check(".headline")
    press(page, "Fix")
    press(page, "An earlier card")
    check(".entries")
    steps = ["card 5", "open a2", "card 9", "open b2", "card 8", "card 9", "swap a1", "card 2", "knock", "card Q"]
    page.goto(server.address + followed(server, "four-card", ["Ann"], [*steps, *(f"card {rank}" for rank in "9AAKK")]))
    check(".result")
    page.goto(page.url.replace("#game", "#review") + "/1")
    check(".decisions")
    page.goto(
        f"{server.address}#position/preset=six-card&top=4&grid=5+%3F+%3F+/+K+%3F+%3F&grid=9+3+%3F+/+%3F+%3F+%3F&format=1"
    )
    check(".headline")
