"""The page alone decides every move, and the moves are those of the compiled agent."""

import re

import numpy as np
import pytest

from golfsim import Action, Rules, load_agent
from golfsim.advice.answer import view_of
from golfsim.advice.question import Question
from golfsim.advice.reading import read_position
from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.file import SHIPPED_SIZES, shipped_card
from golfsim.agents.card.numbers import Card, Numbers, keys_for
from golfsim.agents.card.wording import closing_rule
from golfsim.rules.model import PRESETS
from golfsim.studies.card_page import MOST_WORDS, page_of
from tests.card.reader import Reader, words_of
from tests.support import ROOT, dealt, wander

SHIPPED = [(preset, players) for preset in PRESETS for players in SHIPPED_SIZES]
EVERY_LINE = {
    "open_together": True,
    "unknown_at_4": 12,
    "unknown_at_3": 9,
    "unknown_at_2": 9,
    "unknown_at_1": 7,
    "unknown_on_last_turn": 5,
    "settled": 3,
    "settled_up_to": 3,
    "two_alike": 4,
    "take_up_to": 3,
    "take_saving": 2,
    "take_to_go_out": 6,
    "flip_saving": 2,
    "feeding": 6,
    "own_card": 4,
    "per_turn": 1,
    "per_face_down": 2,
    "per_feed": 5,
    "share": 0.5,
    "offset": 14,
    "unknown_card": 5,
    "peeked_card": 2,
    "spots_pairs": True,
    "counts_saving": True,
    "sure_at": 6,
    "patience": 14,
}
HOUSE_RULES = [
    Rules.load("six-card-knock", jokers=2, values={"X": -5}, penalty="double"),
    Rules.load("six-card-knock", flip_on_discard="forced", put_back=True, peek_cost=1),
    Rules.load("six-card", placed="down", flip_on_discard="optional", matches=["column", "row"]),
    Rules.load("four-card", knock="instead-of-turn", placed="down", opening_slots="any", match_score=-2),
    Rules.load("nine-card-lines", knock="never", flip_on_discard="forced-except-last"),
    Rules.load("skyjo"),
    Rules.load("six-card", flip_turn=True, locked="column", empty_stock="end"),
    Rules.load("four-card", locked="face-up", closer_scores_zero=True, flip_turn=True),
    Rules.load("six-card", placed="down", flip_turn=True),
]


def check_reader_agrees(card, holes):
    """A stray move now and then leads to positions that the card would not."""
    reader, player = Reader(page_of(card).html(), card.rules), CardPlayer(card)
    game, generator, moves = dealt(card.rules, card.players, holes), np.random.default_rng(1), 0
    for decision in game.decisions():
        view = decision.view
        actions, by_the_page = player.act(view), np.array(reader.act(view))
        assert not (differ := actions != by_the_page).any(), view.describe(int(differ.argmax()))
        game.move(decision.games, np.where(generator.random(view.n) < 0.1, wander(view, generator), actions))
        moves += view.n
    assert moves > 10 * holes


@pytest.mark.parametrize(("preset", "players"), SHIPPED)
def test_a_player_with_only_the_page_moves_as_basic_does(preset, players):
    rules = Rules.load(preset)
    check_reader_agrees(shipped_card(rules, players), holes=2400 // (players * rules.slots**2))


@pytest.mark.parametrize(
    "changes", [{}, {"share": 1.0, "offset": -3, "per_turn": 2, "feeding": 50, "settled_up_to": -9}]
)
@pytest.mark.parametrize("rules", HOUSE_RULES, ids=range(len(HOUSE_RULES)))
def test_the_same_holds_for_every_line_under_house_rules(rules, changes):
    numbers = Numbers(**{key: (EVERY_LINE | changes)[key] for key in keys_for(rules)})
    check_reader_agrees(Card(rules, 3, numbers), holes=800 // rules.slots**2)


@pytest.mark.parametrize(("preset", "players"), SHIPPED)
def test_a_page_is_short_and_has_three_examples_and_its_cost(preset, players):
    page = page_of(shipped_card(Rules.load(preset), players)).html()
    words = words_of(page)
    assert len(words) <= MOST_WORDS
    assert page.count("<figure>") == 3
    assert re.search(r"Against (learned|expert), this card (loses|gains|comes out)", " ".join(words))
    assert "±" not in page


def test_the_examples_sums_are_those_of_the_page():
    card = shipped_card(Rules.load("six-card-knock"), 2)
    page = page_of(card)
    reader, knock = Reader(page.html(), card.rules), page.examples[-1]
    mine = [face.rank or None for row in knock.mine for face in row]
    turn, counted = map(int, re.match(r"Turn (\d+): you count (-?\d+)", knock.words).groups())
    assert counted - reader.score(mine, reader.own) - reader.per_turn * turn in (0, reader.per_feed)


def basics_move(me, opponent, **moment):
    position = read_position(Rules.load("six-card-knock"), me, opponent, **moment)
    return load_agent("basic").act(view_of(position, Question(), seed=1))[0]


def test_a_late_king_is_taken():
    assert basics_move("3 4 Q / 3 4 (A)", "5 6 ? / 5 (?) 7", top="K", turn=7) == Action.TAKE


@pytest.mark.parametrize("turn", [5, 9, 15])
def test_a_perfect_zero_knocks(turn):
    assert basics_move("5 K 7 / 5 (K) (7)", "A 4 3 / (?) 4 2", top="J", turn=turn, knock=True) == Action.KNOCK


def test_the_readme_and_the_findings_give_the_cards_rule():
    card = shipped_card(Rules.load("six-card-knock"), 2)
    rule = " ".join(closing_rule(card.numbers, card.rules))
    for page in ("README.md", "results/README.md", "results/knock/six-card-knock/rule_of_thumb.csv"):
        assert rule in " ".join((ROOT / page).read_text(encoding="utf-8").replace("\n> ", " ").split()), page


@pytest.mark.parametrize("preset", ["six-card", "six-card-knock"])
def test_in_real_play_no_move_is_far_worse_than_learneds(preset):
    """Absurd moves, such as a hopeless knock or a pair thrown away, show as the largest losses."""
    basic, judge = load_agent("basic"), load_agent("learned-v1")
    game, losses = dealt(Rules.load(preset), 2, 500), []
    for decision in game.decisions():
        view = decision.view
        values, actions = judge.values(view), basic.act(view)
        if decision.seat == 0:
            losses += (values.max(axis=1) - values[np.arange(view.n), actions]).tolist()
        game.move(decision.games, values.argmax(axis=1) if decision.seat else actions)
    assert max(losses) < 13
    assert np.mean(np.array(losses) > 5) < 0.002
