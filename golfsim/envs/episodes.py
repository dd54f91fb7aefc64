"""The kernels that turn holes into episodes, for a learner in seat 0 of every lane."""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.chance import mix64
from golfsim.engine.exchange import Ints
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.legality import find_legal
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import HISTORY, OTHERS, Sight, look
from golfsim.engine.simd import (
    F64,
    I8,
    I32,
    I64,
    LANES,
    Mask,
    Struct,
    any_lane,
    at,
    first_lane,
    i32,
    lane_of,
    local,
    no_lanes,
    where,
)
from golfsim.engine.state import DRAW, HIGHEST_STARTS, KNOCKING, NONE, PASS, SCORED, SLOT, TO_DEAL, Block
from golfsim.envs.observation import Encoding, Figures, Observations, work_out, write_row
from golfsim.rules.limits import MAX_GAME_HOLES

REWARDS = ("margin", "strokes", "win")
_MARGIN, _STROKES, _WIN = range(len(REWARDS))

# An episode's stage. One that ended before the learner's first decision is owed a step to pay for it.
DONE, STARTING, PLAYING, OWED = range(4)
# The rows of a step's flags.
TERMINATED, TRUNCATED, CAPPED, ILLEGAL = range(4)
FLAGS = ILLEGAL + 1

Masks = NDArray[np.int8]
Flags = NDArray[np.bool_]


class Episodes(Struct):
    game: I64  # the number of the next episode, from which its deals and its seat follow
    paid: F64
    steps: I32
    legal: I32  # a bit for each action
    stage: I8
    capped: Mask


class Shard(Struct):
    """What the kernels need to know of some games, with the addresses of their structs."""

    rules: int
    encoding: int
    batch: int
    episodes: int
    games: int
    reward: int
    seat: int  # the learner's place in the deal, or NONE for a random one
    highest_starts: bool
    holes_left: int  # after the first
    max_steps: int  # or 0


@entry
def seed_episodes(shard_address: int, seeds: Ints) -> None:
    shard = at(Shard, shard_address, 0)
    for game in range(shard.games):
        # The shift leaves room to number the holes of each game.
        lane_of(at(Episodes, shard.episodes, game // LANES), game % LANES).game = (mix64(seeds[game]) >> 12) & (
            2**52 - 1
        )


@entry
def begin(shard_address: int, everywhere: bool, seat: int) -> None:
    """Starts a new episode where one is done, or everywhere."""
    shard = at(Shard, shard_address, 0)
    for game in range(shard.games):
        episode = lane_of(at(Episodes, shard.episodes, game // LANES), game % LANES)
        if everywhere or episode.stage == DONE:
            _begin(shard, episode, lane_of(at(Block, shard.batch, game // LANES), game % LANES), seat)


@kernel
def _begin(shard: Shard, episode: Episodes, hole: Block, seat: int) -> None:
    players = at(Rulebook, shard.rules, 0).players
    if seat == NONE:
        seat = ((mix64(episode.game) >> 8) & (2**48 - 1)) % players
    hole.phase, hole.deal, hole.holes_left = TO_DEAL, episode.game * MAX_GAME_HOLES, shard.holes_left
    hole.action, hole.first_seat = NONE, (players - seat) % players
    hole.starter = HIGHEST_STARTS if shard.highest_starts else hole.first_seat
    for player in range(players):
        hole.totals[player] = 0
    episode.game += 1
    episode.stage, episode.paid, episode.steps, episode.capped = STARTING, 0, 0, 0


@entry
def first_refused(shard_address: int, actions: Ints) -> int:
    """The first game in play whose action is illegal, or -1."""
    shard = at(Shard, shard_address, 0)
    for game in range(shard.games):
        episode = lane_of(at(Episodes, shard.episodes, game // LANES), game % LANES)
        if episode.stage != DONE and not _allows(episode.legal, actions[game]):
            return game
    return -1


@inline
def _allows(legal: int, action: int) -> bool:
    return 0 <= action < 32 and (legal >> action) & 1 != 0


@entry
def submit(shard_address: int, actions: Ints, flags: Flags, first: int) -> int:
    """Hands in the learner's actions, or starts afresh where an episode is done. Counts illegal ones."""
    shard, illegal = at(Shard, shard_address, 0), 0
    for game in range(shard.games):
        episode = lane_of(at(Episodes, shard.episodes, game // LANES), game % LANES)
        hole, action = lane_of(at(Block, shard.batch, game // LANES), game % LANES), actions[first + game]
        if episode.stage == DONE:
            _begin(shard, episode, hole, shard.seat)
            continue
        if not _allows(episode.legal, action):
            action = PASS if _allows(episode.legal, PASS) else first_lane(episode.legal)
            flags[ILLEGAL, first + game], illegal = True, illegal + 1
        if episode.stage == PLAYING:
            hole.action = action
        episode.stage, episode.steps = PLAYING, episode.steps + 1
    return illegal


@kernel
def _look(rules: Rulebook, encoding: Encoding, block: Block, seat: int, sight: Sight, figures: Figures) -> I32:
    """Looks from a seat in every lane, whatever its phase. Gives the legal actions as bits."""
    sight.follows_draw = False
    look(rules, block, seat, DRAW, ~no_lanes(), OTHERS | HISTORY, sight)
    phase, legal = where((block.mover == seat) & (block.phase <= KNOCKING), block.phase, NONE), i32(0)
    for each in range(KNOCKING + 1):
        sight.phase, here = each, phase == each
        if any_lane(here):
            find_legal(rules, sight)
            for action in range(SLOT + rules.slots):
                legal |= where(here & sight.legal[action], i32(1 << action), 0)
    work_out(rules, encoding, sight, phase, figures)
    return legal


@kernel
def _earned(players: int, hole: Block, seat: int, reward: int) -> float:
    """All that a seat has earned in the episode. A scored hole ends it, as any other is replaced at once."""
    over = hole.phase == SCORED
    mine = hole.totals[seat] + over * hole.strokes[seat]
    total = lower = level = 0
    for player in range(players):
        strokes = hole.totals[player] + over * hole.strokes[player]
        total, lower, level = total + strokes, lower + (strokes < mine), level + (strokes == mine)
    if reward == _WIN:
        return (over and not lower) / level
    return float(-mine) if reward == _STROKES else (total - players * mine) / (players - 1)


@entry
def conclude(
    shard_address: int,
    observations: Observations,
    masks: Masks,
    rewards: NDArray[np.float64],
    flags: Flags,
    facts: NDArray[np.int32],
    first: int,
    only_starting: bool,
) -> int:
    """Reports on each game, from row `first` on. `facts` has its seat and strokes. Counts those that ended."""
    shard, sight, figures, ended = at(Shard, shard_address, 0), local(Sight), local(Figures), 0
    rules, encoding = at(Rulebook, shard.rules, 0), at(Encoding, shard.encoding, 0)
    for block_index in range(-(-shard.games // LANES)):
        block, episodes = at(Block, shard.batch, block_index), at(Episodes, shard.episodes, block_index)
        if only_starting and not any_lane(episodes.stage == STARTING):
            continue
        legal = _look(rules, encoding, block, 0, sight, figures)
        episodes.legal = where(legal == 0, 1 << PASS, legal)
        for lane in range(min(LANES, shard.games - block_index * LANES)):
            hole, episode, row = lane_of(block, lane), lane_of(episodes, lane), first + block_index * LANES + lane
            if only_starting and episode.stage != STARTING:
                continue
            write_row(rules, encoding, lane_of(sight, lane), lane_of(figures, lane), observations[row])
            for action in range(masks.shape[1]):
                masks[row, action] = (episode.legal >> action) & 1
            facts[row, 0] = rules.players - hole.first_seat if hole.first_seat else 0
            over = hole.phase == SCORED
            if episode.stage == STARTING:
                episode.stage = OWED if over else PLAYING
                continue
            if over or shard.holes_left:
                earned = _earned(rules.players, hole, 0, shard.reward)
                rewards[row], episode.paid = earned - episode.paid, earned
                for player in range(rules.players):
                    facts[row, 1 + player] = hole.totals[player] + over * hole.strokes[player]
            if over or episode.steps == shard.max_steps:
                flags[TERMINATED if over else TRUNCATED, row] = True
                flags[CAPPED, row] = episode.capped != 0 or (over and hole.closer == NONE)
                episode.stage, ended = DONE, ended + 1
    return ended


@entry
def observe_seat(shard_address: int, seat: int, observation: Observations) -> int:
    """Writes what any seat knows of the first game. Gives its legal actions as bits."""
    shard, sight, figures = at(Shard, shard_address, 0), local(Sight), local(Figures)
    rules, encoding, episodes = at(Rulebook, shard.rules, 0), at(Encoding, shard.encoding, 0), local(Episodes)
    episodes.legal = _look(rules, encoding, at(Block, shard.batch, 0), seat, sight, figures)
    write_row(rules, encoding, lane_of(sight, 0), lane_of(figures, 0), observation)
    return int(lane_of(episodes, 0).legal)


@entry
def earned_by(shard_address: int, seat: int) -> float:
    """What any seat has earned in the first game."""
    shard = at(Shard, shard_address, 0)
    return _earned(at(Rulebook, shard.rules, 0).players, lane_of(at(Block, shard.batch, 0), 0), seat, shard.reward)
