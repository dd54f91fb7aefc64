"""A game told in sentences, from what the person saw of it."""

from collections.abc import Iterator, Sequence

from golfsim.engine.state import NONE
from golfsim.interactive.seen import Event
from golfsim.interactive.session import Session
from golfsim.rules.cards import spoken
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase, slot_name
from golfsim.rules.wording import counted, listed, penalty_words, reward_words

YOU = "You"


def numbered(names: Sequence[str]) -> list[str]:
    """With a number after each name that several seats share."""
    return [
        f"{name} {names[: seat + 1].count(name)}" if names.count(name) > 1 else name for seat, name in enumerate(names)
    ]


def whose(seat: int, me: int, names: Sequence[str]) -> str:
    return "your" if seat == me else f"{names[seat]}'s"


def tell_moves(events: Sequence[Event], session: Session, names: Sequence[str]) -> Iterator[str]:
    """A sentence for each turn, or for as much of one as there is, and one for the closing."""
    parts: list[str] = []
    for event in events:
        mine = event.seat == session.me
        parts += _parts(event, session.rules, mine)
        if parts and (event.ends_turn or event is events[-1]):
            conjugated = parts if mine else [part.replace(" ", "s ", 1) for part in parts]
            yield f"{names[event.seat]} {listed(conjugated)}."
            parts = []
        if event.closed:
            verbs = ("knock", "knocks") if event.action == Action.KNOCK else ("go out", "goes out")
            last_lap = " Everyone else has one more turn." * session.rules.last_lap
            yield f"{names[event.seat]} {verbs[not mine]}!{last_lap}"


def _parts(event: Event, rules: Rules, mine: bool) -> Iterator[str]:
    """Each has its verb first, in the form that follows "you"."""
    came, went = spoken(rules.ranks[event.came]), spoken(rules.ranks[event.went])
    is_seen = event.came != NONE
    place = slot_name(event.action - Action.SLOT, rules.columns)
    if event.reshuffled:
        yield "reshuffle the pile"
    if event.action == Action.STOCK:
        yield f"draw {with_article(came)}" if is_seen else "draw from the stock"
    elif event.action == Action.TAKE:
        yield f"take the {came}"
    elif event.action == Action.DISCARD:
        yield f"discard the {went}"
    elif event.action >= Action.SLOT and event.phase == Phase.PLACE:
        card = "it" if event.from_pile and not mine else f"the {came}" if is_seen else "it face down"
        yield f"put {card} in {place}"
        yield f"throw out {with_article(went)}"
    elif event.action >= Action.SLOT:
        is_flip = event.phase == Phase.FLIP or (event.phase == Phase.DRAW and rules.flip_turn)
        if is_flip or (event.phase == Phase.OPEN and rules.opening == "flip"):
            yield f"turn up {with_article(came)} in {place}"
        else:
            paying = f"pay {rules.peek_cost} to " * (event.phase == Phase.DRAW)
            yield f"{paying}look at " + f"{with_article(came)} in " * is_seen + place
    if event.cleared != NONE:
        yield f"clear a column of {spoken(rules.ranks[event.cleared])}s"


def with_article(rank: str) -> str:
    return f"{'an' if rank in ('A', '8', '11', '18') else 'a'} {rank}"


def tell_scoring(session: Session, names: Sequence[str]) -> Iterator[str]:
    """Whatever the cards of a finished hole do not explain."""
    rules, closer = session.rules, session.seen().closer
    if closer is None:
        when = f"in {counted(rules.turn_cap, 'turn')}" if session.capped else "before the stock ran out"
        yield f"Nobody closed {when}, so the cards were scored as they lay."
        return
    if session.penalised:
        yield f"{names[closer]} closed and did not win outright, and such a closer {penalty_words(rules)}."
    if reward := reward_words(rules):
        yield f"A closer who is not beaten {reward}."


def tell_hole_winners(session: Session, names: Sequence[str]) -> str:
    strokes = session.scores[-1]
    return f"{_who_wins(strokes, names)} hole {len(session.scores)}, with {min(strokes)}."


def tell_winners(session: Session, names: Sequence[str]) -> str:
    return f"{_who_wins(session.totals, names)} the game, with a total of {min(session.totals)}."


def _who_wins(scores: Sequence[int], names: Sequence[str]) -> str:
    winners = [name for name, score in zip(names, scores, strict=True) if score == min(scores)]
    verb = "share" if winners[1:] else "win" if winners == [YOU] else "wins"
    return f"{listed(winners)} {verb}"
