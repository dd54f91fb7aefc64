"""`play`: seating a person among agents."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from golfsim.agents.seating import filling, parse_agents
from golfsim.agents.spec import AgentLike
from golfsim.errors import whole_number
from golfsim.files import StrPath, noting_inputs
from golfsim.frames import frame
from golfsim.rules.limits import MAX_GAME_HOLES, MIN_PLAYERS
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike
from golfsim.rules.wording import counted
from golfsim.runs.config import RunConfig
from golfsim.runs.spool import Spool
from golfsim.safekeeping import check_writable, claimed
from golfsim.shell import command_line

if TYPE_CHECKING:
    import pandas as pd


@noting_inputs()
def play(
    opponents: AgentLike | Sequence[AgentLike] = (),
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int | None = None,
    seat: int = 0,
    holes: int | None = None,
    remember: bool = False,
    record: StrPath | None = None,
    overwrite: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    ask: Callable[[str], str] = input,
    show: Callable[[str], None] = print,
) -> "pd.DataFrame":
    """Plays a game, and gives the strokes of each finished hole, with a column for each seat.

    Args:
        opponents: An agent for each other seat, or one for all. By default `learned`, or `expert` under rare rules.
        rules: A preset's name, a rule file, or `Rules`.
        players: By default, one more than the opponents.
        seat: The person's.
        holes: Ends the game after this many, in place of the rules' own end.
        remember: Whether the table keeps showing the cards that the person has peeked at.
        record: A file in which each hole is kept as it ends.
        overwrite: Whether that file may be replaced.
        seed: Settles the deals. By default, a new one is drawn.
        threads: For hints. By default, every core.
        ask: Given a prompt, returns what the person typed.
        show: Given text, shows it.
    """
    specs = parse_agents(opponents)
    rules = Rules.load(rules)
    if holes is not None:
        rules = Rules.load(rules, game_holes=whole_number("holes", holes, 1, MAX_GAME_HOLES), target=0)
    config = RunConfig.checked(rules, max(len(specs) + 1, MIN_PLAYERS) if players is None else players, seed, threads)
    others = config.players - 1
    seat = whole_number("seat", seat, 0, config.players - 1)
    specs = specs and filling(specs, others, "opponents")
    if record is not None:
        check_writable(Path(record), overwrite)

    from golfsim.agents.default import default_agent  # only now, so that a mistake does not wait for Numba
    from golfsim.agents.loader import load_agent
    from golfsim.interactive.game import TerminalGame

    specs = specs or parse_agents(default_agent(rules, config.players)) * others
    agents = [load_agent(spec) for spec in specs]
    spool = Spool(Path(record), overwrite) if record else None
    game = TerminalGame(config, [*agents[:seat], None, *agents[seat:]], remember, spool, ask, show)
    try:
        with claimed(spool.path, overwrite) if spool else nullcontext():
            if not game.play():
                show(f"\nThe game was left after {counted(len(game.scores), 'hole')}.")
    finally:
        if record and game.scores:
            show(
                f"Kept {counted(len(game.scores), 'hole')}. To see where strokes went:\n"
                f"  {command_line('review', Path(record).as_posix())}"
            )
    return frame({place: [strokes[place] for strokes in game.scores] for place in range(config.players)})
