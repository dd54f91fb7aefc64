"""Reading a typed position, and refusing one that could not have come about."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from golfsim.advice.position import (
    Card,
    Cards,
    Numbers,
    Position,
    parse_card,
    parse_cards,
    parse_fees,
    parse_position_grid,
)
from golfsim.errors import Face, GolfError, Message, option, typing_tip, whole_number
from golfsim.rules.cards import HIDDEN, JOKER, REMOVED, split_grids
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.rules.model import PRESETS, Rules, preset
from golfsim.rules.moves import Phase, slot_name
from golfsim.rules.wording import counted, listed, title

_FEES = option("fees")
_MORE_PACKS = option("decks", terminal="--set decks=2", python="decks=2 to the rules")
_OPEN = option("opening", True, terminal="--open")
_SEEN = option("seen", page="the buried discards")
_STOCK = option("stock", page="a reshuffled stock")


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
    starter: int | None = None,
) -> Position:
    given = [opponents] if isinstance(opponents, str) or not isinstance(opponents, Sequence) else opponents
    texts = [me, *(grid for text in given for grid in split_grids(text, rules.rows))]
    if len(texts) == 1:
        grid = " / ".join([" ".join("?" * rules.columns)] * rules.rows)
        example = option("opponents", [grid], terminal=f'--opponent "{grid}"')
        raise GolfError(f"Give a grid for each of your 1 to {MAX_PLAYERS - 1} opponents, as in " + example + ".")
    if len(texts) > MAX_PLAYERS:
        raise GolfError(f"Give 1 to {MAX_PLAYERS - 1} opponents, each as a grid of its own, not {len(texts) - 1}.")
    asked = [
        (option("drawn"), drawn is not None),
        (option("taken"), taken is not None),
        (option("knock", True), knock),
        (option("flip", True), flip),
        (_OPEN, opening),
    ]
    if len(questions := [name for name, is_given in asked if is_given]) > 1:
        raise GolfError(questions[0] + " and " + questions[1] + " ask about different moments.", "Give one of them.")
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
        raise GolfError("Give the top card of the discard pile, as in " + option("top", "Q") + ".")
    position = Position(
        rules=rules,
        grids=_read_grids(texts, rules),
        phase=phase,
        top=HIDDEN if taken is not None and on_top == held else on_top,  # that is the card taken, named twice
        held=held,
        taken=taken is not None,
        peeked=bool(peeked),
        closer=None,
        seen=parse_cards("seen", seen, rules),
        stock=parse_cards("stock", stock, rules),
        fees=parse_fees(fees, len(texts)),
        turn=None if turn is None else whole_number("turn", turn, 1, rules.turn_cap + rules.last_lap),
        starter=None if starter is None else whole_number("starter", starter, 0, len(texts) - 1),
    )
    position = replace(position, closer=_closer(position, last_turn, closer))
    if knock and position.closer:
        raise GolfError(
            f"Nobody can knock now, as opponent {position.closer} has closed.", _drop(option("knock", True))
        )
    _check_rules(position)
    _check_cards(position)
    return position


def _read_grids(texts: Sequence[str], rules: Rules) -> tuple[tuple[Card, ...], ...]:
    def read(some: Rules) -> tuple[tuple[Card, ...], ...]:
        return tuple(parse_position_grid(text, some) for text in texts)

    try:
        return read(rules)
    except GolfError as error:
        raise GolfError(error.cause, error.remedy + _other_rules(read, after=error)) from None


def _drop(name: Message) -> Message:
    return "Leave out " + name + "."


def _other_rules(check: Callable[[Rules], object], after: GolfError) -> Message:
    """A suggestion of the presets that pass a check."""
    fitting = []
    for name in PRESETS:
        try:
            check(preset(name))
            fitting.append(option("rules", name))
        except GolfError:
            continue
    if not fitting:
        return Message.of("")
    choices = Message(({face: listed([name.worded(face) for name in fitting], "or") for face in Face},))
    return " " * bool(str(after.remedy)) + "This would fit " + choices + "."


def _is_out(grid: Sequence[Card]) -> bool:
    return all(card.face_up for card in grid)


def _closer(position: Position, last_turn: bool, given: int | None) -> int | None:
    """Those after the closer have had their last turn, so only they can be all face up too."""
    out = [player for player, grid in enumerate(position.grids) if _is_out(grid)]
    if 0 in out:
        raise GolfError(
            "Your cards are all face up, so your hole is already over.",
            typing_tip(
                "If some are face down and you know them, put those in brackets, as in (5). "
                "To score a grid, run: golfsim score"
            ),
        )
    if given is None and not last_turn:
        return min(out, default=None)
    closer = position.players - 1 if given is None else whole_number("closer", given, 1, position.players - 1)
    if out and min(out) < closer:
        raise GolfError(
            f"Opponent {min(out)} has every card face up, and would still have a turn to come if opponent {closer} "
            "had closed.",
            "Add " + option("closer", min(out)) + ".",
        )
    return closer


def _check_rules(position: Position) -> None:
    def check(rules: Rules) -> None:
        asked = position.rules
        if (rules.rows, rules.columns, rules.ranks) != (asked.rows, asked.columns, asked.ranks):
            raise GolfError("It has other cards.")
        _check_moment(position, rules)
        _check_grids(position, rules)

    try:
        check(position.rules)
    except GolfError as error:
        rules_named = dict.fromkeys(Face, title(position.rules)) | {Face.PAGE: "these rules"}
        cause = "Under " + Message((rules_named,)) + ", " + error.cause
        raise GolfError(cause, error.remedy + _other_rules(check, after=error)) from None


def _check_moment(position: Position, rules: Rules) -> None:
    closer = position.closer
    phase = position.phase
    mine = position.grids[0]
    if phase == Phase.KNOCK and rules.knock == "never":
        raise GolfError("nobody knocks: a hole is closed by turning up every card.")
    if closer and not rules.last_lap:
        sign = "has every card face up" if _is_out(position.grids[closer]) else "has closed"
        raise GolfError(f"the hole is already over: opponent {closer} {sign}, and there is no last turn.")
    if closer and rules.knock == "never" and not _is_out(position.grids[closer]):
        raise GolfError(f"nobody knocks, so opponent {closer} cannot have closed with a card still face down.")
    if phase == Phase.FLIP and rules.flip_on_discard == "never":
        raise GolfError("no card is flipped after a discard.", _drop(option("flip", True)))
    if (position.peeked or any(position.fees)) and not rules.peek_cost:
        raise GolfError("nobody pays to peek.", _drop(option("peeked", True) + " and " + _FEES))
    if phase == Phase.OPEN and (closer or sum(card.face_up or card.peeked for card in mine) >= rules.opening_cards):
        raise GolfError(
            f"a player opens {counted(rules.opening_cards, 'card')}, so your opening is over.", _drop(_OPEN)
        )


def _check_grids(position: Position, rules: Rules) -> None:
    flips = rules.flip_on_discard != "never" or rules.flip_turn
    turns_up = (rules.opening == "flip" and rules.opening_cards) or rules.placed == "up" or flips
    for player, grid in enumerate(position.grids):
        whose = f"opponent {player}'s" if player else "your"
        for slot, card in enumerate(grid):
            place = f"{whose} {slot_name(slot, rules.columns)}"
            column = grid[slot % rules.columns :: rules.columns]
            if card.peeked and not rules.has_secrets:
                raise GolfError(f"nobody looks at a face-down card, so {place} cannot have been seen.")
            if card.peeked and card.rank != HIDDEN and player and rules.placed == "up":
                tip = typing_tip("Write (?) if its owner knows it.")
                raise GolfError(f"you cannot know {place} while it is face down.", tip)
            if card.face_up and not turns_up:
                tip = typing_tip("Put a card that you know in brackets.")
                raise GolfError(f"no card is ever face up, so {place} cannot be.", tip)
            if card.rank == REMOVED and not (rules.remove_matches and set(column) == {card}):
                cause = "only whole columns are removed" if rules.remove_matches else "no card is removed"
                raise GolfError(f"{cause}, so {place} cannot be gone.", typing_tip("Write -2 with no space in it."))
            cleared_later = position.phase == Phase.OPEN and not player
            if rules.remove_matches and card.face_up and card.rank >= 0 and set(column) == {card} and not cleared_later:
                tip = typing_tip("Write - for its cards.")
                raise GolfError(f"the matched column at {place} would have been removed.", tip)


def _check_cards(position: Position) -> None:
    rules, unseen = position.rules, position.unseen
    if rules.endless:
        if position.seen or position.stock:
            raise GolfError(
                "The pack is endless, so cards that have gone change nothing.", _drop(_SEEN + " and " + _STOCK)
            )
        return
    for rank, (name, count) in enumerate(zip(rules.ranks, rules.counts(position.players), strict=True)):
        if (named := count - unseen[rank] + position.stock.count(rank)) > count:
            cards = f"{named} jokers" if name == JOKER else f"{named} of rank {name}"
            raise GolfError(
                f"The position has {cards}, and the deck has only {count}.",
                "Check the cards, or for more packs add " + _MORE_PACKS + ".",
            )
    hidden = sum(card.rank == HIDDEN for grid in position.grids for card in grid)
    left = sum(unseen) - len(position.stock)
    if left < hidden:
        raise GolfError(f"Too many cards are listed: {left} are left over for {hidden} unknown ones in the grids.")
    if rules.empty_stock == "end" and position.stock:
        raise GolfError("The hole ends when the stock runs out, so it is never reshuffled.", _drop(_STOCK))
    if rules.empty_stock == "end" and left == hidden and position.phase == Phase.DRAW:
        raise GolfError("No card is left for the stock, so the hole is already over.", "Check " + _SEEN + ".")
    if position.stock and left > hidden:
        missing = counted(left - hidden, "card")
        raise GolfError("With " + _STOCK + ", list the whole pile in " + _SEEN + f" too: {missing} missing.")
    if position.turn:
        most = position.most_buried(position.turn * position.players - 1)
        if len(position.seen) > most:
            raise GolfError(
                f"{len(position.seen)} discards are listed as buried, but by your turn {position.turn} there can be at "
                f"most {most}: a turn adds one card to the pile, or none.",
                "Check " + _SEEN + " and " + option("turn") + ".",
            )
