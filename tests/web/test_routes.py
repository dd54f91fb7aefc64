import asyncio
import json
import mimetypes
import os
import re
import signal
import subprocess
import sys
import threading
import time
import urllib.parse
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi import HTTPException
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock

import golfsim
from golfsim.advice.hints import SECONDS
from golfsim.web import services
from golfsim.web.app import make_app
from golfsim.web.limits import MOST_REQUEST_BYTES, SEARCHES_AT_ONCE
from golfsim.web.offers import offer_in
from golfsim.web.positions import position_screen, read_link, view_in
from golfsim.web.services import Services
from golfsim.web.warmup import CompilerWatch
from tests.interactive.reporting import Reporter, recorded
from tests.support import SAMPLES
from tests.web.server import Server

POSITION = {"format": 1, "preset": "six-card", "grids": ["5 ? ? / K ? ?", "9 3 ? / ? ? ?"], "top": "2"}


def started(server, preset="four-card", opponents=("greedy",), followed=False, seat=0, settings=("game_holes=1",)):
    """The route of a new game."""
    new = server.ask("games", preset=preset, settings=settings, followed=followed, opponents=opponents, seat=seat)
    return f"games/{new['id']}"


def tapped(server, game, *steps):
    screen = server.get(game)
    for step in steps:
        screen = server.ask(f"{game}/tap", step=step, revision=screen["revision"])
    return screen


def play_out(server, game):
    """Every screen of a game in which the person follows the hints."""
    screens = [server.get(f"{game}?hint=true")]
    while not (screen := screens[-1])["game_is_over"]:
        hinted = screen["hint"] and (screen["hint"]["moves"] or ["knock"])[0]
        server.ask(
            f"{game}/tap",
            step="go on" if screen["awaits_agent"] else hinted or "next hole",
            revision=screen["revision"],
        )
        screens.append(server.get(f"{game}?hint=true"))
    return screens


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("four-card-blind", {"peek_cost": 1}),
        ("skyjo", {"peek_cost": 1}),
        ("six-card", {"flip_turn": True, "locked": "column"}),
    ],
)
def test_every_step_of_a_followed_game_is_offered_as_a_tap(folder, preset, changes):
    def check(game, step):
        offer = offer_in(game, ["Ann", "You", "Bo"])
        spots = [*offer.spots.values(), *(offer.instead[1].values() if offer.instead else ())]
        assert step in [*spots, *offer.keys.values(), *(move for _, move in offer.buttons.values())]

    rules = golfsim.Rules.load(preset, game_holes=1, target=0, put_back=True, **changes)
    assert Reporter(recorded("r.jsonl", "greedy:epsilon=0.2", rules, 3), 1, check).game.game_is_over


def test_no_hidden_card_reaches_the_browser(server, folder):
    game = started(server, "four-card-blind", ["expert", "greedy"], seat=1)
    screens = play_out(server, game)
    record = server.request(f"/api/{game}/record").text
    assert not re.search('"(seed|deal|seal)"', record + json.dumps(screens))
    hole = json.loads(record)
    referee = golfsim.Hole("four-card-blind", deal={"grids": hole["grids"], "discard": hole["discard"]})
    knowable = []
    for move in hole["moves"]:
        known = [["?"] * 4 for _ in range(3)]
        *lines, hand = *referee.information_state(1).splitlines()[2:], None
        for line in lines:
            seat, slot, came = re.match(r"(\d): \w+ ?(\w\d)?(?:, in (\w+))?", line).groups()
            hand = came if re.match(r"\d: (stock|take)", line) else None
            if slot:
                known[int(seat)][["a1", "b1", "a2", "b2"].index(slot)] = came or "?"
        knowable.append((known, hand))
        referee.play(move)
    in_order = iter(knowable)
    for screen in screens[:-1]:
        table = screen["table"]
        assert ([[card["rank"] or "?" for card in seat["cards"]] for seat in table["seats"]], table["held"]) in in_order
        assert not re.search(r"(Expert|Greedy) (draws an? |[^.]*which is)|stock \w+\"", json.dumps(screen))


def test_games_at_once_stay_apart(server, folder):
    games = [started(server, settings=["game_holes=1", "turn_cap=3"]) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        endings = [screens[-1] for screens in pool.map(lambda game: play_out(server, game), games)]
    for game, ending in zip(games, endings, strict=True):
        Path("r.jsonl").write_text(server.request(f"/api/{game}/record").text)
        assert [golfsim.load_records("r.jsonl").holes["strokes"].tolist()] == ending["scores"]
    assert len({json.dumps(ending["table"]) for ending in endings}) == 8


def test_a_change_to_a_game_that_has_moved_on_is_refused(server):
    game = started(server, opponents=["Ann"], followed=True)
    tapped(server, game, "card 5")
    assert "moved on" in server.ask(f"{game}/tap", 409, step="card 6", revision=0)
    assert "moved on" in server.ask(f"{game}/scores", 409, hole=1, strokes=[1, 2], revision=0)
    assert server.get(game)["table"]["top"] == "5"


def test_what_was_undone_can_be_redone_until_the_game_goes_another_way(server):
    game = started(server, opponents=["Ann"], followed=True)
    table = tapped(server, game, "card 5", "open a2", "card K")["table"]
    assert tapped(server, game, *["undo"] * 3, "redo", "open a2", "redo")["table"] == table
    assert tapped(server, game, "undo")["can_redo"]
    assert not tapped(server, game, "card Q")["can_redo"]


def test_a_game_is_listed_until_it_is_deleted(server):
    game = started(server, opponents=["Ann"], followed=True)
    server.ask(f"{game}/scores", hole=1, strokes=[4, 9], revision=0)
    listed = {f"games/{each['id']}": each for each in server.get("games")}
    assert (listed[game]["label"], listed[game]["progress"]) == ("Four-card Golf, house rules, with Ann", "Finished")
    server.ask(f"{game}/delete")
    assert "no such game" in server.get(game, 400)


def test_a_score_shows_its_parts_and_a_game_that_was_mended_still_gives_a_record(server, folder):
    game = started(server, opponents=["Ann"], followed=True, settings=["game_holes=2"])
    server.ask(f"{game}/scores", hole=1, strokes=[4, 9], revision=0)
    opening = ["next hole", "card 5", "open a2", "card 9", "open b2", "card 8", "start 0"]
    turns = ["card 9", "swap a1", "card 2", "knock", "card Q"]
    screen = tapped(server, game, *opening, *turns, *(f"card {rank}" for rank in "9AAKK"))
    assert [part["sum"] for part in screen["parts"]] == ["17 + 10 for being beaten = 27", "2"]
    assert (screen["parts"][0]["matched"], screen["offer"]["to_check"]) == (["0 a1", "0 a2"], ["0 a2", "0 b2"])
    Path("r.jsonl").write_text(server.request(f"/api/{game}/record").text)
    assert golfsim.load_records("r.jsonl").holes["strokes"].tolist() == [27, 2]


def test_a_position_is_answered_as_advise_answers_it(server):
    advice = golfsim.advise(*POSITION["grids"], top="2", seconds=SECONDS, seed=1).to_dict()
    hint = server.ask("position/advice", **POSITION)
    assert hint["moves"][0] == advice["best"]
    assert float(re.search(r"\d+\.\d+", hint["gap"])[0]) == pytest.approx(advice["moves"][1]["gap"], abs=0.051)


def test_a_link_holds_a_reshuffled_stock_and_the_fees_for_peeks():
    grids = ["(5) ? ? / K 2 ?", "9 3 (?) / ? ? ?"]
    link = POSITION | {"settings": ["peek_cost=2"], "grids": grids, "fees": "2 4", "peeked": True, "stock": "7 7 8"}
    problem = position_screen(read_link(link))["problem"]
    assert problem == "With a reshuffled stock, list the whole pile in the buried discards too: 36 cards missing."
    pack = Counter(golfsim.Rules.load("six-card").deck)
    pack.subtract("5K2932778AAAAQQQ")  # the last seven lie face down
    view, _ = view_in(read_link(link | {"seen": " ".join(pack.elements())}))
    assert view.fees[0].tolist() == [2, 4]
    assert view.stock_size[0] == 3
    assert not view.legal[0, golfsim.Action.SLOT :].any()


def test_an_impossible_position_is_drawn_and_explained(server):
    screen = server.ask("position", **POSITION | {"grids": ["K K K / K ? ?", "9 3 ? / ? ? ?"], "top": "K"})
    assert screen["problem"] == "The position has 5 of rank K, and the deck has only 4."
    assert (screen["hint"], screen["spent"]) == (None, ["K"])


def test_the_first_formats_still_open(server):
    for name, scores in json.loads((SAMPLES / "page" / "scores.json").read_text()).items():
        stored = json.loads((SAMPLES / "page" / name).read_text())
        assert server.get(f"games/{server.ask('games/import', game=stored['game'], time=1)['id']}")["scores"] == scores


def test_the_first_format_of_link_still_opens(server):
    link = (SAMPLES / "page" / "link-format-1.txt").read_text().strip()
    query = urllib.parse.parse_qs(link.removeprefix("#position/"))
    position = {"settings": query.pop("set"), "grids": query.pop("grid")}
    position |= {name: int(text) if name in ("format", "turn") else text for name, (text,) in query.items()}
    screen = server.ask("position", **position)
    assert screen["problem"] is None
    assert screen["title"] == "Six-card Golf with knocking, house rules"
    assert "knock" in screen["hint"]["headline"].lower()


def test_damaged_games_and_links_are_refused_in_plain_words(server):
    followed, played = (
        json.loads((SAMPLES / "page" / f"{kind}-game-format-1.json").read_text())["game"]
        for kind in ("followed", "played")
    )
    for game, cause in (
        (None, "It is damaged"),
        (followed | {"format": 3}, "from a newer golfsim"),
        (followed | {"steps": ["card 5", "knock"]}, "It is damaged"),
        (followed | {"steps": ["card 5"] * 20_001}, "It is damaged"),
        (followed | {"seat": 3}, "It is damaged"),
        (followed | {"rules": {"rows": 9}}, "It is damaged"),
        (played | {"seat": 0}, "dealt by another computer"),
        (played | {"steps": ["open a2"]}, "dealt by another computer"),
    ):
        assert re.match(
            f"This saved game cannot be opened.*{cause}", server.ask("games/import", 400, game=game, time=1)
        )
    damage = [{"format": None}, {"grids": ["5 ? ? / K ? ?", ""]}, {"top": "Z"}, {"turn": "x"}, {"settings": ["jokers"]}]
    for change in (*damage, {"preset": "x"}, {"record": "r.jsonl"}):
        refusal = server.ask("position", 400, **POSITION | change)
        assert refusal == "This link cannot be opened. It is damaged, or was cut short."


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"seen": "J 10 Z"}, "In the buried discards, 'Z' is not a card of this game."),
        ({"ask": "knock"}, "Nobody knocks in this game. Ask where a card goes, and the advice says whether to go out."),
        ({"turn": 999}, "Your turn number is from 1 to 100. Correct it, or leave it blank."),
        (
            {"grids": ["5 ? ? / - ? ?", "9 3 ? / ? ? ?"]},
            "Under these rules, no card is removed, so your a2 cannot be gone.",
        ),
    ],
)
def test_a_fault_in_a_position_is_told_beside_it(change, problem):
    assert position_screen(read_link(POSITION | change))["problem"].strip() == problem


def test_opponents_share_a_note():
    screen = position_screen(read_link(POSITION | {"preset": "four-card", "grids": [""] * 6}))
    assert sum("opponents 1, 2, 3, 4 and 5 are taken" in note for note in screen["notes"]) == 1


def test_a_link_whose_hash_was_escaped_still_opens(server):
    assert server.request("/%23position/top=4&grid=%3F+5").getheader("Location") == "/#position/top=4&grid=%3F+5"
    assert "first screen" in server.request("/elsewhere").text


def test_nobody_moves_for_an_agent_or_is_advised_from_its_cards(server):
    game = started(server, seat=1)
    assert server.ask(f"{game}/tap", 400, revision=0, step="open a2") == "It is not your turn."
    assert server.ask(f"{game}/advice", 400, revision=0) == "It is not your turn."
    assert server.get(f"{game}?hint=true")["hint"] is None
    assert "no hole 1 to review" in server.get(f"{game}/holes/1/review", 400)
    assert "Only a real game" in server.ask(f"{game}/scores", 400, revision=0, hole=1, strokes=[0, 9])


def test_a_request_names_no_file(server, tmp_path):
    rules, agent, ran = tmp_path / "mine.toml", tmp_path / "mine.py", tmp_path / "ran"
    rules.write_text("jokers = 2")
    agent.write_text(f"open({str(ran)!r}, 'w')")
    new = {"preset": "six-card", "followed": False, "opponents": ["greedy"], "seat": 0}
    assert "no such game" in server.ask("games", 400, **new | {"preset": str(rules)})
    for name in (str(agent), f"montecarlo:agent={agent}", "montecarlo:rollouts=100000000"):
        assert "no such opponent" in server.ask("games", 400, **new | {"opponents": [name]})
    assert not ran.exists()
    assert server.request("/../app.py").status == 404


def test_other_sites_and_long_requests_are_refused(server):
    own = f"127.0.0.1:{server.port}"
    assert server.request("/", Host=f"golf.example:{server.port}").status == 400
    assert server.request("/api/status", Origin="http://golf.example").status == 403
    assert server.request("/api/status", Origin=f"http://{own}").status == 200
    assert server.request("/api/games", {}, **{"Content-Length": str(MOST_REQUEST_BYTES + 1)}).status == 413
    assert "default-src 'self'" in server.request("/").getheader("Content-Security-Policy")
    with pytest.raises(golfsim.GolfError, match="is in use"):
        golfsim.serve(port=server.port)


def test_searches_beyond_the_limit_wait_and_are_then_refused(monkeypatch, tmp_path):
    async def is_disconnected():
        return False

    async def crowd():
        search = Services(tmp_path).search
        request = SimpleNamespace(is_disconnected=is_disconnected)
        running = [asyncio.create_task(search(request, finish.wait)) for _ in range(SEARCHES_AT_ONCE)]
        await asyncio.sleep(0)
        try:
            with pytest.raises(HTTPException, match="busy with other searches"):
                await search(request, dict)
        finally:
            finish.set()
        await asyncio.gather(*running)
        assert await search(request, lambda: {"ran": True}) == {"ran": True}

    finish = threading.Event()
    monkeypatch.setattr(services, "LONGEST_WAIT", 0.01)
    asyncio.run(crowd())


def test_the_server_knows_when_it_is_compiling():
    watch = CompilerWatch()
    with event.install_listener("numba:compiler_lock", watch):
        with global_compiler_lock:
            assert watch.is_compiling
        assert not watch.is_compiling


def test_the_local_network_needs_the_token(tmp_path):
    server = Server(tmp_path, "--lan")
    try:
        assert "▀" in server.printed or "on no network" in server.printed
        for path in (
            "/",
            "/api/status",
            "/api/games",
            "/api/card?preset=six-card&players=2",
            "/%23game/1",
            "/?token=guess",
        ):
            assert server.request(path).status == 403
        welcome = server.request(server.address.partition(str(server.port))[2])
        assert welcome.status == 303
        assert server.request("/api/status", Cookie=welcome.getheader("Set-Cookie").split(";")[0]).status == 200
    finally:
        server.stop()


@pytest.mark.slow
def test_stopping_during_a_search_prints_no_traceback(tmp_path):
    server = Server(tmp_path)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            pool.submit(
                server.request,
                "/api/position/advice",
                POSITION | {"preset": "six-card-knock", "settings": ["jokers=3"]},
            )
        server.get("status")
        time.sleep(0.5)
        server.stop(signal.SIGINT)
    assert "Traceback" not in server.errors.read_text()


def test_each_type_that_is_served_is_fixed(monkeypatch, tmp_path):
    monkeypatch.setenv("GOLFSIM_DATA_DIR", str(tmp_path))
    mimetypes.init()
    monkeypatch.setitem(mimetypes._db.types_map[True], ".css", "text/plain")
    files = make_app(["localhost"], None).routes[-1].app
    for path in filter(Path.is_file, Path(files.directory).rglob("*")):
        kind = files.file_response(path, path.stat(), {"headers": []}).headers["content-type"]
        assert path.suffix[1:] in kind.replace("javascript", "js")


def test_it_serves_under_a_running_event_loop(tmp_path):
    script = """
import asyncio, golfsim, os, threading, urllib.request
def ask(text):
    if text.startswith("Golf is at"):
        visit = lambda: os._exit(urllib.request.urlopen(text.split()[-1]).status - 190)
        threading.Thread(target=visit, daemon=True).start()
async def cell():
    golfsim.serve(port=0, open_browser=False, show=ask)
asyncio.run(cell())
"""
    environment = os.environ | {"GOLFSIM_DATA_DIR": str(tmp_path), "no_proxy": "*"}
    assert subprocess.call([sys.executable, "-c", script], env=environment, timeout=120) == 10
