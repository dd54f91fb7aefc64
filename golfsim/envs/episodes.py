"""The kernels that turn a batch's games into episodes, for a learner in seat 0. They read only its survey."""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine import exchange
from golfsim.engine.chance import mix64
from golfsim.engine.features.margins import scaled_margin
from golfsim.engine.jit import entry, inline
from golfsim.engine.rows import Ints
from golfsim.engine.simd import Byte, Int32, Struct, at, first_lane
from golfsim.engine.state import NONE, PASS, SCORED
from golfsim.engine.view import Flags
from golfsim.rules.limits import MAX_GAME_HOLES

REWARDS = ("margin", "strokes", "win")
_MARGIN, _STROKES, _WIN = range(len(REWARDS))

# An episode's stage. One that ended before the learner's first decision is owed a step to pay for it.
DONE, STARTING, PLAYING, OWED = range(4)
# The rows of a step's flags.
TERMINATED, TRUNCATED, CAPPED, ILLEGAL = range(4)
FLAGS = ILLEGAL + 1
# The rows of the orders for a batch: an action for each game, and a list of the games to start.
ACTION, GAME, DEAL, FIRST_SEAT = range(4)
ORDERS = FIRST_SEAT + 1

Masks = NDArray[np.int8]
Survey = NDArray[np.int32]


class Episode(Struct):
    number: int  # of the next, from which its deals and its seat follow
    paid: float
    steps: Int32
    legal: Int32  # a bit for each action
    was_legal: Int32  # the same, at its latest illegal action
    stage: Byte


class Terms(Struct):
    """What is the same for all the episodes of a batch."""

    episodes: int  # an address
    games: int
    first_row: int  # of these games, among all the environment's
    players: int
    reward: int
    seat: int  # the learner's place in the deal, or NONE for a random one
    max_steps: int  # or 0


@entry
def number_episodes(seeds: Ints) -> None:
    """Turns each seed into the number of its first episode. The shift leaves room to number the holes of a game."""
    for index in range(len(seeds)):
        seeds[index] = (mix64(seeds[index]) >> 12) & (2**52 - 1)


@entry
def begin(terms_address: int, chosen: Flags, seats: Ints, orders: Ints) -> int:
    """Orders a new episode in each chosen game, and counts them."""
    terms = at(Terms, terms_address, 0)
    starts = 0
    for game in range(terms.games):
        if chosen[terms.first_row + game]:
            _begin(terms, game, seats[terms.first_row + game], orders, starts)
            starts += 1
    return starts


@inline
def _begin(terms: Terms, game: int, seat: int, orders: Ints, place: int) -> None:
    """The learner always has seat 0 of the batch, so it is the deal that moves round the table."""
    episode = at(Episode, terms.episodes, game)
    if seat == NONE:
        seat = ((mix64(episode.number) >> 8) & (2**48 - 1)) % terms.players
    orders[GAME, place] = game
    orders[DEAL, place] = episode.number * MAX_GAME_HOLES
    orders[FIRST_SEAT, place] = terms.players - seat if seat else 0
    episode.number += 1
    episode.stage = STARTING
    episode.paid = 0
    episode.steps = 0


@inline
def _allows(legal: int, action: int) -> bool:
    return 0 <= action < 32 and (legal >> action) & 1 != 0


@entry
def submit(terms_address: int, actions: Ints, flags: Flags, orders: Ints) -> tuple[int, int]:
    """Orders the learner's actions, or a new episode where one is done. Counts those, and the illegal actions."""
    terms = at(Terms, terms_address, 0)
    starts = 0
    illegal = 0
    for game in range(terms.games):
        episode = at(Episode, terms.episodes, game)
        action = actions[terms.first_row + game]
        orders[ACTION, game] = NONE
        if episode.stage == DONE:
            _begin(terms, game, terms.seat, orders, starts)
            starts += 1
            continue
        if not _allows(episode.legal, action):
            action = PASS if _allows(episode.legal, PASS) else first_lane(episode.legal)
            flags[ILLEGAL, terms.first_row + game] = True
            episode.was_legal = episode.legal
            illegal += 1
        if episode.stage == PLAYING:
            orders[ACTION, game] = action
        episode.stage = PLAYING
        episode.steps += 1
    return starts, illegal


@entry
def earned(survey: Survey, game: int, seat: int, reward: int) -> float:
    """All that a seat has earned in its episode so far."""
    players = len(survey) - exchange.STROKES
    mine = survey[exchange.STROKES + seat, game]
    total = lower = level = 0
    for player in range(players):
        strokes = survey[exchange.STROKES + player, game]
        total = total + strokes
        lower = lower + (strokes < mine)
        level = level + (strokes == mine)
    if reward == _WIN:
        return float((survey[exchange.PHASE, game] == SCORED and not lower) / level)
    return float(-mine) if reward == _STROKES else float(scaled_margin(mine, total, players) / (players - 1))


@entry
def conclude(
    terms_address: int,
    survey: Survey,
    stepped: bool,
    masks: Masks,
    rewards: NDArray[np.float64],
    flags: Flags,
    facts: Survey,
) -> None:
    """Reports on each game. `facts` has its seat and strokes. Unless they have all `stepped`, none is paid or ends."""
    terms = at(Terms, terms_address, 0)
    for game in range(terms.games):
        episode = at(Episode, terms.episodes, game)
        row = terms.first_row + game
        over = survey[exchange.PHASE, game] == SCORED
        first_seat = survey[exchange.FIRST_SEAT, game]
        legal = episode.legal = 1 << PASS if over else survey[exchange.LEGAL, game]
        for action in range(masks.shape[1]):
            masks[row, action] = (legal >> action) & 1
        facts[row, 0] = terms.players - first_seat if first_seat else 0
        if episode.stage == STARTING:
            episode.stage = OWED if over else PLAYING
        elif stepped:
            total = earned(survey, game, 0, terms.reward)
            rewards[row] = total - episode.paid
            episode.paid = total
            for player in range(terms.players):
                facts[row, 1 + player] = survey[exchange.STROKES + player, game]
            if over or episode.steps == terms.max_steps:
                flags[TERMINATED, row] = over
                flags[TRUNCATED, row] = episode.steps == terms.max_steps
                flags[CAPPED, row] = survey[exchange.CAPPED, game]
                episode.stage = DONE
