import json
from pathlib import Path

import numpy as np
import pytest

import golfsim
from golfsim import Action, Hole, Rules, load_agent
from golfsim.advice.loading import view_of
from golfsim.advice.question import read_position
from golfsim.agents.learned.agent import Learned
from golfsim.interactive.hindsight import verdicts
from golfsim.interactive.hints import SECONDS, quick_hint, refined_hint
from golfsim.interactive.session import NEXT_HOLE, Session
from golfsim.records.format import record_lines
from golfsim.rules.moves import move_name
from golfsim.runs.config import RunConfig


def finished(rules, me_as, others="expert", players=3):
    session = Session(rules, [load_agent(others) if seat != 1 else None for seat in range(players)], 1, seed=7)
    agent = load_agent(me_as)
    while not session.game_is_over:
        if session.hole_is_over:
            session.play(NEXT_HOLE)
        elif session.awaits_agent:
            session.play_agents_turn()
        else:
            view = session.view()
            session.play(move_name(int(agent.act(view)[0]), view.phase, rules.columns))
    return session


@pytest.mark.parametrize("preset", ["six-card-knock", "skyjo"])
def test_a_session_is_the_game_that_simulate_plays(folder, preset):
    rules = Rules.load(preset, game_holes=3, target=0)
    golfsim.simulate("expert", rules=rules, players=3, games=1, seed=7, record="r.jsonl")
    expected = [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]
    for transcript, hole in zip(finished(rules, "expert").transcripts, expected, strict=True):
        assert transcript.items() <= hole.items()


def test_the_losses_are_those_of_review(folder):
    rules = Rules.load("six-card", game_holes=2)
    session = finished(rules, "greedy:epsilon=0.3")
    Path("r.jsonl").write_bytes(record_lines(session.transcripts, rules, ["a", "you", "b"]))
    lost = [sum(verdict.loss for verdict in verdicts(session.at_end_of(hole).events, 1)) for hole in (0, 1)]
    assert min(lost) > 0
    assert lost == pytest.approx(golfsim.review("r.jsonl", mistakes=0).holes["loss"].tolist(), abs=1e-3)


def test_a_hint_is_the_judges_move_and_then_the_advisers():
    hole = Hole(deal={"grids": ["4 5 6 / K Q 7", "9 9 9 / 8 8 8"], "discard": "Q"}, seed=1)
    hole.play("open a2", "open b2", "open a2", "open b2", "stock K")
    view, learned = hole.view(), Learned(thorough=True)
    quick, config = quick_hint(view), RunConfig(view.rules, 2, seed=1)
    assert quick.moves == [move_name(int(learned.act(view)[0]), view.phase, 3)]
    second, first = np.unique(learned.values(view))[-2:]
    assert f"About {first - second:.1f} strokes better" in quick.gap
    moves = golfsim.advise(view, seconds=SECONDS, seed=1, threads=1).to_dict()["moves"]
    refined = refined_hint(view, config)
    [best] = [move for move in moves if [move["move"]] == refined.moves]
    assert best["gap_low"] <= 0
    assert float(refined.chance.split(": ")[1].split("%")[0]) == pytest.approx(100 * best["win"], abs=0.51)


@pytest.mark.parametrize(
    ("error", "move", "words"), [(0.1, "stock", "better than taking the 2"), (0.4, "take", "Level with drawing")]
)
def test_playouts_overrule_the_first_hint_only_when_they_are_sure(monkeypatch, error, move, words):
    view = view_of(read_position(Rules.load("six-card"), "5 ? ? / K ? ?", ["9 3 ? / ? ? ?"], top="2"))
    assert quick_hint(view).moves[0] == "take"
    facts = golfsim.advise(view, agent="greedy", seconds=0.01, seed=1, threads=1).to_dict()
    rows = {row["move"]: row for row in facts["moves"]}
    facts["moves"] = [
        rows["stock"] | {"gap": 0, "gap_low": 0, "gap_high": 0},
        rows["take"] | {"gap": 0.3, "gap_low": 0.3 - error, "gap_high": 0.3 + error},
    ]
    monkeypatch.setattr("golfsim.interactive.hints.advice_facts", lambda *_: facts)
    hint = refined_hint(view, RunConfig(view.rules, 2, seed=1))
    assert hint.moves[0] == move
    assert words in hint.gap
    assert "0.3" in hint.gap


@pytest.mark.parametrize(
    ("me", "answer"), [("A (Q) 3 / (A) 5 3", "Then knock."), ("? ? ? / (Q) (9) ?", "Then do not knock.")]
)
def test_where_and_whether_to_knock_are_answered_together(monkeypatch, me, answer):
    monkeypatch.setattr("golfsim.interactive.hints.judge_for", lambda *_: load_agent("learned-v1"))
    view = view_of(read_position(Rules.load("six-card-knock"), me, ["9 J ? / 8 Q ?"], top="7", drawn="5"))
    hint = quick_hint(view)
    assert hint.moves[0].startswith("swap")
    assert hint.knock == answer


def test_with_no_weights_a_loss_comes_from_playouts(monkeypatch):
    monkeypatch.setattr("golfsim.interactive.hindsight.judge_for", lambda *_: load_agent("expert"))
    session = Session(Rules.load("four-card"), [None, load_agent("greedy")], 0, seed=1)
    session.play("open a2")
    session.play("open b2")
    session.play_agents_turn()
    session.play("stock")
    worst = int(np.argmin(np.where(session.view().legal, load_agent("montecarlo").values(session.view()), np.inf)))
    session.play(move_name(worst, session.view().phase, 2))
    verdict = verdicts(session.events, 1)[-1]
    assert verdict.played == worst != verdict.best >= Action.DISCARD
    assert verdict.loss > verdict.half_width > 0
