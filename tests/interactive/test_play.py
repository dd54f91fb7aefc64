import itertools
import re
import subprocess
import sys

import pytest

from golfsim import Rules, load_records, play, review
from golfsim.rules.model import PRESETS

SLOTS = [column + row for row in "123" for column in "abcd"]


class Player:
    """Types the given lines, and then draws and fills one slot after another, until `patience` runs out."""

    def __init__(self, *lines, patience=10_000):
        self.lines, self.slots, self.patience, self.shown = list(lines), itertools.cycle(SLOTS), patience, []

    def ask(self, prompt):
        self.shown.append(prompt)
        self.patience -= 1
        if self.patience < 0:
            raise EOFError
        if self.lines:
            return self.lines.pop(0)
        return "s" if prompt.startswith("s to draw") else "k" if prompt.startswith("k to") else next(self.slots)

    def plays(self, *opponents, **options):
        self.strokes = play(opponents, ask=self.ask, show=self.shown.append, seed=1, **options)
        return "\n".join(self.shown)


@pytest.mark.parametrize(("preset", "players"), [*((preset, 2) for preset in PRESETS), ("skyjo", 8)])
def test_a_whole_game_is_told_in_80_columns_and_recorded(folder, preset, players):
    player = Player()
    text = player.plays("expert", rules=preset, players=players, seat=1, holes=2, record="r.jsonl")
    assert re.search("(wins?|share) the game", text)
    assert max(map(len, text.splitlines())) <= 80
    assert text.isascii()
    assert load_records("r.jsonl").holes["strokes"].tolist() == player.strokes.to_numpy().ravel().tolist()


def test_a_mistake_is_explained_and_asked_again():
    text = Player("t", "z9", "A1", "a 1", "2b", "k", "xyzzy", "t d", "quit").plays("greedy")
    for explanation in (
        "open your cards first",
        "There is no such slot: they run from a1 to c2",
        "a1 is face up already",
        "Nobody knocks under these rules",
        "'xyzzy' is not a move",
        "A card taken from the pile must go in your grid",
    ):
        assert explanation in text


@pytest.mark.parametrize("remember", [False, True])
def test_peeked_cards_are_shown_once_and_others_never(remember):
    text = Player("a2 b2", "s d p", "quit").plays("expert", rules="six-card-knock", remember=remember)
    assert len(re.findall(r"look at an? \w+ in [ab]2", text)) == 2
    assert not re.search("expert.*which is", text)
    assert len(re.findall(r"\([0-9AJQK]+\)", text.split("Discard:")[1])) == 2 * remember


def test_cards_laid_face_down_stay_secret():
    text = Player().plays("expert", rules=Rules.load("four-card-blind", game_holes=5))
    draws = re.findall(r"expert draws from the stock, puts (\S+ \S+)", " ".join(text.split()))
    assert set(draws) == {"it face"}


def test_undo_takes_back_a_move_and_the_replies_to_it(folder):
    straight, wandering = Player("a1 b1"), Player("undo", "c2 undo", "a1 b1", "t c2", "undo", "u")
    straight.plays("greedy", holes=1, record="straight.jsonl")
    text = wandering.plays("greedy", holes=1, record="wandering.jsonl")
    assert "nothing to undo" in text
    assert re.findall("Taken back: (.*)[.]", text) == ["open c2", "swap c2", "take"]
    assert (folder / "straight.jsonl").read_text() == (folder / "wandering.jsonl").read_text()


def test_a_hint_asks_the_adviser():
    assert re.search("Hint: (Take|Draw)(.|\n)*If you draw", Player("a1 b1", "hint", "q").plays())


def test_finished_holes_are_kept_when_the_input_ends(folder):
    moves = ["a1 b1", *(f"s {slot}" for slot in ("c1", "a2", "b2", "c2")), "a1"]
    command = [sys.executable, "-m", "golfsim", "play", "greedy", "--seed", "1", "--record", "r.jsonl"]
    shown = subprocess.run(command, input="\n".join(moves), capture_output=True, text=True, check=True).stdout
    assert "The game was left after 1 hole" in shown
    assert review("r.jsonl", mistakes=0).to_dict()["agent"] == "you"
