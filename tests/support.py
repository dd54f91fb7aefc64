"""What the tests share: rule sets from the whole space, and play beside the oracle."""

import json
from pathlib import Path

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from golfsim import GolfError, Rules, load_agent
from golfsim.advice.answer import view_of
from golfsim.advice.assumptions import with_what_is_forced
from golfsim.advice.question import Question
from golfsim.advice.reading import read_position
from golfsim.engine import rows
from golfsim.engine.batch import BatchState
from golfsim.engine.state import EARLIER, EARLIER_MARKS, RESHUFFLED
from golfsim.runs.folder import to_json
from tests import oracle

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
VIEW_FIELDS = [*oracle.Hole(Rules.load(), ["AAAA22", "333344"], "K").view(), "totals", "holes_left", "hole_id", "noise"]
STANDARD_RANKS = list(Rules.load(jokers=1).ranks)


@st.composite
def tables(draw, max_players=8, max_turns=25):
    """A rule set and a player count. Decks are often tight, so that matches and reshuffles are common."""
    height = draw(st.integers(2, 3))
    columns, players = draw(st.integers(2, 12 // height)), draw(st.integers(2, max_players))
    names = draw(st.sampled_from([STANDARD_RANKS, [str(number) for number in range(-3, 12)]]))
    ranks = draw(st.lists(st.sampled_from(names), min_size=1, max_size=15, unique=True))
    cards = players * height * columns + 2 + draw(st.sampled_from([0, 0, 3, 30, 100]))
    strokes = draw(st.sampled_from([st.integers(-3, 10), st.integers(-50, 50), st.sampled_from([-50, 50])]))
    kinds = ["column", "row", "column-pair", "anywhere"] + ["diagonal"] * (height == columns)
    scoring = {"remove_matches": True, "matches": ["column"]}
    if draw(st.integers(0, 4)):
        scoring = {
            "matches": draw(
                st.lists(st.sampled_from(draw(st.sampled_from([kinds, kinds[:2] + kinds[4:]]))), unique=True)
            ),
            "match_score": draw(st.just(0) | strokes),
            "match_values": draw(
                st.just({}) | st.just({}) | st.dictionaries(st.sampled_from(ranks), strokes, max_size=3)
            ),
            "match_keeps": draw(st.lists(st.sampled_from(ranks), max_size=2)),
            "multi_match": draw(st.dictionaries(st.integers(1, columns), strokes, max_size=3)),
        }
    slots, opening = (
        draw(st.sampled_from(["any", "bottom", "corners", "column", "apart"])),
        draw(st.sampled_from(["flip", "peek"])),
    )
    most = min(
        {"any": 12, "bottom": columns, "corners": 4, "column": height, "apart": columns}[slots],
        height * columns - (opening == "flip"),
    )
    decks, peek_cost = draw(st.sampled_from([1, 1, "auto", 2, "endless"])), draw(st.sampled_from([0, 0, 1, 50]))
    try:
        rules = Rules.load(
            rows=height,
            columns=columns,
            deck={rank: -(-cards // len(ranks)) for rank in ranks},
            decks=decks,
            jokers=draw(st.sampled_from([0, 0, 2])),
            values={rank: draw(strokes) for rank in [*ranks, "X"]},
            opening=opening,
            opening_cards=draw(st.integers(0, most)),
            opening_slots=slots,
            placed=draw(st.sampled_from(["up", "down"])),
            put_back=draw(st.booleans()),
            flip_on_discard=draw(st.sampled_from(["never", "optional", "forced", "forced-except-last"])),
            peek_cost=peek_cost,
            flip_turn=not peek_cost and draw(st.booleans()),
            locked=draw(st.sampled_from(["none", "none", "face-up", "column"])),
            empty_stock=draw(st.sampled_from(["reshuffle", "reshuffle", "reshuffle" if decks == "endless" else "end"])),
            closer_scores_zero=draw(st.sampled_from([False, False, True])),
            knock=draw(st.sampled_from(["never", "after-turn", "instead-of-turn"])),
            last_lap=draw(st.booleans()),
            penalty=draw(st.sampled_from(["none", "double", "worst"]) | strokes),
            penalty_extra=draw(st.just(0) | strokes),
            closer_bonus=draw(st.just(0) | strokes),
            square_bonus=draw(st.just(0) | st.just(0) | strokes),
            penalty_on_tie=draw(st.booleans()),
            game_holes=draw(st.integers(1, 4)),
            target=draw(st.sampled_from([0, 0, 30])),
            starter=draw(st.sampled_from(["rotate", "closer", "winner", "loser"])),
            turn_cap=draw(st.integers(1, max_turns)),
            **scoring,
        )
        rules.counts(players)
    except GolfError:
        assume(False)
    return rules, players


def dealt(rules, players, holes, seed=1, starters=0):
    """A batch of holes just dealt, with every move to be handed in."""
    batch = BatchState(rules, players, holes, seed)
    batch.keep_history()
    batch.start(batch.everyone, batch.everyone)
    batch.choose_starters(batch.everyone, starters)
    return batch


def wander(view, generator):
    """Random legal moves that seldom knock or go out, so that holes last."""
    weights = view.legal * generator.random(view.legal.shape)
    weights[:, oracle.KNOCK] *= 0.25
    weights[:, oracle.DISCARD] *= 1.5
    return weights.argmax(axis=1)


def history_of(history, index, ranks):
    """One game of a `History`, as the oracle keeps it."""
    moves = np.array(history[:-1])[:, index, : history.length[index]].T.tolist()
    return [(*move[:3], *(ranks[card] if card >= 0 else None for card in move[3:])) for move in moves]


def play_beside_oracle(rules, players, holes, choose, seed=1):
    """Checks every view, history and result. `choose(view, oracles)` gives the moves. Returns the oracles."""
    starters = np.arange(holes) % (players + 1) - 1
    batch, names = dealt(rules, players, holes, seed, starters), np.array(rules.ranks)
    truth = batch.truth()
    oracles = [
        oracle.Hole(rules, grids.tolist(), str(top), None if first < 0 else int(first))
        for grids, top, first in zip(names[truth.cards], names[truth.top], starters, strict=True)
    ]
    for count, decision in enumerate(batch.decisions()):
        view, waiting = decision.view, [oracles[game] for game in decision.games]
        for index, hole in enumerate(waiting):
            assert (hole.over, hole.mover, hole.phase) == (False, decision.seat, view.phase)
            expected = hole.view()
            assert {field: getattr(view, field)[index].tolist() for field in expected} == expected
        if count < 60:
            seen = [((player - decision.seat) % players, *rest) for player, *rest in waiting[0].seen[decision.seat]]
            assert history_of(view.history, 0, rules.ranks) == seen
        actions = np.asarray(choose(view, waiting))
        batch.move(decision.games, actions)
        for hole, action, held in zip(waiting, actions.tolist(), batch.truth(decision.games).held, strict=True):
            hole.play(action, rules.ranks[held])
    assert truth.over.all()
    assert all(hole.over for hole in oracles)
    assert truth.strokes.tolist() == [hole.strokes() for hole in oracles]
    assert truth.turns.tolist() == [hole.turns for hole in oracles]
    assert truth.takes.tolist() == [hole.takes for hole in oracles]
    assert truth.closer.tolist() == [-1 if hole.closer is None else hole.closer for hole in oracles]
    assert truth.capped.tolist() == [hole.capped for hole in oracles]
    winners = [sum(2**seat for seat, s in enumerate(hole.strokes()) if s == min(hole.strokes())) for hole in oracles]
    assert rows.read(truth.blocks, "winners", truth.games).tolist() == winners
    for seat in range(players):
        history, _ = batch.history(np.array([0]), np.array([seat]))
        assert history_of(history, 0, rules.ranks) == oracles[0].seen[seat]
    return oracles


def redeal(batch, decision, generator):
    """The same decision, with all that the mover does not know shuffled. Says if any card moved."""
    rules, view, twin = batch.rules, decision.view, batch.clone()
    truth = twin.truth(decision.games)
    cards, status, stocks = truth.cards, truth.status, truth.stock
    hidden = np.roll(view.cards == -1, decision.seat, axis=1)
    for game, reshuffled in enumerate(rows.read(truth.blocks, "reshuffled", decision.games)):
        if rules.endless:
            cards[game][hidden[game]] = generator.integers(len(rules.ranks), size=hidden[game].sum())
            continue
        # After a reshuffle, the stock can only trade cards with the slots that were filled from it.
        with_stock = hidden[game] & ((status[game] & RESHUFFLED != 0) | (not reshuffled))
        stock = np.repeat(np.arange(len(rules.ranks)), stocks[game])
        pool = generator.permutation(np.concatenate([cards[game][with_stock], stock]))
        cards[game][with_stock] = pool[: with_stock.sum()]
        stocks[game] = np.bincount(pool[with_stock.sum() :], minlength=len(rules.ranks))
        for mark in (0, *EARLIER_MARKS):
            apart = hidden[game] & ~with_stock & (status[game] & EARLIER == mark)
            cards[game][apart] = generator.permutation(cards[game][apart])
    moved = bool((cards != truth.cards).any())
    rows.write(truth.blocks, "card", decision.games, cards)
    rows.write(truth.blocks, "stock", decision.games, stocks.cumsum(axis=1))
    rows.write(truth.blocks, "stock_key", decision.games, generator.integers(2**32, size=(len(cards), 2)))
    return twin.waiting(decision.seat, view.phase), moved


def move_of(agent, hole):
    """The move that an agent would make in a `Hole`."""
    view = hole.view()
    return hole.legal_moves[int(view.legal[0, : load_agent(agent).act(view)[0]].sum())]


def typed_view(me, opponents, rules="six-card", **moment):
    """The games that a typed position could be."""
    position, _ = with_what_is_forced(read_position(Rules.load(rules), me, opponents, **moment), fees_given=False)
    return view_of(position, Question(), seed=1)


def figures(result):
    """A result's JSON, without its timings."""
    return json.loads(
        to_json(result.to_dict()), object_hook=lambda fields: {k: v for k, v in fields.items() if "second" not in k}
    )
