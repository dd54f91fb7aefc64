"""The chance of winning a whole game, by the totals, the holes left and who starts: Golf's match equity table.

It is worked out from a sample of holes that the agents at the table played. For two players that is all, and the table
is exact for the sample. For more, it holds the chance of finishing ahead of one rival, and those chances are joined by
a one-factor Gaussian copula: all of a player's leads share that player's own luck.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.features.margins import Floats
from golfsim.engine.games import next_starters
from golfsim.engine.jit import kernel
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import Memory, Single, Struct, at, local, sized
from golfsim.engine.state import NONE, Scores
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS
from golfsim.rules.model import Rules
from golfsim.search.holes import play_holes
from golfsim.search.measured import SEED, Arrays, affordable_holes, measured

_HOLES = 2000, 48_000  # the fewest and the most in the sample, over all the starters
_LEADS = 4096  # in a table for a fixed number of holes
_TOTALS = 128  # each way, in a table for a target
_LONGEST_RACE = 40  # holes. A target that is further off is as good as a fixed number of holes
_SPREADS = 8  # standard deviations of the lead that a table covers
_PROBIT = 1.702  # by which the logistic curve is all but the normal one
_NODES = 7  # over a player's own luck
_SURE = 1e-12


@dataclass(frozen=True)
class Standing:
    """How a game stands before a hole. Players are counted from the one whose chance is wanted."""

    totals: tuple[int, ...]
    holes_left: int | None  # after this one, or None in a game to a target
    starter: int = 0  # of this hole

    @classmethod
    def in_view(cls, view: View) -> "Standing":
        left = int(view.holes_left[0])
        starter = max(int(snapshot_of(view).read("starter")[0]), 0)
        return cls(tuple(view.totals[0].tolist()), None if left == NONE else left, starter)

    @property
    def is_a_single_hole(self) -> bool:
        return self.holes_left == 0 and not any(self.totals)

    def is_near_the_end(self, rules: Rules) -> bool:
        """Whether the totals may well change the best move. Earlier, the best margin is all but the best chance too."""
        if self.holes_left is None:
            return rules.target - max(self.totals) <= rules.slots * rules.card_sd * 1.5
        return self.holes_left <= 1 and len(set(self.totals)) > 1


class Equity(Struct):
    """A standing, with a table of the odds against finishing ahead of a rival once this hole is over."""

    in_use: bool
    totals: list[int] = sized(MAX_PLAYERS)
    starter: int
    is_last_hole: bool
    target: int  # or 0
    odds: int  # the address of (next starters, highest totals, leads) singles
    highest_totals: int
    leads: int
    lowest_total: int  # the highest total of the table's first row
    step: float  # strokes from a row to the next, or from a column
    nodes: int
    node_weight: list[float] = sized(_NODES)
    node_odds: list[float] = sized(_NODES)


class _Cell(Struct):
    odds: Single


class _Rivals(Struct):
    odds: list[float] = sized(MAX_PLAYERS)


@dataclass(frozen=True)
class MatchEquity:
    memory: Memory  # an `Equity`
    odds: Floats | None = None  # which that points to
    sample_error: float = 0  # in standard deviations of the final lead: how far the sample's own luck may shift it

    def error_of(self, chance: float) -> float:
        """The standard error that a chance has from the table."""
        if not 0 < chance < 1:
            return 0
        return self.sample_error * NormalDist().pdf(NormalDist().inv_cdf(chance))


NO_GAME = MatchEquity(Memory(Equity))


def match_equity(standing: Standing, seated: tuple[Player, ...], rules: Rules) -> MatchEquity:
    """For seat 0, where every later hole is played by these players for its margin."""
    memory = Memory(Equity)
    equity = memory.array[0]
    equity["in_use"] = True
    equity["totals"][: len(seated)] = standing.totals
    equity["starter"] = standing.starter
    equity["is_last_hole"] = standing.holes_left == 0
    if standing.holes_left == 0:
        return MatchEquity(memory)

    holes = _sample_of_holes(seated, rules)
    holes_left = standing.holes_left
    if holes_left is None:
        equity["target"] = rules.target
        holes_left = min(round((rules.target - max(standing.totals)) / max(holes.mean_strokes, 0.01)), MAX_GAME_HOLES)
    if standing.holes_left is None and holes_left <= _LONGEST_RACE:
        # Rounded down, so that one table serves a whole game.
        lowest = min(standing.totals) - min(standing.totals) % max(round(_LONGEST_RACE * holes.mean_strokes), 50)
        odds, equity["lowest_total"], equity["step"] = _race_to(rules.target, lowest, holes)
    else:
        odds, equity["step"] = _over_fixed_holes(holes_left, holes)
    equity["odds"] = odds.ctypes.data
    _, equity["highest_totals"], equity["leads"] = odds.shape
    luck, weights = np.polynomial.hermite_e.hermegauss(1 if len(seated) == 2 else _NODES)
    equity["nodes"] = len(luck)
    equity["node_weight"][: len(luck)] = weights / weights.sum()
    equity["node_odds"][: len(luck)] = np.exp(_PROBIT * luck)
    return MatchEquity(memory, odds, (max(holes_left, 1) / holes.count) ** 0.5)


def _odds_for_a_table_of(players: int, chances: Floats) -> Floats:
    """Among several rivals, half the variance of each lead is the player's own luck. The odds are those given it."""
    chances = chances.clip(_SURE, 1 - _SURE)
    if players == 2:
        return np.ascontiguousarray((1 - chances) / chances, np.float32)
    from scipy.special import ndtri  # slow to import

    return np.ascontiguousarray(np.exp(-_PROBIT * 2**0.5 * ndtri(chances)), np.float32)


@dataclass(frozen=True, eq=False)
class _Holes:
    """A sample of holes, with a row for seat 0 against each rival in each."""

    mine: Ints
    theirs: Ints
    starter: Ints
    next_starter: Ints
    players: int
    count: int  # of the holes

    @functools.cached_property
    def mean_strokes(self) -> float:
        return float(self.theirs.mean())

    def spectra(self, steps: Sequence[Floats], shape: tuple[int, ...]) -> dict[tuple[int, int], NDArray[np.complex128]]:
        """By starter and next starter: the Fourier transform of a hole's results, in steps of a table."""
        # A result that lies between two cells goes to either by a fixed dither, which keeps its mean.
        dither = np.arange(len(self.mine)) * 0.6180339887 % 1
        cells = np.ravel_multi_index([np.floor(axis + dither).astype(int) for axis in steps], shape, mode="wrap")
        spectra = {}
        for starter in range(self.players):
            started = self.starter == starter
            for following in np.unique(self.next_starter[started]).tolist():
                counts = np.bincount(cells[started & (self.next_starter == following)], minlength=np.prod(shape))
                spectra[starter, following] = np.fft.rfftn(counts.reshape(shape) / started.sum())
        return spectra


@functools.lru_cache(maxsize=8)
def _sample_of_holes(seated: tuple[Player, ...], rules: Rules) -> _Holes:
    sample = measured(_play_from_every_start, seated, rules)
    players = len(seated)
    strokes, starter, closer = (sample[name].astype(np.int64) for name in ("strokes", "starter", "closer"))
    following = next_starters(rules, strokes, starter, closer)
    # Among copies of one agent, each hole serves for every seat. So the sample favours none of them.
    seats = range(players if len(set(seated)) == 1 else 1)
    pairs = [
        (strokes[:, seat], strokes[:, rival], (starter - seat) % players, (following - seat) % players)
        for seat in seats
        for rival in range(players)
        if rival != seat
    ]
    mine, theirs, starters, followers = map(np.concatenate, zip(*pairs, strict=True))
    return _Holes(mine, theirs, starters, followers, players, len(strokes))


def _play_from_every_start(seated: Sequence[Player], rules: Rules) -> Arrays:
    players = len(seated)
    each = affordable_holes(seated, rules, *_HOLES) // players
    strokes = []
    closers = []
    for starter in range(players):
        from_starter = [*seated[starter:], *seated[:starter]]
        outcomes = play_holes(from_starter, rules, SEED + 1, range(starter * each, (starter + 1) * each))
        closer = outcomes["closer"]
        strokes.append(np.roll(outcomes["strokes"][:, :players], starter, axis=1))
        closers.append(np.where(closer == NONE, NONE, (closer + starter) % players))
    return {"strokes": np.vstack(strokes), "closer": np.hstack(closers), "starter": np.arange(players).repeat(each)}


@functools.lru_cache(maxsize=32)
def _over_fixed_holes(holes_left: int, holes: _Holes) -> tuple[Floats, int]:
    """The odds by (starter, 1, lead), in which a tie is half a win; and the table's step."""
    leads = holes.theirs - holes.mine
    reach = abs(leads.mean()) * holes_left + max(_SPREADS * leads.std() * holes_left**0.5, np.abs(leads).max())
    step = int(2 * reach // _LEADS) + 1
    hole = np.zeros((_LEADS // 2 + 1, holes.players, holes.players), complex)
    for (starter, following), spectrum in holes.spectra([-leads / step], (_LEADS,)).items():
        hole[:, starter, following] = spectrum
    spectra = np.linalg.matrix_power(hole, holes_left).sum(axis=2).T
    strokes_lost = np.fft.fftshift(np.fft.irfft(spectra), axes=1)
    chances = strokes_lost.cumsum(axis=1) - strokes_lost / 2
    return _odds_for_a_table_of(holes.players, chances[:, None]), step


@functools.lru_cache(maxsize=8)
def _race_to(target: int, lowest_now: int, holes: _Holes) -> tuple[Floats, int, int]:
    """The odds by (starter, highest total, lead), from value iteration; and the table's lowest total and its step."""
    fall, rise = np.quantile(holes.theirs, [0.001, 0.999]).round().astype(int).tolist()
    lowest = lowest_now + 2 * min(fall, 0)
    step = max(-(-(target - lowest) // _TOTALS), 1)
    before_target = -(-(target - lowest) // step)
    # Margins on both sides keep the transform's wrapping round away from the totals that matter.
    first = min(fall, 0) // step - 1
    cells = np.arange(first, before_target + max(rise, 0) // step + 2)
    mine, theirs = np.meshgrid(cells, cells, indexing="ij")
    as_it_stands = (np.sign(theirs - mine) + 1) / 2
    goes_on = (np.maximum(mine, theirs) < before_target) & (np.minimum(mine, theirs) >= 0)
    spectra = holes.spectra([-holes.mine / step, -holes.theirs / step], mine.shape)
    chances = np.array([as_it_stands] * holes.players)
    for _ in range(4 * _LONGEST_RACE):
        later = np.fft.rfft2(chances)
        now = np.zeros_like(later)
        for (starter, following), spectrum in spectra.items():
            now[starter] += spectrum * later[following]
        earlier = chances
        chances = np.where(goes_on, np.fft.irfft2(now, mine.shape), as_it_stands)
        if np.abs(chances - earlier).max() < 1e-5:
            break
    highest = np.arange(before_target)[:, None]
    lead = np.arange(-before_target, before_target)
    places = [np.maximum(highest - np.maximum(side * lead, 0), 0) - first for side in (1, -1)]
    return _odds_for_a_table_of(holes.players, chances[:, places[0], places[1]]), target - before_target * step, step


@kernel
def game_goes_on(rules: Rulebook, equity: Equity, hole: Scores) -> bool:
    """After the hole of one lane."""
    goes_on = not equity.is_last_hole
    for seat in range(rules.players if equity.target else 0):
        goes_on &= equity.totals[seat] + hole.strokes[seat] < equity.target
    return goes_on


@kernel
def chance_after(rules: Rulebook, equity: Equity, hole: Scores, starter: int) -> float:
    """Seat 0's chance of winning the game after the hole of one lane, if that seat starts the next."""
    mine = equity.totals[0] + hole.strokes[0]
    if not game_goes_on(rules, equity, hole):
        level = 1
        for seat in range(1, rules.players):
            if equity.totals[seat] + hole.strokes[seat] < mine:
                return 0
            level += equity.totals[seat] + hole.strokes[seat] == mine
        return 1 / level

    highest = mine
    for seat in range(1, rules.players):
        highest = max(highest, equity.totals[seat] + hole.strokes[seat])
    row = min(max(int((highest - equity.lowest_total) / equity.step), 0), equity.highest_totals - 1)
    rivals = local(_Rivals)
    for seat in range(1, rules.players):
        lead = (equity.totals[seat] + hole.strokes[seat] - mine) / equity.step
        column = min(max(int(lead + equity.leads // 2 + 0.5), 0), equity.leads - 1)
        rivals.odds[seat] = at(_Cell, equity.odds, (starter * equity.highest_totals + row) * equity.leads + column).odds
    chance = 0.0
    for node in range(equity.nodes):
        against = 1.0
        for seat in range(1, rules.players):
            against *= 1 + rivals.odds[seat] * equity.node_odds[node]
        chance += equity.node_weight[node] / against
    return chance
