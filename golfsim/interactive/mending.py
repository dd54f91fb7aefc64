"""Putting a followed game right: one earlier step is changed, and all the later ones must still stand."""

from collections.abc import Sequence
from dataclasses import dataclass

from golfsim.errors import GolfError
from golfsim.interactive.following import CARD, CHECKED, SCORES, START, FollowedGame, Moment
from golfsim.interactive.narration import whose
from golfsim.interactive.session import NEXT_HOLE
from golfsim.interactive.unseen import HAND, TOP
from golfsim.rules.cards import rank_index, spoken
from golfsim.rules.moves import slot_name


@dataclass(frozen=True)
class Entry:
    """A card as it was named."""

    step: int  # its place in the game's list
    rank: str
    where: str  # such as "Ann's b2, in turn 3"


def entries(game: FollowedGame, hole: int, names: Sequence[str]) -> list[Entry]:
    return [_entry(game, place, names) for place in game.places_in(hole) if game.steps[place].startswith(CARD)]


def _entry(game: FollowedGame, step: int, names: Sequence[str]) -> Entry:
    mover, place, turn, is_holding = game.moments[step]
    when = f", in turn {turn}" if turn else ", at the end" if mover is None else ""
    if place == TOP:
        where = "the first discard"
    elif place in (HAND, None):
        where = f"{whose(mover or 0, game.me, names)} draw{when}"
    else:
        seat, slot = divmod(place or 0, game.rules.slots)
        in_grid = f"{whose(seat, game.me, names)} {slot_name(slot, game.rules.columns)}"
        where = f"what came out of {in_grid}{when}" if is_holding else in_grid + when
    return Entry(step, _rank_named(game, step), where)


def _rank_named(game: FollowedGame, step: int) -> str:
    return game.rules.ranks[rank_index(game.steps[step].removeprefix(CARD), game.rules.ranks)]


def with_card(game: FollowedGame, step: int, rank: str, names: Sequence[str]) -> FollowedGame:
    """A copy in which a step named another card."""
    if not (0 <= step < len(game.steps) and game.steps[step].startswith(CARD)):
        raise GolfError("No card was entered there.")
    mended = game.before(step)
    mended.play(CARD + rank)
    return _carried_on(mended, game, step + 1, names)


def with_scores(game: FollowedGame, hole: int, strokes: Sequence[int], names: Sequence[str]) -> FollowedGame:
    """A copy with other scores for a hole, counted from 0. It may be the one in play, or the one that comes next."""
    if not 0 <= hole <= len(game.scores):
        raise GolfError(f"Hole {hole + 1} has not been reached.")
    is_next = hole == len(game.holes)
    places = range(len(game.steps), len(game.steps)) if is_next else game.places_in(hole)
    mended = game.before(next((place for place in places if game.steps[place].startswith(SCORES)), places.stop))
    if is_next:
        mended.play(NEXT_HOLE)
    if mended.holes[-1].strokes != list(strokes):
        mended.play(SCORES + " ".join(map(str, strokes)))
    return _carried_on(mended, game, places.stop, names)


def _carried_on(mended: FollowedGame, game: FollowedGame, first: int, names: Sequence[str]) -> FollowedGame:
    for place in range(first, len(game.steps)):
        step, then = game.steps[place], game.moments[place]
        # Whoever did start a hole still does, though the rules might now name another.
        if mended.may_choose_starter and mended.mover != then.mover and not step.startswith(START):
            mended.play(f"{START}{then.mover}")
        if not _is_played_as_before(mended, step, then):
            raise GolfError(f"That cannot be, as {_conflict(mended, game, place, names)}. Nothing was changed.")
    return mended


def _is_played_as_before(mended: FollowedGame, step: str, then: Moment) -> bool:
    """A step can be legal and yet mean something else, as when a column has left the grid."""
    if mended.moment != then and not step.startswith((START, SCORES, CHECKED)):
        return False
    try:
        mended.play(step)
    except GolfError:
        return False
    return True


def _conflict(mended: FollowedGame, game: FollowedGame, place: int, names: Sequence[str]) -> str:
    step, then = game.steps[place], game.moments[place]
    if step == NEXT_HOLE:
        ending = "have ended the game" if mended.game_is_over else "not be over"
        return f"hole {len(mended.holes)} would then {ending}, and another was played"
    if not step.startswith(CARD):
        return f"{whose(then.mover or 0, game.me, names)} move in turn {then.turn} ({step}) could not then be made"
    entry = _entry(game, place, names)
    fault = "be one too many" if mended.moment == then else "not have been shown"
    return f"a later {spoken(entry.rank)} ({entry.where}) would then {fault}"
