"""`advise`: every move of a position, ranked, and what to do in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.advice.assumptions import completed
from golfsim.advice.position import Cards, Numbers
from golfsim.advice.question import DEFAULT_SECONDS, Question, check_seconds, read_aim, read_position
from golfsim.advice.wording import lead_sentence, method_sentence, plan_sentences
from golfsim.agents.spec import AgentLike, parse_agent
from golfsim.errors import GolfError, quoted, whole_number
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike
from golfsim.rules.moves import Action, Phase, move_name
from golfsim.rules.wording import title
from golfsim.runs.config import MAX_COUNT, RunConfig
from golfsim.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

    from golfsim.advice.analysis import Analysis
    from golfsim.engine.view import View
    from golfsim.search.values import MoveValue

_FIELDS = ("margin", "strokes", "win", "penalty", "game_win")  # in the order of the search's results
_SHARES = _FIELDS[2:]
_FUTURES_IN_A_SAMPLE = 1000  # at least, where a count samples the later holes
_NEVER_MET = 1.5  # over the number of trials, the standard error of a chance that none of them showed


@dataclass(frozen=True, repr=False)
class Advice:
    """The result of `advise`."""

    _facts: dict[str, Any]

    @property
    def best(self) -> str:
        return str(self._facts["best"])

    @property
    def sentence(self) -> str:
        """What to do, and why."""
        return str(self._facts["sentence"])

    @property
    def exact(self) -> bool:
        return bool(self._facts["exact"])

    @cached_property
    def moves(self) -> "pd.DataFrame":
        """A row for each legal move, best first."""
        return frame(self._facts["moves"])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._facts

    def __repr__(self) -> str:
        return f"<Advice: {self.sentence}>"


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
    rules: RulesLike = DEFAULT_PRESET,
    agent: AgentLike = None,
    against: AgentLike = None,
    seconds: float = DEFAULT_SECONDS,
    seed: int | None = None,
    threads: int | None = None,
) -> Advice:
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
        seen: The buried discards.
        stock: After a reshuffle, the cards left in the stock.
        fees: What each player has paid for peeks, yours first.
        turn: Which of your turns this is, from 1. By default it is estimated from the cards.
        record: A record file, in place of a position.
        hole: Which of the record's holes, from 1. By default, the first.
        move: Which of that hole's moves, from 1.
        aim: What moves are ranked by: `"margin"`, the chance to `"win"` the hole, or the chance to win the `"game"`.
        totals: For the game: each player's strokes so far, yours first.
        holes_left: For the game: the holes after this one. Leave it out when playing to a target.
        rules: A preset's name, a rule file, or `Rules`.
        agent: Who plays on in every seat. By default, `learned` if it covers the rules, or else `expert`.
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
    }
    rules, notes = Rules.load(rules), list[str]()
    if record is None and (hole, move) != (None, None):
        raise GolfError("--hole and --move name a move of a record. Add --record FILE.")
    if isinstance(me, str) and record is None:
        position, notes = completed(read_position(rules, me, opponents, **moment), fees_given=fees is not None)
        config = RunConfig.checked(rules, position.players, seed, threads)
    else:
        game = _live_view(me, record, hole, move, rules)
        if typed := [name for name, value in {"opponents": opponents, **moment}.items() if _is_given(value)]:
            raise GolfError(f"A record or a view holds the whole position, so leave out {typed[0]}.")
        config = RunConfig.checked(game.rules, game.players, seed, threads)
    goal = read_aim(aim, totals, holes_left, config.rules, config.players)
    question = Question(*goal, agent and parse_agent(agent), check_seconds(seconds), against and parse_agent(against))
    if not isinstance(me, str):
        return advice_on(game, config, question)

    from golfsim.advice.loading import view_of  # only now, so that a mistake does not wait for Numba

    return advice_on(view_of(position), config, question, notes, turn_estimated=turn is None)


def _is_given(value: Any) -> bool:
    return not (value is None or value is False or (isinstance(value, Sequence) and not value))


def _live_view(me: Any, record: StrPath | None, hole: int | None, move: int | None, rules: Rules) -> "View":
    if (me is None) == (record is None) or (record is not None and move is None):
        raise GolfError("Give either a position, with --me and --opponent, or --record FILE with --move N.")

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


def advice_on(
    game: "View", config: RunConfig, question: Question, notes: Sequence[str] = (), turn_estimated: bool = False
) -> Advice:
    """From all that the mover of one game knows."""
    from golfsim.advice.analysis import analyse

    analysis, standing = analyse(game, config, question), question.standing
    moves = [_row(value, analysis, game, question) for value in analysis.moves]
    facts = config.to_dict() | {"best": moves[0]["move"], "aim": question.aim, "phase": game.phase.name.lower()}
    facts |= {
        "exact": analysis.agent is None or analysis.solved,
        "agent": analysis.agent,
        "against": question.against and question.against.name,
        "ply": analysis.ply,
        "playouts": analysis.playouts,
    }
    facts |= {"turn": int(game.turn[0]) + 1, "turn_estimated": turn_estimated}
    facts |= {"closer": int(game.closer[0]) if game.closer[0] > 0 else None}
    facts |= {"totals": list(standing.totals), "holes_left": standing.holes_left} if standing else {}
    facts |= {"moves": moves, **_plan(analysis, game), "notes": [*notes, *_fallback_notes(analysis, game, question)]}
    facts |= {"sentence": lead_sentence(facts, game), "plan": plan_sentences(facts, game)}
    return Advice(facts | {"method": method_sentence(facts, game), "setting": str(config)})


def _fallback_notes(analysis: "Analysis", game: "View", question: Question) -> list[str]:
    from golfsim.agents.learned.coverage import beyond_cover
    from golfsim.agents.learned.weights import training_command

    if question.agent or analysis.agent != "expert":
        return []
    reason = f"learned was not trained for {beyond_cover(game.rules)}, so expert played on."
    command = training_command(game.rules, game.players)
    return [f"{reason} For better advice, add --agent mine.safetensors after running: {command}"]


def _row(value: "MoveValue", analysis: "Analysis", game: "View", question: Question) -> dict[str, Any]:
    def name(action: int) -> str:
        return move_name(action, game.phase, game.rules.columns)

    def columns(field: str, mean: float, error: float, of: str) -> dict[str, float]:
        """`of` is the kind of figure. Where every sample agreed, a rare case could still differ."""
        is_sampled = value.worlds > 0 or (value.samples > 0 and of == "game_win")
        if not is_sampled or (of == "margin" and analysis.solved) or (of == "penalty" and not game.rules.penalises):
            return Estimate(mean, 0, MAX_COUNT).columns(field)
        trials = value.worlds or value.samples * _FUTURES_IN_A_SAMPLE
        if field in _SHARES and not 0 < mean < 1:
            return Estimate(min(max(mean, 0), 1), 0, trials, is_share=True).columns(field)
        stakes = 1 if of in _SHARES else max(int(game.values.max() - game.values.min()), 1)
        return Estimate(mean, error or stakes * _NEVER_MET / trials, value.samples, field in _SHARES).columns(field)

    row: dict[str, Any] = {"move": name(value.action)}
    for field, mean, error in zip(
        _FIELDS[: 4 + bool(question.standing)], value.results.tolist(), value.errors.tolist(), strict=False
    ):
        row |= columns(field, mean, error, field)
    twin = analysis.stand_ins[value.action]
    is_best = twin == analysis.stand_ins[analysis.moves[0].action]
    aimed = "game_win" if question.aim == "game" else question.aim
    row |= (
        Estimate(0.0, 0.0, MAX_COUNT).columns("gap")
        if is_best
        else columns("gap", float(value.gap), float(value.gap_se), aimed)
    )
    return row | {"playouts": value.worlds, "same_as": name(twin) if twin != value.action else None}


def _plan(analysis: "Analysis", game: "View") -> dict[str, Any]:
    """Where the discard would go, and each card that the stock could give."""
    if analysis.plan is None:
        return {}
    moves = [
        {
            rank: move_name(action, Phase.PLACE, game.rules.columns)
            for rank, action in zip(game.ranks, row, strict=True)
            if action >= 0
        }
        for row in analysis.plan.tolist()
    ]
    return {"after_take": moves[Action.TAKE][game.ranks[game.top[0]]], "after_stock": moves[Action.STOCK]}
