"""`advise`: every move of a position, ranked, and what to do in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.advice.position import Cards, Numbers, Position
from golfsim.advice.question import DEFAULT_SECONDS, Standing, check_seconds, doubts_about, read_aim, read_position
from golfsim.advice.wording import lead_sentence, method_sentence, plan_sentences
from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.frames import frame
from golfsim.rules.cards import HIDDEN
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike
from golfsim.rules.moves import Phase, move_name
from golfsim.runs.config import RunConfig
from golfsim.stats.estimates import BATCHES, Estimate

if TYPE_CHECKING:
    import pandas as pd

    from golfsim.advice.analysis import Analysis
    from golfsim.engine.view import View

_FIELDS = ("margin", "strokes", "win", "penalty", "game_win")  # in the order of the search's results
_SHARES = _FIELDS[2:]
_HURRIED = "learned plays on better than expert, and may see this differently, but needs longer: try --seconds 5."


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
    me: str,
    opponents: str | Sequence[str],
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
    aim: str = "margin",
    totals: Numbers | None = None,
    holes_left: int | None = None,
    rules: RulesLike = DEFAULT_PRESET,
    agent: AgentLike = None,
    seconds: float = DEFAULT_SECONDS,
    seed: int | None = None,
    threads: int | None = None,
) -> Advice:
    """Ranks the moves of a position, such as `advise("5 ? ? / K ? ?", "9 3 ? / ? ? ?", top="4")`.

    It is about the draw, unless `drawn`, `taken`, `knock`, `flip` or `opening` says otherwise.
    `seconds` sets how many playouts are made: about that long on two ordinary cores.
    """
    position = read_position(
        Rules.load(rules),
        me,
        opponents,
        top=top,
        drawn=drawn,
        taken=taken,
        knock=knock,
        flip=flip,
        opening=opening,
        peeked=peeked,
        last_turn=last_turn,
        closer=closer,
        seen=seen,
        stock=stock,
        fees=fees,
        turn=turn,
    )
    config, spec = RunConfig.checked(position.rules, position.players, seed, threads), agent and parse_agent(agent)
    return advice_on(position, config, *read_aim(aim, totals, holes_left, position), spec, check_seconds(seconds))


def advice_on(
    position: Position,
    config: RunConfig,
    aim: str = "margin",
    standing: Standing | None = None,
    agent: Spec | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Advice:
    from golfsim.advice.analysis import analyse  # only now, so that a mistake does not wait for Numba
    from golfsim.advice.loading import view_of
    from golfsim.agents.loader import load_agent

    game = view_of(position, config.seed)
    analysis = analyse(game, aim, standing, load_agent(agent) if agent else None, seconds, config.threads)
    moves = _rows(analysis, game, _FIELDS if standing else _FIELDS[:-1])
    facts = config.to_dict() | {"best": moves[0]["move"], "aim": aim, "phase": position.phase.name.lower()}
    facts |= {"exact": analysis.agent is None, "agent": analysis.agent, "playouts": analysis.playouts}
    facts |= {"turn": position.turns[0] + 1, "turn_estimated": position.turn is None, "closer": position.closer}
    facts |= {"totals": list(standing.totals), "holes_left": standing.holes_left} if standing else {}
    facts |= {
        "moves": moves,
        **_plan(analysis, position),
        "notes": doubts_about(position) + [_HURRIED] * analysis.hurried,
    }
    facts |= {"sentence": lead_sentence(facts, position), "plan": plan_sentences(facts, position)}
    return Advice(facts | {"method": method_sentence(facts, position), "setting": str(config)})


def _rows(analysis: "Analysis", game: "View", fields: Sequence[str]) -> list[dict[str, Any]]:
    def name(action: int) -> str:
        return move_name(action, game.phase, game.rules.columns)

    rows = []
    for value in analysis.moves:
        row: dict[str, Any] = {"move": name(value.action)}
        for field, mean, error in zip(fields, value.results.tolist(), value.errors.tolist(), strict=False):
            if field in _SHARES:
                mean = min(max(mean, 0), 1)
            # A share that playouts never met could still be above 0.
            never_met = field in _SHARES and mean in (0, 1) and value.worlds > 0
            row |= Estimate(mean, error, value.worlds if never_met else BATCHES, never_met).columns(field)
        twin = analysis.stand_ins[value.action]
        row |= Estimate(value.gap, value.gap_se, BATCHES).columns("gap")
        rows.append(row | {"playouts": value.worlds, "same_as": name(twin) if twin != value.action else None})
    return rows


def _plan(analysis: "Analysis", position: Position) -> dict[str, Any]:
    """Where the discard would go, and each card that the stock could give."""
    if analysis.plan is None:
        return {}
    rules, hidden = position.rules, sum(card.rank == HIDDEN for grid in position.grids for card in grid)
    drawn, taken = ([move_name(action, Phase.PLACE, rules.columns) for action in row] for row in analysis.plan.tolist())
    unseen = [rank for rank, count in enumerate(position.unseen) if count]
    possible = position.stock or (position.seen if sum(position.unseen) == hidden else unseen)
    return {
        "after_take": taken[0],
        "after_stock": {rules.ranks[rank]: drawn[rank] for rank in sorted({*possible})},
    }
