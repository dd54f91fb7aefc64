from functools import partial

import golfsim
from golfsim.cli import options
from golfsim.cli.output import run_command
from golfsim.cli.study import AgainstOption, AgentOption, HolesOption, show_report


def card(
    rules: options.RulesOption = "six-card",
    settings: options.SetOption = None,
    players: options.PlayersOption = 2,
    agent: AgentOption = None,
    against: AgainstOption = None,
    holes: HolesOption = None,
    seed: options.SeedOption = None,
    threads: options.ThreadsOption = None,
    cluster: options.ClusterOption = None,
    out: options.OutOption = None,
    overwrite: options.OverwriteOption = False,
    as_json: options.JsonOption = False,
) -> None:
    """Tune a page that decides every move, and a short card, and measure what they win."""
    run_command("Studying", golfsim.card, locals(), partial(show_report, page=out and out / "card.html"))
