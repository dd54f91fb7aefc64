"""Information-set tree search for many games at once, with any policy and value function. It uses only `Games`.

golfsim solve agents/tree_search.py:simulations=1024 --holes 2000

The hidden cards are dealt many times, and all those worlds go down the tree together. A node is the worlds that its
mover cannot tell apart. Every move that is tried there is tried in all of them, so that little luck is left between
the moves. A simulation is one path from the root to a leaf, which the value function judges.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from golfsim import Games, View

LUCK = 12  # strokes: a cautious first guess at how much a move's gain varies from world to world
FEWEST_TO_BRANCH = 128  # simulations: fewer are better spent on the root's moves alone
DEEPEST = 8  # moves
AT_ONCE = 2**14  # simulations: more at a time take more memory, and are no faster


@dataclass(frozen=True)
class Evaluator:
    """Both functions are given unfinished games, each with its own mover and phase."""

    policy: Callable[[Games], np.ndarray]
    """(n, actions): how likely each move is to be the best, in any unit. A move at 0 is never chosen."""
    value: Callable[[Games], np.ndarray]
    """(n, players): each seat's expected margin. It may use up the games."""
    stakes: float = 1.25
    """Strokes: the usual gap between a right move and a wrong one. More makes the search bolder."""
    error: float = 1
    """Strokes: how far the values can be wrong about that gap, however many worlds they are averaged over."""


def act(view: View, simulations: int = 256, agent: str = "expert") -> np.ndarray:
    """With no simulations, it makes the agent's own move."""
    return search(view, by_playout(agent), simulations)


def by_playout(agent: str) -> Evaluator:
    def policy(games: Games) -> np.ndarray:
        priors = 0.1 * games.legal
        priors[np.arange(games.n), games.act(agent)] = 1
        return priors

    return Evaluator(policy, lambda games: _margins(games.play_out(agent)))


def search(view: View, evaluator: Evaluator, simulations: int, breadth: int | None = None) -> np.ndarray:
    """A move for each game, from at most `simulations` each.

    `breadth` is how many of them one move may use in one world, to branch further down. By default it is small, as
    each draw splits the worlds many ways, and a node with few of them learns little.
    """
    breadth = breadth or (2 if simulations >= FEWEST_TO_BRANCH else 1)
    worlds = simulations // (breadth * int(view.legal.sum(axis=1).max()))
    together = max(AT_ONCE // max(simulations, 1), 1)
    parts = (view[first : first + together] for first in range(0, view.n, together))
    return np.concatenate([choose(part, evaluator, worlds, breadth) for part in parts])


def choose(view: View, evaluator: Evaluator, worlds: int, breadth: int) -> np.ndarray:
    seed = int(view.noise[0] * 2**32)
    priors = evaluator.policy(Games.from_view(view, seed=seed)) * view.legal
    if not worlds:
        return priors.argmax(axis=1)
    games = Games.from_view(view, worlds=worlds, seed=seed)
    roots = np.arange(view.n).repeat(worlds)
    margins = try_moves(games, games.legal, roots, np.full(games.n, breadth), evaluator, depth=0)
    gains = _gains(margins, games.mover, priors[roots])
    return log_odds(priors, worlds, _sums(gains, roots), _sums(gains**2, roots), evaluator).argmax(axis=1)


def try_moves(
    games: Games, tried: np.ndarray, paths: np.ndarray, shares: np.ndarray, evaluator: Evaluator, depth: int
) -> np.ndarray:
    """(n, actions, players): the margins after each move that is tried, and 0 for the rest.

    Games have the same number in `paths` if they came from one root by the same moves. `shares` has the simulations
    that each of a game's moves may use.
    """
    parents, moves = np.nonzero(tried)
    children = games[parents]  # copies, which draw the same cards
    outcomes = children.step(moves)
    _, paths = np.unique(paths[parents] * tried.shape[1] + moves, return_inverse=True)
    shares = shares[parents]
    is_inner = ~children.over & (shares >= 2) & (depth < DEEPEST)
    is_leaf = ~children.over & ~is_inner
    if is_inner.any():
        outcomes[is_inner] = play_on(children[is_inner], paths[is_inner], shares[is_inner], evaluator, depth + 1)
    if is_leaf.any():
        outcomes[is_leaf] = evaluator.value(children[is_leaf])
    margins = np.zeros((*tried.shape, games.players))
    margins[parents, moves] = outcomes
    return margins


def play_on(games: Games, paths: np.ndarray, shares: np.ndarray, evaluator: Evaluator, depth: int) -> np.ndarray:
    """(n, players): each world's margins after the best move of its node. The other moves leave no trace on them."""
    everyone = np.arange(games.n)
    _, firsts, nodes = np.unique(_keys(games, paths), return_index=True, return_inverse=True)
    priors = evaluator.policy(games[firsts])[nodes] * games.legal

    # Where it cannot afford every move, it follows the policy.
    tried = games.legal & (games.legal.sum(axis=1) <= shares)[:, None]
    tried[everyone, priors.argmax(axis=1)] = True
    margins = try_moves(games, tried, paths, shares // tried.sum(axis=1), evaluator, depth)

    # A world's move is chosen by the node's other worlds. Its own result would tell it the cards to come.
    gains = _gains(margins, games.mover, priors)
    totals = _sums(gains, nodes)[nodes] - gains
    squares = _sums(gains**2, nodes)[nodes] - gains**2
    others = np.maximum(np.bincount(nodes)[nodes] - 1, 1)
    odds = log_odds(priors * tried, others[:, None], totals, squares, evaluator)
    return margins[everyone, odds.argmax(axis=1)]


def log_odds(
    priors: np.ndarray, worlds: np.ndarray | int, totals: np.ndarray, squares: np.ndarray, evaluator: Evaluator
) -> np.ndarray:
    """That each move is the best, given the sums of its gains and of their squares.

    More worlds take away the luck, but not the evaluator's own error. If they did, a large search would trust its
    values over its policy however slight the gain, and play worse than a small one.
    """
    means = totals / worlds
    luck = (squares - totals * means + 2 * LUCK**2) / (worlds + 1)  # a variance, with the guess counted as two worlds
    evidence = 2 * evaluator.stakes * means / (luck / worlds + evaluator.error**2)
    with np.errstate(divide="ignore"):
        return np.log(priors) + evidence


def _gains(margins: np.ndarray, movers: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """(n, actions): what each move gives the mover, beyond the policy's own move in the same world."""
    everyone = np.arange(len(movers))
    own = margins[everyone, :, movers]
    return own - own[everyone, priors.argmax(axis=1), None]


def _sums(rows: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(nodes, column) for column in rows.T])


def _keys(games: Games, paths: np.ndarray) -> np.ndarray:
    """A random projection of the moves made and of what the mover sees, which is alike only within a node."""
    seen = games.observe()
    mixer = np.random.default_rng(0).random(seen.shape[1] + 1)
    return paths * mixer[0] + np.einsum("gf,f->g", seen, mixer[1:])


def _margins(strokes: np.ndarray) -> np.ndarray:
    others = (strokes.sum(axis=1, keepdims=True) - strokes) / (strokes.shape[1] - 1)
    return others - strokes
