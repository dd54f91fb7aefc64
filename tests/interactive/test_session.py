import json
from pathlib import Path

import numpy as np
import pytest

import golfsim
from golfsim import Action, Hole, Rules, load_agent
from golfsim.advice.hints import SECONDS, quick_hint, searched_hint
from golfsim.advice.judge import Judge
from golfsim.agents.learned.agent import Learned
from golfsim.interactive.session import NEXT_HOLE, Session
from golfsim.records.format import record_lines
from golfsim.rules.moves import move_name
from golfsim.runs.config import RunConfig
from tests.support import typed_view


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
            session.play(move_name(int(agent.act(view)[0]), view.phase, rules))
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
    judge = Judge(rules, 3)
    lost = [
        sum(judge.grade(event.view, np.array([event.action]), seed=1).loss[0] for event in events if event.view)
        for events in (session.at_end_of(hole).events for hole in (0, 1))
    ]
    assert min(lost) > 0
    assert lost == pytest.approx(
        golfsim.review("r.jsonl", mistakes=0, aim="margin", seed=1).holes["loss"].tolist(), abs=1e-3
    )


def test_a_hint_is_the_judges_move_and_then_the_advisers():
    hole = Hole(deal={"grids": ["4 5 6 / K Q 7", "9 9 9 / 8 8 8"], "discard": "Q"}, seed=1)
    hole.play("open a2", "open b2", "open a2", "open b2", "stock K")
    view, learned = hole.view(), Learned(thorough=True)
    config = RunConfig(view.rules, 2, seed=1)
    quick = quick_hint(view, config)
    assert quick.moves == [move_name(int(learned.act(view)[0]), view.phase, view.rules)]
    second, first = np.unique(learned.values(view))[-2:]
    assert f"About {first - second:.1f} strokes better" in quick.gap
    moves = golfsim.advise(view, seconds=SECONDS, seed=1, threads=1).to_dict()["moves"]
    refined = searched_hint(view, config)
    [best] = [move for move in moves if [move["move"]] == refined.moves]
    assert best is moves[0]
    assert float(refined.chance.split(": ")[1].split("%")[0]) == pytest.approx(100 * best["win"], abs=0.51)


@pytest.mark.parametrize(
    ("me", "answer"), [("A (Q) 3 / (A) 5 3", "Then knock."), ("? ? ? / (Q) (9) ?", "Then do not knock.")]
)
def test_where_and_whether_to_knock_are_answered_together(me, answer):
    view = typed_view(me, "9 J ? / 8 Q ?", top="7", drawn="5", rules="six-card-knock")
    hint = quick_hint(view, RunConfig(view.rules, 2, seed=1))
    assert hint.moves[0].startswith("swap")
    assert hint.knock == answer


@pytest.mark.parametrize(("theirs", "knocks"), [("J ? 4 / (?) (?) 5", True), ("A K A / (?) (?) A", False)])
def test_the_hint_before_a_placing_says_of_the_knock_what_advise_then_says(theirs, knocks):
    table = {"opponents": theirs, "rules": "six-card-knock", "turn": 6}
    view = typed_view("A 3 2 / (5) (K) 10", drawn="2", **table)
    hint = searched_hint(view, RunConfig(view.rules, 2, seed=1), seconds=0.1)
    advice = golfsim.advise("A 3 2 / (5) (K) 2", top="10", knock=True, seconds=0.1, seed=1, **table)
    assert hint.moves == ["swap c2"]
    assert (hint.knock, advice.best) == (("Then knock.", "knock") if knocks else ("Then do not knock.", "pass"))


def test_a_judge_with_no_values_finds_a_loss_by_playouts():
    hole = Hole("four-card", deal={"grids": ["9 9 / K K", "5 5 / 6 7"], "discard": "8"})
    hole.play(*["open a2", "open b2"] * 2, "stock Q")
    over_a_king = np.array([Action.SLOT + 2])
    grades = Judge(hole.rules, 2, "expert").grade(hole.view(), over_a_king, seed=1)
    assert grades.best[0] not in (Action.SLOT + 2, Action.SLOT + 3)
    assert grades.loss[0] > 1.5 > 4 * grades.loss_se[0] > 0
