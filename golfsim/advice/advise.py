"""`advise`: every move of a position, ranked, and what to do in a sentence."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from golfsim.advice.assumptions import with_what_is_forced
from golfsim.advice.position import Cards, Numbers
from golfsim.advice.question import DEFAULT_SECONDS, Question, check_seconds, read_aim, read_totals
from golfsim.advice.reading import read_position
from golfsim.agents.spec import AgentLike, parse_agent
from golfsim.errors import GolfError, option, quoted, whole_number
from golfsim.files import StrPath
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike
from golfsim.rules.wording import title
from golfsim.runs.config import MAX_COUNT, RunConfig

if TYPE_CHECKING:
    from golfsim.advice.answer import Advice
    from golfsim.engine.view import View


def advise(
    me: "str | View | None" = None,
    opponents: str | Sequence[str] = (),
    *,
    top: str | int | None = None,
    drawn: str | int | None = None,
    taken: str | int | None = None,
    knock: bool = False,
    flip: bool = False,
    opening: bool = False,
    peeked: bool = False,
    last_turn: bool = False,
    closer: int | None = None,
    seen: Cards = (),
    stock: Cards = (),
    fees: Numbers | None = None,
    turn: int | None = None,
    record: StrPath | None = None,
    hole: int | None = None,
    move: int | None = None,
    aim: str = "margin",
    totals: Numbers | None = None,
    holes_left: int | None = None,
    starter: int | None = None,
    rules: RulesLike = DEFAULT_PRESET,
    agent: AgentLike = None,
    against: AgentLike = None,
    seconds: float = DEFAULT_SECONDS,
    seed: int | None = None,
    threads: int | None = None,
) -> "Advice":
    """Ranks the moves of a position, such as `advise("5 ? ? / K ? ?", "9 3 ? / ? ? ?", top="4")`.

    It is about the draw, unless `drawn`, `taken`, `knock`, `flip` or `opening` says otherwise.

    Args:
        me: Your grid, with `?` for an unknown card and `(5)` for a face-down one that you know. Or a `View` of one
            game, which holds the whole position.
        opponents: Their grids in turn order, with `(?)` for a card that only its owner has seen.
        top: The top discard.
        drawn: Asks where to put this card, which came from the stock.
        taken: Asks where to put this card, which came from the pile.
        knock: Asks whether to knock.
        flip: Asks which card to flip after a discard.
        opening: Asks which card to open before play.
        peeked: You have already paid for a peek in this turn.
        last_turn: The player before you has closed.
        closer: Which opponent has closed, from 1.
        seen: Any of the buried discards that you remember. The rest are guessed.
        stock: After a reshuffle, the cards left in the stock.
        fees: What each player has paid for peeks, yours first.
        turn: Which of your turns this is, from 1. By default it is estimated from the cards.
        record: A record file, in place of a position.
        hole: Which of the record's holes, from 1. By default, the first.
        move: Which of that hole's moves, from 1.
        aim: What moves are ranked by: `"margin"`, the chance to `"win"` the hole, or the chance to win the `"game"`.
        totals: For the game: each player's strokes so far, yours first. A record or a view has its own.
        holes_left: For the game: the holes after this one. Leave it out when playing to a target.
        starter: Who started this hole, where you are 0. By default it is guessed.
        rules: A preset's name, a rule file, or `Rules`.
        agent: Who plays on in every seat. By default, `learned` if it covers the rules, or else `expert`. With
            `basic` or a card's file, the answer also says what that card would do here, and by which line.
        against: Who plays on for the opponents, such as `"casual"`. `agent` then plays only for you.
        seconds: Sets how many playouts are made: about that long on two ordinary cores.
        seed: Repeats the advice exactly. By default, a new one is drawn.
        threads: By default, every core. They do not change the answer.
    """
    moment: dict[str, Any] = {
        "top": top,
        "drawn": drawn,
        "taken": taken,
        "knock": knock,
        "flip": flip,
        "opening": opening,
        "peeked": peeked,
        "last_turn": last_turn,
        "closer": closer,
        "seen": seen,
        "stock": stock,
        "fees": fees,
        "turn": turn,
        "starter": starter,
    }
    rules = Rules.load(rules)
    if record is None and (hole, move) != (None, None):
        raise GolfError(
            option("hole") + " and " + option("move") + " name a move of a record.", "Add " + option("record") + "."
        )
    is_typed = isinstance(me, str) and record is None
    if is_typed:
        position, notes = with_what_is_forced(read_position(rules, str(me), opponents, **moment), fees is not None)
        config = RunConfig.checked(rules, position.players, seed, threads)
    else:
        game = _live_view(me, record, hole, move, rules)
        if typed := [name for name, value in {"opponents": opponents, **moment}.items() if _is_given(value)]:
            raise GolfError(f"A record or a view holds the whole position, so leave out {typed[0]}.")
        config = RunConfig.checked(game.rules, game.players, seed, threads)
    aim = read_aim(aim)
    needs_totals = totals is not None or holes_left is not None or (aim == "game" and is_typed)
    question = Question(
        aim,
        check_seconds(seconds),
        agent and parse_agent(agent),
        against and parse_agent(against),
        read_totals(totals, holes_left, config.rules, config.players) if needs_totals else None,
        None if holes_left is None else int(holes_left),
    )

    from golfsim.advice import answer  # only now, so that a mistake does not wait for Numba

    if is_typed:
        return answer.advice_on_position(position, notes, question, config)
    return answer.advice_on_view(game, question, config)


def _is_given(value: Any) -> bool:
    return not (value is None or value is False or (isinstance(value, Sequence) and not value))


def _live_view(me: Any, record: StrPath | None, hole: int | None, move: int | None, rules: Rules) -> "View":
    if (me is None) == (record is None) or (record is not None and move is None):
        position = option("me") + " and " + option("opponents", terminal="--opponent")
        raise GolfError(
            "Give either a position, with " + position + ", or " + option("record") + " with " + option("move") + "."
        )

    from golfsim.engine.view import View
    from golfsim.records.replay import view_before

    if record is not None:
        me = view_before(
            record,
            whole_number("hole", 1 if hole is None else hole, 1, MAX_COUNT),
            whole_number("move", move, 1, MAX_COUNT),
        )
    if not isinstance(me, View) or len(me) != 1:
        raise GolfError(f"A position is a grid such as '5 ? ? / K ? ?', or a view of one game, not {quoted(me)}.")
    game = me[0]
    if rules not in (game.rules, Rules.load()):
        raise GolfError(f"That hole is played under {title(game.rules)}. Leave the rules out.")
    return game
