"""`benchmark`: an agent's score in a fixed suite of matches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec, parse_agent
from golfsim.arena import outputs
from golfsim.arena.comparison import Comparison, run_comparison
from golfsim.arena.suites import SUITES, Fixture, games_of
from golfsim.errors import GolfError, Interrupted, option
from golfsim.frames import frame
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import shifted
from golfsim.runs.runner import runner_for
from golfsim.stats.estimates import Estimate, shown
from golfsim.stats.moments import Measure
from golfsim.version import __version__

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The result of `benchmark`. A score is the mean of some matches' margins, in strokes a hole."""

    agent: str
    suite: str
    _played: dict[Fixture, Comparison]

    def _score(self, game: str | None = None) -> Estimate:
        chosen = [match for fixture, match in self._played.items() if game in (None, fixture.game)]
        return Estimate.average([match.estimate(Measure.MARGIN) for match in chosen])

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
        matches = [
            vars(fixture)
            | {"holes": match.holes, "capped": match.to_dict()["capped"]}
            | match.estimate(Measure.MARGIN).columns("margin")
            | match.estimate(Measure.WIN).columns("win")
            for fixture, match in self._played.items()
        ]
        every_hole = all(match.holes == fixture.holes for fixture, match in self._played.items())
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
    pairs = {fixture: [spec, parse_agent(fixture.opponent)] for fixture in fixtures}

    request = {"command": "benchmark", "suite": suite, "games": games_of(fixtures), "holes": holes}
    with runner_for(config, [spec], request) as runner:
        played = {}
        for part, (fixture, pair) in enumerate(pairs.items()):
            share = shifted(progress, part, len(pairs))
            try:
                played[fixture] = run_comparison(
                    runner, tables[fixture], pair, holes or fixture.holes, False, None, share
                )
            except GolfError as error:
                hint = "\nTo enter some games and not others, name them with " + option("only") + "."
                raise GolfError(f"In {fixture.game}: " + error.cause, error.remedy + hint) from error.__cause__
            if played[fixture].interrupted:
                raise Interrupted(None)
        result = Benchmark(spec.name, suite, played)
        if config.out is not None:
            contents = dict(zip(outputs.BENCHMARK, (result.matches, result.games), strict=True))
            runner.save({"command": "benchmark", **result.to_dict()}, contents)
    return result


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
