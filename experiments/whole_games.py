"""What `learned` gains by playing for the game, for docs/performance.md.

    python experiments/whole_games.py [matches|exact]

`matches` seats `aim=game` against `aim=margin`. `exact` solves the last hole of `four-card-open` for the chance of
winning the game, and adds up how much of that chance each agent's moves give away against perfect play.
"""

import sys

import numpy as np

import golfsim
from golfsim import Action, Games, Phase, Rules, load_agent
from golfsim.rules.wording import title
from golfsim.search.equity import Standing
from golfsim.search.worlds import sample_worlds
from golfsim.solver.grids import number_grids, place_values
from golfsim.stats.estimates import Estimate, shown

SEED = 1
MATCHES = [  # rules, players, ply, games
    ("six-card-knock", 2, 1, 40_000),
    ("six-card", 2, 1, 100_000),
    ("four-card", 2, 1, 20_000),
    ("six-card-knock", 2, 0, 40_000),
    ("six-card-knock", 4, 1, 12_000),
    (Rules.load("six-card", target=100), 2, 1, 40_000),
]

SOLVED = Rules.load("four-card-open")
SWEEPS = 40  # turns before the cap. Hardly any hole lasts so long
GRADED_HOLES = 20_000
LEADS = (0, 5, 10)
TOWARDS_THE_END = 1e-6  # settles ties, or a player who is sure to win might put it off for ever


def matches():
    print("| Rules | Players | Depth | Games won | Games |\n|---|---|---|---|---|")
    for rules, players, ply, games in MATCHES:
        agents = [f"learned:ply={ply},aim={aim}" for aim in ("game", "margin")]
        result = golfsim.compare(*agents, rules=rules, players=players, games=games, seed=SEED).to_dict()
        won = shown(result, "win", percent=True)
        print(f"| `{title(Rules.load(rules))}` | {players} | {ply} | {won} | {games:,} |", flush=True)


class LastHole:
    """Each seat's chance of winning the game under perfect play, when seat 0 leads by so many strokes.

    Tables are by the mover's grid, the top discard and the other grid. A last top stands for a face-down card.
    """

    def __init__(self, lead):
        self.grids = grids = number_grids(SOLVED)
        self.chances = grids.chances.astype(np.float32)
        unfinished, scores = grids.unfinished, grids.scores
        closers_margin = scores - scores[:, None] - SOLVED.penalty * (scores < scores[:, None])
        wins = [(np.sign(closers_margin + ahead) + 1) / 2 for ahead in (lead, -lead)]
        self.as_closer = [(grids.score_chances @ win @ grids.score_chances.T).astype(np.float32) for win in wins]
        tops = (1, len(self.chances), 1)
        last_turns = [self.turn(np.tile(1 - self.as_closer[1 - seat].T[:, None], tops)) for seat in (0, 1)]
        self.closing = [np.ascontiguousarray(1 - last_turns[1 - seat].T) for seat in (0, 1)]
        self.after = [closing.copy() for closing in self.closing]
        self.playing_on = [None, None]
        for sweep in range(SWEEPS):
            seat = sweep % 2
            self.playing_on[seat] = 1 - self.turn(self.after[1 - seat]).T
            np.maximum(self.closing[seat][:unfinished], self.playing_on[seat], out=self.after[seat][:unfinished])
        self.after = [self.with_blind(after) for after in self.after]

    def with_blind(self, after):
        return np.concatenate([after, (self.chances @ after)[:, None]], axis=1)

    def turn(self, after):
        """The value of a turn, from that of the grids that it can leave."""
        grids, after = self.grids, self.with_blind(after)
        thrown = grids.cards[: grids.unfinished]
        swap = after[grids.successors[:, 0], thrown[:, :1]]
        for slot in range(1, SOLVED.slots):
            np.maximum(swap, after[grids.successors[:, slot], thrown[:, slot, None]], out=swap)
        stock = self.chances @ np.maximum(swap, after[: grids.unfinished, :-1])
        return np.maximum(swap, stock[:, None])

    def values(self, view, seat):
        places = place_values(SOLVED)
        codes = (view.cards + 1) @ places
        mine, theirs = self.grids.of_code[codes].T
        still_open = np.minimum(theirs, self.grids.unfinished - 1)

        def after(grid, top):
            ended = 1 - self.as_closer[1 - seat][theirs, grid]
            return np.where(view.closer > 0, ended, self.after[seat][grid, top, still_open])

        def swaps(held):
            swapped = self.grids.of_code[codes[:, :1] + (held[:, None] - view.cards[:, 0]) * places]
            return np.column_stack([after(grid, old) for grid, old in zip(swapped.T, view.cards[:, 0].T, strict=True)])

        values = np.zeros(view.legal.shape)
        if view.phase == Phase.DRAW:
            values[:, Action.TAKE] = swaps(view.top).max(axis=1)
            for rank, chance in enumerate(self.chances):
                values[:, Action.STOCK] += chance * np.maximum(swaps(np.full(view.n, rank)).max(1), after(mine, rank))
        elif view.phase == Phase.PLACE:
            values[:, Action.DISCARD] = after(mine, view.held)
            values[:, Action.SLOT :] = swaps(view.held)
        else:
            values[:, Action.KNOCK] = self.closing[seat][mine, view.top, theirs]
            values[:, Action.PASS] = self.playing_on[seat][mine, view.top, theirs]
        values[:, [Action.STOCK, Action.KNOCK]] += TOWARDS_THE_END
        return np.where(view.legal, values, -np.inf)


def given_away(hole, lead, agent, graded_seat):
    """In each hole, after an opening by `learned`. Seat 0 moves first."""
    games = Games(GRADED_HOLES, SOLVED, seed=SEED)
    for _ in range(2 * SOLVED.opening_cards):
        games.step(games.act("learned"))
    ((_, opened),) = games.views()
    lost = np.zeros(GRADED_HOLES)
    batch = next(sample_worlds(opened, None, SEED, Standing((50, 50 + lead), holes_left=0))[:GRADED_HOLES].forks(1))
    for decision in batch.decisions():
        values = hole.values(decision.view, decision.seat)
        actions = agent.act(decision.view) if decision.seat == graded_seat else values.argmax(axis=1)
        lost[decision.games] += values.max(axis=1) - values[np.arange(len(actions)), actions]
        batch.move(decision.games, actions)
    return lost


def exact():
    agents = ["optimal", "learned:aim=margin", "learned"]
    print(f"| Lead | {' | '.join(f'`{agent}`' for agent in agents)} |\n|---|---|---|---|")
    for lead in LEADS:
        hole = LastHole(lead)
        for seat in (0, 1) if lead else (0,):
            losses = [given_away(hole, lead, load_agent(agent), seat) for agent in agents]
            means = [Estimate(lost.mean(), lost.std(ddof=1) / len(lost) ** 0.5, len(lost)) for lost in losses]
            cells = [shown(mean.columns("lost"), "lost", percent=True) for mean in means]
            print(f"| {-lead if seat else lead} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("matches", "exact"):
        {"matches": matches, "exact": exact}[name]()
