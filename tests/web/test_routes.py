import asyncio
import json
import mimetypes
import os
import re
import subprocess
import sys
import threading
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
from golfsim.web import app, form
from golfsim.web.app import make_app
from golfsim.web.limits import MOST_REQUEST_BYTES, SEARCHES_AT_ONCE
from golfsim.web.offers import offer_in
from golfsim.web.positions import position_screen, read_link, view_in
from golfsim.web.warmup import CompilerWatch
from tests.interactive.reporting import Reporter, recorded
from tests.support import SAMPLES
from tests.web.server import Server

POSITION = {"format": 1, "preset": "six-card", "grids": ["5 ? ? / K ? ?", "9 3 ? / ? ? ?"], "top": "2"}


def started(server, preset="four-card", opponents=("greedy",), followed=False, seat=0, settings=("game_holes=1",)):
    return server.ask("start", preset=preset, settings=settings, followed=followed, opponents=opponents, seat=seat)


def play_out(server, game):
    """Every screen of a game in which the person follows the hints."""
    screens = [server.ask("game", game=game, hint=True)]
    while not (screen := screens[-1])["game_is_over"]:
        step = "go on" if screen["awaits_agent"] else screen["hint"]["moves"][0] if screen["hint"] else "next hole"
        screens.append(server.ask("game", game=screen["game"], step=step, hint=True))
    return screens


@pytest.mark.parametrize("preset", ["four-card-blind", "skyjo"])
def test_every_step_of_a_followed_game_is_offered_as_a_tap(folder, preset):
    def check(game, step):
        offer = offer_in(game, ["Ann", "You", "Bo"])
        assert step in [*offer.spots.values(), *offer.keys.values(), *offer.buttons.values(), offer.knocker and "knock"]

    rules = golfsim.Rules.load(preset, game_holes=1, target=0, peek_cost=1, put_back=True)
    assert Reporter(recorded("r.jsonl", "greedy:epsilon=0.2", rules, 3), 1, check).game.game_is_over


def test_no_hidden_card_reaches_the_browser(server, folder):
    screens = play_out(server, started(server, "four-card-blind", ["expert", "greedy"], seat=1))
    record = server.request("/api/record", {"game": screens[-1]["game"]}).text
    assert not re.search('"(seed|deal)"', record + json.dumps(screens))
    hole = json.loads(record)
    for screen in screens[:-1]:
        moves, table = hole["moves"][: len(screen["game"]["steps"])], screen["table"]
        referee = golfsim.Hole("four-card-blind", deal={"grids": hole["grids"], "discard": hole["discard"]})
        referee.play(*moves)
        known = [["?"] * 4 for _ in range(3)]
        *lines, hand = *referee.information_state(1).splitlines()[2:], None
        for line in lines:
            seat, slot, came = re.match(r"(\d): \w+ ?(\w\d)?(?:, in (\w+))?", line).groups()
            hand = came if re.match(r"\d: (stock|take)", line) else None
            if slot:
                known[int(seat)][["a1", "b1", "a2", "b2"].index(slot)] = came or "?"
        assert [[card["rank"] or "?" for card in seat["cards"]] for seat in table["seats"]] == known
        assert table["held"] == hand
        assert not re.search(r"(expert|greedy) (draws an? |[^.]*which is)|stock \w+\"", json.dumps(screen))


def test_games_at_once_stay_apart(server, folder):
    games = [started(server, settings=["game_holes=1", "turn_cap=3"]) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        endings = [screens[-1] for screens in pool.map(lambda game: play_out(server, game), games)]
    for game, ending in zip(games[::4], endings[::4], strict=True):
        assert play_out(server, game)[-1] == ending
    assert len({json.dumps(ending["table"]) for ending in endings}) == 8


def test_a_position_is_answered_as_advise_answers_it(server):
    advice = golfsim.advise(*POSITION["grids"], top="2", seconds=SECONDS, seed=1).to_dict()
    hint = server.ask("advice", position=POSITION)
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


def test_every_control_of_the_form_holds_its_presets_own_value():
    for preset in form.options()["presets"]:
        settings = []
        for field in preset["fields"]:
            key, value = field["key"], field["value"]
            if field["kind"] == "ranks":
                settings += [f"{key}.{rank}={number}" for rank, number in value]
            else:
                settings.append(f"{key}={','.join(value) or 'none' if field['kind'] == 'several' else value}")
        assert form.RuleChoice(preset=preset["name"], settings=settings).rules() == golfsim.Rules.load(preset["name"])


def test_the_first_formats_still_open(server):
    for name, scores in json.loads((SAMPLES / "page" / "scores.json").read_text()).items():
        stored = json.loads((SAMPLES / "page" / name).read_text())
        assert server.ask("game", game=stored["game"])["scores"] == scores


def test_the_first_format_of_link_still_opens(server):
    link = (SAMPLES / "page" / "link-format-1.txt").read_text().strip()
    query = urllib.parse.parse_qs(link.removeprefix("#position/"))
    position = {"settings": query.pop("set"), "grids": query.pop("grid")}
    position |= {name: int(text) if name in ("format", "turn") else text for name, (text,) in query.items()}
    screen = server.ask("position", **position)
    assert screen["problem"] is None
    assert screen["title"] == "six-card-knock with jokers = 2"
    assert screen["hint"]["moves"][0] in ("knock", "pass")


def test_damaged_games_and_links_are_refused_with_a_cause(server):
    played, followed = started(server), started(server, opponents=["Ann"], followed=True)
    for game, cause in (
        (None, "It is damaged"),
        (followed | {"format": 2}, "Upgrade golfsim"),
        (followed | {"steps": ["card 5", "knock"]}, "'knock' is not a legal move"),
        (followed | {"steps": ["card 5"] * 20_001}, "damaged, in its 'steps'"),
        (followed | {"seat": 2}, "seat must be"),
        (followed | {"rules": {"rows": 9}}, "rows"),
        (played | {"seat": 1}, "dealt by another computer"),
        (played | {"steps": ["open a2"]}, "dealt by another computer"),
        (played | {"followed": True, "steps": ["open a2"]}, "A card must be named"),
    ):
        assert re.match(f"This saved game cannot be opened.*{cause}", server.ask("game", 400, game=game))
    for change in ({"format": None}, {"grids": ["5 ?", ""]}, {"top": "Z"}, {"preset": "x"}, {"record": "r.jsonl"}):
        assert server.ask("position", 400, **POSITION | change).startswith("This link cannot be opened")


def test_nobody_moves_for_an_agent_or_is_advised_from_its_cards(server):
    game = started(server, seat=1)
    assert server.ask("game", 400, game=game, step="open a2") == "It is not your turn."
    assert server.ask("advice", 400, game=game) == "It is not your turn."
    assert server.ask("game", game=game, hint=True)["hint"] is None
    assert "no hole 1 to review" in server.ask("review", 400, game=game, hole=1)


def test_a_request_names_no_file(server, tmp_path):
    rules, agent, ran = tmp_path / "mine.toml", tmp_path / "mine.py", tmp_path / "ran"
    rules.write_text("jokers = 2")
    agent.write_text(f"open({str(ran)!r}, 'w')")
    new = {"preset": "six-card", "followed": False, "opponents": ["greedy"], "seat": 0}
    assert "Unknown preset" in server.ask("start", 400, **new | {"preset": str(rules)})
    for name in (str(agent), f"montecarlo:agent={agent}", "montecarlo:rollouts=100000000"):
        assert "Unknown agent" in server.ask("start", 400, **new | {"opponents": [name]})
    assert not ran.exists()
    assert server.request("/../app.py").status == 404


def test_other_sites_and_long_requests_are_refused(server):
    own = f"127.0.0.1:{server.port}"
    assert server.request("/", Host=f"golf.example:{server.port}").status == 400
    assert server.request("/api/status", Origin="http://golf.example").status == 403
    assert server.request("/api/status", Origin=f"http://{own}").status == 200
    assert server.request("/api/game", {}, **{"Content-Length": str(MOST_REQUEST_BYTES + 1)}).status == 413
    assert "default-src 'self'" in server.request("/").getheader("Content-Security-Policy")
    with pytest.raises(golfsim.GolfError, match="is in use"):
        golfsim.serve(port=server.port)


def test_searches_beyond_the_limit_wait_and_are_then_refused(monkeypatch):
    async def is_disconnected():
        return False

    async def crowd():
        state = SimpleNamespace(searches=asyncio.Semaphore(SEARCHES_AT_ONCE))
        request = SimpleNamespace(app=SimpleNamespace(state=state), is_disconnected=is_disconnected)
        running = [asyncio.create_task(app._search(request, finish.wait)) for _ in range(SEARCHES_AT_ONCE)]
        await asyncio.sleep(0)
        try:
            with pytest.raises(HTTPException, match="busy with other searches"):
                await app._search(request, dict)
        finally:
            finish.set()
        await asyncio.gather(*running)
        assert await app._search(request, lambda: {"ran": True}) == {"ran": True}

    finish = threading.Event()
    monkeypatch.setattr(app, "LONGEST_WAIT", 0.01)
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
        for path in ("/", "/api/status", "/?token=guess"):
            assert server.request(path).status == 403
        welcome = server.request(server.address.partition(str(server.port))[2])
        assert welcome.status == 303
        assert server.request("/api/status", Cookie=welcome.getheader("Set-Cookie").split(";")[0]).status == 200
    finally:
        server.stop()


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
