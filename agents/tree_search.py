"""Information-set tree search for many games at once, with any policy and value function. It uses only `Games`.

golfsim solve agents/tree_search.py:simulations=256 --holes 2000

Each simulation deals the hidden cards anew, walks down a tree whose nodes are what a player can see, and asks the
evaluator about the first position that is new to it. At the root, sequential halving shares out the simulations, and
every move is tried in the same worlds, so that little luck is left between them.
"""

from collections.abc import Callable

import numpy as np

from golfsim import Games, View

Evaluator = Callable[[Games], tuple[np.ndarray, np.ndarray]]
"""For unfinished games: (n, actions) prior chances of each move, and (n) the mover's expected margin."""

HALVINGS = 3
SHARPNESS = 2  # below the root, where each poor move that is tried lowers the value of the moves that led to it
RAREST_PRIOR = 1e-4


def act(view: View, simulations: int = 256, agent: str = "expert") -> np.ndarray:
    """With no simulations, it makes the agent's own move."""
    return search(view, by_playout(agent), simulations, doubt=35)


def by_playout(agent: str) -> Evaluator:
    def evaluate(games: Games) -> tuple[np.ndarray, np.ndarray]:
        everyone = np.arange(games.n)
        movers = games.mover
        priors = 0.1 * games.legal
        priors[everyone, games.act(agent)] = 1
        return priors, _margins(games.play_out(agent))[everyone, movers]

    return evaluate


def search(view: View, evaluate: Evaluator, simulations: int, doubt: float) -> np.ndarray:
    """A move for each game.

    A move must gain `doubt` strokes, summed over its simulations, to make up for 1 of log prior. So a noisy value
    function needs a large doubt, or luck will overrule a good policy.
    """
    generator = np.random.default_rng(int(view.noise[0] * 2**32))

    def imagine() -> Games:
        return Games.from_view(view, seed=int(generator.integers(2**32)))  # the mover has seat 0

    tree = Tree(view.legal.shape[1], doubt)
    roots = tree.add(view.n)
    tree.set_priors(roots, evaluate(imagine())[0], view.legal)
    in_the_running = view.legal.copy()
    for _ in range(HALVINGS):
        rivals = in_the_running.sum(axis=1)
        worlds = np.ceil(simulations / HALVINGS / rivals) * (rivals > 1)
        for world in range(int(worlds.max())):
            games, moves = np.nonzero(in_the_running & (world < worlds)[:, None])
            simulate(tree, imagine()[games], roots[games], moves, evaluate)
        places = (-tree.scores(roots, in_the_running)).argsort(axis=1).argsort(axis=1)
        in_the_running &= places < np.maximum(np.ceil(rivals / 2), 2)[:, None]
    return tree.scores(roots, in_the_running).argmax(axis=1)


def simulate(tree: "Tree", trials: Games, roots: np.ndarray, moves: np.ndarray, evaluate: Evaluator) -> None:
    """Makes a root's move in each trial, walks on to a new node or the hole's end, and backs up the result."""
    nodes = roots.copy()
    actions = moves.copy()
    walking = np.ones(trials.n, bool)
    margins = np.zeros((trials.n, trials.players))
    path = []
    while walking.any():
        path.append((np.flatnonzero(walking), nodes[walking], actions[walking], trials.mover[walking]))
        margins += trials.step(actions, mask=walking)
        walking &= ~trials.over
        nodes[walking], is_new = tree.find(roots[walking], trials.mover[walking], trials.observe()[walking])
        walking[walking] = ~is_new
        actions[walking] = tree.choose(nodes[walking], trials.legal[walking])

    if len(leaves := np.flatnonzero(~trials.over)):
        priors, values = evaluate(trials[leaves])
        tree.set_priors(nodes[leaves], priors, trials.legal[leaves])
        margins[leaves] = -values[:, None] / (trials.players - 1)
        margins[leaves, trials.mover[leaves]] = values
    for walkers, visited, taken, movers in path:
        np.add.at(tree.visits, (visited, taken), 1)
        np.add.at(tree.totals, (visited, taken), margins[walkers, movers])


class Tree:
    """A row for each node, in the trees of all the games. A node's totals are its mover's margins."""

    def __init__(self, actions: int, doubt: float) -> None:
        self.doubt = doubt
        self.size = 0
        self.by_key: dict[float, int] = {}
        self.log_priors, self.visits, self.totals = np.zeros((3, 0, actions), np.float32)
        self.mixer = np.empty(0)

    def add(self, count: int) -> np.ndarray:
        self.size += count
        if self.size > len(self.visits):
            room = ((0, self.size), (0, 0))
            self.log_priors = np.pad(self.log_priors, room)
            self.visits = np.pad(self.visits, room)
            self.totals = np.pad(self.totals, room)
        return np.arange(self.size - count, self.size)

    def find(self, roots: np.ndarray, movers: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The node for what each mover sees, known by a random projection of it, and whether that node is new."""
        if not len(self.mixer):
            self.mixer = np.random.default_rng(0).random(seen.shape[1] + 2)
        keys = np.einsum("gf,f->g", seen, self.mixer[2:]) + roots * self.mixer[0] + movers * self.mixer[1]
        first_new = self.size
        unused = first_new - len(self.by_key)  # the roots have no keys
        known = self.by_key
        nodes = np.array([known.setdefault(key, unused + len(known)) for key in keys.tolist()], int)
        self.add(unused + len(known) - first_new)
        return nodes, nodes >= first_new

    def set_priors(self, nodes: np.ndarray, priors: np.ndarray, legal: np.ndarray) -> None:
        shares = priors * legal / (priors * legal).sum(axis=1, keepdims=True)
        self.log_priors[nodes] = np.log(np.maximum(shares, RAREST_PRIOR))

    def scores(self, nodes: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Log-odds that each move is the best: its prior, and all that it has gained on the node's mean."""
        visits = self.visits[nodes] * allowed
        totals = self.totals[nodes] * allowed
        mean = totals.sum(axis=1, keepdims=True) / np.maximum(visits.sum(axis=1, keepdims=True), 1)
        return np.where(allowed, self.log_priors[nodes] + (totals - visits * mean) / self.doubt, -np.inf)

    def choose(self, nodes: np.ndarray, legal: np.ndarray) -> np.ndarray:
        """The move whose share of the visits is furthest below its chance of being the best."""
        scores = self.scores(nodes, legal)
        chances = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
        chances /= chances.sum(axis=1, keepdims=True)
        visits = self.visits[nodes]
        return np.where(legal, chances - visits / (1 + visits.sum(axis=1, keepdims=True)), -np.inf).argmax(axis=1)


def _margins(strokes: np.ndarray) -> np.ndarray:
    others = (strokes.sum(axis=1, keepdims=True) - strokes) / (strokes.shape[1] - 1)
    return others - strokes
