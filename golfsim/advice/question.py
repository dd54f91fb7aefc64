"""Reading a question for the adviser, and refusing a position that could not have come about."""

import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from golfsim.advice.position import (
    Card,
    Cards,
    Numbers,
    Position,
    parse_card,
    parse_cards,
    parse_fees,
    parse_numbers,
    parse_position_grid,
)
from golfsim.agents.spec import Spec
from golfsim.errors import GolfError, quoted, unknown, whole_number
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS
from golfsim.rules.model import PRESETS, Rules, preset
from golfsim.rules.moves import Phase, slot_name
from golfsim.rules.wording import counted, listed, title

AIMS = ("margin", "win", "game")
DEFAULT_SECONDS, MOST_SECONDS = 0.9, 3600
_LARGEST_TOTAL = 10**7


@dataclass(frozen=True)
class Standing:
    """The totals before this hole, from the asker on, and the holes after it: None when playing to a target."""

    totals: tuple[int, ...]
    holes_left: int | None


@dataclass(frozen=True)
class Question:
    """What is asked about a position, and how hard to think."""

    aim: str = "margin"
    standing: Standing | None = None
    agent: Spec | None = None  # who plays on
    seconds: float = DEFAULT_SECONDS
    against: Spec | None = None  # who plays on for the opponents, if the agent does not


def read_position(
    rules: Rules,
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
) -> Position:
    texts = [me, *([opponents] if isinstance(opponents, str) or not isinstance(opponents, Sequence) else opponents)]
    if not 1 < len(texts) <= MAX_PLAYERS:
        raise GolfError(f"Give 1 to {MAX_PLAYERS - 1} opponents, each with its own --opponent, not {len(texts) - 1}.")
    asked = {
        "--drawn": drawn is not None,
        "--taken": taken is not None,
        "--knock": knock,
        "--flip": flip,
        "--open": opening,
    }
    if len(questions := [option for option, given in asked.items() if given]) > 1:
        raise GolfError(f"{listed(questions)} ask about different moments. Give one of them.")
    if knock and rules.knock != "instead-of-turn":
        phase = Phase.KNOCK
    elif opening:
        phase = Phase.OPEN
    elif flip:
        phase = Phase.FLIP
    else:
        phase = Phase.DRAW if drawn is None and taken is None else Phase.PLACE
    held = parse_card("taken" if drawn is None else "drawn", taken if drawn is None else drawn, rules)
    on_top = parse_card("top", top, rules)
    if on_top == HIDDEN and phase != Phase.PLACE:
        raise GolfError("Give the top card of the discard pile, as in --top Q.")
    position = Position(
        rules,
        _read_grids(texts, rules),
        phase,
        HIDDEN if taken is not None and on_top == held else on_top,  # that is the card taken, named twice
        held,
        taken is not None,
        bool(peeked),
        None,
        parse_cards("seen", seen, rules),
        parse_cards("stock", stock, rules),
        parse_fees(fees, len(texts)),
        None if turn is None else whole_number("turn", turn, 1, rules.turn_cap + rules.last_lap),
    )
    position = replace(position, closer=_closer(position, last_turn, closer))
    if knock and position.closer:
        raise GolfError(f"Nobody can knock now, as opponent {position.closer} has closed. Drop --knock.")
    _check_rules(position)
    _check_cards(position)
    return position


def _read_grids(texts: Sequence[str], rules: Rules) -> tuple[tuple[Card, ...], ...]:
    def read(some: Rules) -> tuple[tuple[Card, ...], ...]:
        return tuple(parse_position_grid(text, some) for text in texts)

    try:
        return read(rules)
    except GolfError as error:
        raise GolfError(f"{error}{_other_rules(read)}") from None


def _other_rules(check: Callable[[Rules], object]) -> str:
    """A suggestion of the presets that pass a check."""
    fitting = []
    for name in PRESETS:
        try:
            check(preset(name))
            fitting.append(f"--rules {name}")
        except GolfError:
            continue
    return f" This would fit {listed(fitting, 'or')}." if fitting else ""


def _is_out(grid: Sequence[Card]) -> bool:
    return all(card.face_up for card in grid)


def _closer(position: Position, last_turn: bool, given: int | None) -> int | None:
    """Those after the closer have had their last turn, so only they can be all face up too."""
    out = [player for player, grid in enumerate(position.grids) if _is_out(grid)]
    if 0 in out:
        raise GolfError(
            "Your cards are all face up, so your hole is already over. To score it, run: golfsim score\n"
            "If some are face down and you know them, put those in brackets, as in (5)."
        )
    if given is None and not last_turn:
        return min(out, default=None)
    closer = position.players - 1 if given is None else whole_number("closer", given, 1, position.players - 1)
    if out and min(out) < closer:
        raise GolfError(
            f"Opponent {min(out)} has every card face up, and would still have a turn to come if opponent {closer} "
            f"had closed. Add --closer {min(out)}."
        )
    return closer


def _check_rules(position: Position) -> None:
    def check(rules: Rules) -> None:
        if (rules.rows, rules.columns, rules.ranks) != (
            position.rules.rows,
            position.rules.columns,
            position.rules.ranks,
        ):
            raise GolfError("It has other cards.")
        _check_moment(position, rules)
        _check_grids(position, rules)

    try:
        check(position.rules)
    except GolfError as error:
        raise GolfError(f"Under {title(position.rules)}, {error}{_other_rules(check)}") from None


def _check_moment(position: Position, rules: Rules) -> None:
    closer, phase, mine = position.closer, position.phase, position.grids[0]
    if phase == Phase.KNOCK and rules.knock == "never":
        raise GolfError("nobody knocks: a hole is closed by turning up every card.")
    if closer and not rules.last_lap:
        sign = "has every card face up" if _is_out(position.grids[closer]) else "has closed"
        raise GolfError(f"the hole is already over: opponent {closer} {sign}, and there is no last turn.")
    if closer and rules.knock == "never" and not _is_out(position.grids[closer]):
        raise GolfError(f"nobody knocks, so opponent {closer} cannot have closed with a card still face down.")
    if phase == Phase.FLIP and rules.flip_on_discard == "never":
        raise GolfError("no card is flipped after a discard. Drop --flip.")
    if (position.peeked or any(position.fees)) and not rules.peek_cost:
        raise GolfError("nobody pays to peek. Drop --peeked and --fees, or set peek_cost.")
    if phase == Phase.OPEN and (closer or sum(card.face_up or card.peeked for card in mine) >= rules.opening_cards):
        raise GolfError(f"a player opens {counted(rules.opening_cards, 'card')}, so your opening is over. Drop --open.")


def _check_grids(position: Position, rules: Rules) -> None:
    turns_up = (
        (rules.opening == "flip" and rules.opening_cards) or rules.placed == "up" or rules.flip_on_discard != "never"
    )
    for player, grid in enumerate(position.grids):
        whose = f"opponent {player}'s" if player else "your"
        for slot, card in enumerate(grid):
            place, column = f"{whose} {slot_name(slot, rules.columns)}", grid[slot % rules.columns :: rules.columns]
            if card.peeked and not rules.has_secrets:
                raise GolfError(f"nobody looks at a face-down card, so {place} cannot be in brackets.")
            if card.peeked and card.rank != HIDDEN and player and rules.placed == "up":
                raise GolfError(f"you cannot know {place} while it is face down. Write (?) if its owner knows it.")
            if card.face_up and not turns_up:
                raise GolfError(f"no card is ever face up, so {place} cannot be. Put a card that you know in brackets.")
            if card.rank == REMOVED and not (rules.remove_matches and set(column) == {card}):
                cause = "only whole columns are removed" if rules.remove_matches else "no card is removed"
                raise GolfError(f"{cause}, so {place} cannot be -. Write -2 with no space in it.")
            cleared_later = position.phase == Phase.OPEN and not player
            if rules.remove_matches and card.face_up and card.rank >= 0 and set(column) == {card} and not cleared_later:
                raise GolfError(f"the matched column at {place} would have been removed. Write - for its cards.")


def _check_cards(position: Position) -> None:
    rules, unseen = position.rules, position.unseen
    if rules.endless:
        if position.seen or position.stock:
            raise GolfError("The pack is endless, so cards that have gone change nothing. Drop --seen and --stock.")
        return
    for rank, (name, count) in enumerate(zip(rules.ranks, rules.counts(position.players), strict=True)):
        if (named := count - unseen[rank] + position.stock.count(rank)) > count:
            raise GolfError(
                f"The position has {named} of rank {name}, and the deck has only {count}. Check the grids, --top and "
                "--seen, or for more packs add --set decks=2."
            )
    hidden, left = (
        sum(card.rank == HIDDEN for grid in position.grids for card in grid),
        sum(unseen) - len(position.stock),
    )
    if left < hidden:
        raise GolfError(f"Too many cards are listed: {left} are left over for {hidden} unknown ones in the grids.")
    if position.stock and left > hidden:
        raise GolfError(f"With --stock, list the whole pile in --seen too: {counted(left - hidden, 'card')} missing.")


def read_aim(
    aim: str | None, totals: Numbers | None, holes_left: int | None, rules: Rules, players: int
) -> tuple[str, Standing | None]:
    name = "margin" if aim is None else str(aim).strip().lower()
    if name not in AIMS:
        raise unknown("aim", aim, AIMS)
    if totals is None:
        if name == "game" or holes_left is not None:
            raise GolfError(
                "The whole game needs the totals so far, yours first, as in --totals '40 25' --holes-left 0."
            )
        return name, None
    standing = parse_numbers("totals", totals, players, -_LARGEST_TOTAL, _LARGEST_TOTAL)
    if holes_left is None and not rules.target:
        raise GolfError("Say how many holes come after this one, as in --holes-left 0 for the last.")
    if holes_left is None and max(standing) >= rules.target:
        raise GolfError(
            f"The game is already over: a total of {max(standing)} has reached the target of {rules.target}."
        )
    return name, Standing(standing, holes_left and whole_number("holes_left", holes_left, 0, MAX_GAME_HOLES))


def check_seconds(seconds: float) -> float:
    if not (isinstance(seconds, numbers.Real) and 0 < seconds <= MOST_SECONDS):
        raise GolfError(f"seconds must be above 0 and at most {MOST_SECONDS:,}, not {quoted(seconds)}.")
    return float(seconds)
