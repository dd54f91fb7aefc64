"""The page alone decides every move, and the moves are those of the compiled agent."""

import re

import numpy as np
import pytest

from golfsim import Action, Rules, advise, load_agent
from golfsim.advice.answer import view_of
from golfsim.advice.question import Question
from golfsim.advice.reading import read_position
from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.file import SHIPPED_SIZES, shipped_card, shipped_games
from golfsim.agents.card.numbers import Card
from golfsim.agents.card.short_wording import short_text
from golfsim.agents.card.wording import closing_rule, closing_table
from golfsim.studies.card.space import Space
from golfsim.studies.card_page import page_of
from tests.card.reader import Reader, ShortReader, words_of
from tests.support import ROOT, SAMPLES, dealt, wander

SHIPPED = [(game, players) for game in shipped_games() for players in SHIPPED_SIZES]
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


def check_readers_agree(card, holes):
    """A stray move now and then leads to positions that the card would not."""
    page = page_of(card).html()
    full = CardPlayer(card)
    readers = {Reader(page, card.rules): full, ShortReader(page, card.rules): CardPlayer(card.shortened())}
    game, generator, moves = dealt(card.rules, card.players, holes), np.random.default_rng(1), 0
    for decision in game.decisions():
        view = decision.view
        for reader, player in readers.items():
            differ = player.act(view) != np.array(reader.act(view))
            assert not differ.any(), f"{type(reader).__name__}: {view.describe(int(differ.argmax()))}"
        actions = full.act(view)
        game.move(decision.games, np.where(generator.random(view.n) < 0.1, wander(view, generator), actions))
        moves += view.n
    assert moves > 10 * holes


@pytest.mark.parametrize(("game", "players"), SHIPPED)
def test_a_player_with_only_the_page_moves_as_basic_does(game, players):
    rules = shipped_games()[game]
    check_readers_agree(shipped_card(rules, players), holes=1200 // (players * rules.slots**2))


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("rules", HOUSE_RULES, ids=range(len(HOUSE_RULES)))
def test_the_same_holds_under_house_rules(rules, players):
    space, generator = Space(rules, players), np.random.default_rng(players)

    def anywhere(knobs):
        return {name: generator.choice(knob.stops or [knob.start + 4]) for name, knob in knobs.items()}

    chart = space.chart_at(anywhere(space.knobs)).changed(
        late_turn=7 if rules.knock == "never" and players > 2 else None
    )
    card = Card(rules, players, chart, space.short_at(anywhere(space.short_knobs)))
    check_readers_agree(card, holes=400 // rules.slots**2)


@pytest.mark.parametrize(("game", "players"), SHIPPED)
def test_a_page_has_examples_its_table_sizes_its_worth_and_a_card_to_learn_by_heart(game, players):
    page = page_of(shipped_card(shipped_games()[game], players))
    words = " ".join(words_of(page.html()))
    assert len(page.examples) == 3
    assert page.title.endswith({2: ", 2 players", 4: ", 3 to 8 players"}[players])
    assert len(re.findall(r"wins \d+% of [^%]*games [^%]*\(casual\) and \d+% against [^%]*\(learned\)", words)) == 2
    assert len(page.short.split()) <= 60
    assert len(re.findall(r"\d+", page.short)) <= 6


def test_the_example_of_a_knock_has_the_sums_of_the_page():
    card = shipped_card(Rules.load("six-card-knock"), 2)
    page = page_of(card)
    reader, knock = Reader(page.html(), card.rules), page.examples[-1]
    mine, theirs = ([face.rank or None for row in grid for face in row] for grid in (knock.mine, knock.theirs))
    turn, own, their_total, limit = map(int, re.findall(r"-?\d+", knock.words))
    assert own - reader.total(mine, reader.own) in (0, reader.per_feed)
    assert their_total == reader.total(theirs, reader.theirs)
    assert limit == card.chart.limits[min(their_total // 10, 2)][turn - 1]


def cards_advice(agent="basic", **position):
    return advise("A 3 2 / 5 3 ?", "8 9 4 / ? ? ?", **position, agent=agent, seconds=0.01, seed=1).to_dict().get("card")


def test_advice_says_what_the_card_would_do_and_by_which_line():
    paired = cards_advice(drawn="5", top="J")
    assert (paired["move"], paired["line"]) == ("swap c2", "Go out")
    assert paired["reason"].startswith("You count 9, and they count 21, so the limit is")
    left = cards_advice(top="J")["sentence"]
    assert re.fullmatch(r"The card says to draw.*, which is the best move\. See Draw: .* is not 2, K or A\.", left)
    assert cards_advice("basic:short=true,epsilon=1", drawn="4", top="J")["reason"].startswith("Go out with a pair")
    assert cards_advice(SAMPLES / "shipped-0.3.0" / "six-card.2.toml", top="K")["move"] == "take"
    assert cards_advice("expert", top="J") is None


def test_a_2_is_not_thrown_away_for_want_of_a_line():
    advice = advise("Q 2 2 / Q ? ?", "8 A K / ? ? ?", drawn="2", top="J", agent="basic", seconds=0.01, seed=1)
    assert [advice.to_dict()["card"][key] for key in ("move", "line")] == ["swap b2", "Place, line 8 (Discard)"]


def basics_move(me, opponent, **moment):
    position = read_position(Rules.load("six-card-knock"), me, opponent, **moment)
    return load_agent("basic").act(view_of(position, Question(), seed=1))[0]


def test_a_late_king_is_taken():
    assert basics_move("3 4 Q / 3 4 (A)", "5 6 ? / 5 (?) 7", top="K", turn=7) == Action.TAKE


@pytest.mark.parametrize("turn", [5, 9, 15])
def test_a_perfect_zero_knocks(turn):
    assert basics_move("5 K 7 / 5 (K) (7)", "A 4 3 / (?) 4 2", top="J", turn=turn, knock=True) == Action.KNOCK


def test_the_readme_gives_the_short_card_and_the_table_of_the_card_that_ships():
    card = shipped_card(Rules.load("six-card-knock"), 2)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    flowing = " ".join(readme.replace("\n> ", " ").split())
    assert short_text(card.short, card.rules) in flowing
    assert " ".join(closing_rule(card.chart, card.rules)) in flowing
    assert closing_table(card.chart, card.rules).markdown() in readme


@pytest.mark.parametrize("preset", ["six-card", "six-card-knock"])
def test_in_real_play_no_move_is_far_worse_than_learneds(preset):
    """Absurd moves, such as a hopeless knock or a pair thrown away, show as the largest losses.

    The knock table's last column is left out, as it ends a hole that the judge would rather drag on.
    """
    basic, judge = load_agent("basic"), load_agent("learned-v1")
    game, losses = dealt(Rules.load(preset), 2, 500), []
    for decision in game.decisions():
        view = decision.view
        values, actions = judge.values(view), basic.act(view)
        if decision.seat == 0:
            losses += (values.max(axis=1) - values[np.arange(view.n), actions])[view.turn < 19].tolist()
        game.move(decision.games, values.argmax(axis=1) if decision.seat else actions)
    assert max(losses) < 13
    assert np.mean(np.array(losses) > 5) < 0.002
