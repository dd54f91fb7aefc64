"""Finding a card by playing it: a broad search, then single steps, and then dropping what is worth little.

Candidates always meet the same deals, and each round has new ones. The broad stages are played against `expert` and
the card itself, which are fast. Against `expert` alone, a card would learn to count on its patience.
"""

import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.file import shipped_card
from golfsim.agents.card.numbers import UNKNOWN_COUNTS, Card, Numbers
from golfsim.agents.loader import load_agent
from golfsim.stats.jackknife import Batched
from golfsim.studies.card.space import JUDGED_LAST, Space
from golfsim.studies.card.stalling import unstalled
from golfsim.studies.card_page import is_too_long
from golfsim.studies.experiments import Experiments
from golfsim.studies.participants import EXPERT, Sizes

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import cma

DEPENDS_ON = {"optimiser": f"cma {cma.__version__}"}  # another version may try other cards, so cannot carry a run on
SIZES = Sizes(with_expert=200_000, with_learned=64_000)
WORTH_A_LINE = 0.025  # strokes a hole, with the usual pack
ROUNDS = 60  # about

_FIRST_DEAL = 2**40  # apart from the deals that anything is measured on
_FAST = 1_000_000  # `default_holes`, for an opponent that the broad stages can afford
_POPULATION, _GENERATIONS = 16, 40
_HOLES_FOR_A_GENERATION = 1500  # a small run has fewer
_FINALISTS = 5
# Strokes for each stride from the start. Where numbers hardly matter, this keeps them small, and alike between seeds.
_PULL = 0.008
_GOING_WITH = {"unknown_at_1": UNKNOWN_COUNTS[1:], "unknown_card": ("unknown_card", "peeked_card", "spots_pairs")}


@dataclass(frozen=True)
class _Opposition:
    agent: Agent
    holes: int
    with_itself: bool  # whether half the holes are against the best card so far


def shipped_for(experiments: Experiments) -> Card | None:
    """The card of `basic`, if it was made for this very table and the study has no players of its own."""
    config = experiments.config
    who = experiments.participants
    card = None if who.were_named or who.against else shipped_card(config.rules, config.players)
    return card if card and card.players == config.players else None


class Tuner:
    def __init__(self, experiments: Experiments) -> None:
        self._experiments = experiments
        self._config = experiments.config
        self._next_deal = _FIRST_DEAL
        who = experiments.participants
        real = load_agent(who.opponent)
        is_yardstick = who.against is not None or who.suits_one_game
        self._real = _Opposition(real, experiments.holes_with(SIZES, who.opponent), not is_yardstick)
        is_fast = who.against is not None and real.default_holes >= _FAST
        sparring = who.opponent if is_fast else EXPERT
        self._sparring = self._real
        if not is_fast:
            self._sparring = _Opposition(load_agent(EXPERT), experiments.holes_with(SIZES, EXPERT), with_itself=True)
        usual = experiments.duel(lambda _: load_agent(EXPERT), self._sparring.holes / 10, opponent=sparring)
        self.space = Space(self._config.rules, self._config.players, usual["strokes"].mean)

    def player(self, numbers: Numbers) -> CardPlayer:
        return CardPlayer(Card(self._config.rules, self._config.players, numbers))

    def _deals(self, holes: float) -> range:
        deals = range(self._next_deal, self._next_deal + max(int(holes / self._config.players), 2))
        self._next_deal = deals.stop
        return deals

    def _margins(self, cards: Sequence[Numbers], opposition: _Opposition, share: float) -> list[Batched]:
        """Over a share of the opposition's holes. The first card is the best so far."""
        players = [self.player(numbers) for numbers in cards]
        rivals = [opposition.agent, *players[: opposition.with_itself]]
        return self._experiments.contest(players, rivals, self._deals(share * opposition.holes / len(rivals)))

    def tune(self) -> Numbers:
        numbers = self._climb(self._search(), self._sparring, JUDGED_LAST, sweeps=2)
        numbers, dropped = self._prune(numbers)
        sweeps = 5 if self._experiments.participants.suits_one_game else 2
        numbers = self._climb(numbers, self._real, [*dropped, *JUDGED_LAST], sweeps=sweeps)
        least = WORTH_A_LINE * self.space.card_scale
        for key in JUDGED_LAST:
            if line := self.space.lines_of(numbers).get(key):
                without, worth = self._best_of_each(numbers, {key: line}, self._real, 2)[key]
                numbers = without if worth < least else numbers
        if orderly := self.space.in_order(numbers):
            tidier, loss = self.best_of_each(numbers, {"table": orderly})["table"]
            numbers = tidier if loss < least else numbers
        numbers = unstalled(self.space, numbers)
        return self._prune(numbers)[0] if is_too_long(self.player(numbers).card) else numbers

    def beats(self, numbers: Numbers, other: Numbers) -> bool:
        """Beyond the 95% interval, on deals that neither was chosen on."""
        theirs, ours = self._margins([other, numbers], self._real, 4)
        return ours.minus(theirs).interval[0] > 0

    def best_of_each(self, numbers: Numbers, groups: dict[str, list[Numbers]]) -> dict[str, tuple[Numbers, float]]:
        """Each group's best card, and how far it falls short of `numbers`."""
        return self._best_of_each(numbers, groups, self._sparring, 0.6)

    def _best_of_each(
        self, numbers: Numbers, groups: dict[str, list[Numbers]], opposition: _Opposition, share: float
    ) -> dict[str, tuple[Numbers, float]]:
        cards = [numbers, *(other for group in groups.values() for other in group)]
        means = dict(zip(cards, (each.mean for each in self._margins(cards, opposition, share)), strict=True))
        best = {name: max(group, key=means.__getitem__) for name, group in groups.items()}
        return {name: (other, means[numbers] - means[other]) for name, other in best.items()}

    def _search(self) -> Numbers:
        """CMA-ES over all the numbers at once, rounding each candidate to a card."""
        space = self.space
        start = self.space.start()
        origin = np.array(list(start.values()))
        strides = np.array([space.stride(key) for key in start])
        generator = np.random.default_rng(self._config.seed)
        # With a seed of its own, cma would set NumPy's global one.
        options = {"seed": np.nan, "randn": lambda *shape: generator.standard_normal(shape)}
        search = cma.CMAEvolutionStrategy(0 * origin, 1, options | {"popsize": _POPULATION, "verbose": -9})

        def card_at(place: np.typing.ArrayLike) -> Numbers:
            return space.card_at(dict(zip(start, (origin + strides * place).tolist(), strict=True)))

        generations = min(max(self._sparring.holes // _HOLES_FOR_A_GENERATION, 1), _GENERATIONS)
        means = []
        for generation in range(generations):
            places = search.ask()
            share = 0.04 + 0.16 * generation / generations  # the differences shrink as it closes in
            _, *margins = self._margins([card_at(place) for place in (search.mean, *places)], self._sparring, share)
            pulls = _PULL * space.card_scale * np.abs(places).sum(axis=1)
            search.tell(places, (pulls - [margin.mean for margin in margins]).tolist())
            means.append(np.array(search.mean))
        return card_at(np.mean(means[-1 - generations // 6 :], axis=0))

    def _climb(self, numbers: Numbers, opposition: _Opposition, fixed: Collection[str], sweeps: int) -> Numbers:
        """Tries a step in every number, and then the best few, alone and together, for longer."""
        for _ in range(sweeps):
            moves = self.space.moves_from(numbers, fixed)
            _, *margins = self._margins(
                [numbers, *(self.space.moved(numbers, move) for move in moves)], opposition, 0.4
            )
            best = [moves[index] for index in np.argsort([-each.mean for each in margins], kind="stable")[:_FINALISTS]]
            tries = [*([move] for move in best), *(best[:count] for count in (2, 3, _FINALISTS))]
            cards = list(dict.fromkeys([numbers, *(self.space.moved(numbers, *some) for some in tries)]))
            margins = self._margins(cards, opposition, 1.6)
            gains = [margin.minus(margins[0]) for margin in margins]
            chosen = max(range(len(cards)), key=lambda index: gains[index].mean - gains[index].se)
            if not chosen:
                break
            numbers = cards[chosen]
        return numbers

    def _prune(self, numbers: Numbers) -> tuple[Numbers, list[str]]:
        """Drops the line that is worth least, while that is little or the page is too long. Gives the keys dropped."""
        dropped: list[str] = []
        doubtful = None  # once all are measured, only those that might go are measured again
        least = WORTH_A_LINE * self.space.card_scale
        while True:
            too_long = is_too_long(self.player(numbers).card)
            lines = self.space.lines_of(numbers)
            kept = [*self.space.floors, *JUDGED_LAST * (not too_long)]
            lines = {key: group for key, group in lines.items() if key not in kept}
            lines = {key: group for key, group in lines.items() if too_long or doubtful is None or key in doubtful}
            if not lines:
                return numbers, dropped
            without = self.best_of_each(numbers, lines)
            key = min(without, key=lambda key: without[key][1])
            if without[key][1] >= least and not too_long:
                return numbers, dropped
            doubtful = [other for other, (_, worth) in without.items() if worth < 2 * least]
            numbers = without[key][0]
            dropped += _GOING_WITH.get(key, [key])
