"""Playing a suite's matches, and turning them into scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec, parse_agent
from golfsim.arena.comparison import Comparison, run_comparison
from golfsim.benchmarking.suites import FILES, SUITES, Fixture, games_of
from golfsim.errors import GolfError, Interrupted, option
from golfsim.frames import frame
from golfsim.rules.wording import title
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import shifted
from golfsim.runs.runner import Runner, runner_for
from golfsim.stats.estimates import Estimate, shown
from golfsim.stats.moments import Measure
from golfsim.studies.solving.grading import grade
from golfsim.version import __version__

if TYPE_CHECKING:
    import pandas as pd

# Between near equals over nine holes, ten points of games won go with about a stroke a hole.
STROKES_FOR_EVERY_GAME = 10
_FEWEST_GAMES = 20


@dataclass(frozen=True)
class _Played:
    """One match, with the agent's exact loss if the game is solved."""

    fixture: Fixture
    match: Comparison
    loss: Estimate | None

    @property
    def is_whole(self) -> bool:
        return self.match.holes == self.fixture.holes

    @property
    def score(self) -> Estimate:
        """In strokes a hole, where 0 is level with the opponent."""
        if self.loss:
            return replace(self.loss, mean=-self.loss.mean, is_loss=False)
        if self.fixture.scored_by == "margin":
            return self.match.estimate(Measure.MARGIN)
        won = self.match.estimate(Measure.WIN)
        scale = STROKES_FOR_EVERY_GAME
        beyond_a_fair_share = won.mean - 1 / self.fixture.players
        return replace(
            won, mean=scale * beyond_a_fair_share, se=scale * won.se, unmet=scale * won.unmet, is_share=False
        )

    def to_dict(self) -> dict[str, Any]:
        match = self.match
        rules = self.fixture.rules
        return {
            **vars(self.fixture),
            "rules": rules if isinstance(rules, str) else title(rules),
            "holes": match.holes,
            "capped": match.capped,
            **match.estimate(Measure.MARGIN).columns("margin"),
            **match.estimate(Measure.WIN).columns("win"),
            **({"games": match.games} if match.games else {}),
            **(self.loss.columns("loss") if self.loss else {}),
        }


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The result of `benchmark`. A score is the mean of some matches' scores, in strokes a hole."""

    agent: str
    suite: str
    _played: dict[Fixture, _Played]

    def _score(self, game: str | None = None) -> Estimate:
        return Estimate.average([each.score for fixture, each in self._played.items() if game in (None, fixture.game)])

    @property
    def score(self) -> float:
        return self._score().mean

    @property
    def score_se(self) -> float:
        return self._score().se

    @property
    def left_out(self) -> list[str]:
        """The games that the agent did not enter."""
        return games_of(fixture for fixture in SUITES[self.suite] if fixture not in self._played)

    @property
    def verdict(self) -> str:
        score = shown(self._score().columns("score"), "score", signed=True)
        part = f", over {', '.join(games_of(self._played))} only" * bool(self.left_out)
        return f"{self.agent} scores {score} strokes a hole in suite {self.suite}{part}."

    @cached_property
    def matches(self) -> "pd.DataFrame":
        """A row for each match."""
        return frame(self.to_dict()["matches"])

    @cached_property
    def games(self) -> "pd.DataFrame":
        """A row for each game, with its own score."""
        return frame(self.to_dict()["game_scores"])

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        matches = [played.to_dict() for played in self._played.values()]
        every_hole = all(played.is_whole for played in self._played.values())
        return {
            "version": __version__,
            "suite": self.suite,
            "agent": self.agent,
            **self._score().columns("score"),
            "complete": every_hole and not self.left_out,
            "left_out": self.left_out,
            **{count: sum(match[count] for match in matches) for count in ("holes", "capped")},
            "game_scores": [{"game": game} | self._score(game).columns("score") for game in games_of(self._played)],
            "matches": matches,
        }

    def __repr__(self) -> str:
        return f"<Benchmark: {self.verdict}>"


def run(
    config: RunConfig,
    spec: Spec,
    suite: str,
    chosen: Sequence[Fixture] | None,
    holes: int | None,
    progress: Progress | None,
) -> Benchmark:
    """With no matches `chosen`, it plays all that the agent does not refuse."""
    tables = {
        fixture: replace(config.under(fixture.rules, fixture.players), seed=fixture.seed) for fixture in SUITES[suite]
    }
    fixtures = chosen or _accepted(spec, tables)
    request = {"command": "benchmark", "suite": suite, "games": games_of(fixtures), "holes": holes}
    with runner_for(config, [spec], request) as runner:
        played = {}
        for part, fixture in enumerate(fixtures):
            share = shifted(progress, part, len(fixtures))
            try:
                played[fixture] = _play(runner, tables[fixture], spec, fixture, holes, share)
            except GolfError as error:
                hint = "\nTo enter some games and not others, name them with " + option("only") + "."
                raise GolfError(f"In {fixture.game}: " + error.cause, error.remedy + hint) from error.__cause__
        result = Benchmark(spec.name, suite, played)
        if config.out is not None:
            contents = dict(zip(FILES, (result.matches, result.games), strict=True))
            runner.save({"command": "benchmark", **result.to_dict()}, contents)
    return result


def _play(
    runner: Runner, table: RunConfig, spec: Spec, fixture: Fixture, most_holes: int | None, progress: Progress | None
) -> _Played:
    holes = min(most_holes or fixture.holes, fixture.holes)
    whole_games = fixture.scored_by == "games"
    is_graded = fixture.scored_by == "loss"
    count = max(math.ceil(holes / table.rules.game_holes), _FEWEST_GAMES) if whole_games else holes
    pair = [spec, parse_agent(fixture.opponent)]
    match = run_comparison(runner, table, pair, count, whole_games, None, shifted(progress, 0, 1 + is_graded))
    if match.interrupted:
        raise Interrupted(None)
    loss = grade(runner, table, spec, holes, shifted(progress, 1, 2)).losses["loss"] if is_graded else None
    return _Played(fixture, match, loss)


def _accepted(spec: Spec, tables: dict[Fixture, RunConfig]) -> list[Fixture]:
    """Weights, for one, refuse any game but their own."""
    agent = load_agent(spec)
    accepted = []
    refusals = []
    for fixture, table in tables.items():
        try:
            agent.policy(table.rules, table.players)
            accepted.append(fixture)
        except GolfError as error:
            refusals.append(error)
    if not accepted:
        raise refusals[0]
    return accepted
