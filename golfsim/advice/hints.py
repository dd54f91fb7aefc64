"""What to do now, for a person in the middle of a game: at a glance, and then as the adviser finds."""

from dataclasses import dataclass

import numpy as np

from golfsim.advice import wording
from golfsim.advice.analysis import Analysis, Method, Option, analyse
from golfsim.advice.judge import Glance, Judge, glance
from golfsim.advice.question import Question
from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN, spoken
from golfsim.rules.moves import Action, Phase, move_name
from golfsim.rules.wording import listed
from golfsim.runs.config import RunConfig
from golfsim.search.equity import Standing
from golfsim.search.last_turn import is_last_turn
from golfsim.search.symmetry import twins_of
from golfsim.search.worlds import sample_worlds
from golfsim.solver.solution import solution_of
from golfsim.stats.estimates import said

SECONDS = 0.5  # of playouts, as `advise` counts them. The rest of the table is waiting
_BRIEF_SECONDS = 0.03
_WORLDS = 4096  # enough to meet even the one card of its rank in the largest deck
_CLOSE_CALL = 1.5  # strokes. A glance at a knock may be wrong by this much, so it then gives no answer
_MOST_COMPLETIONS = 256  # of a typed position


@dataclass(frozen=True)
class Hint:
    headline: str
    moves: list[str]  # the best, and after a take where the card goes. Empty if only a search can tell
    knock: str | None  # whether to knock after those
    gap: str | None  # to the next best move
    method: str
    chance: str | None  # of winning
    plan: list[str]  # for a draw from the stock


def aims_at_the_game(view: View) -> bool:
    """Hints do near the end of a game. So does a review, which then never faults a hint for its aim."""
    return Standing.in_view(view).is_near_the_end(view.rules)


def question_in_play(view: View, seconds: float) -> Question:
    return Question("game" if aims_at_the_game(view) else "margin", seconds)


def quick_hint(view: View, config: RunConfig) -> Hint:
    """The judge's own choice. It knows nothing of the totals, so near the end of a game there is a brief search."""
    if aims_at_the_game(view):
        return searched_hint(view, config, _BRIEF_SECONDS)
    judge = Judge(view.rules, view.players)
    opinion = glance(view, judge.agent)
    method = f"This is at a glance.{_why_expert(judge.name)}"
    if _is_close_on_a_knock(opinion):
        return Hint("Knocking is a close call.", moves=[], knock=None, gap=None, method=method, chance=None, plan=[])
    actions = [opinion.best]
    if opinion.best == Action.TAKE:
        [holding] = _after(view, actions, Phase.PLACE).values()
        actions.append(glance(holding, judge.agent).best)
    gap = None
    twins = twins_of(view)
    rivals = [action for action in sorted(set(twins.values())) if action != twins[opinion.best]]
    if rivals and opinion.margins is not None and (not judge.is_exact or solution_of(view.rules).has_values_for(view)):
        second = max(rivals, key=opinion.margins.__getitem__)
        lead = opinion.margins[opinion.best] - opinion.margins[second]
        gap = f"About {lead:z.1f} strokes better than {wording.as_noun(second, view)}."
    knock = _then_knock(view, actions, judge, config, seconds=0)
    return Hint(_headline(view, actions), _names(view, actions), knock, gap, method, chance=None, plan=[])


def searched_hint(view: View, config: RunConfig, seconds: float = SECONDS) -> Hint:
    """What `advise` says, in fewer words."""
    analysis = analyse(view, question_in_play(view, seconds), config)
    aim = analysis.question.aim
    best, *others = analysis.distinct
    actions = [best.action]
    if best.action == Action.TAKE and analysis.after_take is not None:
        actions.append(analysis.after_take)
    chance = wording.chance_of_goal(best, aim)
    likelihood = wording.in_points(chance) if wording.is_extreme(chance) else said(chance)
    knock = analysis.option(Action.KNOCK)
    risk = f". A knock is beaten {wording.in_points(knock.beaten)} of the time" if knock else ""
    return Hint(
        headline=_headline(view, actions),
        moves=_names(view, actions),
        knock=_then_knock(view, actions, Judge(view.rules, view.players), config, seconds),
        gap=_gap_sentence(others[0], analysis) if others else None,
        method=_method(analysis, config.seed) + _why_expert(analysis.player),
        chance=f"Chance of winning the {wording.goal(aim)}: {likelihood}{risk}",
        plan=wording.plan_sentences(analysis)[1:] if best.action == Action.STOCK else [],
    )


def _is_close_on_a_knock(opinion: Glance) -> bool:
    if opinion.margins is None:
        return False
    best_other = np.delete(opinion.margins, Action.KNOCK).max()
    return bool(abs(opinion.margins[Action.KNOCK] - best_other) < _CLOSE_CALL)


def _gap_sentence(second: Option, analysis: Analysis) -> str:
    aim = analysis.question.aim
    size = wording.gap_figure(second, aim)
    rival = wording.as_noun(second.action, analysis.view)
    if wording.is_level(second, aim):
        return f"{wording.capitalised(rival)} is about as good."
    return f"{size} strokes better than {rival}." if aim == "margin" else f"Wins {size} more games in 100 than {rival}."


def _headline(view: View, actions: list[int]) -> str:
    if view.phase == Phase.KNOCK and actions == [Action.PASS]:
        return "Do not knock."
    return f"{wording.capitalised(wording.as_order(actions[0], view, *actions[1:]))}."


def _names(view: View, actions: list[int]) -> list[str]:
    phases = view.phase, Phase.PLACE
    return [move_name(action, phase, view.rules) for action, phase in zip(actions, phases, strict=False)]


def _method(analysis: Analysis, seed: int) -> str:
    if is_last_turn(analysis.view):
        return wording.method_sentence(analysis)
    playouts = f"{analysis.playouts:,} deals played out (seed {seed}). ± is the 95% interval."
    return (
        f"The gap is exact, and the chance is from {playouts}"
        if analysis.method == Method.SOLUTION
        else f"From {playouts}"
    )


def _why_expert(player: str | None) -> str:
    return " The advice is by expert, as learned is not shown to beat it under these rules." * (player == "expert")


def _then_knock(view: View, actions: list[int], judge: Judge, config: RunConfig, seconds: float) -> str | None:
    """Whether to knock after some moves, which may depend on a card that they show. The time is shared among those."""
    if view.rules.knock != "after-turn" or view.phase in (Phase.OPEN, Phase.KNOCK):
        return None
    outcomes = _after(view, actions, Phase.KNOCK)
    if not outcomes:
        return None

    if seconds:
        share = seconds / len(outcomes)
        best = [analyse(outcome, question_in_play(outcome, share), config).best.action for outcome in outcomes.values()]
    else:
        opinions = [glance(outcome, judge.agent) for outcome in outcomes.values()]
        if any(map(_is_close_on_a_knock, opinions)):
            return None
        best = [opinion.best for opinion in opinions]

    knocks = {rank: action == Action.KNOCK for rank, action in zip(outcomes, best, strict=True)}
    if all(knocks.values()) or not any(knocks.values()):
        return "Then knock." if all(knocks.values()) else "Then do not knock."
    is_usual = 2 * sum(knocks.values()) > len(knocks)
    exceptions = listed([spoken(view.ranks[rank]) for rank, knock in knocks.items() if knock != is_usual], "or")
    return f"Then knock{', unless' if is_usual else ' only if'} the card that shows is {exceptions}."


def _after(view: View, actions: list[int], phase: Phase) -> dict[int, View]:
    """The mover's views after some moves, if they are then in a phase: by the rank of any unknown card shown."""
    slot = actions[-1] - Action.SLOT
    shows_a_card = slot >= 0 and view.cards[0, 0, slot] == HIDDEN
    supply = sample_worlds(view, None, "hint", Standing.in_view(view))
    worlds = next(supply[: _WORLDS if shows_a_card else _MOST_COMPLETIONS].forks(1))
    shown = worlds.truth().cards[:, 0, slot] if shows_a_card else np.zeros(worlds.size, np.int64)
    for action in actions:
        worlds.move(worlds.everyone, np.full(worlds.size, action, np.int64))
    decision = worlds.waiting(0, phase)
    if decision is None:
        return {}
    ranks = shown[decision.games]
    return {rank: decision.view[np.flatnonzero(ranks == rank)[: view.n]] for rank in np.unique(ranks).tolist()}
