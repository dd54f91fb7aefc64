"""Setting the table: the questions, what is kept, and a card for house rules."""

import json
import random
import re
import shutil
import sqlite3
import time

import pytest

from golfsim import GolfError, Rules
from golfsim.rules.model import PRESETS
from golfsim.rules.wording import describe
from golfsim.web import store
from golfsim.web.house_rules import GAME_NAMES, RuleChoice
from golfsim.web.questions import questions
from golfsim.web.saved import Keeper, read_saved
from golfsim.web.setup import Change, Setup, changed, setup_screen
from golfsim.web.store import Store
from golfsim.web.strategy import Cards
from tests.support import SAMPLES
from tests.web.server import KEY

PROGRAMS_WORDS = re.compile(r'\w_\w|--|"|[{}]|\bX\b')


def asked(screen):
    return {question["text"]: question for group in screen["questions"].values() for question in group}


def test_every_rule_is_asked_about_under_some_preset():
    every = [
        question for name in PRESETS for group in questions(*[Rules.load(name)] * 2).values() for question in group
    ]
    paths = {path for question in every for changes in question.choices.values() for path in changes}
    assert {path.partition(".")[0] for path in paths} == set(Rules.model_fields)
    assert list(GAME_NAMES) == list(PRESETS)


@pytest.mark.filterwarnings("ignore:The deck is new")
@pytest.mark.parametrize("preset", PRESETS)
def test_any_answer_is_shown_as_chosen_in_a_players_words(preset):
    pick, setup = random.Random(preset), Setup(game=preset)
    for _ in range(12):
        screen = setup_screen(setup, {})
        question = pick.choice(pick.choice([group for group in screen["questions"].values() if group]))
        choice = pick.choice(question["choices"])
        setup = changed(setup, Change(answer=(question["text"], choice)), {})
        after = setup_screen(setup, {})
        assert asked(after).get(question["text"], {"chosen": choice})["chosen"] == choice
        words = [*asked(after), *(label for each in asked(after).values() for label in each["choices"])]
        assert not PROGRAMS_WORDS.search(" ".join([*words, *after["paragraphs"]]))


def test_only_what_applies_is_asked():
    plain = Setup()
    jokers = changed(plain, Change(answer=("Any jokers?", "2")), {})
    assert "What does a joker score?" in asked(setup_screen(jokers, {})).keys() - asked(setup_screen(plain, {}))
    jokers = changed(jokers, Change(answer=("What does a joker score?", "-5")), {})
    assert "joker = -5" in " ".join(describe(jokers.choice({}).rules()))
    assert changed(jokers, Change(answer=("Any jokers?", "No")), {}).choice({}).settings == []


def test_house_rules_outlast_another_game_another_tab_and_a_restart(server, folder):
    server.ask("setup", game="nine-card", settings=[], answer=["Any jokers?", "2"])
    server.ask("setup", game="skyjo")
    choice = server.ask("setup", game="nine-card", answer=["Do the others get a last turn?", "Yes"])["choice"]
    rules = Rules.load("nine-card", jokers=2, last_lap=True)
    assert RuleChoice(**choice).rules() == rules
    assert server.ask("rules/keep", name=" Ours ", **choice)["kept_as"] == "Ours"
    assert "already have rules of that name" in server.ask("rules/keep", 400, name="ours", preset="skyjo")
    server.stop()
    server.start()
    assert server.ask("setup", game="kept Ours")["choice"] == choice
    (folder / "mine.toml").write_text(server.request("/api/rules/file", choice).text)
    assert Rules.load("mine.toml") == rules
    assert server.ask("rules/delete", name="Ours")["game"] == "six-card"


def test_the_store_has_limits_and_names_a_file_that_it_cannot_use(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_GAMES", 1)
    kept = Store(tmp_path / "page.sqlite")
    kept.add_game({"id": "1"}, {})
    with pytest.raises(GolfError, match="at most 1 games"):
        kept.add_game({"id": "2"}, {})
    assert [game["id"] for game in kept.games()] == ["1"]
    sqlite3.connect(tmp_path / "newer").execute("PRAGMA user_version = 2").connection.close()
    (tmp_path / "damaged").write_text("Not a database. " * 20)
    for name, cause in (("newer", "newer golfsim"), ("damaged", "cannot keep its games in .*damaged")):
        with pytest.raises(GolfError, match=cause):
            Store(tmp_path / name)


def test_the_first_format_of_the_store_still_opens(tmp_path):
    kept = Store(shutil.copy(SAMPLES / "page" / "store-format-1.sqlite", tmp_path / "page.sqlite"))
    scores = []
    for game in kept.games():
        with Keeper(KEY).opened(read_saved(kept.game(game["id"])[0])) as session:
            scores.append(session.scores)
    assert scores == json.loads((SAMPLES / "page" / "store-scores.json").read_text())
    choices = {name: RuleChoice(**choice) for name, choice in kept.rule_sets().items()}
    assert Setup(**kept.change_setup(dict)).choice(choices).rules() == Rules.load("six-card-knock", jokers=2)


def test_a_shipped_card_says_which_tables_it_is_for(tmp_path):
    assert "Four-card Golf, 3 to 8 players" in Cards(tmp_path).page(Rules.load("four-card"), 3)


@pytest.mark.slow
def test_a_card_for_house_rules_is_made_with_progress_and_kept(tmp_path):
    rules, cards, progress = Rules.load("four-card", jokers=5), Cards(tmp_path, holes=200), []
    cards.make(rules, 2)
    with pytest.raises(GolfError, match="for other rules is being made"):
        cards.make(rules, 3)
    while (done := cards.state(rules, 2)["done"]) is not None:
        progress.append(done)
        time.sleep(0.05)
    assert progress == sorted(progress)
    assert progress[-1] > 0.1  # so small a run skips most of the rounds that are foreseen
    assert "Four-card Golf, house rules, 2 players" in Cards(tmp_path).page(Rules.load(rules, game_holes=3), 2)
