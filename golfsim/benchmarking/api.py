"""`benchmark`. It checks its arguments before it loads Numba, so mistakes are told at once."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from golfsim.agents.spec import AgentLike, parse_agent
from golfsim.benchmarking.suites import FILES, SUITES, fixtures_of
from golfsim.errors import checked_choice, whole_number
from golfsim.files import StrPath, noting_inputs
from golfsim.runs.cautions import warn_before_play
from golfsim.runs.config import ClusterLike, Progress, RunConfig

if TYPE_CHECKING:
    from golfsim.benchmarking.scores import Benchmark

_FEWEST_FOR_A_MATCH = 20  # holes


@noting_inputs()
def benchmark(
    agent: AgentLike,
    *,
    suite: str = "v1",
    only: str | Iterable[str] | None = None,
    holes: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Benchmark":
    """Gives an agent one score, from matches whose rules, deals and opponents never change.

    Args:
        agent: Anything that `simulate` accepts as one.
        suite: `"v2"`, which ranks strong agents truly, or `"v1"`.
        only: The games to enter. By default, all that the agent does not refuse.
        holes: For a slow agent: play only the first so many of each match.
        threads: By default, all the cores. The result does not depend on it.
        cluster: A Dask client, a scheduler's address or "local:N", to play on.
        out: A folder for tables and a manifest. With it, the same call carries on after an interruption.
        overwrite: Whether earlier results may be replaced.
        progress: Called with the work done and the work in all.
    """
    spec = parse_agent(agent)
    suite = checked_choice("suite", suite, SUITES)
    fixtures = None if only is None else fixtures_of(suite, only)
    first = SUITES[suite][0]
    most_holes = max(fixture.holes for fixture in SUITES[suite])
    count = None if holes is None else whole_number("holes", holes, _FEWEST_FOR_A_MATCH, most_holes)
    config = RunConfig.checked(first.rules, first.players, first.seed, threads, cluster, out, overwrite)
    config.check_out(FILES)
    warn_before_play([config], [spec], threads)

    from golfsim.benchmarking import scores

    return scores.run(config, spec, suite, fixtures, count, progress)
