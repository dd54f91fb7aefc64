"""`solve`. It checks its arguments before it loads Numba, so mistakes are told at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from golfsim.agents.seating import MAX_AGENTS, parse_agents
from golfsim.agents.spec import AgentLike
from golfsim.errors import GolfError
from golfsim.files import StrPath, noting_inputs
from golfsim.rules.model import RulesLike
from golfsim.runs.config import ClusterLike, Progress, RunConfig, check_count
from golfsim.solver.scope import check_solvable

if TYPE_CHECKING:
    from golfsim.studies.solving.solved import Solved

DEFAULT_RULES = "four-card-open"
_FILES = ("report.html", "map.png", "map.csv", "thresholds.csv", "grids.csv", "agents.csv", "worst.csv")


@noting_inputs()
def solve(
    agents: AgentLike | Sequence[AgentLike] = (),
    *,
    rules: RulesLike = DEFAULT_RULES,
    players: int = 2,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> "Solved":
    """Solves a game exactly, and grades agents by the strokes that they give up against perfect play.

    Args:
        agents: One agent or several to grade, or none.
        rules: A game with an endless pack and no private cards. A large one says what it needs before it starts.
        players: It must be 2.
        holes: How many each agent plays against `optimal`, half from each seat. The default suits the agent.
        seed: Of those deals. Without it, one is drawn and reported.
        threads: For solving and grading. The default is all the cores.
        cluster: A Dask client, a scheduler's address or "local:N", to grade on.
        out: A folder for the exact answer to when to close, and for the grades.
        overwrite: Whether earlier results in `out` may be replaced.
        progress: Called with the work done and the work in all.
    """
    specs = parse_agents(agents)
    if len(specs) > MAX_AGENTS:
        raise GolfError(f"solve grades at most {MAX_AGENTS} agents at a time.")
    config = RunConfig.checked(rules, players, seed, threads, cluster, out, overwrite)
    count = check_count(holes)
    check_solvable(config.rules, config.players, config.threads)
    config.check_out(_FILES)

    from golfsim.studies.solving import solved

    return solved.run(config, specs, count, progress)
