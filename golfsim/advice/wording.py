"""Advice in a card player's words, answer first."""

from golfsim.advice.analysis import Analysis, Method, Option
from golfsim.engine.effects import effects_of
from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN, spoken
from golfsim.rules.moves import Action, Phase, move_name, slot_name
from golfsim.rules.wording import listed
from golfsim.search.beliefs import has_secrets
from golfsim.stats.estimates import Estimate, said

_LEVEL = 0.005  # strokes, or points of a chance. An exact gap that would print as 0
_SLIGHT_CHANCE = 0.002  # of winning. A gap that is surely smaller is not worth a thought
# Each move as an order, and as a noun.
_PHRASES = {
    "stock": ("draw from the stock", "drawing from the stock"),
    "take": ("take the {top}{where}", "taking the {top}"),
    "discard": ("discard the {held}", "discarding it"),
    "swap": ("put the {held} in {slot}{out}", "putting it in {slot}"),
    "knock": ("knock", "knocking"),
    "pass": ("play on without knocking", "playing on"),
    "keep": ("leave your cards as they are", "flipping nothing"),
    "flip": ("flip {slot}{out}", "flipping {slot}"),
    "peek": ("pay to peek at {slot}", "peeking at {slot}"),
    "open by flip": ("turn up {slot}", "turning up {slot}"),
    "open by peek": ("look at {slot}", "looking at {slot}"),
}
_GOES_OUT = ", which goes out"


def as_order(action: int, view: View, then: int | None = None) -> str:
    """Such as "take the 4 for b2". `then` is where a card that is taken goes, if that is to be said."""
    return _phrase(action, view[0], then, form=0)


def as_noun(action: int, view: View) -> str:
    return _phrase(action, view[0], None, form=1)


def _phrase(action: int, game: View, then: int | None, form: int) -> str:
    verb, _, slot = move_name(action, game.phase, game.rules).partition(" ")
    effects = effects_of(game)
    where = ""
    if then == Action.DISCARD:
        where = " and put it back"
    elif then is not None:
        destination = then - Action.SLOT
        where = (
            f" for {slot_name(destination, game.rules.columns)}{_GOES_OUT * bool(effects.swap_closes[0, destination])}"
        )
    if (verb, game.phase) == ("pass", Phase.FLIP):
        verb = "keep"
    elif verb == "open":
        verb = f"open by {game.rules.opening}"
    out = _GOES_OUT * bool(effects.closes[0, action])
    top, held = (spoken(game.ranks[card[0]]) for card in (game.top, game.held))
    return _PHRASES[verb][form].format(top=top, held=held, slot=slot, where=where, out=out)


def capitalised(words: str) -> str:
    return words[0].upper() + words[1:]


def gap_figure(option: Option, aim: str) -> str:
    """A move's shortfall: in strokes, or in points of the chance to win."""
    return said(option.gap, scale=1 if aim == "margin" else 100)


def gap_words(option: Option, aim: str) -> str:
    return (
        f"{gap_figure(option, aim)} {'strokes' if aim == 'margin' else f'points of the chance to win the {goal(aim)}'}"
    )


def goal(aim: str) -> str:
    return "game" if aim == "game" else "hole"


def chance_of_goal(option: Option, aim: str) -> Estimate:
    return option.game_win if aim == "game" and option.game_win else option.win


def is_extreme(chance: Estimate) -> bool:
    return not 0.005 < chance.mean < 0.995


def in_points(chance: Estimate) -> str:
    """Only what is certain is called 0% or 100%."""
    if is_extreme(chance) and chance.interval not in ((0, 0), (1, 1)):
        return "under 1%" if chance.mean < 0.5 else "over 99%"
    return f"{chance.mean:.0%}"


def is_level(option: Option, aim: str) -> bool:
    """Whether it cannot be told from the best move."""
    return option.gap.interval[0] <= (0 if option.gap.se else _LEVEL if aim == "margin" else _LEVEL / 100)


def on_one_line(game: View) -> str:
    mine, *theirs = game.grids()
    opponents = [
        f"opponent {grid}{' (closed)' * int(player == game.closer[0])}" for player, grid in enumerate(theirs, 1)
    ]
    cards = {"top": game.top[0], "taken" if game.taken[0] else "drawn": game.held[0]}
    named = [f"{name} {game.ranks[rank]}" for name, rank in cards.items() if rank != HIDDEN]
    return "; ".join([f"you {mine}", *opponents, *named])


def lead_sentence(analysis: Analysis) -> str:
    knock = analysis.option(Action.KNOCK)
    risk = f" If you knock, you are beaten {in_points(knock.beaten)} of the time." if knock else ""
    return (
        f"{capitalised(as_order(analysis.best.action, analysis.view, analysis.after_take))}{_reason(analysis)}.{risk}"
    )


def _reason(analysis: Analysis) -> str:
    aim = analysis.question.aim
    best, *others = analysis.distinct
    if not others:
        return ": every move here comes to the same" if analysis.options[1:] else ": it is the only legal move"
    second = others[0]
    wins = f"win the {goal(aim)} {in_points(chance_of_goal(best, aim))} of the time"
    if aim != "margin" and max(option.gap.interval[1] for option in others) < _SLIGHT_CHANCE:
        return f", which is best for your score. For winning, the choice hardly matters: you {wins}"
    if is_level(second, aim):
        alike = listed([as_noun(option.action, analysis.view) for option in others if is_level(option, aim)][:3], "or")
        outlook = f", and you {wins}" * (aim != "margin")
        return f", though it cannot be told apart from {alike}: the gap is {gap_words(second, aim)}{outlook}"
    chances = f"you then {wins}, against {in_points(chance_of_goal(second, aim))}"
    return f": that beats {as_noun(second.action, analysis.view)} by {gap_words(second, aim)}, and {chances}"


def plan_sentences(analysis: Analysis) -> list[str]:
    """For a take, and then for a draw from the stock."""
    if analysis.plan is None or analysis.after_take is None:
        return []
    view = analysis.view
    columns = view.rules.columns
    by_action: dict[int, list[str]] = {}
    for rank in view.values.argsort(kind="stable").tolist():
        by_action.setdefault(int(analysis.plan[Action.STOCK, rank]), []).append(spoken(view.ranks[rank]))
    kept = [
        f"keep {listed(ranks, 'or')} in {slot_name(action - Action.SLOT, columns)}"
        for action, ranks in by_action.items()
        if action >= Action.SLOT
    ]
    thrown = [f"discard {listed(by_action[Action.DISCARD], 'or')}"] if Action.DISCARD in by_action else []
    place = (
        "back"
        if analysis.after_take == Action.DISCARD
        else f"in {slot_name(analysis.after_take - Action.SLOT, columns)}"
    )
    top = spoken(view.ranks[view.top[0]])
    return [f"If you take the {top}, put it {place}.", f"If you draw, {'; '.join(kept + thrown)}."]


def method_sentence(analysis: Analysis) -> str:
    against = analysis.question.against
    if analysis.method == Method.COUNT:
        start = "Exact: every" if analysis.is_exact else "Every"
        sentences = [f"{start} way that the unknown cards could lie was counted."]
    elif analysis.method == Method.LAST_TURN:
        sentences = [f"From {analysis.best.playouts:,} ways that the unknown cards could lie."]
    elif analysis.method == Method.SOLUTION:
        sentences = ["Exact: this game is solved, and the margins and gaps are those of perfect play."]
        sentences.append(f"The strokes and chances are from {analysis.playouts:,} playouts.")
    else:
        seats = f"for you, and {against} for the others" if against else "in every seat"
        sentences = [f"From {analysis.playouts:,} paired playouts, with {analysis.player} playing on {seats}."]
    if has_secrets(analysis.view):
        sentences.append(
            f"Cards that only an opponent has seen are guessed from how {against or 'a good player'} plays."
        )
    if (analysis.view.unseen != analysis.view.unseen[0]).any():
        sentences.append("Buried discards that you did not list are guessed too.")
    if analysis.standing and analysis.standing.holes_left != 0:
        sentences.append("The game's later holes are taken to go as they do between these players.")
    is_all_exact = analysis.method == Method.COUNT and not (analysis.best.game_win and analysis.best.game_win.se)
    return " ".join(sentences + ["± is the 95% interval."] * (not is_all_exact))
