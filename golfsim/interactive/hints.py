"""What to do now, for a person in the middle of a game: at once, and then from playouts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from golfsim.advice.advise import advice_on
from golfsim.advice.grading import judge_for
from golfsim.advice.question import DEFAULT_SECONDS, Question, Standing
from golfsim.advice.wording import Facts, chance, gap_words, phrase
from golfsim.agents.base import Agent
from golfsim.engine.batch import BatchState
from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Action, Phase, move_name, parse_move
from golfsim.rules.wording import listed
from golfsim.runs.config import RunConfig
from golfsim.search.symmetry import stand_ins
from golfsim.solver.solution import solution_of
from golfsim.stats.estimates import shown

_WORLDS = 4096  # enough to meet even the one card of its rank in the largest deck
SECONDS = 0.5  # of playouts, as `advise` counts them. The rest of the table is waiting


@dataclass(frozen=True)
class Hint:
    headline: str
    moves: list[str]  # the best, and after a take where the card goes
    knock: str | None  # whether to knock after those
    gap: str | None  # to the next best move
    method: str
    chance: str | None = None  # of winning
    plan: list[str] = field(default_factory=list)  # for a draw from the stock


def advice_facts(view: View, config: RunConfig, seconds: float = DEFAULT_SECONDS) -> dict[str, Any]:
    """The adviser's. It plays for the game on a last hole that has totals behind it, and otherwise for the margin."""
    if view.holes_left[0] == 0 and view.totals.any():
        standing = Standing(tuple(view.totals[0].tolist()), 0)
        facts = advice_on(view, config, Question("game", standing, seconds=seconds)).to_dict()
        is_decided = facts["moves"][0]["game_win"] == facts["moves"][-1]["game_win"]
        if not is_decided:
            return facts
    return advice_on(view, config, Question(seconds=seconds)).to_dict()


def quick_hint(view: View) -> Hint:
    """The choice of the strongest agent for these rules, with no search."""
    judge = judge_for(view.rules, view.players)
    best = int(judge.act(view)[0])
    actions = [best]
    facts: dict[str, Any] = {"closer": view.closer[0] > 0}
    if best == Action.TAKE:
        actions.append(int(judge.act(_after(view, actions, Phase.PLACE)[0])[0]))
        facts["after_take"] = move_name(actions[-1], Phase.PLACE, view.rules.columns)
    moves = _names(view, actions)
    return Hint(
        headline=_sentence(phrase(moves[0], facts, view)),
        moves=moves,
        knock=_then_knock(view, actions, judge),
        gap=_gap_by_values(view, best, judge, facts),
        method=f"At a glance, by {judge.name}.",
    )


def refined_hint(view: View, config: RunConfig) -> Hint:
    """The quick hint's move, unless the adviser finds one that is clearly better."""
    judge, facts = judge_for(view.rules, view.players), advice_facts(view, config, SECONDS)
    best = _steady_choice(view, facts, judge)
    twin = best["same_as"] or best["move"]
    rival = next((move for move in facts["moves"] if not move["same_as"] and move["move"] != twin), None)
    actions = [parse_move(best["move"], view.phase, view.rules)[1]]
    if best["move"] == "take":
        actions.append(parse_move(facts["after_take"], Phase.PLACE, view.rules)[1])
    goal, share = ("game", "game_win") if facts["aim"] == "game" else ("hole", "win")
    is_extreme = not chance(best, share)[0].isdigit() or best[share] in (0, 1)
    likelihood = chance(best, share) if is_extreme else shown(best, share, percent=True)
    return Hint(
        headline=_sentence(phrase(best["move"], facts, view)),
        moves=_names(view, actions),
        knock=_then_knock(view, actions, judge, config),
        gap=_gap_by_playouts(view, best, rival, facts) if rival else None,
        method=_method(facts),
        chance=f"Chance of winning the {goal}: {likelihood}",
        plan=facts["plan"][1:] if best["move"] == "stock" else [],
    )


def _steady_choice(view: View, facts: Facts, judge: Agent) -> Facts:
    """One of the adviser's moves. Noise alone should not move a mark from under a finger."""
    usual = move_name(int(judge.act(view)[0]), view.phase, view.rules.columns)
    moves: list[Facts] = facts["moves"]
    return next((move for move in moves if move["move"] == usual and move["gap_low"] <= 0), moves[0])


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _names(view: View, actions: list[int]) -> list[str]:
    phases = view.phase, Phase.PLACE
    return [move_name(action, phase, view.rules.columns) for action, phase in zip(actions, phases, strict=False)]


def _gap_by_values(view: View, best: int, judge: Agent, facts: Facts) -> str | None:
    twins = stand_ins(view)
    others = [action for action in sorted(set(twins.values())) if action != twins[best]]
    if not (others and judge.has_values(view.rules, view.players)):
        return None
    if judge.name == "optimal" and not solution_of(view.rules).has_values_for(view):
        return None
    worth = judge.values(view)[0]
    second = max(others, key=worth.__getitem__)
    rival = phrase(move_name(second, view.phase, view.rules.columns), facts, view, ongoing=True)
    return f"About {worth[best] - worth[second]:z.1f} strokes better than {rival}."


def _gap_by_playouts(view: View, best: Facts, rival: Facts, facts: Facts) -> str:
    behind = best if best["gap"] > rival["gap"] else rival
    unit = "strokes" if facts["aim"] == "margin" else "points of the chance to win"
    gap = f"{gap_words(behind, facts['aim'], facts['exact'])} {unit}"
    other = phrase(rival["move"], facts, view, ongoing=True)
    return f"{gap} better than {other}." if behind["gap_low"] > 0 else f"Level with {other}: the gap is {gap}."


def _method(facts: Facts) -> str:
    if facts["agent"] is None:
        return "Exact: every way that the unknown cards could lie was counted."
    playouts = f"{facts['playouts']:,} playouts by {facts['agent']}, seed {facts['seed']}. ± is the 95% interval."
    return f"The gap is exact, and the chance is from {playouts}" if facts["exact"] else f"From {playouts}"


def _then_knock(view: View, actions: list[int], judge: Agent, config: RunConfig | None = None) -> str | None:
    """Whether to knock after some moves, which may depend on a card that they show. With a config, it may search."""
    if view.rules.knock != "after-turn" or view.phase in (Phase.OPEN, Phase.KNOCK):
        return None
    outcomes = _after(view, actions, Phase.KNOCK)
    if not outcomes:
        return None
    knocks = {rank: judge.act(outcome)[0] == Action.KNOCK for rank, outcome in outcomes.items()}
    if config and len(outcomes) == 1:
        [(rank, outcome)] = outcomes.items()
        knocks[rank] = _steady_choice(outcome, advice_facts(outcome, config, SECONDS), judge)["move"] == "knock"
    if all(knocks.values()) or not any(knocks.values()):
        return "Then knock." if all(knocks.values()) else "Then do not knock."
    is_usual = 2 * sum(knocks.values()) > len(knocks)
    exceptions = listed([view.ranks[rank] for rank, knock in knocks.items() if knock != is_usual], "or")
    return f"Then knock{', unless' if is_usual else ' only if'} the card that shows is {exceptions}."


def _after(view: View, actions: list[int], phase: Phase) -> dict[int, View]:
    """The mover's views after some moves, if they are then in a phase: by the rank of any unknown card shown."""
    slot = actions[-1] - Action.SLOT
    shows_a_card = slot >= 0 and view.cards[0, 0, slot] == HIDDEN
    worlds = BatchState.from_view(view, _WORLDS if shows_a_card else 1, "hint")
    ranks, firsts = np.unique(worlds.truth().cards[:, 0, slot] if shows_a_card else [0], return_index=True)
    worlds = worlds.clone(firsts)
    for action in actions:
        worlds.move(worlds.everyone, np.full(worlds.size, action, np.int64))
    decision = worlds.waiting(0, phase)
    return {int(ranks[game]): decision.view[index] for index, game in enumerate(decision.games)} if decision else {}
